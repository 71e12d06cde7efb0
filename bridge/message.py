"""NumPy views on a message, built from the program's own declaration (see message.h)."""

import struct

import numpy as np
from numpy.typing import ArrayLike


def _doubles(*offsets: int) -> struct.Struct:
    """Reads a double at each of these rising offsets, in one call."""
    ends = [0, *(offset + 8 for offset in offsets)]
    return struct.Struct("<" + "".join(f"{a - b}xd" for a, b in zip(offsets, ends, strict=False)))


class Message:
    """Named arrays in shared memory. They change at the next exchange: copy what you keep."""

    def __init__(self, fields: list[str], memory: np.ndarray) -> None:
        self.memory, self._bytes = memory, memory.data
        self._arrays: dict[str, np.ndarray] = {}
        self._rows: dict[str, np.ndarray] = {}
        slots: dict[str, dict[str, int]] = {"series": {}, "total": {}}
        for line in fields:
            kind, name, dtype, offset, *shape = line.split()
            if kind in slots:
                slots[kind][name] = int(offset)
            else:
                view: np.ndarray = np.ndarray([*map(int, shape)], dtype, memory, int(offset))
                (self._rows if kind == "rows" else self._arrays)[name] = view
        self._series, self._totals = ((tuple(at), _doubles(*at.values())) for at in slots.values())

    def __getitem__(self, name: str) -> np.ndarray:
        """An array, or the rows that a list holds now."""
        if (array := self._arrays.get(name)) is None:
            raise KeyError(f"the program declares no '{name}', only {', '.join(self._arrays)}")
        return array[: int(self._rows[name])] if name in self._rows else array

    def get(self, name: str) -> np.ndarray | None:
        """The array of this name, or None if the program declares none."""
        return self[name] if name in self._arrays else None

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        np.copyto(self[name], values)  # unlike an assignment, this never rounds to whole numbers

    def series(self) -> dict[str, float]:
        """The present value of each series, by its name."""
        return self._read(*self._series)

    def totals(self) -> dict[str, float]:
        """The present value of each total, by its name."""
        return self._read(*self._totals)

    def _read(self, names: tuple[str, ...], layout: struct.Struct) -> dict[str, float]:
        return dict(zip(names, layout.unpack_from(self._bytes)))  # noqa: B905 (strict is slow)
