"""The two tables of a recorded run. docs/replay.md explains their columns.

Both begin with `phase` and `episode`. The rest is in the order in which recording.h writes it.
"""

from pathlib import Path

import pyarrow as pa

PACKETS, EVENTS = "packets.parquet", "events.parquet"
WORD = pa.dictionary(pa.int32(), pa.string())

COLUMNS = {
    PACKETS: {
        "packet": pa.int64(),
        "kind": WORD,
        "fate": WORD,
        "source": pa.int64(),
        "destination": pa.int64(),
        "bytes": pa.int64(),
        "channel": pa.int64(),
        "sent_s": pa.float64(),
        "ended_s": pa.float64(),
        "path": pa.list_(pa.int64()),
        "path_s": pa.list_(pa.float64()),
    },
    EVENTS: {
        "time_s": pa.float64(),
        "event": WORD,
        "node": pa.int64(),
        "peer": pa.int64(),
        "channel": pa.int64(),
        "duration_s": pa.float64(),
        "x_m": pa.float64(),
        "y_m": pa.float64(),
        "vx_mps": pa.float64(),
        "vy_mps": pa.float64(),
        "look": WORD,
        "label": WORD,
    },
}


def is_recorded(folder: Path) -> bool:
    return all((folder / table).is_file() for table in COLUMNS)


def schema(table: str) -> pa.Schema:
    return pa.schema({"phase": WORD, "episode": pa.int64(), **COLUMNS[table]})
