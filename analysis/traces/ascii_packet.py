"""Reads the text that ns-3 prints for a packet. Patterns are bounded, so time stays linear."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from netduel.analysis.traces import routing_messages
from netduel.analysis.traces.frames import Frame, Packet
from netduel.analysis.traces.protocols import protocol_name

_pattern = functools.partial(re.compile, flags=re.ASCII)
_MAC = r"((?:[0-9a-f]{2}:){1,7}[0-9a-f]{2})"
_V4, _V6 = r"([\d.]{7,15})", r"([0-9a-f:.]{2,45})"

_PPP = _pattern(r"ns3::PppHeader \([^()]{0,60}(?:\(0x\w{1,4}\))?\) ?")
_ETHERNET = _pattern(rf"ns3::EthernetHeader \([^)]{{0,80}}source={_MAC}, destination={_MAC}\) ?")
_LLC = _pattern(r"ns3::LlcSnapHeader \(type 0x\w{1,4}\) ?")
_WIFI = _pattern(r"ns3::WifiMacHeader \((\w{1,40})((?:[^()]|\([RT]A\)){0,400})\) ?")
_WIFI_ADDRESS = _pattern(rf"(DA|SA|BSSID|RA|TA)(?:\((RA|TA)\))?={_MAC}")
_WIFI_NUMBERS = _pattern(r"FragNumber=([0-9a-f]), SeqNumber=(\d{1,4})")
_SUBFRAME_LENGTH = _pattern(r"[^)]{0,80}length ?= ?(\d{1,6})[^)]{0,40}\) ?")
_WPAN = _pattern(r"ns3::(?:lrwpan::)?LrWpanMacHeader \(([^)]{0,700})\) ?")
_WPAN_FIELD = _pattern(
    r"(Type|Enable|Compress|Num|ShortDst|ShortSrc|ExtDst|ExtSrc)(?:Addr)? = ([\w:]{1,23})"
)
_IPV4 = _pattern(
    r"ns3::Ipv4Header \(tos .{0,80}?ttl (\d{1,3}) id (\d{1,5}) protocol (\d{1,3}) "
    rf"offset (?:\(bytes\) )?(\d{{1,5}}) flags \[([\w|]{{1,5}})\] "
    rf"length: (\d{{1,5}}) {_V4} > {_V4}\) ?"
)
_IPV6 = _pattern(
    r"ns3::Ipv6Header \(\(?Version 6 .{0,100}?Payload Length (\d{1,5}) Next Header (\d{1,3}) "
    rf"Hop Limit (\d{{1,3}}) \)? ?{_V6} > {_V6}\) ?"
)
_EXTENSION = _pattern(
    r"ns3::Ipv6Extension\w{1,30} \(\( nextHeader = (\d{1,3}) length = \d{1,4} "
    r"(?:offset = (\d{1,5}) MF = (\d) identification = (\d{1,10}) |[^)]{0,1000})\)\) ?"
)
_UDP = _pattern(r"ns3::UdpHeader \(length: \d{1,5} (\d{1,5}) > (\d{1,5})\)")
_TUNNEL = _pattern(r" ?(?:ns3::GtpuHeader \([^)]{0,300}\) )?(?=ns3::Ipv[46]Header )")
_TCP = _pattern(r"ns3::TcpHeader \((\d{1,5}) > (\d{1,5})[^=]{0,60}Seq=(\d{1,10})")
_ICMP = _pattern(
    r"ns3::Icmpv[46]\w{1,30} \((?:\( )?type ?= ?(\d{1,3})"
    r"(?:.{0,80}?(?:sequence=|SeqNo = )(\d{1,5}))?"
)
_ARP = _pattern(rf"ns3::ArpHeader \(.{{0,120}}?source ipv4: {_V4} .{{0,80}}?dest ipv4: {_V4}\)")
_KNOWN = _pattern(r"ns3::(?:Ipv[46]Header \(|ArpHeader \(|SixLowPan)")
_PAYLOAD = _pattern(r"Payload (?:\(size=(\d{1,9})\)|Fragment \[(\d{1,9}):(\d{1,9})\]) ?")
_TRAILER = _pattern(r"ns3::(?:lrwpan::)?\w{1,20}Trailer |$")
_HEADERS_END = _pattern(r" ?Payload | ?ns3::\w{1,20}Trailer | ?$")

_MAX_TUNNELS = 4
_WIFI_CONTROL = {
    "CTL_ACK": ("ack", 14),
    "CTL_CTS": ("cts", 14),
    "CTL_RTS": ("rts", 20),
    "CTL_END": ("control", 20),
    "CTL_BACKRESP": ("block-ack", None),
    "MGT_BEACON": ("beacon", None),
}
_WPAN_TYPES = {"0": "beacon", "1": "data", "2": "ack", "3": "command"}


class Printed(NamedTuple):
    """What the text of one event says about its frames."""

    frames: Sequence[Frame]
    """Several in a Wi-Fi aggregate."""
    size_bytes: int | None
    """ns-3 prints no size. It is known where the size of each header is."""


class _Body(NamedTuple):
    protocol: str
    size_bytes: int | None
    packets: Sequence[Packet] = ()
    arp: tuple[str, str] | None = None


class Unreadable(Exception):
    """A header of a known name, in an unknown form."""


def parse(text: str) -> Printed:
    """The frames in the text that follows an event's kind, time and place."""
    if not text:
        return Printed([Frame(None, "unprinted")], None)
    if link := _PPP.match(text):
        return _framed("ppp", _body(text, link.end()), 2)
    if link := _ETHERNET.match(text):
        frames, size = _framed("ethernet", _body(text, link.end()), 18, link[1], link[2])
        return Printed(frames, size and max(size, 64))
    if text.startswith("ns3::WifiMacHeader ("):
        return _wifi(text)
    if text.startswith("ns3::AmpduSubframeHeader ("):
        parts, size = _subframes(text, "ns3::AmpduSubframeHeader (", 4)
        return Printed([_wifi(part).frames[0] for part in parts], size)
    if link := _WPAN.match(text):
        return _wpan(text, link)
    body = _body(text, 0)
    return _framed("ip" if text.startswith("ns3::Ipv") else None, body, 0)


