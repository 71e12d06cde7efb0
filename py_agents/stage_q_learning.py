"""Tabular Q-learning (Watkins, 1989) over a deceptive network's stages and a grid of actions."""

import itertools
from typing import Any

import numpy as np
import torch
from pydantic import Field

from netduel.interface import Ask, Outcome, Role
from netduel.py_agents.agent import Agent
from netduel.py_agents.deception_rules import action_space, nearest_stage
from netduel.settings import Settings


class StageQSettings(Settings):
    """The settings of tabular Q-learning."""

    periods: int = Field(13, ge=2, le=1000)
    """The number of periods to choose from, which are evenly spaced on a log scale."""
    decoy_levels: int = Field(4, ge=2, le=32)
    """How many numbers of decoys there are to choose from, if the action has them."""
    discount: float = Field(0.9, ge=0, lt=1)
    """The discount factor of the next stage's value."""
    random_steps: int = Field(300, ge=0)
    """The number of steps at the start whose actions are uniform."""
    epsilon: float = Field(0.2, ge=0, le=1)
    """The chance of a uniform action after the first `random_steps`."""
    step_decay: float = Field(0.6, ge=0, le=1)
    """An entry's nth update has the step size 1 / n^step_decay."""


class StageQLearning(Agent):
    """Q-learning on a table.

    Its state is the stage nearest to the observed rate, and the last strike if it sees that.
    """

    Settings = StageQSettings
    settings: StageQSettings

    def __init__(self, role: Role, settings: StageQSettings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        space = action_space(role)
        periods = np.geomspace(float(space.low[0]), float(space.high[0]), settings.periods)
        decoys = [
            np.unique(np.linspace(0, n, settings.decoy_levels).round()) for n in space.high[1:]
        ]
        self._actions = np.array(list(itertools.product(periods, *decoys)))
        self._values = np.zeros((len(role.facts["attack_rates"]), 2, len(self._actions)))
        self._visits = np.zeros_like(self._values)
        self._series: dict[str, float] = {}

    def _state(self, observation: np.ndarray) -> tuple[int, int]:
        return nearest_stage(self.role, observation), int(observation[0, 1:].any())

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        s, choice = self.settings, int(self._values[self._state(ask.observation)].argmax())
        names = (f"greedy_{name}" for name in self.role.facts["action_names"])
        self._series = dict(zip(names, self._actions[choice], strict=True))
        if explore and (self._visits.sum() < s.random_steps or self.rng.random() < s.epsilon):
            choice = int(self.rng.integers(len(self._actions)))
        return self._actions[[choice]]

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        assert outcome.reward is not None and outcome.next_observation is not None
        s = self.settings
        entry = (*self._state(observation), int((self._actions == action).all(axis=1).argmax()))
        later = self._values[self._state(outcome.next_observation)].max()
        self._visits[entry] += 1
        error = outcome.reward[0] + s.discount * later - self._values[entry]
        self._values[entry] += error / self._visits[entry] ** s.step_decay

    def series(self) -> dict[str, float]:
        return self._series

    def state_dict(self) -> dict[str, Any]:
        return {"values": torch.tensor(self._values), "visits": torch.tensor(self._visits)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if (shape := tuple(state["values"].shape)) != self._values.shape:
            raise RuntimeError(f"its table is {shape}, not {self._values.shape}")
        self._values, self._visits = state["values"].numpy(), state["visits"].numpy()
