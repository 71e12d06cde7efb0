"""Finds out what each device sent, from all the captures of a simulation.

A capture does not say which way a frame went. But a sender logs a frame when it starts, and the
others when it has arrived. So a frame's first capture is its sender's if another one comes later.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from netduel.analysis.traces.frames import Frame, is_group
from netduel.analysis.traces.pcap_frames import RADIOTAP, has_several_links, radio
from netduel.analysis.traces.recent import Recent

# No Wi-Fi frame is shorter, and hearers up to 6 km apart differ by less. A wire's have equal times.
_LEAD_S = {"802.11": 19.5e-6, "ip": 19.5e-6, "ethernet": 0.5e-6, "ppp": 0.5e-6}
_LONGEST_WIFI_FRAME_S = 0.1
# A device answers after the gap SIFS. An answer that it overhears ends much later.
_SIFS_S = 17.5e-6


class Captured(NamedTuple):
    """One frame, with the number of the file that holds it."""

    time_s: float
    file: int
    link_type: int
    data: bytes
    frame: Frame


@dataclass
class CapturePoint:
    """What is known about the device at which one file was captured."""

    frames: int = 0
    links: set[str | None] = field(default_factory=set)
    sends_as: set[str] = field(default_factory=set)
    """What `sender_of` gives for the frames that the device sent."""
    several_links: bool = False


def sender_of(frame: Frame) -> str | None:
    """On a link without addresses, the TTL tells a packet's source from its routers."""
    if frame.transmitter or not frame.packets:
        return frame.transmitter
    return f"{frame.packets[0].source} {frame.packets[0].ttl}"


def survey(captured: Iterable[Captured], files: int) -> list[CapturePoint]:
    """The capture point of each file. The frames must come in the order of their times."""
    points = [CapturePoint() for _ in range(files)]
    first_seen = Recent()
    previous: list[Any] = [None] * files
    for time, file, link_type, data, frame in captured:
        point, before = points[file], previous[file]
        point.frames += 1
        point.links.add(frame.link)
        previous[file] = time, frame
        if frame.link == "802.11":
            if frame.protocol == "beacon" and not point.several_links:
                point.several_links = has_several_links(link_type, data)
            if own := _own_wifi_address(time, link_type, data, frame, before):
                point.sends_as.add(own)
            if frame.retry or frame.sequence is None:  # several frames have these bytes
                continue
        if (sender := sender_of(frame)) is None:
            continue
        first_s, first = first_seen.get(key := hash(data)) or (None, None)
        if first_s is None or (frame.link == "802.11" and time - first_s > _LONGEST_WIFI_FRAME_S):
            first_seen.put(key, (time, file))
        elif first not in (None, file):
            if time - first_s > _LEAD_S.get(frame.link or "", float("inf")):
                points[first].sends_as.add(sender)
            if frame.link != "ip" or time > first_s:  # a loopback interface has it at once
                first_seen.put(key, (first_s, None))
    return points


def _own_wifi_address(
    time: float, link_type: int, data: bytes, frame: Frame, before: tuple[float, Frame] | None
) -> str | None:
    if frame.protocol in ("ack", "block-ack", "cts"):
        answers = before and time - before[0] < _SIFS_S and before[1].transmitter == frame.receiver
        return (
            before[1].receiver if answers and before and not is_group(before[1].receiver) else None
        )
    if link_type == RADIOTAP and frame.sequence is not None:
        frequency, signal, _ = radio(data)
        return frame.transmitter if frequency and signal is None else None
    return None
