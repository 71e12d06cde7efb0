"""A frame and its IP packets, as both pcap and ASCII traces describe them."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Routing(NamedTuple):
    """A message of AODV, OLSR or DSDV. Only AODV's have more than their type."""

    message: str
    route_origin: str | None = None
    route_destination: str | None = None
    origin_sequence: int | None = None
    destination_sequence: int | None = None
    hop_count: int | None = None


class Packet(NamedTuple):
    """The fields of one IP packet that are needed to follow it through a network."""

    protocol: str
    source: str
    source_port: int | None
    destination: str
    destination_port: int | None
    ip_bytes: int
    ttl: int | None = None
    ip_id: int | None = None
    fragment_offset_bytes: int = 0
    sequence: int | None = None
    """Of TCP, or of a ping."""
    icmp_type: int | None = None
    tunnel: str | None = None
    """The protocol of the packet that carries this one."""
    identity: Any = None
    """Equal in each sighting of one packet: the addresses, the protocol's number and a mark."""
    routing: Routing | None = None
    fragment_bytes: int = 0
    """The payload of a fragment. It is 0 in a whole packet."""
    more_fragments: bool = False
    echo_id: int | None = None


class Frame(NamedTuple):
    """One frame on one link, with the IP packets that it carries."""

    link: str | None
    protocol: str
    transmitter: str | None = None
    receiver: str | None = None
    """The link addresses of this hop."""
    retry: bool | None = None
    sequence: int | None = None
    packets: Sequence[Packet] = ()
    arp: tuple[str, str] | None = None
    """The IP addresses of an ARP message's sender and target."""
    fragment: tuple[int, bool] | None = None
    """In a fragment of a Wi-Fi frame: its number, and whether more follow."""


_PACKET_COLUMNS = {
    "source": str,
    "source_port": int,
    "destination": str,
    "destination_port": int,
    "ip_bytes": int,
    "ttl": int,
    "ip_id": int,
    "fragment_offset_bytes": int,
    "sequence": int,
    "icmp_type": int,
    "tunnel": str,
}
_ROUTING_COLUMNS = {
    **dict.fromkeys(("message", "route_origin", "route_destination"), str),
    **dict.fromkeys(("origin_sequence", "destination_sequence", "hop_count"), int),
}
FRAME_COLUMNS = {
    "protocol": str,
    **_PACKET_COLUMNS,
    **_ROUTING_COLUMNS,
    "link": str,
    "mac_source": str,
    "mac_destination": str,
    "retry": bool,
    "ip_packets": int,
}
_NO_ROUTING = (None,) * len(_ROUTING_COLUMNS)
UNDECODED = {"6lowpan", "undecoded", "malformed", "unprinted"}
"""The protocols of frames that may hold IP packets which the reader cannot see."""


def cells_of(frames: Sequence[Frame]) -> tuple[Any, ...]:
    """The values for FRAME_COLUMNS. An aggregate is described by its first packet."""
    frame = frames[0]
    inner: tuple[Any, ...]
    if frame.packets:
        packet = frame.packets[0]
        inner = *packet[1 : 1 + len(_PACKET_COLUMNS)], *(packet.routing or _NO_ROUTING)
    else:
        sender, target = frame.arp or (None, None)
        inner = (sender, None, target) + (None,) * (len(_PACKET_COLUMNS) - 3) + _NO_ROUTING
    packets = None if frame.protocol in UNDECODED else sum(len(own.packets) for own in frames)
    hop = frame.link, frame.transmitter, frame.receiver, frame.retry
    return frame.protocol, *inner, *hop, packets


def is_group(mac: str | None) -> bool:
    """Whether a link address is a broadcast or multicast one."""
    if mac is None:
        return False
    if len(mac) == 5:
        return mac == "ff:ff" or mac[0] in "89"
    return len(mac) == 17 and mac[1] in "13579bdf"
