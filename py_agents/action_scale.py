"""Between a Box of real actions and the range [-1, 1], in which networks choose."""

from typing import Literal

import numpy as np
from gymnasium import spaces

from netduel.interface import UserError

Kind = Literal["linear", "log", "log-if-positive"]


class ActionScale:
    """Scales actions linearly or by their logarithm. A part that lacks a bound is not scaled."""

    def __init__(self, space: spaces.Box, kind: Kind) -> None:
        self._space = space
        bounded = (space.bounded_below & space.bounded_above).ravel()
        bounds = np.where(bounded, [space.low.ravel(), space.high.ravel()], [[-1], [1]]).astype(
            float
        )
        self._log = (bounds[0] > 0) & (kind != "linear")
        if kind == "log" and not self._log.all():
            raise UserError(f"action_scale=log needs actions above 0, not {space}.")
        low, high = np.log(bounds, out=bounds, where=self._log)
        self._middle, self._reach = (high + low) / 2, np.maximum((high - low) / 2, 1e-12)

    def to_action(self, unit: np.ndarray) -> np.ndarray:
        """The actions for a network's outputs, with a row for each node."""
        action = self._middle + self._reach * unit
        action = np.exp(action, out=action, where=self._log).reshape(-1, *self._space.shape)
        return action.clip(self._space.low, self._space.high)

    def to_unit(self, action: np.ndarray) -> np.ndarray:
        """The network's outputs that stand for these actions."""
        flat = action.reshape(len(action), -1).astype(float)
        np.log(flat, out=flat, where=self._log)
        return ((flat - self._middle) / self._reach).astype(np.float32)
