"""Follows each packet of a simulation from its first sending to the node that it is meant for.

A trace does not list the nodes' addresses. They are learned on the way, so arrivals are counted at
every node that a packet is handed to, and flow_table.py picks the destination at the end.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from netduel.analysis.traces import clock
from netduel.analysis.traces.frames import Frame, Packet, is_group
from netduel.analysis.traces.protocols import ECHOES, FIRST_HOP_TTLS, OVERHEAD
from netduel.analysis.traces.recent import Recent
from netduel.analysis.traces.totals import APPLICATION, MAX_FLOWS
from netduel.analysis.traces.wifi import Node, Radios

# An IPv4 id that comes again after so many other packets has wrapped around.
_ID_WRAP = 30_000


@dataclass(slots=True)
class Arrivals:
    """Sums over the packets of one flow that reached one node."""

    packets: int = 0
    bytes: int = 0
    delay_s: float = 0
    times_s: float = 0
    decades_s: float = 0
    """The sum of the arrival times' powers of ten, which says how coarsely they were printed."""
    doubtful: bool = False
    """The part of an A-MPDU that was logged as received was then sent again."""


@dataclass(slots=True)
class Flow:
    """The packets that share their protocol, addresses and ports, as they were first sent."""

    first_s: float
    last_s: float = 0
    packets: int = 0
    bytes: int = 0
    times_s: float = 0
    for_many: bool = True
    """Every packet was first sent to a group of link addresses."""
    has_twins: bool = False
    """Some of its packets look the same, so an arrival cannot be paired with its sending."""
    joins_midway: bool = False
    """Some of its packets were first seen after they had left their sender."""
    links: set[str | None] = field(default_factory=set)
    """On which its packets were first seen."""
    senders: set[Node] = field(default_factory=set)
    arrivals: dict[Node, Arrivals] = field(default_factory=dict)


@dataclass(slots=True)
class _Sent:
    flow: Flow
    time_s: float
    origin: tuple[Any, ...] | None
    serial: int
    copies: int = 1
    reached: dict[Node, int] = field(default_factory=dict)
    fragments: dict[Node, dict[int, Packet]] | None = None
    in_aggregate: bool = False


@dataclass(slots=True)
class Ids:
    """ns-3 numbers the IPv4 packets between two addresses, so a gap is a packet never traced."""

    highest: int = -1
    skipped: int = 0

    def add(self, ip_id: int) -> None:
        """Counts the identification number of a packet that was sent."""
        ahead = max(0, (ip_id - self.highest + 0x8000) % 0x10000 - 0x8000)
        self.highest += ahead
        self.skipped += ahead - 1


def _packets(frame: Frame) -> Sequence[Packet]:
    """Without IP, an 802.15.4 data frame is followed over its one hop."""
    if frame.link == "802.15.4" and frame.protocol == "data":
        source, destination = frame.transmitter, frame.receiver
        if source and destination:
            identity = source, destination, None, frame.sequence
            return [Packet("data", source, None, destination, None, 0, identity=identity)]
    return frame.packets


def _traffic(packet: Packet) -> str:
    if packet.protocol in OVERHEAD:
        return packet.protocol
    if packet.icmp_type is not None and (packet.protocol, packet.icmp_type) not in ECHOES:
        return "icmp-error"
    return APPLICATION


