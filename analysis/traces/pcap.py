"""A capture as packets, with its flows and its pings."""

import math
from collections import Counter
from typing import Any

from netduel.analysis.traces.frames import FRAME_COLUMNS, UNDECODED, cells_of
from netduel.analysis.traces.pcap_frames import RADIOTAP, dissect, radio
from netduel.analysis.traces.pcap_records import records
from netduel.analysis.traces.pings import Pings
from netduel.analysis.traces.result import Batches, Sink, Trace, frame_of
from netduel.analysis.traces.source import Source
from netduel.analysis.traces.totals import FLOW_COLUMNS, MAX_FLOWS

_RADIO = {"frequency_mhz": int, "signal_dbm": int, "noise_dbm": int}
_PACKETS = {
    "time_s": float,
    "size_bytes": int,
    **FRAME_COLUMNS,
    "captured_bytes": int,
    **_RADIO,
}
_FLOWS = {
    **FLOW_COLUMNS,
    **dict.fromkeys(("packets", "retries", "bytes"), int),
    **dict.fromkeys(("first_s", "last_s"), float),
}


def read_pcap(source: Source, sink: Sink | None) -> Trace:
    """Reads one capture in one pass. `sink` gets the packets in batches."""
    rows = Batches(_PACKETS, sink) if sink else None
    counts: Counter[tuple[str | None, str]] = Counter()
    flows: dict[tuple[Any, ...], list[Any]] = {}
    pings = Pings()
    start, end = math.inf, -math.inf
    size_sum = captured_sum = retries = unlisted = 0

    def add_to_flow(key: tuple[Any, ...], time: float, retry: bool | None, size: int) -> None:
        nonlocal unlisted
        if (flow := flows.get(key)) is None:
            if len(flows) == MAX_FLOWS:
                unlisted += 1
                return
            flow = flows[key] = [0, 0, 0, time, time]
        flow[0] += 1
        flow[1] += bool(retry)
        flow[2] += size
        if time > flow[4]:
            flow[4] = time
        elif time < flow[3]:
            flow[3] = time

    for time, link_type, size, data in records(source):
        frame = dissect(link_type, data)
        counts[frame[:2]] += 1
        start, end = min(start, time), max(end, time)
        size_sum += size
        captured_sum += len(data)
        retries += bool(frame.retry)
        for packet in frame.packets:
            add_to_flow(packet[:5], time, frame.retry, packet.ip_bytes)
        if frame.fragment or frame.protocol in ("icmp", "icmpv6") or len(frame.packets) > 1:
            pings.add(time, frame, link_type == RADIOTAP and radio(data)[1] is not None)
        if frame.protocol == "data":
            ends = frame.transmitter, None, frame.receiver, None
            add_to_flow(("data", *ends), time, frame.retry, size)
        if rows:
            heard = radio(data) if link_type == RADIOTAP else (None,) * len(_RADIO)
            rows.add((time, size, *cells_of([frame]), len(data), *heard))
    if rows:
        rows.flush()

    protocols: Counter[str] = Counter()
    links: Counter[str | None] = Counter()
    for (link, protocol), count in counts.items():
        protocols[protocol] += count
        links[link] += count
    hidden = {name: protocols[name] for name in sorted({*UNDECODED, "dsr"}) if protocols[name]}
    if protocols["data"] and all(key[0] == "data" for key in flows):
        blind = hidden | {"data": protocols["data"]}  # no IP at all, or IP in an unknown wrapping
    else:
        blind = hidden
    summary = {
        "packets": counts.total(),
        "bytes": size_sum,
        "captured_bytes": captured_sum,
        "start_s": start if counts else None,
        "end_s": end if counts else None,
        "flows": None if unlisted or hidden else len(flows),
        "retries": retries if "802.11" in links else None,
        **(dict.fromkeys(pings.summary()) if blind else pings.summary()),
        "links": dict(links.most_common()),
        "protocols": dict(protocols.most_common()),
    }
    notes = {
        "The capture holds no packets.": not counts,
        "These are the frames that one radio sent or heard. A packet counts again for each retry "
        "and each overheard hop.": links.keys() & {"802.11", "802.15.4"},
        f"{protocols['undecoded']:,} packets are of a link type that ns-3 does not write. They "
        "have only a time and a size.": protocols["undecoded"],
        f"{protocols['malformed']:,} packets are malformed, or captured too short to "
        "decode.": protocols["malformed"],
        "The flows and pings inside these frames are not decoded, and so are unknown: "
        f"{', '.join(f'{name} {count:,}' for name, count in blind.items())}.": blind,
        "Answers and round trips are unknown, since this is not the capture of the node that "
        "pinged.": pings.elsewhere and not blind,
        f"The table of flows stops at {MAX_FLOWS:,}, and lacks {unlisted:,} packets.": unlisted,
    }
    table = frame_of(_FLOWS, [(*key, *flow) for key, flow in flows.items()])
    return Trace(summary, {"flows": table}, [note for note, due in notes.items() if due])
