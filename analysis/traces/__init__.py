"""Reads what any ns-3 program leaves behind: FlowMonitor XML, pcap and ASCII traces."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from netduel.analysis.traces.ascii import read_ascii
from netduel.analysis.traces.flowmon import read_flowmon
from netduel.analysis.traces.formats import identify
from netduel.analysis.traces.pcap import read_pcap
from netduel.analysis.traces.result import Sink, Trace, as_frame
from netduel.analysis.traces.source import Refusal, Source
from netduel.analysis.traces.together import read_together
from netduel.interface import UserError, unknown

_READERS = {"flowmon": read_flowmon, "pcap": read_pcap, "ascii": read_ascii}
_TABLES = {
    "flowmon": ("flows", "drops", "histograms", "probes"),
    "pcap": ("packets", "flows"),
    "ascii": ("events", "flows", "nodes"),
    "pcaps": ("flows", "devices"),
}
_STREAMED = ("packets", "events")
_Path = str | os.PathLike[str]


def scan(
    path: Path,
    partial: bool = False,
    sink_for: Callable[[str], Sink | None] = lambda format: None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Trace:
    """One pass over a file. Its packets or events are not kept, but go to a sink in batches."""
    try:
        with Source(path, partial, progress) as source:
            format = identify(source)
            trace = _READERS[format](source, sink_for(format))
    except Refusal as refusal:
        raise UserError(f"{path} {refusal}") from None
    notes = source.notes + trace.notes
    trace.summary = {"file": str(path), "format": format, **trace.summary, "notes": notes}
    return trace


def read_trace(
    path: _Path | Sequence[_Path], table: str | None = None, *, partial: bool = False
) -> pd.DataFrame:
    """A row for each flow of FlowMonitor XML, packet of a pcap, or event of an ASCII trace.

    A list of paths is read together, as the pcaps of one simulation, and gives its flows.
    `table` names another of the format's tables, and `partial` accepts a file that was cut off.
    The summary, with notes on what the file cannot tell, is in `.attrs["summary"]`.
    """
    batches: list[pa.Table] = []

    def sink_for(format: str) -> Sink | None:
        nonlocal table
        table = table or _TABLES[format][0]
        if table not in _TABLES[format]:
            raise unknown(f"{format} table", table, _TABLES[format])
        return batches.append if table in _STREAMED else None

    if isinstance(path, str | os.PathLike):
        trace = scan(Path(path), partial, sink_for)
    else:
        sink_for("pcaps")
        trace = read_together([Path(own) for own in path], partial, lambda done, total: None)
    frame = as_frame(pa.concat_tables(batches)) if batches else trace.tables[str(table)]
    frame.attrs["summary"] = trace.summary
    return frame
