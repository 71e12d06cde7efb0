"""FlowMonitor XML as tables of flows, drops, histograms and probes."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from lxml import etree

from netduel.analysis.traces import clock
from netduel.analysis.traces.formats import quoted
from netduel.analysis.traces.protocols import OVERHEAD, protocol_name
from netduel.analysis.traces.result import Sink, Trace, frame_of, ratio
from netduel.analysis.traces.source import Refusal, Source
from netduel.analysis.traces.totals import APPLICATION, FLOW_COLUMNS, totals

MAX_DEPTH = 16
MAX_TAG_BYTES = 1 << 20

_SPAN_ERROR = 0.01
_MTU = 1500
"""FlowMonitor does not count the forwardings of a fragment."""

_TIME = re.compile(r"([-+]?[\d.]{1,40}(?:e[-+]?\d{1,3})?)(|s|ms|us|ns|ps|fs)", re.A)
_PER_SECOND = {"": 1, "s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9, "ps": 1e12, "fs": 1e15}
_FIRST_REASONS = ("no_route", "ttl_expired", "bad_checksum", "queue")
_LATER_REASONS = ("queue_disc", "interface_down", "route_error")
_IPV6_REASONS = ("unknown_protocol", "unknown_option", "malformed_header")
_REASONS = {
    4: (*_FIRST_REASONS, *_LATER_REASONS, "fragment_timeout", "unknown"),
    6: (*_FIRST_REASONS, *_LATER_REASONS, *_IPV6_REASONS, "fragment_timeout", "unknown"),
}
_HISTOGRAMS = {
    "delayHistogram": "delay_s",
    "jitterHistogram": "jitter_s",
    "packetSizeHistogram": "size_bytes",
    "flowInterruptionsHistogram": "interruption_s",
}
_ROOTS = {
    "anim": "a NetAnim animation, not a FlowMonitor file. Open it in NetAnim",
    "ns3": "an ns-3 ConfigStore file, not a FlowMonitor file",
    "html": "a web page. Download the raw file instead",
    "pdml": "Wireshark's XML export. Pass the pcap itself",
}
_COUNTS = ("tx_packets", "rx_packets", "missing_packets", "lost_packets", "tx_bytes", "rx_bytes")
_MEASURES = (
    *("delivery_ratio", "mean_delay_s", "min_delay_s", "max_delay_s", "mean_jitter_s"),
    *("throughput_bps", "mean_hops", "first_tx_s", "last_tx_s", "first_rx_s", "last_rx_s"),
)
_FLOWS = {
    "flow_id": int,
    "traffic": str,
    **FLOW_COLUMNS,
    **dict.fromkeys(_COUNTS, int),
    **dict.fromkeys(_MEASURES, float),
}
_DROPS = {"flow_id": int, "reason": str, "packets": int, "bytes": int}
_BINS = {"flow_id": int, "quantity": str, "start": float, "width": float, "count": int}
_PROBES = {"probe": int, "flow_id": int, "packets": int, "bytes": int, "mean_delay_s": float}


class _Element:
    """Attributes as checked values."""

    def __init__(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._tag, self._attributes = tag, attributes

    def _bad(self, name: str, kind: str) -> Refusal:
        found = self._attributes.get(name)
        what = f"no {name}" if found is None else f"{name}={quoted(found)}, which is not {kind}"
        return Refusal(f"is a damaged FlowMonitor file: a <{self._tag}> has {what}.")

    def _match(self, name: str, pattern: str | re.Pattern[str], kind: str) -> re.Match[str]:
        if match := re.fullmatch(pattern, self._attributes.get(name, "")):
            return match
        raise self._bad(name, kind)

    def count(self, name: str) -> int:
        return int(self._match(name, "[0-9]{1,18}", "a count")[0])

    def address(self, name: str) -> str:
        return self._match(name, "[0-9a-fA-F:.]{2,45}", "an IP address")[0]

    def number(self, name: str, units: bool = False) -> float:
        kind = "a time with its unit" if units else "a number"
        digits, unit = self._match(name, _TIME, kind).groups()
        try:
            value = float(digits) / _PER_SECOND[unit]
        except ValueError:
            value = math.nan
        if not abs(value) < 1e30 or bool(unit) != units:
            raise self._bad(name, kind)
        return value

    def seconds(self, name: str) -> float:
        return self.number(name, units=True)

    def rounding_s(self, name: str) -> float:
        """How far a time can be off. Versions that write no exponent write it whole."""
        text = self._attributes[name]
        return clock.rounding_s(self.seconds(name), clock.digits_of(text)) if "e" in text else 0

    def seconds_if_given(self, name: str) -> float | None:
        return self.seconds(name) if name in self._attributes else None


def _statistics(flow: _Element) -> tuple[Any, ...]:
    sent, received = flow.count("txPackets"), flow.count("rxPackets")
    sent_bytes, received_bytes = flow.count("txBytes"), flow.count("rxBytes")
    first_tx, last_rx = flow.seconds("timeFirstTxPacket"), flow.seconds("timeLastRxPacket")

    span_s = last_rx - first_tx
    error_s = flow.rounding_s("timeFirstTxPacket") + flow.rounding_s("timeLastRxPacket")
    throughput = ratio(8 * received_bytes, span_s) if error_s <= _SPAN_ERROR * span_s else None
    hops = ratio(flow.count("timesForwarded") + received, received)

    def if_received(value: float | None) -> float | None:
        return value if received else None

    return (
        *(sent, received, sent - received, flow.count("lostPackets"), sent_bytes, received_bytes),
        ratio(received, sent),
        ratio(flow.seconds("delaySum"), received),
        if_received(flow.seconds_if_given("minDelay")),
        if_received(flow.seconds_if_given("maxDelay")),
        if_received(ratio(flow.seconds("jitterSum"), received - 1)),
        throughput if received else 0.0,
        hops if received_bytes <= _MTU * received else None,
        first_tx,
        flow.seconds("timeLastTxPacket"),
        if_received(flow.seconds("timeFirstRxPacket")),
        if_received(last_rx),
    )


class _Collector:
    """The parser's target. No tree is built."""

    def __init__(self) -> None:
        self.path: list[str] = []
        self.tags = 0
        self.statistics: dict[int, tuple[Any, ...]] = {}
        self.ends: dict[int, dict[int, tuple[Any, ...]]] = {}
        self.drops: dict[tuple[int, int], list[int]] = {}
        self.bins: list[tuple[Any, ...]] = []
        self.probes: list[tuple[Any, ...]] = []
        self.has_dscp = False
        self._flow = self._probe = 0

    def doctype(self, name: str | None, *ids: str | None) -> None:
        if what := _ROOTS.get((name or "").lower()):
            raise Refusal(f"is {what}.")
        raise Refusal("is XML with a DOCTYPE, which FlowMonitor never writes. It was not read.")

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.tags += 1
        self.path.append(tag)
        if len(self.path) > MAX_DEPTH:
            raise Refusal(f"nests its XML more than {MAX_DEPTH} deep, which is the limit.")
        element = _Element(tag, attributes)
        match self.path:
            case [root] if root != "FlowMonitor":
                other = f"XML, but not from FlowMonitor: its root is {quoted(root)}"
                raise Refusal(f"is {_ROOTS.get(root, other)}.")
            case [_, "FlowStats", "Flow", name, "bin"] if name in _HISTOGRAMS:
                edges = element.number("start"), element.number("width")
                self.bins.append((self._flow, _HISTOGRAMS[name], *edges, element.count("count")))
            case [_, "FlowStats", "Flow"]:
                self._flow = element.count("flowId")
                if self._flow in self.statistics:
                    raise Refusal(f"is a damaged FlowMonitor file: flow {self._flow} comes twice.")
                self.statistics[self._flow] = _statistics(element)
            case [_, "FlowStats", "Flow", "packetsDropped" | "bytesDropped"]:
                in_bytes = tag == "bytesDropped"
                if amount := element.count("bytes" if in_bytes else "number"):
                    key = self._flow, element.count("reasonCode")
                    self.drops.setdefault(key, [0, 0])[in_bytes] = amount
            case [_, "Ipv4FlowClassifier" | "Ipv6FlowClassifier" as classifier, "Flow"]:
                ports = element.count("sourcePort"), element.count("destinationPort")
                self.ends.setdefault(element.count("flowId"), {})[int(classifier[3])] = (
                    protocol_name(element.count("protocol"), *ports),
                    *(element.address("sourceAddress"), ports[0]),
                    *(element.address("destinationAddress"), ports[1]),
                )
            case [_, _, "Flow", "Dscp"]:
                self.has_dscp = True
            case [_, "FlowProbes", "FlowProbe"]:
                self._probe = element.count("index")
            case [_, "FlowProbes", "FlowProbe", "FlowStats"]:
                packets = element.count("packets")
                delay = ratio(element.seconds("delayFromFirstProbeSum"), packets)
                flow = element.count("flowId")
                self.probes.append((self._probe, flow, packets, element.count("bytes"), delay))

    def end(self, tag: str) -> None:
        self.path.pop()

    def close(self) -> None:
        pass

    def reason(self, flow: int, code: int) -> str:
        """Later codes moved when queue discs came, which was before <Dscp> did."""
        versions = list(self.ends.get(flow, {}))
        names = _REASONS[versions[0]] if self.has_dscp and len(versions) == 1 else _FIRST_REASONS
        return names[code] if code < len(names) else f"code_{code}"


