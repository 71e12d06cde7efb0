"""A recorded run's rows for detectors. docs/datasets.md explains them."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from netduel.store import packets

FEATURES = "features.parquet"
NORMAL = "normal"
"""The label of a row without an attack."""
NOBODY = "nobody"
"""The observer of ground truth and of identifiers."""
PLACE = {
    "window": pa.int64(),
    "start_s": pa.float64(),
    "end_s": pa.float64(),
    "node": pa.int64(),
    "label": packets.WORD,
}
"""The columns after `phase` and `episode`, in the order in which feature-log.h writes them."""


def column(name: str, observer: str, description: str, kind: pa.DataType = None) -> pa.Field:
    """One of a scenario's own columns, which carries its description with it."""
    about = {"observer": observer, "description": description}
    return pa.field(name, kind or pa.float64(), metadata=about)


def about(field: pa.Field) -> dict[str, str]:
    """The observer and the description. Empty for a column that every scenario has."""
    return {key.decode(): text.decode() for key, text in (field.metadata or {}).items()}


def schema(columns: Iterable[pa.Field]) -> pa.Schema:
    """The columns that every scenario has, followed by these of its own."""
    return pa.schema([*packets.schema(PLACE), *columns])


def read_features(folder: Path, phase: str) -> pa.RecordBatchReader | None:
    """A recorded run's rows in one phase, or None if it recorded none."""
    if not (path := folder / FEATURES).is_file():
        return None

    def batches() -> Iterable[pa.RecordBatch]:
        for block in packets.row_groups(path):
            yield from block.filter(pc.equal(block["phase"], phase)).to_batches()

    with packets.damage_explained(path):
        return pa.RecordBatchReader.from_batches(pq.read_schema(path), batches())
