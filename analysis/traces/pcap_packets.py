"""Dissects the captured bytes of an IP packet, with dpkt."""

import socket
import struct

import dpkt

from netduel.analysis.traces import routing_messages
from netduel.analysis.traces.frames import Packet
from netduel.analysis.traces.protocols import ECHOES, protocol_name

_PLAIN_IPV4 = struct.Struct("!BxHHHBB2x4s4sHHI")
_IP_IN_IP = (4, 41)
_GTP_USER_DATA = b"\xff"


def ip_packet(data: bytes) -> Packet:
    """The packet, or the one inside it if it is a tunnel's."""
    return _plain_ipv4(data) or _any_ip(data)


def _plain_ipv4(data: bytes) -> Packet | None:
    """Reads UDP or TCP after a bare IPv4 header, as most packets are.

    dpkt takes three times as long for such a packet, which doubles the time for a large capture.
    """
    if len(data) < _PLAIN_IPV4.size:
        return None
    first, size, ip_id, fragment, ttl, number, source, destination, from_port, to_port, sequence = (
        _PLAIN_IPV4.unpack_from(data)
    )
    if first != 0x45 or fragment & 0x3FFF or number not in (6, 17):
        return None
    protocol, routing = protocol_name(number, from_port, to_port), None
    if number == 17:
        if inner := _through_udp(protocol, data[28:], size - 28):
            return inner
        sequence, routing = None, routing_messages.captured(protocol, data[28:size])
    source, destination = socket.inet_ntoa(source), socket.inet_ntoa(destination)
    ends, identity = (source, from_port, destination, to_port), (source, destination, number, ip_id)
    return Packet(protocol, *ends, size, ttl, ip_id, 0, sequence, None, None, identity, routing)


def _through_udp(protocol: str, payload: bytes, size: int) -> Packet | None:
    """LTE's tunnel has a header. One built on VirtualNetDevice fills the payload with a packet."""
    if protocol == "gtp-u" and payload[1:2] == _GTP_USER_DATA:
        at = 12 if payload[0] & 7 else 8
        while at > 8 and payload[at - 1] and payload[at]:  # extension headers
            at += 4 * payload[at]
        payload, size = payload[at:], size - at
    if len(payload) < 20:
        return None
    if payload[0] == 0x45:
        claimed = int.from_bytes(payload[2:4], "big")
    elif payload[0] >> 4 == 6 and len(payload) >= 40:
        claimed = int.from_bytes(payload[4:6], "big") + 40
    else:
        return None
    return ip_packet(payload)._replace(tunnel=protocol) if claimed == size else None


def _any_ip(data: bytes) -> Packet:
    mark: int
    if data[0] >> 4 == 4:
        ip = dpkt.ip.IP(data)
        family, size, ttl, ip_id, mark = socket.AF_INET, ip.len, ip.ttl, ip.id, ip.id
        offset, more, payload = 8 * ip.offset, bool(ip.mf), ip.len - 4 * ip.hl
    else:
        ip = dpkt.ip6.IP6(data)
        family, size, ttl, payload = socket.AF_INET6, ip.plen + 40, ip.hlim, ip.plen - 8
        if part := ip.extension_hdrs.get(dpkt.ip.IP_PROTO_FRAGMENT):
            ip_id, offset, more, mark = part.id, 8 * part.frag_off, bool(part.m_flag), part.id
        else:  # IPv6 numbers only fragments, which leaves the content to go by
            ip_id, offset, more, mark = None, 0, False, hash((size, data[40 : min(size, 160)]))
    inner, routing = ip.data, None
    source_port = destination_port = sequence = icmp_type = echo_id = None
    if isinstance(inner, dpkt.udp.UDP):
        source_port, destination_port = inner.sport, inner.dport
    elif isinstance(inner, dpkt.tcp.TCP):
        source_port, destination_port, sequence = inner.sport, inner.dport, inner.seq
    elif isinstance(inner, (dpkt.icmp.ICMP, dpkt.icmp6.ICMP6)):
        icmp_type = inner.type
    elif ip.p in _IP_IN_IP and not isinstance(inner, bytes):
        return ip_packet(bytes(inner))._replace(tunnel="ip")
    protocol = protocol_name(ip.p, source_port, destination_port, icmp_type)
    if isinstance(inner, dpkt.udp.UDP):
        if carried := _through_udp(protocol, inner.data, inner.ulen - 8):
            return carried
        routing = routing_messages.captured(protocol, inner.data)
    elif (protocol, icmp_type) in ECHOES and not isinstance(inner.data, bytes):
        echo_id, sequence = inner.data.id, inner.data.seq
    source, destination = socket.inet_ntop(family, ip.src), socket.inet_ntop(family, ip.dst)
    return Packet(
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
        identity=(source, destination, ip.p, mark),
        routing=routing,
        fragment_bytes=payload if more or offset else 0,
        more_fragments=more,
        echo_id=echo_id,
    )
