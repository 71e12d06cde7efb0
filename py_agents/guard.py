"""MJADA with a fallback that bounds what a jammer can gain by predicting it."""

import numpy as np
from pydantic import Field

from netduel.interface import Ask, Outcome
from netduel.py_agents.mjada import Mjada, MjadaSettings


class GuardedSettings(MjadaSettings):
    """The settings of MJADA, and those of its guard."""

    credit: float = Field(10, gt=0, le=1e6)
    """The most ACKs that a user holds in credit, and starts with."""
    retry: float = Field(0.01, gt=0, le=1)
    """The credit that a user regains in each slot of uniform hopping."""


class GuardedMjada(Mjada):
    """A user follows its network only while that has earned more than uniform hopping would have.

    Credit never falls below -1, so over a long episode the slots that follow the network fall short
    of uniform hopping by at most `retry` a slot. Training is MJADA's, with the guard off.
    """

    Settings = GuardedSettings
    settings: GuardedSettings
    learns_online = False  # the guard is off while it learns
    acting_settings = ("credit", "retry")

    def reset(self) -> None:
        super().reset()
        self._credit = np.full(self.role.nodes, self.settings.credit, float)

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        learned = super().act(ask, explore)
        if explore:
            return learned
        uniform = self.rng.integers(1, self._actions, size=learned.size)
        return np.where(self._credit >= 0, learned, uniform)

    def observe(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        super().observe(observation, action, outcome)
        if outcome.next_observation is None:
            return
        s, parts = self.settings, self.role.facts["parts"]
        free, ack = (outcome.next_observation[:, parts[name]] for name in ("free", "ack"))
        users, channels = free.shape
        by_chance = free.sum(axis=1) / channels * (1 - 1 / channels) ** (users - 1)
        earned = np.where(self._credit >= 0, ack[:, 0] - by_chance, s.retry)
        self._credit = np.minimum(self._credit + earned, s.credit)
