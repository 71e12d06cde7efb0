"""Turns the files that episodes leave into the run's own, a block at a time."""

import glob
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv
import pyarrow.parquet as pq

from netduel.interface import Phase, SimulatorError
from netduel.store.packets import COLUMNS, EVENTS, PACKETS, schema

BLOCK_BYTES = 1 << 22


def gather(folder: Path, phases: Sequence[Phase], episodes: Mapping[str, int]) -> None:
    """`episodes` counts each phase's. A scenario that records nothing gets no tables."""
    for phase in phases:
        if episodes[phase.name] == 1:  # it has a number if another could have followed
            _drop_number(folder, phase)
    for table, suffix in ((PACKETS, ".packet-log"), (EVENTS, ".event-log")):
        if not (logs := list(_logs(folder, phases, episodes, suffix))):
            continue
        with (
            (folder / table).open("wb") as file,
            pq.ParquetWriter(file, schema(table), compression="zstd") as writer,
        ):
            for path, name, episode in logs:
                for block in _blocks(path, table, name, episode):
                    writer.write_batch(block)
                path.unlink()
    if (flows := folder / "eval-flowmon.xml").exists():
        flows.rename(folder / "flowmon.xml")


def _drop_number(folder: Path, phase: Phase) -> None:
    numbered = phase.file_stem(0)
    for path in list(folder.glob(glob.escape(numbered) + "[.-]*")):
        path.rename(folder / (phase.file_stem(None) + path.name.removeprefix(numbered)))


def _logs(
    folder: Path, phases: Sequence[Phase], episodes: Mapping[str, int], suffix: str
) -> Iterator[tuple[Path, str, int]]:
    """Each episode's log, with its phase and number."""
    for phase in phases:
        count = episodes[phase.name]
        for episode in range(count):
            stem = phase.file_stem(None if count == 1 else episode)
            if (path := folder / (stem + suffix)).is_file():
                yield path, phase.name, episode


def _blocks(path: Path, table: str, phase: str, episode: int) -> Iterator[Any]:
    columns = COLUMNS[table]
    lists = {name for name, kind in columns.items() if pa.types.is_list(kind)}
    options = (
        csv.ReadOptions(use_threads=False, block_size=1 << 30, column_names=list(columns)),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(
            column_types=columns | dict.fromkeys(lists, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    for text in _whole_rows(path):
        try:
            rows = csv.read_csv(pa.BufferReader(text), *options).combine_chunks()
            cells = [
                pc.split_pattern(rows[name], " ").cast(kind) if name in lists else rows[name]
                for name, kind in columns.items()
            ]
        except pa.ArrowInvalid as error:
            raise SimulatorError(f"The scenario's {path.name} cannot be read: {error}") from None
        name = pa.DictionaryArray.from_arrays(np.zeros(len(rows), np.int32), [phase])
        numbers = np.full(len(rows), episode)
        yield from pa.table([name, numbers, *cells], schema=schema(table)).to_batches()


def _whole_rows(path: Path) -> Iterator[bytes]:
    """Arrow's own streaming reader reads far ahead, and limits the length of a row."""
    with path.open("rb") as file:
        while text := file.read(BLOCK_BYTES) + file.readline():
            while text.count(b'"') % 2 and (line := file.readline()):  # a line break in a label
                text += line
            yield text
