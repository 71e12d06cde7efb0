"""What a reader gives: a summary, small tables, and rows that leave in batches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

Sink = Callable[[pa.Table], None]
Columns = Mapping[str, type]
BATCH_ROWS = 20_000

_ARROW = {int: pa.int64(), float: pa.float64(), str: pa.string(), bool: pa.bool_()}
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
_NUMBERS_OR_NAMES = ("node", "device", "receiver")


@dataclass
class Trace:
    """The summary and the small tables of a trace, with notes on what it cannot show."""

    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    notes: list[str] = field(default_factory=list)


def as_arrow(columns: Columns, rows: Sequence[Sequence[Any]]) -> pa.Table:
    """The rows as an Arrow table with the columns' types."""
    values = zip(*rows, strict=True) if rows else ([] for _ in columns)
    pairs = zip(columns.items(), values, strict=True)
    return pa.table({name: pa.array(own, _ARROW[kind]) for (name, kind), own in pairs})


def as_frame(table: pa.Table) -> pd.DataFrame:
    """Nodes and devices become numbers, unless one of them has a name."""
    for name in set(_NUMBERS_OR_NAMES) & set(table.column_names):
        found = table[name].unique().drop_null().to_pylist()
        if all(text.isascii() and text.isdigit() and len(text) < 19 for text in found):
            table = table.set_column(
                table.column_names.index(name), name, table[name].cast(pa.int64())
            )
    return table.to_pandas(types_mapper=_NULLABLE.get)


def frame_of(columns: Columns, rows: Sequence[Sequence[Any]]) -> pd.DataFrame:
    """The rows as a pandas table in which a missing value keeps its column's type."""
    return as_frame(as_arrow(columns, rows))


class Batches:
    """Hands rows to a sink, which gets at least one batch, if only an empty one."""

    def __init__(self, columns: Columns, sink: Sink) -> None:
        self._columns, self._sink = columns, sink
        self._rows: list[Sequence[Any]] = []

    def add(self, row: Sequence[Any]) -> None:
        """Adds a row, and hands the batch on when it is full."""
        self._rows.append(row)
        if len(self._rows) == BATCH_ROWS:
            self.flush()

    def flush(self) -> None:
        """Hands on the rows that are waiting."""
        self._sink(as_arrow(self._columns, self._rows))
        self._rows = []


def ratio(top: float | None, bottom: float | None) -> float | None:
    """The quotient, or None if a part is unknown or the divisor is 0."""
    return top / bottom if top is not None and bottom else None