def _framed(
    link: str | None,
    body: _Body,
    overhead: int | None,
    transmitter: str | None = None,
    receiver: str | None = None,
    retry: bool | None = None,
    sequence: int | None = None,
    fragment: tuple[int, bool] | None = None,
) -> Printed:
    hop = transmitter, receiver, retry, sequence
    frame = Frame(link, body.protocol, *hop, body.packets, body.arp, fragment)
    known = body.size_bytes is not None and overhead is not None
    return Printed([frame], (body.size_bytes or 0) + (overhead or 0) if known else None)


def _subframes(text: str, opening: str, header_bytes: int) -> tuple[list[str], int]:
    parts, size = [], 0
    for part in text.split(opening)[1:]:
        if not (header := _SUBFRAME_LENGTH.match(part)):
            raise Unreadable(opening[:-2])
        parts.append(part[header.end() :])
        size += -size % 4 + header_bytes + int(header[1])
    return parts, size


def _wifi(text: str) -> Printed:
    if not (header := _WIFI.match(text)):
        raise Unreadable("ns3::WifiMacHeader")
    kind, fields = header.groups()
    named = {role or name: mac for name, role, mac in _WIFI_ADDRESS.findall(fields)}
    to_ds, from_ds = "ToDS=1" in fields, "FromDS=1" in fields
    # Older versions do not mark which of the addresses belong to this hop.
    receiver = named.get("RA") or named.get("BSSID" if to_ds else "DA")
    transmitter = named.get("TA") or named.get("BSSID" if from_ds else "SA")
    overhead: int | None = 28 + 2 * kind.startswith("QOS") + 6 * (to_ds and from_ds)
    sequence = fragment = None
    if numbers := _WIFI_NUMBERS.search(fields):
        sequence, more = int(numbers[2]), "MoreFrag=1" in fields
        if more or numbers[1] != "0":
            fragment = int(numbers[1], 16), more
    if fragment or not numbers:
        overhead = None
    if "DATA" not in kind or "NULL" in kind:
        other = "management" if kind.startswith("MGT") else "control"
        body, overhead = _Body(*_WIFI_CONTROL.get(kind, (other, None))), 0
    elif fragment and fragment[0]:
        body = _Body("fragment", None)
    elif text.startswith("ns3::AmsduSubframeHeader (", header.end()):
        parts, size = _subframes(text, "ns3::AmsduSubframeHeader (", 14)
        bodies = [_body(part, 0) for part in parts]
        packets = [packet for inner in bodies for packet in inner.packets]
        body = _Body(packets[0].protocol if packets else "data", size, packets)
    else:
        body = _body(text, header.end())
    hop = transmitter, receiver, "Retry=1" in fields, sequence
    return _framed("802.11", body, overhead, *hop, fragment)


