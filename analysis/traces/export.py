"""Writes a trace's summary, tables and figures into a folder, in one pass over the file."""

import contextlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv

from netduel.analysis.report.formats import inert_column
from netduel.analysis.traces import scan
from netduel.analysis.traces.figures import Timeline, save_figures
from netduel.analysis.traces.result import Trace

_STREAMED = {"pcap": "packets", "ascii": "events"}


def export(path: Path, out: Path, partial: bool, progress: Callable[[int, int], None]) -> Trace:
    """Reads a trace and fills `out`. With `partial`, a file that was cut off is accepted."""
    timeline = Timeline()
    with contextlib.ExitStack() as stack:

        def sink_for(format: str) -> Any:
            if format not in _STREAMED:
                return None
            file = stack.enter_context((out / f"{_STREAMED[format]}.csv").open("wb"))

            def sink(batch: pa.Table) -> None:
                _write(batch, file)
                timeline.add(batch)

            return sink

        trace = scan(path, partial, sink_for, progress)
    save(trace, out, timeline)
    return trace


def save(trace: Trace, out: Path, timeline: Timeline | None = None) -> None:
    """Writes the summary, the small tables and the figures of a trace that has been read."""
    for name, table in trace.tables.items():
        with (out / f"{name}.csv").open("wb") as file:
            _write(pa.Table.from_pandas(table, preserve_index=False), file)
    (out / "summary.json").write_text(json.dumps(trace.summary, indent=2) + "\n")
    save_figures(trace, timeline or Timeline(), out)


def _write(table: pa.Table, file: Any) -> None:
    """A name from the trace that a spreadsheet would take for a formula stays text."""
    columns = [*map(inert_column, table.columns)]
    options = csv.WriteOptions(include_header=file.tell() == 0)
    csv.write_csv(pa.table(columns, names=table.column_names), file, options)
