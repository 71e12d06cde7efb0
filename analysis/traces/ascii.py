"""An ASCII trace as events, with the flows that they add up to."""

import functools
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from netduel.analysis.traces import clock
from netduel.analysis.traces.ascii_packet import Printed, Unreadable, parse
from netduel.analysis.traces.delivery import Delivery
from netduel.analysis.traces.file_names import place_in
from netduel.analysis.traces.flow_table import Coverage, flow_table
from netduel.analysis.traces.formats import quoted
from netduel.analysis.traces.frames import FRAME_COLUMNS, Frame, cells_of
from netduel.analysis.traces.result import Batches, Sink, Trace, frame_of
from netduel.analysis.traces.source import Refusal, Source

MAX_LINE = 4 << 20
KINDS = {"+": "enqueue", "-": "dequeue", "t": "transmit", "r": "receive", "d": "drop"}

_EVENTS = {
    "time_s": float,
    "node": str,
    "device": str,
    "kind": str,
    "size_bytes": int,
    **FRAME_COLUMNS,
    "wifi_mode": str,
}
_MODE = r"([A-Za-z]{1,12}(?:Rate\w{1,24}|Mcs\d{1,2}))"
_CONTEXT = re.compile(
    rf"(?:{_MODE} ?)?(?:/(?:NodeList|Names)/([^/]{{1,200}})/(\S.{{0,400}}?))?(?: {_MODE})?", re.A
)
_DEVICE = re.compile(r"DeviceList/(\d+)/|\$ns3::Ipv[46]L3Protocol/\w+\((\d+)\)|([^$/]+)/")
_UNFINISHED = re.compile(r"ns3::(?:Ppp|Ethernet|LlcSnap|Ipv[46]|Udp)Header")
# ns-3 prints nothing for the Multi-Link element but its comma, before the EHT capabilities.
_SEVERAL_LINKS = re.compile(r"MGT_BEACON .{0,9000}?(?:,  , EHT Capabilities|Multi-Link)")
# One packet is printed at each queue and receiver, mostly on lines that are close together.
_parse_again = functools.lru_cache(maxsize=2048)(parse)


class Place(NamedTuple):
    """Where an event happened, as far as its line of the trace says."""

    node: str | None
    device: str | None
    mode: str | None
    drops_outgoing: bool


def _place(context: str, named: tuple[str, ...] | None) -> Place:
    match = _CONTEXT.fullmatch(context)
    if not match or not context.isprintable():
        raise ValueError(context)
    mode, node, rest = match[1] or match[4], match[2], match[3]
    if node is None:  # a file for each device has the place in its name
        return Place(named[0], named[1], mode, False) if named else Place(None, None, mode, False)
    device = _DEVICE.match(rest)
    outgoing = "Tx" in rest or "L3Protocol" in rest
    return Place(node, device[device.lastindex or 0] if device else None, mode, outgoing)


def _is_whole(line: str) -> bool:
    """Whether a last line without a line break has lost only that."""
    line = line.rstrip()
    last = max(line.rfind(" ns3::"), line.rfind(" Payload "))
    closed = line.endswith((")", "]")) and line.count("(") == line.count(")")
    return closed and last > 0 and not _UNFINISHED.match(line, last + 1)


@dataclass
class _Form:
    """What the lines' text says about the whole file."""

    digits: int = clock.DIGITS
    several_links: bool | None = None
    """As the Wi-Fi 7 beacons say, if there are any."""
    has_wifi_7: bool = False


def _events(source: Source, form: _Form) -> Iterator[tuple[str, float, Place, Printed]]:
    head = source.stream.peek(1).decode(errors="replace")
    named = place_in(source.path.name, bool(_SEVERAL_LINKS.search(head)))
    text = io.TextIOWrapper(source.stream, encoding="utf-8-sig", errors="replace")
    place = functools.lru_cache(maxsize=1 << 16)(lambda found: _place(found, named))
    number, cut = 0, False
    while line := text.readline(MAX_LINE + 1):
        if line[-1] != "\n":
            if len(line) > MAX_LINE:
                raise Refusal(f"has more than 4 MiB in line {number + 1:,}, which is the limit.")
            if cut := not (line.isspace() or _is_whole(line)):
                break
        number += 1
        if not (line := line.strip()):
            continue
        header = line.find(" ns3::")
        header = len(line) if header < 0 else header
        payload = line.find(" Payload ", 0, header)
        end = header if payload < 0 else payload
        packet = line[end + 1 :]
        try:
            kind, time, *context = line[:end].split(" ", 2)
            seconds = float(time.removesuffix("s"))  # lr-wpan writes +1.5s
            if not 0 <= seconds < 1e12:
                raise ValueError(time)
            event = KINDS[kind], seconds, place(context[0] if context else "")
            printed = _parse_again(packet) if len(packet) < 2048 else parse(packet)
        except (KeyError, ValueError):
            raise Refusal(
                f"has something other than an ns-3 event in line {number:,}: {quoted(line)}."
            ) from None
        except Unreadable as name:
            raise Refusal(f"has a damaged or unknown form of {name} in line {number:,}.") from None
        if len(time) > form.digits + 1:
            form.digits = max(form.digits, clock.digits_of(time))
        if (mode := event[2].mode) and mode.startswith("Eht"):
            form.has_wifi_7 = True
        elif printed.frames[0].protocol == "beacon" and "EHT Capabilities" in packet:
            form.several_links = form.several_links or bool(_SEVERAL_LINKS.search(packet))
        yield *event, printed
    source.finish("an ASCII trace", f"{number:,} lines", cut)