def _wpan(text: str, header: re.Match[str]) -> Printed:
    fields = dict(_WPAN_FIELD.findall(header[1]))
    number = fields.get("Num", "")
    if not number.isdigit():
        raise Unreadable("ns3::LrWpanMacHeader")
    sizes = {"ShortDst": 4, "ExtDst": 10, "ShortSrc": 2, "ExtSrc": 8}
    overhead = 5 + sum(size for name, size in sizes.items() if name in fields)
    if fields.get("Compress") == "0" and ("ShortSrc" in fields or "ExtSrc" in fields):
        overhead += 2
    body = _body(text, header.end())
    kind = _WPAN_TYPES.get(fields.get("Type", ""), "other")
    if kind != "data":
        body = _Body(kind, body.size_bytes)
    return _framed(
        "802.15.4",
        body,
        overhead if fields.get("Enable") == "0" else None,
        # In place of an extended source address, ns-3 prints the destination.
        fields.get("ShortSrc"),
        fields.get("ShortDst") or fields.get("ExtDst"),
        sequence=int(number[:3]),
    )


def _body(text: str, at: int) -> _Body:
    """What follows a link's header."""
    extra = 0
    if llc := _LLC.match(text, at):
        at, extra = llc.end(), 8
    if found := _ip(text, at):
        packet, after = found
        size = extra + packet.ip_bytes
        for _ in range(_MAX_TUNNELS):
            if not (tunnel := _TUNNEL.match(text, after)) or not (found := _ip(text, tunnel.end())):
                break
            outer, (packet, after) = packet, found
            packet = packet._replace(tunnel=outer.protocol if outer.source_port else "ip")
        return _Body(packet.protocol, size, [packet])
    if arp := _ARP.match(text, at):
        return _Body("arp", extra + 28, arp=(arp[1], arp[2]))
    if text.startswith("ns3::ArpHeader", at):
        return _Body("arp", None)
    if text.startswith("ns3::SixLowPan", at):
        return _Body("6lowpan", None)
    while payload := _PAYLOAD.match(text, at):
        extra += int(payload[1]) if payload[1] else max(0, int(payload[3]) - int(payload[2]))
        at = payload.end()
    if _TRAILER.match(text, at):
        return _Body("data", extra)
    # A header of unknown size, such as a mesh's, may stand before IP.
    if known := _KNOWN.search(text, at + 1):
        return _body(text, known.start())._replace(size_bytes=None)
    if text.startswith("ns3::flame::FlameHeader", at) and " Payload " not in text:
        return _Body("control", None)
    return _Body("data", None)


def _ip(text: str, at: int) -> tuple[Packet, int] | None:
    """The packet, and where the text goes on after its IP and UDP headers."""
    ip_id: int | None
    if header := _IPV4.match(text, at):
        ttl, ip_id, number, offset, size = map(int, header.group(1, 2, 3, 4, 6))
        source, destination, more, at = header[7], header[8], "MF" in header[5], header.end()
        payload = size - 20
    elif header := _IPV6.match(text, at):
        payload, number, ttl = map(int, header.group(1, 2, 3))
        source, destination, at = header[4], header[5], header.end()
        size, ip_id, offset, more = payload + 40, None, 0, False
        while extension := _EXTENSION.match(text, at):
            number, at = int(extension[1]), extension.end()
            if extension[2]:
                offset, more, ip_id = int(extension[2]), extension[3] == "1", int(extension[4])
                payload -= 8
    elif text.startswith(("ns3::Ipv4Header (", "ns3::Ipv6Header ("), at):
        raise Unreadable(text[at : at + 15])
    else:
        return None

    source_port = destination_port = sequence = icmp_type = None
    if number == 17 and (inner := _UDP.match(text, at)):
        source_port, destination_port, at = int(inner[1]), int(inner[2]), inner.end()
    elif number == 6 and (inner := _TCP.match(text, at)):
        source_port, destination_port, sequence = map(int, inner.groups())
    elif inner := _ICMP.match(text, at):
        icmp_type, sequence = int(inner[1]), int(inner[2]) if inner[2] else None
    mark = ip_id
    if mark is None:  # IPv6 numbers only fragments, which leaves the inner headers to go by
        end = _HEADERS_END.search(text, at)
        mark = hash((size, source_port, destination_port, text[at : end.start() if end else None]))
    protocol = protocol_name(number, source_port, destination_port, icmp_type)
    packet = Packet(
        protocol,
        source,
        source_port,
        destination,
        destination_port,
        size,
        ttl,
        ip_id,
        offset,
        sequence,
        icmp_type,
        identity=(source, destination, number, mark),
        routing=routing_messages.printed(protocol, text, at),
        fragment_bytes=payload if more or offset else 0,
        more_fragments=more,
    )
    return packet, at
