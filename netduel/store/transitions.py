"""Writes one role's transitions to a Parquet file, a block at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

BLOCK_VALUES = 1 << 19
_LEAST_VALUES = 64  # stands for the Python objects of a small transition

DESCRIPTIONS = {
    "phase": "The phase of the run.",
    "episode": "The episode of that phase, counted from 0.",
    "decision": "The decision's number in its episode.",
    "node": "Which of the role's nodes decided, counted from 0.",
    "decided_s": "The simulated time of the decision.",
    "step": "The row of this phase in the run's steps.parquet at which the outcome came.",
    "observation": "What the node observed, as a flat list.",
    "mask": "Which actions were allowed. It is empty (null) if all were.",
    "action": "A number for a discrete action, and otherwise a flat list.",
    "reward": "The reward for this decision, however late it came.",
    "next_observation": "The observation that followed from the decision, if any did.",
    "next_mask": "The mask that followed, likewise.",
    "ending": "`none` if the episode goes on, `terminal` if nothing follows the decision, and "
    "`truncated` if the time ran out. Rows with `void` (the scenario cancelled the decision) or "
    "`unfinished` (no outcome came in time) have no reward.",
}


@dataclass(slots=True)
class Transition:
    """One decision. Each array has a row for each of the role's nodes."""

    phase: str
    episode: int
    decision: int
    decided_s: float
    observation: np.ndarray
    mask: np.ndarray | None
    action: np.ndarray
    step: int | None = None
    reward: np.ndarray | None = None
    next_observation: np.ndarray | None = None
    next_mask: np.ndarray | None = None
    ending: str = "unfinished"


def transitions_file(folder: Path, role: str) -> Path:
    """Where a folder keeps the transitions of this role."""
    return folder / f"transitions-{role}.parquet"


class TransitionWriter:
    """Collects transitions for one file.

    The first fixes the columns' types, and without any no file is written.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._block, self._values = path, list[Transition](), 0
        self._writer: pq.ParquetWriter | None = None

    def add(self, transition: Transition) -> None:
        """Adds one decision of all of the role's nodes."""
        self._block.append(transition)
        self._values += transition.observation.size + _LEAST_VALUES
        if self._values > BLOCK_VALUES:
            self._flush()

    def _flush(self) -> None:
        table = _as_table(self._block)
        if not self._writer:
            shape = {"observation_shape": str(self._block[0].observation.shape[1:])}
            schema = table.schema.with_metadata(shape)
            self._writer = pq.ParquetWriter(self._path.open("wb", 0), schema, compression="zstd")
        self._writer.write_table(table.cast(self._writer.schema))
        self._block, self._values = [], 0

    def close(self) -> None:
        """Writes the last block, and completes the file."""
        if self._block:
            self._flush()
        if self._writer:
            self._writer.close()
            self._writer.where.close()


def _as_table(block: Sequence[Transition]) -> pa.Table:
    nodes, first = np.array([len(own.observation) for own in block]), block[0]
    owners = np.repeat(np.arange(len(block)), nodes)

    def repeated(name: str, kind: pa.DataType) -> pa.Array:
        return pa.array([getattr(own, name) for own in block], kind).take(owners)

    def lists(name: str, dtype: type) -> pa.Array:
        arrays = [getattr(own, name) for own in block]
        widths = np.array([-1 if rows is None else rows.size // len(rows) for rows in arrays])
        ends = np.cumsum(widths[owners].clip(0), dtype=np.int32)
        values = [rows.ravel() for rows in arrays if rows is not None]
        flat: np.ndarray = np.concatenate(
            [np.empty(0, dtype), *values], dtype=dtype, casting="unsafe"
        )
        offsets = np.insert(ends, 0, 0)
        return pa.ListArray.from_arrays(offsets, flat, mask=pa.array(widths[owners] < 0))

    def numbers(name: str, dtype: type) -> pa.Array:
        return pc.list_element(lists(name, dtype), 0)

    seen = np.float32 if first.observation.dtype == np.float32 else np.float64
    is_discrete = first.action.ndim == 1 and first.action.dtype.kind in "iub"
    return pa.table(
        {
            "phase": repeated("phase", pa.string()),
            "episode": repeated("episode", pa.int64()),
            "decision": repeated("decision", pa.int64()),
            "node": np.concatenate([np.arange(count) for count in nodes]),
            "decided_s": repeated("decided_s", pa.float64()),
            "step": repeated("step", pa.int64()),
            "observation": lists("observation", seen),
            "mask": lists("mask", np.bool_),
            "action": numbers("action", np.int64) if is_discrete else lists("action", np.float64),
            "reward": numbers("reward", np.float64),
            "next_observation": lists("next_observation", seen),
            "next_mask": lists("next_mask", np.bool_),
            "ending": repeated("ending", pa.string()),
        }
    )
