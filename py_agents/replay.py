"""Experience replay."""

import numpy as np

from netduel.interface import UserError

MAX_BYTES = 8 * 2**30


class Replay:
    """The latest transitions, kept and sampled separately for each node."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._columns: list[np.ndarray] = []
        self.added = 0

    def add(self, *values: np.ndarray) -> None:
        """Store one transition. Each value has a row for each node."""
        if not self._columns:
            if (size := self._capacity * sum(value.nbytes for value in values)) > MAX_BYTES:
                raise UserError(
                    f"A replay of {self._capacity:,} transitions would take {size / 2**30:.0f} GB, "
                    f"and the limit is {MAX_BYTES // 2**30}. Lower the agent's setting 'replay'."
                )
            self._columns = [np.zeros((self._capacity, *v.shape), v.dtype) for v in values]
        row = self.added % self._capacity
        for column, value in zip(self._columns, values, strict=True):
            column[row] = value
        self.added += 1

    def sample(self, rng: np.random.Generator, size: int) -> list[np.ndarray]:
        """An array of shape (nodes, size, ...) for each value that `add` takes."""
        nodes = self._columns[0].shape[1]
        rows = rng.integers(min(self.added, self._capacity), size=(nodes, size))
        if nodes > 1:
            rows = rows * nodes + np.arange(nodes)[:, None]
        return [c.reshape(-1, *c.shape[2:]).take(rows, axis=0) for c in self._columns]
