"""Collects a run's steps in blocks on disk, so that memory does not grow with them."""

import os
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

BLOCK_ROWS = 16_384


@dataclass(frozen=True)
class _Block:
    rows: int
    offsets: dict[str, int]
    """Where each of its columns lies in the file."""


class Recorder(Mapping[str, np.ndarray]):
    """One phase's totals and, once it is flushed, its series. Each lookup reads a column anew.

    A series is NaN at the steps that gave it no value.
    """

    def __init__(self, spill: IO[bytes]) -> None:
        self._spill = spill
        self._blocks: list[_Block] = []
        self._names: dict[str, None] = {}
        # Steps with the same names share one array, so that a step costs one call.
        self._open: dict[tuple[str, ...], tuple[array, array]] = {}
        self._rows = 0
        self.totals: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Without its file, which `attach` gives back."""
        return {name: value for name, value in vars(self).items() if name != "_spill"}

    def attach(self, spill: IO[bytes]) -> None:
        """Gives a recorder that was read from a checkpoint its file back."""
        self._spill = spill

    def add_step(self, row: Mapping[str, float]) -> None:
        """Adds one step's series."""
        names = tuple(row)
        places, values = self._open.get(names) or self._open.setdefault(
            names, (array("q"), array("d"))
        )
        places.append(self._rows)
        values.fromlist([*row.values()])
        self._rows += 1
        if self._rows == BLOCK_ROWS:
            self.flush()

    def add_totals(self, totals: Mapping[str, Any]) -> None:
        """Adds one episode's totals. Numbers are summed, and arrays are joined."""
        for name, value in totals.items():
            if name not in self.totals:
                self.totals[name] = value
            elif isinstance(value, np.ndarray):
                self.totals[name] = np.concatenate([self.totals[name], value])
            else:
                self.totals[name] += value

    def flush(self) -> None:
        """Moves the steps in memory to the file, as one block."""
        present = dict.fromkeys(name for names in self._open for name in names)
        columns = {name: np.full(self._rows, np.nan) for name in present}
        for names, (places, values) in self._open.items():
            table = np.frombuffer(values).reshape(len(places), -1)
            for name, column in zip(names, table.T, strict=True):
                columns[name][places] = column
        offsets = {}
        for name, column in columns.items():
            offsets[name] = self._spill.seek(0, os.SEEK_END)
            self._spill.write(column.data)
        self._spill.flush()
        self._blocks += [_Block(self._rows, offsets)] if self._rows else []
        self._names |= present
        self._open, self._rows = {}, 0

    def _read(self, block: _Block, name: str, into: np.ndarray) -> np.ndarray:
        if name in block.offsets:
            os.preadv(self._spill.fileno(), [into.data], block.offsets[name])
        else:
            into[:] = np.nan
        return into

    def blocks(self) -> Iterator[dict[str, np.ndarray]]:
        """The flushed series, one block of steps at a time."""
        for block in self._blocks:
            yield {name: self._read(block, name, np.empty(block.rows)) for name in self._names}

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._names:
            raise KeyError(name)
        column, start = np.empty(sum(block.rows for block in self._blocks)), 0
        for block in self._blocks:
            self._read(block, name, column[start : (start := start + block.rows)])
        return column

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
