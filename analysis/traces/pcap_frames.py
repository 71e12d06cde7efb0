"""Dissects the link headers of a captured frame."""

import socket
import struct
from collections.abc import Callable

import dpkt

from netduel.analysis.traces.frames import Frame
from netduel.analysis.traces.pcap_packets import ip_packet

RADIOTAP = 127
Radio = tuple[int | None, int | None, int | None]
_Hop = tuple[str, str, bool, int]

_IPV4, _IPV6, _ARP = b"\x08\x00", b"\x86\xdd", b"\x08\x06"
_FLAME, _SIXLOWPAN = b"\x40\x40", b"\xa0\xed"
_SNAP = b"\xaa\xaa\x03"
_PPP_TYPES = {b"\x00\x21": _IPV4, b"\x00\x57": _IPV6}
_WIFI_CONTROL = {9: "block-ack", 11: "rts", 12: "cts", 13: "ack"}
_WPAN_TYPES = {0: "beacon", 1: "data", 2: "ack", 3: "command"}
_WPAN_ADDRESS_BYTES = (0, 0, 2, 8)
# The first bytes that RFC 4944 and RFC 6282 give to 6LoWPAN's headers.
_SIXLOWPAN_DISPATCH = {0x41, 0x42, 0x50, *range(0x60, 0xC8), *range(0xE0, 0xE8)}
# dpkt reports most malformed packets as UnpackError, but not all.
_MALFORMED = (dpkt.Error, struct.error, IndexError, ValueError, AttributeError, RecursionError)


def dissect(link_type: int, data: bytes) -> Frame:
    """Decodes a frame. One that cannot be decoded has the protocol `undecoded` or `malformed`."""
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
    sequence: int | None = None,
) -> Frame:
    if ether_type in (_IPV4, _IPV6):
        packet = ip_packet(data)
        return Frame(link, packet.protocol, transmitter, receiver, retry, sequence, (packet,))
    if ether_type == _FLAME:  # a mesh protocol, whose header ends with the next type
        if data[16:18] == bytes(2):
            return Frame(link, "control", transmitter, receiver, retry, sequence)
        return _carrying(link, data[16:18], data[18:], transmitter, receiver, retry, sequence)
    if ether_type == _ARP:
        arp = dpkt.arp.ARP(data)
        ends = socket.inet_ntoa(arp.spa), socket.inet_ntoa(arp.tpa)
        return Frame(link, "arp", transmitter, receiver, retry, sequence, arp=ends)
    protocol = "6lowpan" if ether_type == _SIXLOWPAN else "data"
    return Frame(link, protocol, transmitter, receiver, retry, sequence)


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
    (numbers,) = struct.unpack_from("<H", data, 22)
    numbered = *hop, numbers >> 4
    if kind != 2:
        return Frame("802.11", "beacon" if subtype == 8 else "management", *numbered)
    if subtype & 4:  # a null frame, which has no body
        return Frame("802.11", "control", *numbered)
    at = 30 if flags & 3 == 3 else 24
    aggregate = subtype & 8 and data[at] & 0x80
    if subtype & 8:
        at += 6 if flags & 0x80 else 2
    if numbers & 15:  # a later fragment has no headers of its own
        frame = Frame("802.11", "fragment", *numbered)
    elif aggregate:
        frame = _msdus(data[at:], numbered)
    else:
        frame = _snap(data[at:], numbered)
    if numbers & 15 or flags & 4:
        return frame._replace(fragment=(numbers & 15, bool(flags & 4)))
    return frame


def _msdus(body: bytes, hop: _Hop) -> Frame:
    parts, at = [], 0
    while at + 22 <= len(body):
        end = at + 14 + int.from_bytes(body[at + 12 : at + 14], "big")
        parts.append(_snap(body[at + 14 : end], hop))
        at = end + -end % 4
    packets = [packet for part in parts for packet in part.packets]
    return Frame("802.11", packets[0].protocol if packets else "data", *hop, packets)


def _snap(body: bytes, hop: _Hop) -> Frame:
    # 802.11s puts 6 bytes first, and as many more addresses as the first byte says. Older versions
    # of ns-3 do not announce this header, so it is known by the LLC header that follows.
    if body and body[0] <= 3:
        body = body[6 + 6 * body[0] :]
    return _carrying("802.11", body[6:8] if body.startswith(_SNAP) else None, body[8:], *hop)


def _bare_wifi(data: bytes) -> Frame:
    # Without radiotap, ns-3 leaves an A-MPDU's delimiter before each frame: a length, a constant
    # in place of the CRC, and the letter N. As a frame's duration, that would be 20 ms.
    return _wifi(data[4:] if data[2:4] == b"\x01N" else data)


def _radiotap(data: bytes) -> Frame:
    return _wifi(data[struct.unpack_from("<H", data, 2)[0] :])


def has_several_links(link_type: int, beacon: bytes) -> bool:
    """Whether a beacon has Wi-Fi 7's Multi-Link element."""
    at = 36 + (int.from_bytes(beacon[2:4], "little") if link_type == RADIOTAP else 0)
    while at + 6 < len(beacon):
        if (beacon[at], beacon[at + 2]) == (255, 107):
            return True
        at += 2 + beacon[at + 1]
    return False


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
    protocol, payload = _WPAN_TYPES.get(control & 7, "other"), data[struct.calcsize(layout) : -2]
    if protocol == "data" and payload and payload[0] in _SIXLOWPAN_DISPATCH:
        protocol = "6lowpan"
    return Frame("802.15.4", protocol, transmitter, receiver)


_LINKS: dict[int, tuple[str, Callable[[bytes], Frame]]] = {
    1: ("ethernet", _ethernet),
    9: ("ppp", _ppp),
    **dict.fromkeys((12, 101, 228, 229), ("ip", _raw)),
    105: ("802.11", _bare_wifi),
    RADIOTAP: ("802.11", _radiotap),
    **dict.fromkeys((195, 230), ("802.15.4", _wpan)),
}
