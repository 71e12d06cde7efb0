"""Rules for channel hopping that need no training. Action 0 is silence, and c + 1 is channel c."""

from collections import deque

import numpy as np

from netduel.interface import Ask
from netduel.py_agents.agent import Agent


class Follow(Agent):
    """Finds the rotation that the sensed map makes in most slots, and moves with it."""

    def reset(self) -> None:
        free = self.role.facts["parts"]["free"]
        channels = np.arange(free.stop - free.start)
        self._rotations = (channels - channels[:, None]) % channels.size
        self._matches = np.zeros((self.role.nodes, channels.size), int)
        self._last_map: np.ndarray | None = None
        self._compared = 0

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        action, free, ack = (
            ask.observation[:, self.role.facts["parts"][part]] for part in ("action", "free", "ack")
        )
        nodes, channels = self._matches.shape
        drawn: np.ndarray = self.rng.integers(channels, size=nodes)
        if not action.any():
            return drawn + 1
        if self._last_map is not None:
            self._matches += (self._last_map[:, self._rotations] == free[:, None]).all(axis=2)
            self._compared += 1
        self._last_map = free
        steady = 2 * self._matches.max(axis=1) > self._compared
        rotation = np.where(steady, self._matches.argmax(axis=1), 0)
        channel = action.argmax(axis=1) - 1
        # Without a pattern, a jammed channel is as good as any: leave only after a collision.
        unlucky = (rotation == 0) & (free[np.arange(nodes), channel] == 0)
        return np.where((ack[:, 0] == 1) | unlucky, (channel + rotation) % channels, drawn) + 1


class Oracle(Agent):
    """Gives each user a channel of its own, outside those that the jammer's past foretells."""

    oracle = True

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        clear = np.flatnonzero(~ask.truth)[: self.role.nodes] + 1
        return np.concatenate([clear, np.zeros(self.role.nodes - clear.size, int)])


class Cycle(Agent):
    """A fixed hopping pattern: all users step through the channels, each from its own start."""

    def reset(self) -> None:
        free, nodes = self.role.facts["parts"]["free"], self.role.nodes
        channels = free.stop - free.start
        starts = np.arange(nodes) * channels // nodes
        self._pattern = deque((starts + slot) % channels + 1 for slot in range(channels))

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        self._pattern.rotate(-1)
        return self._pattern[-1]


class Keyed(Agent):
    """All users hop on one secret permutation of the channels, each in its own place.

    They never collide, and no jammer without the key can predict them. `self.rng` stands for the
    stream that each user derives from the key.
    """

    given = ("key",)

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        free, users = self.role.facts["parts"]["free"], self.role.nodes
        channels = free.stop - free.start
        places = self.rng.permutation(max(channels, users))[:users]
        return np.where(places < channels, places + 1, 0)
