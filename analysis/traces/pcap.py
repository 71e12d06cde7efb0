"""A capture as packets, with its flows and its pings."""

import math
from collections import Counter
from typing import Any

from netduel.analysis.traces.frames import (
    ECHO_REPLIES,
    ECHO_REQUESTS,
    FRAME_COLUMNS,
    Frame,
    Packet,
    cells_of,
)
from netduel.analysis.traces.pcap_frames import RADIOTAP, dissect, radio
from netduel.analysis.traces.pcap_records import records
from netduel.analysis.traces.recent import Recent
from netduel.analysis.traces.result import Batches, Sink, Trace, frame_of, ratio
from netduel.analysis.traces.source import Source
from netduel.analysis.traces.totals import FLOW_COLUMNS, MAX_FLOWS

_RADIO = {"frequency_mhz": int, "signal_dbm": int, "noise_dbm": int}
_PACKETS = {
    "time_s": float,
    "size_bytes": int,
    **FRAME_COLUMNS,
    "ip_packets": int,
    "captured_bytes": int,
    **_RADIO,
}
_FLOWS = {
    **FLOW_COLUMNS,
    **dict.fromkeys(("packets", "retries", "bytes"), int),
    **dict.fromkeys(("first_s", "last_s"), float),
}
# A ping's sequence number that comes again after so many other requests has wrapped around.
_SEQUENCE_WRAP = 30_000


class _Pings:
    """A round trip runs from a request's first frame to the reply that is handed to its sender."""

    def __init__(self) -> None:
        self._waiting = Recent()
        self._requests = self._answered = 0
        self._round_trips_s = 0.0

    def add(self, time: float, frame: Frame, packet: Packet) -> None:
        kind, mark = (packet.protocol, packet.icmp_type), (packet.identity, packet.sequence)
        if kind in ECHO_REQUESTS:
            key = packet.source, packet.destination, *mark
            known = self._waiting.get(key)
            if known is None or self._requests - known[2] > _SEQUENCE_WRAP:
                self._waiting.put(key, (time, frame.transmitter, self._requests))
                self._requests += 1
        elif kind in ECHO_REPLIES:
            key = packet.destination, packet.source, *mark
            asked, sender, serial = self._waiting.get(key) or (None, None, 0)
            if asked is not None and sender == frame.receiver:
                self._waiting.put(key, (None, sender, serial))
                self._answered += 1
                self._round_trips_s += time - asked

    def summary(self) -> dict[str, Any]:
        return {
            "ping_requests": self._requests,
            "ping_replies": self._answered,
            "mean_round_trip_s": ratio(self._round_trips_s, self._answered),
        }


def read_pcap(source: Source, sink: Sink | None) -> Trace:
    rows = Batches(_PACKETS, sink) if sink else None
    counts: Counter[tuple[str | None, str]] = Counter()
    flows: dict[tuple[Any, ...], list[Any]] = {}
    pings = _Pings()
    start, end = math.inf, -math.inf
    size_sum = captured_sum = retries = unlisted = 0

    def add_to_flow(key: tuple[Any, ...], time: float, retry: bool | None, size: int) -> None:
        nonlocal unlisted
        if (flow := flows.get(key)) is None:
            if len(flows) == MAX_FLOWS:
                unlisted += 1
                return
            flow = flows[key] = [0, 0, 0, time, time]
        flow[0] += 1
        flow[1] += bool(retry)
        flow[2] += size
        if time > flow[4]:
            flow[4] = time
        elif time < flow[3]:
            flow[3] = time

    for time, link_type, size, data in records(source):
        frame = dissect(link_type, data)
        counts[frame[:2]] += 1
        start, end = min(start, time), max(end, time)
        size_sum += size
        captured_sum += len(data)
        retries += bool(frame.retry)
        for packet in frame.packets:
            add_to_flow(packet[:5], time, frame.retry, packet.ip_bytes)
            if packet.icmp_type is not None:
                pings.add(time, frame, packet)
        if frame.protocol == "data":
            ends = frame.transmitter, None, frame.receiver, None
            add_to_flow(("data", *ends), time, frame.retry, size)
        if rows:
            heard = radio(data) if link_type == RADIOTAP else (None,) * len(_RADIO)
            rows.add((time, size, *cells_of(frame), len(frame.packets), len(data), *heard))
    if rows:
        rows.flush()

    protocols: Counter[str] = Counter()
    links: Counter[str | None] = Counter()
    for (link, protocol), count in counts.items():
        protocols[protocol] += count
        links[link] += count
    summary = {
        "packets": counts.total(),
        "bytes": size_sum,
        "captured_bytes": captured_sum,
        "start_s": start if counts else None,
        "end_s": end if counts else None,
        "flows": None if unlisted else len(flows),
        "retries": retries if "802.11" in links else None,
        **pings.summary(),
        "links": dict(links.most_common()),
        "protocols": dict(protocols.most_common()),
    }
    notes = {
        "The capture holds no packets.": not counts,
        "These are the frames that one radio sent or heard. A packet counts again for each retry "
        "and each overheard hop.": links.keys() & {"802.11", "802.15.4"},
        f"{protocols['undecoded']:,} packets are of a link type that ns-3 does not write. They "
        "have only a time and a size.": protocols["undecoded"],
        f"{protocols['malformed']:,} packets are malformed, or captured too short to "
        "decode.": protocols["malformed"],
        f"The table of flows stops at {MAX_FLOWS:,}, and lacks {unlisted:,} packets.": unlisted,
    }
    table = frame_of(_FLOWS, [(*key, *flow) for key, flow in flows.items()])
    return Trace(summary, {"flows": table}, [note for note, due in notes.items() if due])
