"""Dissects captured bytes: the link's header here, and IP and above with dpkt."""

import socket
import struct
from collections.abc import Callable

import dpkt

from netduel.analysis.traces.frames import ECHO_REPLIES, ECHO_REQUESTS, Frame, Packet, protocol_name

RADIOTAP = 127
Radio = tuple[int | None, int | None, int | None]

_IPV4, _IPV6, _ARP = b"\x08\x00", b"\x86\xdd", b"\x08\x06"
_PLAIN_IPV4 = struct.Struct("!BxHHHBB2x4s4sHHI")
_SNAP = b"\xaa\xaa\x03"
_PPP_TYPES = {b"\x00\x21": _IPV4, b"\x00\x57": _IPV6}
_WIFI_CONTROL = {9: "block-ack", 11: "rts", 12: "cts", 13: "ack"}
_WPAN_TYPES = {0: "beacon", 1: "data", 2: "ack", 3: "command"}
_WPAN_ADDRESS_BYTES = (0, 0, 2, 8)
_ECHOES = ECHO_REQUESTS | ECHO_REPLIES
# dpkt reports most malformed packets as UnpackError, but not all.
_MALFORMED = (dpkt.Error, struct.error, IndexError, ValueError, AttributeError, RecursionError)


def dissect(link_type: int, data: bytes) -> Frame:
    if link_type not in _LINKS:
        return Frame(f"link type {link_type}", "undecoded")
    link, decode = _LINKS[link_type]
    try:
        return decode(data)
    except _MALFORMED:
        return Frame(link, "malformed")


def _carrying(
    link: str,
    ether_type: bytes | None,
    data: bytes,
    transmitter: str | None = None,
    receiver: str | None = None,
    retry: bool | None = None,
) -> Frame:
    if ether_type in (_IPV4, _IPV6):
        packet = _plain_ipv4(data) or _ip(data, ether_type == _IPV4)
        return Frame(link, packet.protocol, transmitter, receiver, retry, None, (packet,))
    if ether_type == _ARP:
        arp = dpkt.arp.ARP(data)
        ends = socket.inet_ntoa(arp.spa), socket.inet_ntoa(arp.tpa)
        return Frame(link, "arp", transmitter, receiver, retry, arp=ends)
    return Frame(link, "data", transmitter, receiver, retry)


def _plain_ipv4(data: bytes) -> Packet | None:
    """Most packets are UDP or TCP after a bare IPv4 header, and dpkt takes far longer over them."""
    if len(data) < _PLAIN_IPV4.size:
        return None
    first, size, ip_id, fragment, ttl, number, source, destination, from_port, to_port, sequence = (
        _PLAIN_IPV4.unpack_from(data)
    )
    if first != 0x45 or fragment & 0x1FFF or number not in (6, 17):
        return None
    return Packet(
        protocol_name(number, from_port, to_port),
        socket.inet_ntoa(source),
        from_port,
        socket.inet_ntoa(destination),
        to_port,
        size,
        ttl,
        ip_id,
        0,
        sequence if number == 6 else None,
    )


def _ip(data: bytes, version_4: bool) -> Packet:
    if version_4:
        ip = dpkt.ip.IP(data)
        family, size, ttl, ip_id, offset = socket.AF_INET, ip.len, ip.ttl, ip.id, 8 * ip.offset
    else:
        ip = dpkt.ip6.IP6(data)
        part = ip.extension_hdrs.get(dpkt.ip.IP_PROTO_FRAGMENT)
        family, size, ttl = socket.AF_INET6, ip.plen + 40, ip.hlim
        ip_id, offset = (None, 0) if part is None else (part.id, 8 * part.frag_off)
    inner = ip.data
    source_port = destination_port = sequence = icmp_type = echo_id = None
    if isinstance(inner, dpkt.udp.UDP):
        source_port, destination_port = inner.sport, inner.dport
    elif isinstance(inner, dpkt.tcp.TCP):
        source_port, destination_port, sequence = inner.sport, inner.dport, inner.seq
    elif isinstance(inner, (dpkt.icmp.ICMP, dpkt.icmp6.ICMP6)):
        icmp_type = inner.type
    protocol = protocol_name(ip.p, source_port, destination_port, icmp_type)
    if (protocol, icmp_type) in _ECHOES and not isinstance(inner.data, bytes):
        echo_id, sequence = inner.data.id, inner.data.seq
    return Packet(
        protocol,
        socket.inet_ntop(family, ip.src),
        source_port,
        socket.inet_ntop(family, ip.dst),
        destination_port,
        size,
        ttl,
        ip_id,
        offset,
        sequence,
        icmp_type,
        identity=echo_id,
    )