class Delivery:
    """Takes every sending and reception in the order of time, and keeps the flows' sums."""

    def __init__(self, whole_aggregates: bool) -> None:
        """With `whole_aggregates`, an A-MPDU is reported as received if any part of it was."""
        self.flows: dict[tuple[Any, ...], Flow] = {}
        self.radios = Radios()
        self.owners: dict[str, Node] = {}
        """The node of each IP address."""
        self.beyond: set[str] = set()
        """Addresses whose packets entered the trace from a node that it does not show."""
        self.contested: set[str] = set()
        """Addresses that several nodes send from, as with spoofing."""
        self.ids: dict[tuple[Any, ...], Ids] = {}
        self.unfollowed = 0
        """Data frames that belong to no flow."""
        self.given_up: str | None = None
        self._whole_aggregates = whole_aggregates
        self._sent = Recent()
        self._serial = 0
        self._announced: dict[str | None, str] = {}
        """The IP address that ARP gave for a link address."""

    def give_up(self, why: str) -> None:
        """Stops following packets. The first reason is the one that users are told."""
        self.given_up = self.given_up or why
        self.flows = {}

    def send(self, time: float, node: Node, frames: Sequence[Frame]) -> None:
        """Notes that a node sent these frames, as their source or as a relay."""
        if self.given_up:
            return
        for frame in frames:
            if frame.link == "802.11" and (earlier := self.radios.transmit(node, frame)):
                self.receive(earlier[0], node, earlier[1])
            if frame.arp and frame.arp[0] not in self.beyond:
                self.owners.setdefault(frame.arp[0], node)
                self._announced.setdefault(frame.transmitter, frame.arp[0])
            packets = _packets(frame)
            self.unfollowed += frame.protocol == "data" and not packets
            for packet in packets:
                self._send(time, node, frame, packet)

    def drop(self, time: float, node: Node, frames: Sequence[Frame]) -> None:
        """A packet that was on its way out, or that IP refused on its way in."""
        for packet in frames[0].packets:
            sent = self._sent.get(packet.identity)
            if sent is None or node in sent.reached or (sent.origin or [None])[0] == node:
                self.send(time, node, frames)

    def overhear(self, time: float, frames: Sequence[Frame]) -> None:
        """Frames from a node that the trace does not show."""
        if self.given_up:
            return
        for frame in frames:
            if frame.arp and frame.arp[0] not in self.owners:
                self.beyond.add(frame.arp[0])
            for packet in _packets(frame):
                if self._sent.get(packet.identity) is None:
                    self._begin(time, None, frame, packet)

    def may_have_sent(self, node: Node, frame: Frame) -> None:
        """Notes a node that may have sent a frame, where a capture leaves that open."""
        for packet in frame.packets:
            if sent := self._sent.get(packet.identity):
                sent.flow.senders.add(node)

    def receive(self, time: float, node: Node, frames: Sequence[Frame]) -> None:
        """Notes that a node's device received these frames."""
        if self.given_up:
            return
        in_aggregate = self._whole_aggregates and len(frames) > 1
        if frames[0].link == "802.11":  # the only link whose trace shows overheard frames
            if frames[0].transmitter not in self.radios.nodes:
                self.overhear(time, frames)
            frames = self.radios.receive(time, node, frames)
        for frame in frames:
            for packet in _packets(frame):
                sent = self._sent.get(packet.identity) or self._begin(time, None, frame, packet)
                if sent and not packet.tunnel and self._may_end(node, frame, packet.destination):
                    self._arrive(time, node, sent, packet, in_aggregate)

    def _may_end(self, node: Node, frame: Frame, address: str) -> bool:
        if address in self.owners:
            return self.owners[address] == node
        if frame.receiver is None:
            return True
        return (
            not is_group(frame.receiver) and self._announced.get(frame.receiver, address) == address
        )

    def _send(self, time: float, node: Node, frame: Frame, packet: Packet) -> None:
        origin = node, frame.link, packet.ttl, packet.tunnel
        sent = self._sent.get(packet.identity)
        first_try = sent is None or (sent.origin == origin and not frame.retry)
        if sent is None:
            sent = self._begin(time, origin, frame, packet)
        elif first_try and not packet.fragment_offset_bytes:
            wrapped = packet.ip_id is not None and self._serial - sent.serial > _ID_WRAP
            if wrapped or not packet.ip_bytes:
                sent = self._begin(time, origin, frame, packet)
            elif packet.ip_id is None:
                sent.copies += 1
                sent.flow.has_twins = True
                self._count(time, sent, packet)
            else:
                first_try = False
        if sent is None:
            return
        if frame.retry and sent.in_aggregate:
            taker = self.radios.nodes.get(frame.receiver or "")
            if taker in sent.reached:
                sent.flow.arrivals[taker].doubtful = True
        if first_try:
            sent.flow.bytes += packet.ip_bytes
        sent.flow.senders.add(node)

    def _begin(
        self, time: float, origin: tuple[Any, ...] | None, frame: Frame, packet: Packet
    ) -> _Sent | None:
        if packet.fragment_offset_bytes:  # its flow is named only in the first fragment
            return None
        traffic = _traffic(packet)
        key = traffic, *packet[:5]
        if (flow := self.flows.get(key)) is None:
            if len(self.flows) >= MAX_FLOWS or len(self.owners) > 4 * MAX_FLOWS:
                self.give_up(f"there are more than {MAX_FLOWS:,} flows, which is the limit")
                return None
            flow = self.flows[key] = Flow(time)
        if origin is None or not self._is_source(origin[0], packet, traffic):
            flow.joins_midway = True
            # ns-3 sends some neighbour discovery past the IP layer's trace.
            if packet.source not in self.owners and traffic != "ndp":
                self.beyond.add(packet.source)
        flow.links.add(frame.link)
        flow.for_many &= is_group(frame.receiver)
        if packet.ip_id is not None and "." in packet.source:
            if (ids := self.ids.get(packet.identity[:3])) is None:
                ids = self.ids[packet.identity[:3]] = Ids()
            ids.add(packet.ip_id)
        sent = _Sent(flow, time, origin, self._serial)
        self._count(time, sent, packet)
        return sent

    def _is_source(self, node: Node, packet: Packet, traffic: str) -> bool:
        """Whether the node that first shows a packet made it, or only passes it on."""
        address = packet.source
        if address in self.owners and self.owners[address] == node:
            return True
        if packet.tunnel or address in self.beyond:
            return False
        if packet.ttl not in FIRST_HOP_TTLS and traffic in (APPLICATION, "icmp-error", "dsr"):
            return False
        if self.owners.setdefault(address, node) != node:
            self.contested.add(address)
        return True

    def _count(self, time: float, sent: _Sent, packet: Packet) -> None:
        self._sent.put(packet.identity, sent)
        self._serial += 1
        sent.flow.packets += 1
        sent.flow.times_s += time
        sent.flow.last_s = time

    def _arrive(self, time: float, node: Node, sent: _Sent, packet: Packet, unsure: bool) -> None:
        if sent.origin is None and packet.ip_id is None:  # only its sender could show a twin
            sent.copies += 1
        if sent.reached.get(node, 0) >= sent.copies:
            return
        if (arrivals := sent.flow.arrivals.get(node)) is None:
            arrivals = sent.flow.arrivals[node] = Arrivals()
        size = _reassemble(sent, node, packet) if packet.fragment_bytes else packet.ip_bytes
        if size is not None:
            sent.reached[node] = sent.reached.get(node, 0) + 1
            sent.in_aggregate |= unsure
            arrivals.packets += 1
            arrivals.bytes += size
            arrivals.delay_s += time - sent.time_s
            arrivals.times_s += time
            arrivals.decades_s += clock.decade(time)


def _reassemble(sent: _Sent, node: Node, packet: Packet) -> int | None:
    """The bytes of all fragments, once they are all there."""
    sent.fragments = sent.fragments or {}
    parts = sent.fragments.setdefault(node, {})
    parts[packet.fragment_offset_bytes] = packet
    if packet.more_fragments and len(parts) < 2:
        return None
    offset = size = 0
    while (part := parts.get(offset)) and part.fragment_bytes > 0:
        offset, size = offset + part.fragment_bytes, size + part.ip_bytes
        if not part.more_fragments:
            del sent.fragments[node]
            return size
    return None
