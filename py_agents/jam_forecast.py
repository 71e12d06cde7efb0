"""Each user's forecast of the free channels, from what it alone has heard."""

import numpy as np

LONGEST_DWELL = 3
"""The most slots for which a sweep may rest before it moves on."""
_REACTION_CELLS = 8


class JamForecast:
    """A weighted mix of many small tables, each of which suits one kind of jammer.

    A table maps each channel to a cell, which holds how often that cell was free of late. There is
    a table for every sweep (any stride, and a dwell of up to three slots), for every period of up
    to twice the number of channels, and for a jammer that reacts to the users. A table's weight
    follows from how well it has predicted the last slots. Every array has the users on its first
    axis, and no operation mixes them.
    """

    def __init__(self, users: int, channels: int, memory: float, score_memory: float) -> None:
        self._memory, self._score_memory = memory, score_memory
        self._channels, self._slot = np.arange(channels), 0
        dwells = range(1, LONGEST_DWELL + 1)
        sweeps = [(s, d, o) for s in range(1, channels) for d in dwells for o in range(d)]
        self._strides, self._dwells, self._offsets = np.array(sweeps).T[..., None]
        self._periods = np.arange(1, 2 * channels + 1)[:, None]
        sizes = [channels] * len(sweeps) + [*channels * self._periods.ravel(), _REACTION_CELLS]
        ends = np.cumsum(sizes * users).reshape(users, -1)
        self._starts = (ends - sizes)[..., None]
        self._free, self._seen = np.zeros((2, ends[-1, -1]))
        self._scores = np.zeros(ends.shape)
        self._cells = np.zeros((*ends.shape, channels), int)
        self._chances = np.zeros(self._cells.shape)

    def predict(self, reaction_cells: np.ndarray) -> np.ndarray:
        """The chance that each channel is free in the next slot, as (users, channels).

        `reaction_cells` says in a number below 8 what the users have done on each channel.
        """
        slot, channels = self._slot, self._channels
        moved = self._strides * ((slot + self._offsets) // self._dwells)
        by_time = [
            (channels - moved) % channels.size,
            slot % self._periods * channels.size + channels,
        ]
        self._cells[:, :-1], self._cells[:, -1] = np.concatenate(by_time), reaction_cells
        self._cells += self._starts
        self._chances = (self._free[self._cells] + 0.2) / (self._seen[self._cells] + 0.4)
        weights = np.exp(self._scores - self._scores.max(axis=1, keepdims=True))
        self._slot += 1
        return np.einsum("ut,utc->uc", weights / weights.sum(axis=1, keepdims=True), self._chances)

    def update(self, free: np.ndarray, heard: np.ndarray) -> None:
        """Takes in the slot that was last predicted. Both arrays are (users, channels)."""
        free, heard = np.broadcast_arrays(free[:, None], heard[:, None], self._cells)[:2]
        likelihood = np.where(free, self._chances, 1 - self._chances)
        self._scores = self._score_memory * self._scores + (np.log(likelihood) * heard).sum(axis=2)
        cells = self._cells[heard]
        for table, added in ((self._free, free[heard].astype(float)), (self._seen, 1.0)):
            table[cells] *= self._memory
            np.add.at(table, cells, added)