def _ethernet(data: bytes) -> Frame:
    receiver, transmitter, kind = struct.unpack_from("6s6s2s", data)
    body = data[14:]
    if kind <= b"\x05\xdc" and body.startswith(_SNAP):
        kind, body = body[6:8], body[8:]
    return _carrying("ethernet", kind, body, transmitter.hex(":"), receiver.hex(":"))


def _ppp(data: bytes) -> Frame:
    data = data.removeprefix(b"\xff\x03")
    return _carrying("ppp", _PPP_TYPES.get(data[:2]), data[2:])


def _raw(data: bytes) -> Frame:
    return _carrying("ip", {4: _IPV4, 6: _IPV6}.get(data[0] >> 4), data)


def _wifi(data: bytes) -> Frame:
    control, flags, receiver = struct.unpack_from("BB2x6s", data)
    kind, subtype, retry = control >> 2 & 3, control >> 4, bool(flags & 8)
    if control & 3:
        raise ValueError("not version 0 of 802.11")
    receiver = receiver.hex(":")
    if kind == 1 and subtype in (12, 13):
        return Frame("802.11", _WIFI_CONTROL[subtype], None, receiver, retry)
    hop = struct.unpack_from("6s", data, 10)[0].hex(":"), receiver, retry
    if kind == 1:
        return Frame("802.11", _WIFI_CONTROL.get(subtype, "control"), *hop)
    if kind != 2:
        return Frame("802.11", "beacon" if subtype == 8 else "management", *hop)
    at = 30 if flags & 3 == 3 else 24
    aggregate = subtype & 8 and data[at] & 0x80
    if subtype & 8:
        at += 6 if flags & 0x80 else 2
    if data[22] & 15:  # a later fragment has no headers of its own
        return Frame("802.11", "data", *hop)
    if not aggregate:
        return _snap(data[at:], hop)
    parts = []
    while at + 22 <= len(data):
        end = at + 14 + int.from_bytes(data[at + 12 : at + 14], "big")
        parts.append(_snap(data[at + 14 : end], hop))
        at = end + (at - end) % 4
    packets = [packet for part in parts for packet in part.packets]
    return Frame("802.11", packets[0].protocol if packets else "data", *hop, None, packets)


def _snap(body: bytes, hop: tuple[str, str, bool]) -> Frame:
    return _carrying("802.11", body[6:8] if body.startswith(_SNAP) else None, body[8:], *hop)


def _bare_wifi(data: bytes) -> Frame:
    # Without radiotap, ns-3 leaves an A-MPDU's delimiter before each frame: a length, a constant
    # in place of the CRC, and the letter N. As a frame's duration, that would be 20 ms.
    return _wifi(data[4:] if data[2:4] == b"\x01N" else data)


def _radiotap(data: bytes) -> Frame:
    return _wifi(data[struct.unpack_from("<H", data, 2)[0] :])


def radio(data: bytes) -> Radio:
    """The frequency, signal and noise in a radiotap header."""
    found: dict[int, int] = {}
    try:
        length, present = struct.unpack_from("<HI", data, 2)
        at = 8
        while data[at - 1] & 0x80:
            at += 4
        fields = (("Q", 8), ("B", 1), ("B", 1), ("H2x", 2), ("H", 2), ("b", 1), ("b", 1))
        for bit, (layout, alignment) in enumerate(fields):
            if present >> bit & 1:
                at += -at % alignment
                (found[bit],) = struct.unpack_from("<" + layout, data[:length], at)
                at += struct.calcsize("<" + layout)
    except (struct.error, IndexError):
        found = {}
    return found.get(3), found.get(5), found.get(6)


def _wpan(data: bytes) -> Frame:
    (control,) = struct.unpack_from("<Hx", data)
    to_bytes = _WPAN_ADDRESS_BYTES[control >> 10 & 3]
    from_bytes = _WPAN_ADDRESS_BYTES[control >> 14]
    to_pan = 2 if to_bytes else 0
    from_pan = 2 if from_bytes and not control & 0x40 else 0
    layout = f"3x{to_pan}x{to_bytes}s{from_pan}x{from_bytes}s"
    receiver, transmitter = (mac[::-1].hex(":") or None for mac in struct.unpack_from(layout, data))
    return Frame("802.15.4", _WPAN_TYPES.get(control & 7, "other"), transmitter, receiver)


_LINKS: dict[int, tuple[str, Callable[[bytes], Frame]]] = {
    1: ("ethernet", _ethernet),
    9: ("ppp", _ppp),
    **dict.fromkeys((12, 101, 228, 229), ("ip", _raw)),
    105: ("802.11", _bare_wifi),
    RADIOTAP: ("802.11", _radiotap),
    **dict.fromkeys((195, 230), ("802.15.4", _wpan)),
}
