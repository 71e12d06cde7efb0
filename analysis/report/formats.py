"""A table as text, as CSV and as Markdown. Users' text stays text."""

import math
import re
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netduel.analysis.names import capitalised, with_minus
from netduel.analysis.stats import ONE_SEED, Estimate

_FORMULA = r"\s*[=+\-@]"
_COUNTS = ("Replications", "Runs", "Seeds")


def _decimals(column: Sequence[Estimate]) -> int:
    """One precision for a column: three digits, or four where the intervals are narrow."""
    means = [abs(found.mean) for found in column if found.n and abs(found.mean) > 1e-12]
    if all(value % 1 == 0 for found in column for value in found.values) and all(
        not found.decimals and not found.mean % 1 for found in column if found.n
    ):
        return 0
    least = max(0, 3 - math.ceil(math.log10(max(means, default=1))))
    wanted = [found.decimals for found in column if found.decimals is not None]
    return min(max(statistics.median_low(wanted or [0]), least), least + 1)


def as_text(table: pd.DataFrame) -> list[list[str]]:
    """A table's cells as text. An estimate that rests on fewer seeds than its row has says so."""
    estimates = {name: [v for v in table[name] if isinstance(v, Estimate)] for name in table}
    decimals = {name: _decimals(own) for name, own in estimates.items()}

    def cell(name: str, row: dict[str, Any]) -> str:
        if not isinstance(value := row[name], Estimate):
            return str(value)
        text = with_minus(value.written(decimals[name])).removesuffix(ONE_SEED)
        seeds = next((row[count] for count in _COUNTS if count in row), 0)
        return f"{text} (defined in {value.n})" if 0 < value.n < seeds else text

    return [[cell(name, row) for name in row] for row in table.to_dict("records")]


def inert(value: Any) -> Any:
    """The value, with an apostrophe in front if a spreadsheet would take it for a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(_FORMULA, value) else value


def inert_column(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """An Arrow column in which each text is made `inert`."""
    if column.type not in (pa.string(), pa.large_string()):
        return column
    return pc.replace_substring_regex(column, f"^({_FORMULA})", r"'\1")


def to_csv(table: pd.DataFrame) -> bytes:
    """A table as a CSV file, in which an Estimate becomes columns of plain numbers."""

    def cells(name: str, value: Any) -> dict[str, Any]:
        if isinstance(value, Estimate):
            parts = {"": value.mean, "_low": value.low, "_high": value.high, "_n": value.n}
            return {name + end: x for end, x in (parts | {"_bound": value.bound}).items()}
        return {name: value}

    flat = [
        {inert(k): inert(v) for item in row.items() for k, v in cells(*item).items()}
        for row in table.to_dict("records")
    ]
    text = pd.DataFrame(flat).to_csv(index=False)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def to_markdown(header: Iterable[str], rows: Iterable[Sequence[str]]) -> str:
    """A table for netduel's own docs. It escapes nothing."""
    names = [*map(capitalised, header)]
    return "\n".join(f"| {' | '.join(line)} |" for line in [names, ["---"] * len(names), *rows])
