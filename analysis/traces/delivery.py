"""Follows each packet of an ASCII trace from its first sending to the node that it is meant for.

A trace does not list the nodes' addresses. They are learned on the way, so arrivals are counted at
every node that a packet is handed to, and the destination is picked at the end.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from netduel.analysis.traces.frames import ECHO_REPLIES, ECHO_REQUESTS, Frame, Packet, is_group
from netduel.analysis.traces.recent import REMEMBERED, Recent
from netduel.analysis.traces.result import Trace, frame_of, ratio
from netduel.analysis.traces.totals import APPLICATION, FLOW_COLUMNS, MAX_FLOWS, totals

Node = str | None

_FIRST_HOP_TTLS = (None, 64, 128, 255)
_OVERHEAD = {"aodv", "olsr", "dsdv", "rip", "dsr", "ndp"}
_ECHOES = ECHO_REQUESTS | ECHO_REPLIES
# An IPv4 id that comes again after so many other packets has wrapped around.
_ID_WRAP = 30_000
_COUNTS = ("tx_packets", "rx_packets", "missing_packets", "tx_bytes", "rx_bytes")
_FLOWS = {
    "traffic": str,
    **FLOW_COLUMNS,
    "receiver": str,
    **dict.fromkeys(_COUNTS, int),
    **dict.fromkeys(("delivery_ratio", "mean_delay_s", "first_tx_s", "last_tx_s"), float),
}


@dataclass(slots=True)
class _Arrivals:
    packets: int = 0
    bytes: int = 0
    delay_s: float = 0
    times_s: float = 0


@dataclass(slots=True)
class _Flow:
    for_many: bool
    first_s: float
    last_s: float = 0
    packets: int = 0
    bytes: int = 0
    times_s: float = 0
    has_twins: bool = False
    """Some of its packets look the same, so an arrival cannot be paired with its sending."""
    senders: set[Node] = field(default_factory=set)
    arrivals: dict[Node, _Arrivals] = field(default_factory=dict)


@dataclass(slots=True)
class _Sent:
    flow: _Flow
    time_s: float
    origin: tuple[Any, ...]
    serial: int
    copies: int = 1
    reached: dict[Node, int] = field(default_factory=dict)
    fragments: dict[Node, dict[int, Packet]] | None = None


@dataclass(slots=True)
class _Ids:
    """ns-3 numbers the IPv4 packets between two addresses, so a gap is a packet never traced."""

    highest: int
    skipped: int = 1
    has_application: bool = False

    def add(self, ip_id: int, application: bool) -> None:
        ahead = max(0, (ip_id - self.highest + 0x8000) % 0x10000 - 0x8000)
        self.highest += ahead
        self.skipped += ahead - 1
        self.has_application |= application


def _packets(frame: Frame) -> Sequence[Packet]:
    """Without IP, an 802.15.4 data frame is followed over its one hop."""
    if frame.link == "802.15.4" and frame.protocol == "data":
        source, destination = frame.transmitter, frame.receiver
        if source and destination:
            identity = source, destination, frame.sequence
            return [Packet("data", source, None, destination, None, 0, identity=identity)]
    return frame.packets


def _traffic(frame: Frame, packet: Packet) -> str:
    if packet.protocol in _OVERHEAD:
        return packet.protocol
    if packet.icmp_type is not None and (packet.protocol, packet.icmp_type) not in _ECHOES:
        return "icmp-error"
    return "broadcast" if _is_for_many(packet.destination, frame.receiver) else APPLICATION


def _is_for_many(address: str, mac: str | None) -> bool:
    if mac is not None:
        return is_group(mac)
    first = address.partition(".")[0]
    return address.startswith("ff") or (first.isdigit() and int(first) >= 224)


class Delivery:
    def __init__(self) -> None:
        self._flows: dict[tuple[Any, ...], _Flow] = {}
        self._sent = Recent()
        self._serial = 0
        self._owners: dict[str, Node] = {}
        """Of IP and link addresses."""
        self._announced: dict[str | None, str] = {}
        """The IP address that ARP gave for a link address."""
        self._beyond: set[str] = set()
        """Addresses whose packets entered the trace at a router."""
        self._contested: set[str] = set()
        """Addresses that several nodes send from, as with spoofing."""
        self._ids: dict[str, _Ids] = {}
        self._unclaimed: dict[Node, tuple[float, Sequence[Frame]]] = {}
        self._decoded = Recent()
        self._strays = 0
        self._nameless = self._aggregate_retried = False
        self._given_up: str | None = None

    def give_up(self, why: str) -> None:
        self._given_up = self._given_up or why
        self._flows = {}

    def send(self, time: float, node: Node, kind: str, frames: Sequence[Frame]) -> None:
        if self._given_up:
            return
        for frame in frames:
            if frame.link == "802.11":
                if frame.packets and not frame.receiver:
                    return self.give_up(
                        "this ns-3 prints no addresses in QoS frames, so an overheard one looks "
                        "delivered. Trace the IP layer"
                    )
                self._learn_from_wifi(node, frame)
                self._aggregate_retried |= bool(frame.retry) and len(frames) > 1
            elif frame.link == "802.15.4":
                if kind != "enqueue":  # the rest are attempts to send the same frame
                    continue
                self._nameless |= frame.protocol == "data" and not _packets(frame)
            if frame.arp:
                self._owners.setdefault(frame.arp[0], node)
                self._announced.setdefault(frame.transmitter, frame.arp[0])
            for packet in _packets(frame):
                self._send(time, node, frame, packet)
        if len(self._flows) > MAX_FLOWS or len(self._owners) > 4 * MAX_FLOWS:
            self.give_up(f"it has more than {MAX_FLOWS:,} flows or senders, which is the limit")

    def _learn_from_wifi(self, node: Node, frame: Frame) -> None:
        if frame.transmitter:
            self._owners.setdefault(frame.transmitter, node)
        if frame.protocol in ("ack", "block-ack") and node in self._unclaimed:
            time, frames = self._unclaimed.pop(node)  # only the addressee answers
            self._owners.setdefault(str(frames[0].receiver), node)
            self.receive(time, node, frames)
        if frame.packets and frame.packets[0].ip_id is None and not frame.retry:
            self._decoded.put((frame.transmitter, frame.receiver, frame.sequence), [])

    def _send(self, time: float, node: Node, frame: Frame, packet: Packet) -> None:
        origin = node, frame.link, packet.ttl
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
        if first_try:
            sent.flow.bytes += packet.ip_bytes
        sent.flow.senders.add(node)

    def _begin(self, time: float, origin: tuple[Any, ...], frame: Frame, packet: Packet) -> _Sent:
        traffic = _traffic(frame, packet)
        key = traffic, *packet[:5]
        if (flow := self._flows.get(key)) is None:
            flow = self._flows[key] = _Flow(_is_for_many(packet.destination, frame.receiver), time)
            if packet.ttl in _FIRST_HOP_TTLS or traffic in _OVERHEAD - {"dsr"}:
                if self._owners.setdefault(packet.source, origin[0]) != origin[0]:
                    self._contested.add(packet.source)
            else:
                self._beyond.add(packet.source)
        if packet.ip_id is not None and "." in packet.source and not flow.for_many:
            series = packet.identity.rpartition(" ")[0]
            if (ids := self._ids.get(series)) is None:
                ids = self._ids[series] = _Ids(packet.ip_id)
            ids.add(packet.ip_id, traffic == APPLICATION)
        sent = _Sent(flow, time, origin, self._serial)
        self._count(time, sent, packet)
        return sent

    def _count(self, time: float, sent: _Sent, packet: Packet) -> None:
        self._sent.put(packet.identity, sent)
        self._serial += 1
        sent.flow.packets += 1
        sent.flow.times_s += time
        sent.flow.last_s = time

    def receive(self, time: float, node: Node, frames: Sequence[Frame]) -> None:
        if self._given_up:
            return
        receiver = frames[0].receiver
        if frames[0].link == "802.11":  # the only link whose trace shows overheard frames
            self._unclaimed.pop(node, None)
            if not receiver or not frames[0].packets or is_group(receiver):
                return
            if receiver not in self._owners:
                self._unclaimed[node] = time, frames
            if receiver not in self._owners or self._owners[receiver] != node:
                return
        for frame in frames:
            if frame.link == "802.11" and self._is_repeat(node, frame):
                continue
            for packet in _packets(frame):
                address = packet.destination
                if address in self._owners:
                    if self._owners[address] == node:
                        self._arrive(time, node, packet)
                elif receiver is None or self._announced.get(receiver, address) == address:
                    self._arrive(time, node, packet)

    def _is_repeat(self, node: Node, frame: Frame) -> bool:
        """A retry after a lost ACK would pass for the arrival of a twin."""
        decoders = self._decoded.get((frame.transmitter, frame.receiver, frame.sequence))
        if decoders is None or not frame.packets or frame.packets[0].ip_id is not None:
            return False
        if node in decoders:
            return True
        decoders.append(node)
        return False

    def _arrive(self, time: float, node: Node, packet: Packet) -> None:
        if (sent := self._sent.get(packet.identity)) is None:
            self._strays += 1
            return
        if sent.reached.get(node, 0) >= sent.copies or sent.flow.for_many:
            return
        if (arrivals := sent.flow.arrivals.get(node)) is None:
            arrivals = sent.flow.arrivals[node] = _Arrivals()
        size = self._reassemble(sent, node, packet) if packet.fragment_bytes else packet.ip_bytes
        if size is not None:
            sent.reached[node] = sent.reached.get(node, 0) + 1
            arrivals.packets += 1
            arrivals.bytes += size
            arrivals.delay_s += time - sent.time_s
            arrivals.times_s += time

    @staticmethod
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

    def _ends(self) -> dict[str, Node]:
        """For an address that never sent, the one node that takes its packets and keeps them."""
        takers: dict[str, set[Node]] = {}
        senders: dict[str, set[Node]] = {}
        for (*_, address, _), flow in self._flows.items():
            if address not in self._owners and address not in self._beyond:
                takers.setdefault(address, set()).update(flow.arrivals)
                senders.setdefault(address, set()).update(flow.senders)
        keepers = {address: nodes - senders[address] for address, nodes in takers.items()}
        return {address: nodes.pop() for address, nodes in keepers.items() if len(nodes) == 1}

    def result(self, nodes: int, end_s: float) -> Trace:
        guessed = self._ends()
        owners = guessed | self._owners if nodes > 1 else {}
        rows = []
        unknown, assumed, twins = set(), set(), False
        for (traffic, *ends), flow in self._flows.items():
            address = ends[3]
            for_many = flow.for_many or (address.endswith(".255") and address not in self._owners)
            if for_many and traffic == APPLICATION:
                traffic = "broadcast"
            known = address in owners and not for_many and address not in self._contested
            arrived = flow.arrivals.get(owners[address], _Arrivals()) if known else None
            rows.append(
                (traffic, *ends, owners[address] if known else None, *_cells(flow, arrived))
            )
            if traffic == APPLICATION:
                if not known:
                    unknown.add(address)
                elif address in guessed:
                    assumed.add(f"{address} at node {guessed[address]}")
                twins |= flow.has_twins and bool(arrived and 0 < arrived.packets < flow.packets)
        flows = frame_of(_FLOWS, rows)
        summary = totals(flows)
        if self._given_up:
            summary = dict.fromkeys(summary) | {"overhead": {}}
            return Trace(summary, {"flows": flows}, [f"Flows are unknown: {self._given_up}."])

        tick_s = 10.0 ** (math.floor(math.log10(max(end_s, 1))) - 5)
        skipped = sum(max(0, ids.skipped) for ids in self._ids.values() if ids.has_application)
        notes = {
            f"Gaps in the IP ids point to {skipped:,} more packets that never reached a traced "
            "device, as when a queue disc, a Wi-Fi queue or ARP drops them. They do not count as "
            "sent. FlowMonitor sees them.": skipped and nodes > 1,
            "The file shows one node, and so no deliveries. Write all devices to one stream: "
            "EnableAsciiAll(AsciiTraceHelper().CreateFileStream(...)).": nodes == 1,
            f"Deliveries are unknown, as the trace does not show which node has {_some(unknown)}. "
            "It is not traced, nothing reached it, or several nodes use it.": unknown and nodes > 1,
            "A destination that never sends is taken to be where its packets end: "
            f"{_some(assumed)}.": assumed,
            f"{self._strays:,} receptions are left out. Their sending is not in the trace, or "
            f"lies more than {REMEMBERED:,} packets back.": self._strays and nodes > 1,
            "IPv6 packets have no id. Where identical ones were sent and some were lost, the "
            "delay is unknown. Number them, as UdpClient does.": twins,
            "ns-3 logs a whole A-MPDU as received if any part of it was. Some parts were sent "
            "again, so deliveries may be too high and delays too low.": self._aggregate_retried,
            "802.15.4 frames without a short source address are in no flow, since ns-3 does not "
            "print who sent them.": self._nameless,
            "DSR wraps the application's packets, so they count under dsr.": "dsr"
            in summary["overhead"],
            f"ns-3 prints times to six digits, here {tick_s:g} s at the end. That is coarse "
            "beside these delays.": (summary["mean_delay_s"] or math.inf) < 10 * tick_s,
        }
        return Trace(summary, {"flows": flows}, [note for note, due in notes.items() if due])


def _cells(flow: _Flow, arrived: _Arrivals | None) -> tuple[Any, ...]:
    sent_bytes, times = flow.bytes or None, (flow.first_s, flow.last_s)
    if arrived is None:
        return flow.packets, None, None, sent_bytes, None, None, None, *times
    delay_s: float | None = arrived.delay_s
    if flow.has_twins:  # if all arrived, the sum of the delays needs no pairing
        delay_s = arrived.times_s - flow.times_s if arrived.packets == flow.packets else None
    return (
        *(flow.packets, arrived.packets, flow.packets - arrived.packets),
        *(sent_bytes, arrived.bytes if sent_bytes else None),
        *(arrived.packets / flow.packets, ratio(delay_s, arrived.packets), *times),
    )


def _some(names: set[str]) -> str:
    return ", ".join(sorted(names)[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
