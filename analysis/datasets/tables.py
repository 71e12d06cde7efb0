"""Writes the tables of a data set's parts, a block at a time, and counts their rows."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv
import pyarrow.parquet as pq

from netduel.analysis.datasets.sources import Source
from netduel.analysis.report.formats import inert, inert_column
from netduel.interface import UserError
from netduel.store.features import NOBODY, about
from netduel.store.packets import WORD

FEATURES, LABELS = "features", "labels"


class Tables(contextlib.ExitStack):
    """A data set's tables, each with a file in every part. Leaving its `with` completes them."""

    def __init__(self, folder: Path, with_csv: bool) -> None:
        super().__init__()
        self._folder, self._with_csv = folder, with_csv
        self._writers: dict[Path, Any] = {}
        self._first_runs: dict[str, str] = {}
        self.schemas: dict[str, pa.Schema] = {}
        self.rows: dict[str, Counter[str]] = defaultdict(Counter)
        """By table and part."""
        self.classes: dict[str, Counter[str]] = defaultdict(Counter)
        """By label and part."""
        self.shapes: dict[str, dict[str, None]] = defaultdict(dict)
        """By table of transitions, the shapes that its observations have."""

    def add_rows(self, source: Source, block: pa.Table) -> None:
        """Adds a block's features to one table, and all that could betray the label to another."""
        seen = [f.name for f in block.schema if about(f).get("observer", NOBODY) != NOBODY]
        if not seen:
            raise UserError(f"{source.run.name} has no feature that anybody could observe.")
        labels = _identified(source, block.drop_columns(seen))
        for name, table in ((FEATURES, block.select(seen)), (LABELS, labels)):
            self._write(source, name, table)
            if self._with_csv:
                self._write_csv(source, name, _for_spreadsheets(table))
        for count in labels["label"].value_counts().to_pylist():
            self.classes[count["values"]][source.part] += count["counts"]

    def add_transitions(self, source: Source, role: str, block: pa.Table) -> None:
        """Adds a block of one role's transitions."""
        name = f"transitions-{role}"
        self.shapes[name][block.schema.metadata[b"observation_shape"].decode()] = None
        self._write(source, name, _identified(source, block))

    def _write(self, source: Source, name: str, table: pa.Table) -> None:
        first = self._first_runs.setdefault(name, source.run.name)
        schema = self.schemas.setdefault(name, table.schema)
        if differing := _differing(schema, table.schema):
            raise UserError(
                f"{first} and {source.run.name} differ in the column '{differing[0]}', so their "
                "rows do not fit in one table. Make a data set of each."
            )
        path = self._folder / source.part / f"{name}.parquet"
        if path not in self._writers:
            writer = pq.ParquetWriter(self._open(path), schema, compression="zstd")
            self._writers[path] = self.enter_context(writer)
        self._writers[path].write_table(table.select(schema.names))
        self.rows[name][source.part] += len(table)

    def _write_csv(self, source: Source, name: str, table: pa.Table) -> None:
        path = self._folder / source.part / f"{name}.csv"
        if path not in self._writers:
            self._writers[path] = self.enter_context(csv.CSVWriter(self._open(path), table.schema))
        self._writers[path].write_table(table)

    def _open(self, path: Path) -> Any:
        path.parent.mkdir(exist_ok=True)
        return self.enter_context(path.open("wb"))


def _differing(one: pa.Schema, other: pa.Schema) -> Sequence[str]:
    """The columns that are not in the same place in both, with the same type."""
    places = ({(n, f.name, str(f.type)) for n, f in enumerate(own)} for own in (one, other))
    return [name for _, name, _ in sorted(set.symmetric_difference(*places))]


def _identified(source: Source, block: pa.Table) -> pa.Table:
    """With the run's identifiers in front, and with words as plain text."""
    plain = [f.with_type(pa.string()) if f.type == WORD else f for f in block.schema]
    block = block.cast(pa.schema(plain))
    for place, (name, value) in enumerate(source.identifiers().items()):
        block = block.add_column(place, name, pa.repeat(value, len(block)))
    return block


def _for_spreadsheets(table: pa.Table) -> pa.Table:
    """Each value of a list gets a column, and no text can be taken for a formula."""
    columns: dict[str, Any] = {}
    for name, column in zip(map(inert, table.column_names), table.columns, strict=True):
        if pa.types.is_fixed_size_list(column.type):
            values = pc.list_flatten(column).to_numpy().reshape(len(table), -1)
            columns |= {f"{name}_{n}": own for n, own in enumerate(values.T)}
        else:
            columns[name] = inert_column(column)
    return pa.table(columns)
