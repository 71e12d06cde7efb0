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
from netduel.store import features
from netduel.store.packets import COLUMNS, EVENTS, PACKETS, schema

BLOCK_BYTES = 1 << 22


def gather(folder: Path, phases: Sequence[Phase], episodes: Mapping[str, int]) -> None:
    """Replaces the episodes' logs in a folder by the run's tables.

    `episodes` counts each phase's episodes. A scenario that records nothing gets no tables.
    """
    for phase in phases:
        if episodes[phase.name] == 1:  # it has a number if another could have followed
            _drop_number(folder, phase)
    _gather_features(folder, list(_logs(folder, phases, episodes, ".feature-log")))
    for table, suffix in ((PACKETS, ".packet-log"), (EVENTS, ".event-log")):
        if not (logs := list(_logs(folder, phases, episodes, suffix))):
            continue
        with (
            (folder / table).open("wb") as file,
            pq.ParquetWriter(file, schema(COLUMNS[table]), compression="zstd") as writer,
        ):
            for path, name, episode in logs:
                for block in _blocks(path, COLUMNS[table], name, episode):
                    writer.write_table(block)
                path.unlink()
    if (flows := folder / "eval-flowmon.xml").exists():
        flows.rename(folder / "flowmon.xml")


def _gather_features(folder: Path, logs: Sequence[tuple[Path, str, int]]) -> None:
    """A feature that an episode did not declare has no values there."""
    if not logs:
        return
    declared = {path: _declared(path.with_suffix(".feature-columns")) for path, _, _ in logs}
    whole = features.schema({f.name: f for own in declared.values() for f in own}.values())
    columns = features.PLACE | {"values": pa.list_(pa.float64())}
    with (
        (folder / features.FEATURES).open("wb") as file,
        pq.ParquetWriter(file, whole, compression="zstd") as writer,
    ):
        for path, name, episode in logs:
            for block in _blocks(path, columns, name, episode):
                values = pc.list_flatten(block["values"]).to_numpy().reshape(len(block), -1)
                own = dict(zip(block.column_names, block.columns, strict=True))
                for field, column in zip(declared[path], values.T, strict=True):
                    own[field.name] = pa.array(column, mask=np.isnan(column))
                cells = [own.get(f.name, pa.nulls(len(block), f.type)) for f in whole]
                writer.write_table(pa.table(cells, schema=whole))
            path.unlink()
            path.with_suffix(".feature-columns").unlink()


def _declared(path: Path) -> list[pa.Field]:
    columns = dict.fromkeys(("name", "observer", "description"), pa.string())
    rows = (row for block in _blocks(path, columns, "", 0) for row in block.to_pylist())
    return [features.column(*(row[key] for key in columns)) for row in rows]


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


def _blocks(path: Path, columns: Mapping[str, Any], phase: str, episode: int) -> Iterator[pa.Table]:
    lists = {name for name, kind in columns.items() if pa.types.is_list(kind)}
    options = (
        csv.ReadOptions(use_threads=False, block_size=1 << 30, column_names=list(columns)),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(
            column_types={**columns, **dict.fromkeys(lists, pa.string())},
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
        yield pa.table([name, numbers, *cells], schema=schema(columns))


def _whole_rows(path: Path) -> Iterator[bytes]:
    """Arrow's own streaming reader reads far ahead, and limits the length of a row."""
    with path.open("rb") as file:
        while text := file.read(BLOCK_BYTES) + file.readline():
            while text.count(b'"') % 2 and (line := file.readline()):  # a line break in a label
                text += line
            yield text
