"""The messages of AODV, OLSR and DSDV, from captured bytes and from the text that ns-3 prints."""

import re
import socket
import struct

from netduel.analysis.traces.frames import Routing

_AODV_TYPES = {3: "rerr", 4: "rrep-ack"}
_REQUEST = struct.Struct("!3xB4x4sI4sI")
_REPLY = struct.Struct("!3xB4sI4s")
_OLSR_TYPES = {1: "hello", 2: "tc", 3: "mid", 4: "hna"}

_PRINTED_AODV = re.compile(
    r" ns3::aodv::TypeHeader \((\w{4,8})\)"
    r"(?:.{0,60}?destination: ipv4 ([\d.]{7,15}) sequence number (\d{1,10})"
    r".{0,20}? source:? ipv4 ([\d.]{7,15})(?: sequence number (\d{1,10}))?)?",
    re.ASCII,
)
_PRINTED_OLSR = re.compile(r"ns3::olsr::MessageHeader \(type: ([A-Z]{2,5})")


def captured(protocol: str, payload: bytes) -> Routing | None:
    """From a UDP payload. One that was captured too short gives nothing."""
    try:
        if protocol == "aodv":
            return _aodv(payload)
        if protocol == "olsr":
            return _olsr(payload)
    except (struct.error, IndexError):
        return None
    return Routing("update") if protocol == "dsdv" else None


def printed(protocol: str, text: str, at: int) -> Routing | None:
    """From the text after a UDP header. ns-3 does not print AODV's hop count."""
    if protocol == "aodv" and (found := _PRINTED_AODV.match(text, at)):
        kind, destination, sequence, origin, own = found.groups()
        kind = kind.lower().replace("_", "-")
        if destination is None:
            return Routing(kind)
        if kind == "rrep" and origin == destination:
            kind = "hello"
        return Routing(kind, origin, destination, int(own) if own else None, int(sequence))
    if protocol == "olsr":
        return _bundle([kind.lower() for kind in _PRINTED_OLSR.findall(text, at)])
    return Routing("update") if protocol == "dsdv" else None


def _aodv(payload: bytes) -> Routing | None:
    if payload[0] == 1:
        hops, destination, sequence, origin, own = _REQUEST.unpack_from(payload)
        kind = "rreq"
    elif payload[0] == 2:
        hops, destination, sequence, origin = _REPLY.unpack_from(payload)
        kind, own = "hello" if origin == destination else "rrep", None
    else:
        return Routing(_AODV_TYPES[payload[0]]) if payload[0] in _AODV_TYPES else None
    ends = socket.inet_ntoa(origin), socket.inet_ntoa(destination)
    return Routing(kind, *ends, own, sequence, hops)


def _olsr(payload: bytes) -> Routing | None:
    (end,), at, kinds = struct.unpack_from("!H", payload), 4, []
    while at < end:
        kind, size = struct.unpack_from("!BxH", payload, at)
        kinds.append(_OLSR_TYPES.get(kind, f"type-{kind}"))
        at += max(size, 12)
    return _bundle(kinds)


def _bundle(kinds: list[str]) -> Routing | None:
    """OLSR sends several messages in one packet."""
    return Routing("+".join(kinds)) if kinds else None