class _Queues:
    """A queue disc holds packets only while the device's queue is full, and refills it at once."""

    def __init__(self) -> None:
        self.were_full: set[str | None] = set()
        self._last: dict[Place, tuple[float, bool]] = {}

    def add(self, kind: str, time: float, place: Place) -> None:
        before_s, made_room = self._last.get(place, (None, False))
        if kind == "drop" or (kind == "enqueue" and made_room and time == before_s):
            self.were_full.add(place.node)
        self._last[place] = time, kind == "dequeue" and (made_room or time != before_s)


def _follow(
    delivery: Delivery, kind: str, time: float, place: Place, frames: Sequence[Frame]
) -> None:
    frame = frames[0]
    if frame.packets and frame.link is None:
        delivery.give_up("it has packets on a kind of link that is not known. Trace the IP layer")
    elif frame.packets and frame.link == "802.11" and not frame.receiver:
        delivery.give_up(
            "this ns-3 prints no addresses in QoS frames, so an overheard one looks delivered. "
            "Trace the IP layer"
        )
    elif kind == "receive":
        delivery.receive(time, place.node, frames)
    elif kind == "drop":
        if place.drops_outgoing:
            delivery.drop(time, place.node, frames)
    elif kind == "enqueue" or (kind == "transmit" and frame.link != "802.15.4"):
        delivery.send(time, place.node, frames)


def read_ascii(source: Source, sink: Sink | None) -> Trace:
    """Reads an ASCII trace in one pass. `sink` gets the events in batches."""
    rows = Batches(_EVENTS, sink) if sink else None
    counts: Counter[tuple[str | None, str, str]] = Counter()
    delivery, form, queues = Delivery(whole_aggregates=True), _Form(), _Queues()
    start, end = math.inf, 0.0
    for kind, time, place, (frames, size) in _events(source, form):
        counts[place.node, kind, frames[0].protocol] += 1
        if time < end:
            delivery.give_up(f"time runs backwards at {time:g} s, as in files that were joined")
        start, end = min(start, time), max(end, time)
        _follow(delivery, kind, time, place, frames)
        if frames[0].link == "ppp" and (place.drops_outgoing or kind in ("enqueue", "dequeue")):
            queues.add(kind, time, place)
        if rows:
            rows.add((time, place.node, place.device, kind, size, *cells_of(frames), place.mode))
    if rows:
        rows.flush()

    kinds = dict.fromkeys(KINDS.values(), 0)
    protocols: Counter[str] = Counter()
    nodes: dict[str | None, Counter[str]] = {}
    for (node, kind, protocol), count in counts.items():
        kinds[kind] += count
        protocols[protocol] += count
        nodes.setdefault(node, Counter())[kind] += count
    by_node = frame_of(
        {"node": str, **dict.fromkeys(kinds, int)},
        [(node, *(own[kind] for kind in kinds)) for node, own in nodes.items()],
    )
    if protocols["unprinted"]:
        delivery.give_up(
            f"{protocols['unprinted']:,} events show no packet. Call Packet::EnablePrinting() "
            "before the first packet is made"
        )
    elif protocols["6lowpan"]:
        delivery.give_up("ns-3 does not print the IP addresses of 6LoWPAN. Trace the IPv6 layer")
    elif form.several_links or (form.has_wifi_7 and form.several_links is None):
        delivery.give_up(
            "a Wi-Fi 7 device can have several links, and ns-3 logs only one link in an ASCII "
            "trace. Trace the IP layer, or read the pcaps with --together"
        )
    flows = flow_table(
        delivery,
        Coverage(
            len(nodes),
            lambda decade: decade * 10.0 ** (1 - form.digits),
            nodes.keys() - queues.were_full,
        ),
    )
    if len(nodes) == 1 and not delivery.given_up:
        flows.notes.insert(
            0,
            "The file shows one node. For deliveries, write all devices to one stream: "
            "EnableAsciiAll(AsciiTraceHelper().CreateFileStream(...)).",
        )
    summary = {
        "events": counts.total(),
        "nodes": len(nodes.keys() - {None}) or None,
        "start_s": start if counts else None,
        "end_s": end if counts else None,
        **flows.summary,
        "kinds": kinds,
        "protocols": dict(protocols.most_common()),
    }
    tables = flows.tables | {"nodes": by_node.sort_values("node", ignore_index=True)}
    return Trace(summary, tables, flows.notes)
