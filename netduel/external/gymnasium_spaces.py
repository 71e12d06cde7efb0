"""Any Gymnasium observation as one flat row, and any action from one array, as agents have them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from netduel.interface import Role, UserError
from netduel.ns3_scenarios.runtime.parts import parts_of

MAX_VALUES = 10**7
_FINITE = (spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)
Leaves = dict[tuple, Any]
"""The spaces that hold numbers, by the keys that lead to each through Dicts and Tuples."""


def _leaves(space: Any, path: tuple = ()) -> Iterator[tuple[tuple, Any]]:
    if isinstance(space, (spaces.Dict, spaces.Tuple)):
        for key, part in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from _leaves(part, (*path, key))
    elif isinstance(space, (spaces.Box, *_FINITE)):
        yield path, space
    else:
        raise UserError(
            f"Agents cannot use the space {space!r}. Use Gymnasium's Box, Discrete, MultiDiscrete "
            "and MultiBinary, or Dicts and Tuples of them."
        )


def _slices(sizes: dict[tuple, int]) -> dict[tuple, slice]:
    if not 0 < sum(sizes.values()) <= MAX_VALUES:
        raise UserError(
            f"A space must hold 1 to {MAX_VALUES:,} values, not {sum(sizes.values()):,}."
        )
    return parts_of(sizes)


def _named(slices: dict[tuple, slice]) -> dict[str, slice]:
    return {".".join(map(str, path)): part for path, part in slices.items() if path}


def _range(leaf: Any) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value of each element."""
    if isinstance(leaf, spaces.Box):
        low, high = leaf.low, leaf.high
    elif isinstance(leaf, spaces.MultiBinary):
        low, high = np.zeros(leaf.shape), np.ones(leaf.shape)
    else:
        low = leaf.start
        high = low + ((leaf.n if isinstance(leaf, spaces.Discrete) else leaf.nvec) - 1)
    return np.ravel(low).astype(float), np.ravel(high).astype(float)


class Translation:
    """Between an environment's spaces and the single node's `role` that an agent plays."""

    def __init__(self, observations: Any, actions: Any) -> None:
        self.spaces = (observations, actions)
        self._seen: Leaves = dict(_leaves(observations))
        self._chosen: Leaves = dict(_leaves(actions))
        self._seen_at = _slices({path: spaces.flatdim(leaf) for path, leaf in self._seen.items()})
        self._chosen_at = _slices({p: int(np.prod(leaf.shape)) for p, leaf in self._chosen.items()})
        self._ranges = {path: _range(leaf) for path, leaf in self._chosen.items()}
        self._all_finite = all(isinstance(leaf, _FINITE) for leaf in self._chosen.values())
        facts = {
            "parts": _named(self._seen_at),
            "action_parts": _named(self._chosen_at),
            "observation_space": observations,
            "action_space": actions,
        }
        self._row = self._observation_space()
        self.role = Role(1, self._row, self._action_space(), facts)

    def _observation_space(self) -> spaces.Box:
        flat: list[Any] = [spaces.flatten_space(leaf) for leaf in self._seen.values()]
        exact = [leaf.dtype for leaf in self._seen.values() if isinstance(leaf, spaces.Box)]
        dtype = np.result_type(np.float32, *exact)
        low = np.concatenate([box.low.astype(dtype) for box in flat])
        high = np.concatenate([box.high.astype(dtype) for box in flat])
        return spaces.Box(low, high, dtype=dtype.type)

    def _action_space(self) -> spaces.Space:
        actions = self.spaces[1]
        if isinstance(actions, spaces.Box) and actions.low.dtype.kind == "f":
            return actions
        low, high = map(np.concatenate, zip(*self._ranges.values(), strict=True))
        if self._all_finite:
            counts = (high - low + 1).astype(np.int64)
            return spaces.Discrete(counts[0]) if counts.size == 1 else spaces.MultiDiscrete(counts)
        # Whole numbers are rounded, and half a step beyond each end gives them equal widths.
        for path, leaf in self._chosen.items():
            margin = 0 if leaf.dtype.kind == "f" else 0.5
            low[self._chosen_at[path]] -= margin
            high[self._chosen_at[path]] += margin
        return spaces.Box(low, high, dtype=np.float64)

    def to_row(self, observation: Any) -> np.ndarray:
        """A copy of shape (1, n). Discrete values are one-hot."""
        row = np.empty((1, *self._row.shape), self._row.dtype)
        for path, leaf in self._seen.items():
            try:
                value = observation
                for key in path:
                    value = value[key]
                row[0, self._seen_at[path]] = _flat(value, leaf)
            except (LookupError, TypeError, ValueError):
                raise UserError(
                    f"The observation {observation!r:.200} does not fit {self.spaces[0]}."
                ) from None
        return row

    def to_action(self, action: np.ndarray) -> Any:
        """The environment's action for one that lies in the role's space."""
        return self._assemble(self.spaces[1], (), action.ravel())

    def _assemble(self, space: Any, path: tuple, flat: np.ndarray) -> Any:
        if isinstance(space, spaces.Dict):
            return {key: self._assemble(part, (*path, key), flat) for key, part in space.items()}
        if isinstance(space, spaces.Tuple):
            return tuple(self._assemble(part, (*path, i), flat) for i, part in enumerate(space))
        values, (low, high) = flat[self._chosen_at[path]], self._ranges[path]
        if self._all_finite:
            values = values + low
        elif space.dtype.kind != "f":
            values = np.rint(values).clip(low, high)
        if isinstance(space, spaces.Discrete):
            return int(values[0])
        return values.astype(space.dtype).reshape(space.shape)


def _flat(value: Any, leaf: Any) -> Any:
    values = np.asarray(value, float).reshape(leaf.shape)
    if isinstance(leaf, (spaces.Box, spaces.MultiBinary)):
        return values.ravel()  # many environments overstep the bounds that they declare
    whole = values.astype(leaf.dtype)
    if not leaf.contains(whole) or (whole != values).any():
        raise ValueError
    return spaces.flatten(leaf, whole)
