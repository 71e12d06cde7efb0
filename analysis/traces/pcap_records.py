"""The records of a pcap or pcapng file.

dpkt decodes the file's headers. Its own readers are not used: they drop a packet's original length,
pass a halved record as whole, and give every interface of a pcapng file the first one's link type.
"""

import struct
from collections.abc import Iterator
from typing import Any

import dpkt
from dpkt import pcap, pcapng

from netduel.analysis.traces.source import Refusal, Source

MAX_RECORD_BYTES = 1 << 20

Record = tuple[float, int, int, bytes]
"""The time, the link type, the original length and the captured bytes."""

_SECTION = b"\n\r\r\n"
_NANOSECONDS = (pcap.TCPDUMP_MAGIC_NANO, pcap.PMUDPCT_MAGIC_NANO)


class _CutOff(Exception):
    pass


def records(source: Source) -> Iterator[Record]:
    """Gives the file's whole records, and handles a file that ends within one as cut off."""
    count, cut = 0, False
    read = _blocks if source.stream.peek(4).startswith(_SECTION) else _classic
    try:
        for record in read(source.stream):
            count += 1
            yield record
    except _CutOff:
        cut = True
    except (dpkt.UnpackError, struct.error, ValueError) as error:
        cause = str(error) if type(error) is ValueError else "a block does not fit its length"
        raise Refusal(f"is a pcap file that is damaged after {count:,} packets: {cause}.") from None
    source.finish("a pcap file", f"{count:,} packets", cut)


def _exactly(stream: Any, size: int) -> bytes:
    if size > MAX_RECORD_BYTES:
        raise ValueError(f"a record claims {size:,} bytes, and the limit is 1 MiB")
    data = stream.read(size)
    if len(data) < size:
        raise _CutOff
    return data


def _classic(stream: Any) -> Iterator[Record]:
    opening = _exactly(stream, pcap.FileHdr.__hdr_len__)
    magic = pcap.FileHdr(opening).magic
    header_of = pcap.MAGIC_TO_PKT_HDR[magic]
    file_header = pcap.LEFileHdr if header_of is pcap.LEPktHdr else pcap.FileHdr
    link = file_header(opening).linktype & 0xFFFF
    per_second = 1e9 if magic in _NANOSECONDS else 1e6
    unpack = struct.Struct(header_of.__hdr_fmt__).unpack
    while raw := stream.read(16):
        if len(raw) < 16:
            raise _CutOff
        seconds, ticks, captured, size = unpack(raw)
        if not 0 < size >= captured:
            raise ValueError(f"a record holds {captured:,} of {size:,} bytes")
        yield seconds + ticks / per_second, link, size, _exactly(stream, captured)


def _blocks(stream: Any) -> Iterator[Record]:
    order = "<"
    interfaces: list[tuple[int, int, int]] = []
    while opening := stream.read(12):
        if len(opening) < 12:
            raise _CutOff
        if opening.startswith(_SECTION):
            order, interfaces = "<" if opening[8] == 0x4D else ">", []
        kind, size = struct.unpack_from(order + "II", opening)
        if size < 12 or size % 4:
            raise ValueError(f"a block claims {size:,} bytes")
        block = opening + _exactly(stream, size - 12)
        if kind == pcapng.PCAPNG_BT_IDB:
            interfaces.append(_interface(block, order))
        elif kind == pcapng.PCAPNG_BT_EPB:
            interface, high, low, captured, length = struct.unpack_from(order + "8x5I", block)
            if interface >= len(interfaces) or captured > size - 32:
                raise ValueError("a packet does not fit its block or interface")
            link, per_second, offset_s = interfaces[interface]
            time = offset_s + (high << 32 | low) / per_second
            yield time, link, length, block[28 : 28 + captured]
        elif kind in (pcapng.PCAPNG_BT_PB, pcapng.PCAPNG_BT_SPB):
            raise Refusal("has pcapng blocks of a rare kind. Convert it with `editcap -F pcap`.")


def _interface(block: bytes, order: str) -> tuple[int, int, int]:
    little = order == "<"
    decode = pcapng.InterfaceDescriptionBlockLE if little else pcapng.InterfaceDescriptionBlock
    found = decode(block)
    options = {option.code: option.data for option in found.opts}
    (resolution,) = struct.unpack("B", options.get(pcapng.PCAPNG_OPT_IF_TSRESOL, b"\x06"))
    (offset_s,) = struct.unpack(order + "q", options.get(pcapng.PCAPNG_OPT_IF_TSOFFSET, bytes(8)))
    return found.linktype, (2 if resolution & 0x80 else 10) ** (resolution & 0x7F), offset_s
