"""Writes and reads steps.parquet, and reduces it to a run's curves."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from netduel.interface import UserError
from netduel.store.files import STEPS
from netduel.store.packets import WORD
from netduel.store.record import Run

BINS = 200


class PhaseSeries(Iterable[str], Protocol):
    """The names of one phase's series, and their values."""

    def blocks(self) -> Iterable[Mapping[str, np.ndarray]]:
        """The series, one block of steps at a time."""


def write_steps(folder: Path, phases: Mapping[str, PhaseSeries]) -> None:
    """Writes steps.parquet. A series that a phase does not have at all is null there."""
    types = {"phase": WORD} | {name: pa.float64() for own in phases.values() for name in own}
    schema = pa.schema(types | {"episode": pa.int64()})
    with (
        (folder / STEPS).open("wb") as file,
        pq.ParquetWriter(file, schema, compression="zstd") as writer,
    ):
        for phase, series in phases.items():
            for block in series.blocks():
                rows = len(block["episode"])
                absent = dict.fromkeys(schema.names, pa.nulls(rows))
                columns = {**absent, **block, "phase": pa.repeat(phase, rows).dictionary_encode()}
                writer.write_table(pa.table(columns).cast(schema))


@contextlib.contextmanager
def _opened(run: Run) -> Iterator[pq.ParquetFile]:
    if run.folder is None:
        raise UserError(f"{run.name} is published without its steps.")
    path = run.folder / STEPS
    try:
        with path.open("rb") as file:
            yield pq.ParquetFile(file)
    except (FileNotFoundError, pa.ArrowInvalid):
        raise UserError(f"{path} is missing or damaged.") from None


def read_steps(run: Run, columns: list[str] | None = None) -> pd.DataFrame:
    """The run's steps, with all columns unless some are named."""
    with _opened(run) as file:
        return file.read(columns, use_threads=False).to_pandas()


def series_of(run: Run) -> list[str]:
    """The names of the run's series that can be drawn over time."""
    if run.curves:
        return [*run.curves["series"]]
    with _opened(run) as file:
        return [n for n in file.schema_arrow.names if n not in ("phase", "episode", "clock")]


def read_curves(run: Run, names: Sequence[str] = ()) -> dict[str, Any]:
    """Series as means over bins of time: in learning, or else in `eval`.

    They are the scenario's curves unless `names` says otherwise, as far as the run has them.
    """
    if run.curves:
        return run.curves
    recorded = series_of(run)
    names = [name for name in names or run.spec.display.curves if name in recorded]
    learning = [phase.name for phase in run.spec.phases if phase.learn]
    steps = read_steps(run, ["phase", "clock", *names])
    rows, clocks, start = [], [], 0.0
    for phase in learning or ["eval"]:
        rows.append(np.flatnonzero(steps.phase == phase))
        clocks.append(steps.clock.to_numpy()[rows[-1]] + start)
        start = clocks[-1][-1]
    clock, kept = np.concatenate(clocks), np.concatenate(rows)
    bins = np.maximum(np.ceil(clock / start * BINS - 1e-9).astype(int) - 1, 0)
    counts = np.bincount(bins)
    used, series = counts > 0, {}
    for name in names:
        values = steps[name].to_numpy(float)[kept]
        known = ~np.isnan(values)
        sums, sizes = (np.bincount(bins, w)[used] for w in (np.where(known, values, 0), known))
        series[name] = sums / np.where(sizes, sizes, np.nan)
    middles = np.bincount(bins, clock)[used] / counts[used]
    return {"learning": bool(learning), "series": series, "clock": middles}
