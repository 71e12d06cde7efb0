"""A frame and its IP packets, as both pcap and ASCII traces describe them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

ROUTING_PORTS = {654: "aodv", 698: "olsr", 269: "dsdv", 520: "rip", 521: "rip"}
ECHO_REQUESTS = {("icmp", 8), ("icmpv6", 128)}
ECHO_REPLIES = {("icmp", 0), ("icmpv6", 129)}
_PROTOCOLS = {1: "icmp", 6: "tcp", 17: "udp", 48: "dsr", 58: "icmpv6"}


class Packet(NamedTuple):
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
    fragment_bytes: int = 0
    """The payload of a fragment. It is 0 in a whole packet."""
    more_fragments: bool = False
    identity: Any = None
    """Equal in each sighting of one packet."""


class Frame(NamedTuple):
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
}
FRAME_COLUMNS = {
    "protocol": str,
    **_PACKET_COLUMNS,
    "link": str,
    "mac_source": str,
    "mac_destination": str,
    "retry": bool,
}


def cells_of(frame: Frame) -> tuple[Any, ...]:
    """A frame's values for FRAME_COLUMNS. An aggregate is described by its first packet."""
    inner: tuple[Any, ...]
    if frame.packets:
        inner = frame.packets[0][1 : 1 + len(_PACKET_COLUMNS)]
    else:
        sender, target = frame.arp or (None, None)
        inner = (sender, None, target) + (None,) * (len(_PACKET_COLUMNS) - 3)
    return (frame.protocol, *inner, frame.link, frame.transmitter, frame.receiver, frame.retry)


def protocol_name(
    number: int, source_port: int | None, destination_port: int | None, icmp_type: int | None = None
) -> str:
    if number == 17:
        return ROUTING_PORTS.get(destination_port or 0) or ROUTING_PORTS.get(
            source_port or 0, "udp"
        )
    if number == 58 and icmp_type is not None and 133 <= icmp_type <= 137:
        return "ndp"
    return _PROTOCOLS.get(number) or f"ip-{number}"


def is_group(mac: str | None) -> bool:
    """Whether a link address is a broadcast or multicast one."""
    if mac is None:
        return False
    if len(mac) == 5:
        return mac == "ff:ff" or mac[0] in "89"
    return len(mac) == 17 and mac[1] in "13579bdf"
