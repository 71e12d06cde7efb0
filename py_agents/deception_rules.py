"""Rules that choose how often a deceptive network moves, or its attacker bursts."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from pydantic import Field

from netduel.interface import MODEL, Ask, Role, UserError
from netduel.py_agents.agent import Agent
from netduel.settings import Settings


def nearest_stage(role: Role, observation: np.ndarray) -> int:
    """The stage whose attack rate is nearest to the observed one."""
    return int(np.abs(np.subtract(role.facts["attack_rates"], observation[0, 0])).argmin())


def action_space(role: Role) -> spaces.Box:
    """The role's actions: the period, and then the number of decoys if the agent chooses it."""
    assert isinstance(role.action_space, spaces.Box)
    return role.action_space


class FixedSettings(Settings):
    """The settings of the fixed period."""

    period_s: float = Field(15, ge=1, le=100)
    """The time between two flips."""


class Fixed(Agent):
    """Always the same period, and as many decoys as there can be."""

    Settings = FixedSettings

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        return np.array([[self.settings.period_s, *action_space(self.role).high[1:]]])


class Random(Agent):
    """A period that is uniform on a log scale, and a uniform number of decoys."""

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        space = action_space(self.role)
        period_s = space.low[0] * (space.high[0] / space.low[0]) ** self.rng.random()
        return np.array([[period_s, *self.rng.integers(space.high[1:].astype(int) + 1)]])


class Cautious(Agent):
    """The mean period with the best guarantee against an attacker that times its scans.

    With random periods of mean m, the defender keeps at least 1 / (1 + rate m) of the time.
    """

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        space, cost = action_space(self.role), self.role.facts["flip_cost_s"]
        rate = self.role.facts["attack_rates"][nearest_stage(self.role, ask.observation)]
        worth = math.sqrt(rate) - rate * math.sqrt(cost)
        period_s = math.sqrt(cost) / worth if worth > 0 else math.inf
        return np.array([[period_s, *space.high[1:]]]).clip(space.low, space.high)


class BurstSettings(Settings):
    """The settings of the attacker with fixed bursts."""

    interval_s: float = Field(70, ge=1, le=100)
    """The time between two bursts, while the attacker has no token."""


class FixedBursts(Agent):
    """An attacker that always waits equally long between its bursts."""

    Settings = BurstSettings

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        return np.array([[self.settings.interval_s]])


class _FromModel(Agent):
    """A rule that is given the game's model."""

    given = (MODEL,)

    def __init__(self, role: Role, settings: Any, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        self._game = role.facts["game"]
        if self._game is None:
            raise UserError(
                "This agent needs the game's model, and there is none for exponential periods, or "
                "for scanner=sweep with examine_s above 0. Change that, or choose a learner, "
                "fixed or random."
            )

    def _as_action(self, row: np.ndarray) -> np.ndarray:
        space = action_space(self.role)
        return row[None, : space.low.size].clip(space.low, space.high)


class BestFixed(_FromModel):
    """The one action that scores best over all stages."""

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        return self._as_action(self._game.best_fixed[0])


class MyopicSettings(Settings):
    """The settings of the myopic rule."""

    factor: float = Field(1, gt=0, le=100)
    """A factor on the period that the model finds best."""


class Myopic(_FromModel):
    """The action with the best expected reward at the observed rate, whatever follows."""

    Settings = MyopicSettings

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        best = self._game.myopic[nearest_stage(self.role, ask.observation)]
        return self._as_action(best * [self.settings.factor, 1])


class Oracle(_FromModel):
    """The model's optimal policy, for the true stage."""

    oracle = True

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        return self._as_action(self._game.optimal[ask.truth])
