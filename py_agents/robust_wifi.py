"""Our Wi-Fi defender: it flees a bad channel first, and lowers its rate only if that fails."""

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import Ask
from netduel.py_agents.agent import Agent
from netduel.py_agents.wifi_rules import action_for, observed

EFFICIENCY = 0.93
"""About the most goodput that the MAC makes of a rate, in the time without collisions."""


class RobustWifi(Agent):
    """Keeps an estimate of each rate's goodput on a clear channel, and uses the best rate.

    A step that falls short of its estimate causes a hop, and is not held against the rate unless
    hopping has failed several times. Estimates of unused rates slowly recover, so that higher rates
    are tried again. It starts afresh in each episode.
    """

    class Settings(netduel.settings.Settings):
        shortfall: float = Field(0.15, ge=0, le=1)
        """A step is bad if its goodput is below the estimate by this share."""
        patience: int = Field(3, ge=1, le=1000)
        """The number of bad steps in a row from which it blames the rate."""
        smoothing: float = Field(0.3, gt=0, le=1)
        """The weight of one step in an estimate."""
        recovery: float = Field(0.01, ge=0, le=1)
        """In each step, the share of its shortfall that an unused rate's estimate regains."""

    settings: Settings

    def reset(self) -> None:
        facts = self.role.facts
        self._best = np.array(facts["rates_mbps"]) * EFFICIENCY / facts["full_mbps"]
        self._estimates = self._best.copy()
        self._rate: int | None = None
        self._proven, self._bad_steps = len(self._best) - 1, 0

    def _judge(self, rate: int, observation: np.ndarray) -> None:
        s, estimates = self.settings, self._estimates
        paused = observed(self.role, observation, "hopped") * self.role.facts["hop_share"]
        # Stations that collide leave the access point busy. That time says nothing of a jammer.
        usable = max(1 - paused - observed(self.role, observation, "busy"), 0.4)
        goodput = observed(self.role, observation, "goodput") / usable
        expected = estimates[rate]
        estimates += s.recovery * (self._best - estimates)
        is_bad = goodput < (1 - s.shortfall) * expected
        self._bad_steps = is_bad * (self._bad_steps + 1)
        if is_bad and rate > self._proven:  # a trial that failed
            estimates[rate:] = np.minimum(
                estimates[rate:], goodput * self._best[rate:] / self._best[rate]
            )
            self._bad_steps = 0
        elif self._bad_steps >= s.patience or (is_bad and self.role.facts["channels"] == 1):
            estimates[rate:] = np.minimum(
                estimates[rate:], (expected + goodput) / 2 * self._best[rate:] / self._best[rate]
            )
        elif not is_bad:
            estimates[rate], self._proven = expected + s.smoothing * (goodput - expected), rate

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        if self._rate is not None:
            self._judge(self._rate, ask.observation)
        self._rate = int(self._estimates.argmax())
        return action_for(self.role, self._bad_steps > 0, self._rate, self.rng)
