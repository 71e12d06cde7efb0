"""Rules that choose a Wi-Fi network's channel, and a fixed rate where no manager does."""

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import Ask, Role
from netduel.py_agents.agent import Agent


def observed(role: Role, observation: np.ndarray, part: str) -> float:
    """The value of a part of the observation that is a single number."""
    return float(observation[0, role.facts["parts"][part].start])


def action_for(role: Role, hops: bool, rate: int, rng: np.random.Generator) -> np.ndarray:
    """The action that hops to a random other channel or stays, and uses this rate.

    Where a manager chooses the rate, `rate` is ignored.
    """
    channels, rates = role.facts["channels"], role.facts["rates"]
    hop = rng.integers(1, channels) if hops and channels > 1 else 0
    return np.array([hop * rates + min(rate, rates - 1)])


class HoppingSettings(netduel.settings.Settings):
    """When a network changes its channel."""

    hop_every: int | None = Field(None, ge=1, le=10**8)
    """The network hops after this many steps on one channel."""
    hop_loss: float | None = Field(None, ge=0, le=1)
    """The network hops after a step in which a larger share of its frames was lost, or all."""


class Hopping(Agent):
    """Leaves the rate to ns-3's manager, and hops by simple rules. Without any, it stays."""

    Settings = HoppingSettings

    def reset(self) -> None:
        self._stayed = 0

    def _hops(self, observation: np.ndarray) -> bool:
        s = self.settings
        loss, goodput = (observed(self.role, observation, part) for part in ("loss", "goodput"))
        self._stayed += 1
        is_due = s.hop_every is not None and self._stayed >= s.hop_every
        hops = is_due or (s.hop_loss is not None and (loss > s.hop_loss or not goodput))
        self._stayed *= not hops
        return hops

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        return action_for(self.role, self._hops(ask.observation), 0, self.rng)


class FixedSettings(HoppingSettings):
    """When a network changes its channel, and its fixed rate."""

    rate: int = Field(7, ge=0, le=7)
    """The MCS under 802.11n. Under 802.11a, 0 is 6 Mb/s and 7 is 54 Mb/s."""


class Fixed(Hopping):
    """Always one rate."""

    Settings = FixedSettings

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        return action_for(self.role, self._hops(ask.observation), self.settings.rate, self.rng)
