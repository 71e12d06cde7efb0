"""Turns the exported frames into the rows of a data set."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from netduel.interface import UserError
from netduel.store import features
from netduel.store.features import NOBODY, NORMAL, column

BOB = 2
"""His number among the nodes."""
BLOCK_BYTES = 1 << 22
_COLUMNS = [
    column("distance", "node", "The paper's distance between this frame and Bob's reference."),
    column("step", NOBODY, "The step in which Bob judged the frame.", pa.int64()),
    column("checked", NOBODY, "Whether Bob checked the frame's tag afterwards.", pa.bool_()),
    column("accepted", NOBODY, "The verdict of the run's own detector.", pa.bool_()),
]


def frame_rows(path: Path, phase: str) -> pa.RecordBatchReader:
    """The rows of an exported file of frames, in which each frame is a window of its own."""
    try:
        frames = np.load(path, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise UserError(f"{path} is damaged: {error}") from None
    dtype, count, offset, columns = frames.dtype, len(frames), frames.offset, [*_COLUMNS]
    if "response" in dtype.names:
        shape = (*dtype["response"].shape, 2)
        text = (
            f"The channel's response, of shape {shape}: antennas, subcarriers, real and imaginary."
        )
        columns.insert(1, column("response", "node", text, pa.list_(pa.float32(), np.prod(shape))))
    schema, rows = features.schema(columns), max(1, BLOCK_BYTES // dtype.itemsize)

    def batches() -> Iterator[pa.RecordBatch]:
        for first in range(0, count, rows):  # a memory map would keep all that it has read
            block = np.fromfile(path, dtype, rows, offset=offset + first * dtype.itemsize)
            cells: dict[str, Any] = {
                name: np.ascontiguousarray(block[name]) for name in dtype.names
            }
            if "response" in cells:
                flat = cells["response"].view(np.float32).ravel()
                cells["response"] = pa.FixedSizeListArray.from_arrays(flat, flat.size // len(block))
            cells |= {
                "phase": [phase] * len(block),
                "episode": np.zeros(len(block), int),
                "window": first + np.arange(len(block)),
                "start_s": cells["time_s"],
                "end_s": cells["time_s"],
                "node": np.full(len(block), BOB),
                "label": np.where(cells["spoofed"], "spoofed", NORMAL).tolist(),
            }
            yield pa.RecordBatch.from_pydict({n: cells[n] for n in schema.names}, schema=schema)

    return pa.RecordBatchReader.from_batches(schema, batches())