def _parse(source: Source) -> _Collector:
    found = _Collector()
    parser = etree.XMLParser(target=found, resolve_entities=False, no_network=True, load_dtd=False)
    since_tag, ending = 0, False
    try:
        chunk = source.stream.read1().lstrip()
        while chunk:
            before = found.tags
            parser.feed(chunk)
            since_tag = since_tag + len(chunk) if found.tags == before else 0
            if since_tag > MAX_TAG_BYTES:
                raise Refusal("has more than 1 MiB between two XML tags, which is the limit.")
            chunk = source.stream.read1()
        ending = True
        # On closing, the parser would hand over a tag that the end of the file has halved.
        if not found.path and not source.gzip_ended_early:
            parser.close()
            return found
    except etree.XMLSyntaxError as error:
        if not ending or found.tags:
            cause = ascii(error.msg[:200])[1:-1]
            raise Refusal(f"is not well-formed XML: {cause}.") from None
    kind = "a FlowMonitor file" if found.tags else "XML"
    raise Refusal(
        f"is {kind} that was cut off, as a killed simulation or an interrupted copy leaves it. "
        "The flows' addresses come late in the file, so no part of it is read."
    )


def read_flowmon(source: Source, sink: Sink | None) -> Trace:
    """Reads a FlowMonitor file. It has no single packets, so `sink` gets nothing."""
    found = _parse(source)
    rows, shared, unnamed = [], set(), 0
    for flow, statistics in found.statistics.items():
        ends = list(found.ends.get(flow, {}).values())
        kinds = {end[0] if end[0] in OVERHEAD else APPLICATION for end in ends}
        traffic = APPLICATION if APPLICATION in kinds else min(kinds, default=APPLICATION)
        unnamed += not ends
        if len(ends) > 1:
            shared.add(flow)
            statistics = (None,) * len(statistics)
        named = ends[0] if len(ends) == 1 else (None,) * len(FLOW_COLUMNS)
        rows.append((flow, traffic, *named, *statistics))
    flows = frame_of(_FLOWS, rows)

    drops = [
        (flow, found.reason(flow, code), packets, size)
        for (flow, code), (packets, size) in found.drops.items()
        if flow not in shared
    ]
    application = {row[0] for row in rows if row[1] == APPLICATION}
    reasons: Counter[str] = Counter()
    for flow, reason, packets, _ in drops:
        if flow in application:
            reasons[reason] += packets
    summary = totals(flows, ["lost_packets"]) | {
        "drops": None if shared else dict(reasons.most_common())
    }

    notes = []
    if not rows:
        notes.append(
            "FlowMonitor saw no flows. It follows only unicast UDP and TCP, and not under DSR."
        )
    if summary["lost_packets"] != summary["missing_packets"]:
        notes.append(
            "missing_packets is sent minus received. lost_packets is FlowMonitor's own count, of "
            "drops that it saw and of packets unseen for 10 s (MaxPerHopDelay)."
        )
    if (flows.protocol == "tcp").any():
        notes.append("TCP's acknowledgements and retransmissions count as packets.")
    if shared:
        notes.append(
            f"ns-3 gave {len(shared)} flow ids to an IPv4 and an IPv6 flow alike, and mixed their "
            "figures, so these are unknown. Monitor one IP version at a time."
        )
    arrived = flows[(flows.rx_packets.fillna(0) > 0) & (flows.traffic == APPLICATION)]
    if arrived.throughput_bps.isna().any():
        notes.append(
            "Some throughputs are unknown. ns-3 writes times with six digits, which cannot show "
            "the length of a short flow that starts late."
        )
    if arrived.mean_hops.isna().any():
        notes.append(
            f"The hops of packets above {_MTU:,} bytes are unknown, since FlowMonitor does not "
            "count the forwardings of fragments."
        )
    if unnamed:
        notes.append(f"{unnamed} flows have no addresses in the file, and count as application.")
    tables = {
        "flows": flows,
        "drops": frame_of(_DROPS, drops),
        "histograms": frame_of(_BINS, [row for row in found.bins if row[0] not in shared]),
        "probes": frame_of(_PROBES, [row for row in found.probes if row[1] not in shared]),
    }
    return Trace(summary, tables, notes)
