"""An attacker that learns how long to wait between the bursts of its scan."""

from typing import Any

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import Ask, Outcome, Role, UserError
from netduel.py_agents.agent import Agent
from netduel.py_agents.deception_rules import action_space, nearest_stage


class BurstBandit(Agent):
    """An upper-confidence bandit for each attack rate, over intervals on a log scale."""

    class Settings(netduel.settings.Settings):
        arms: int = Field(40, ge=2, le=1000)
        """The number of intervals that it chooses among."""
        optimism: float = Field(0.1, ge=0, le=10)
        """The weight of an interval's uncertainty. It should be about a reward's deviation."""

    def __init__(self, role: Role, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        space = action_space(role)
        self._intervals = np.geomspace(float(space.low[0]), float(space.high[0]), settings.arms)
        self._tries = np.zeros((len(role.facts["attack_rates"]), settings.arms))
        self._earned = np.zeros_like(self._tries)

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        stage = nearest_stage(self.role, ask.observation)
        tries = self._tries[stage] + 1e-9
        doubt = self.settings.optimism * np.sqrt(np.log(2 + tries.sum()) / tries)
        # Once frozen, it prefers an interval that it is sure of to one that was lucky.
        bounds = self._earned[stage] / tries + (doubt if explore else -doubt)
        return self._intervals[None, [bounds.argmax()]]

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        assert outcome.reward is not None
        cell = nearest_stage(self.role, observation), np.abs(self._intervals - action[0]).argmin()
        self._tries[cell] += 1
        self._earned[cell] += outcome.reward[0]

    def state_dict(self) -> dict[str, Any]:
        return {"tries": self._tries.tolist(), "earned": self._earned.tolist()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        tries, earned = np.array(state["tries"]), np.array(state["earned"])
        if tries.shape != self._tries.shape:
            raise UserError("The bandit was trained on another number of attack rates or arms.")
        self._tries, self._earned = tries, earned
