"""The two tables of a recorded run. docs/replay.md explains their columns.

Both begin with `phase` and `episode`. The rest is in the order in which recording.h writes it.
"""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from netduel.interface import UserError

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
    """Whether a run folder has the packets and the events."""
    return all((folder / table).is_file() for table in COLUMNS)


def schema(columns: Mapping[str, pa.DataType]) -> pa.Schema:
    """The schema of a recorded table with these columns, after `phase` and `episode`."""
    return pa.schema({"phase": WORD, "episode": pa.int64(), **columns})


@contextlib.contextmanager
def damage_explained(path: Path) -> Iterator[None]:
    """Turns a failure to read this Parquet file into an error that names the file."""
    try:
        yield
    except PermissionError:
        raise
    except (pa.ArrowException, OSError):
        raise UserError(f"{path} is damaged. Record the run again with --pcap.") from None


def row_groups(path: Path) -> Iterator[pa.Table]:
    """A table in the blocks that it was written in, each of a few megabytes."""
    with damage_explained(path), path.open("rb") as file:
        stored = pq.ParquetFile(file)
        for group in range(stored.num_row_groups):
            yield stored.read_row_group(group, use_threads=False)
