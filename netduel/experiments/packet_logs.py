"""Turns the logs that recorded episodes leave into the run's tables, a block at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from netduel.interface import SimulatorError
from netduel.ns3_scenarios.scenario import Phase

BLOCK_BYTES = 1 << 22


def gather(folder: Path, phases: Sequence[Phase]) -> None:
    """A scenario that records nothing gets no tables."""
    import pyarrow.parquet as pq

    from netduel.analysis.replay.schema import EVENTS, PACKETS, schema

    for table, suffix in ((PACKETS, ".packet-log"), (EVENTS, ".event-log")):
        if not (logs := list(_logs(folder, phases, suffix))):
            continue
        with (
            (folder / table).open("wb") as file,
            pq.ParquetWriter(file, schema(table), compression="zstd") as writer,
        ):
            for path, phase, episode in logs:
                for block in _blocks(path, table, phase, episode):
                    writer.write_batch(block)
                path.unlink()
    if (flows := folder / "eval-flowmon.xml").exists():
        flows.rename(folder / "flowmon.xml")


def _logs(folder: Path, phases: Sequence[Phase], suffix: str) -> Iterator[tuple[Path, str, int]]:
    """Each episode's log, with its phase and number."""
    for phase in phases:
        count = len(phase.episodes())
        for episode in range(count):
            stem = phase.name if count == 1 else f"{phase.name}-{episode + 1}"
            if (path := folder / (stem + suffix)).is_file():
                yield path, phase.name, episode


def _blocks(path: Path, table: str, phase: str, episode: int) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv as csv

    from netduel.analysis.replay.schema import COLUMNS, schema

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
