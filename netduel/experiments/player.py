"""Wraps an agent: seeds it, hides ground truth from it, and matches each reward to its decision."""

import dataclasses
import random
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from netduel.interface import Ask, Outcome, Role, UserError
from netduel.ns3_scenarios.runtime.actions import as_array
from netduel.ns3_scenarios.runtime.simulation import stream_key
from netduel.py_agents.agent import Agent
from netduel.store.spec import AgentSpec


def _seed_globals(key: int) -> None:
    random.seed(key)
    np.random.seed(key % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(key)
        torch.set_num_threads(1)  # fastest at these sizes, and sums keep their order


class _Facts(dict):
    """A role's facts, which say how to get those that are withheld."""

    withheld: Mapping[str, str]

    def __missing__(self, name: str) -> Any:
        if name not in self.withheld:
            raise KeyError(name)
        raise UserError(
            f"No node could know the fact '{name}'. To read it, declare "
            f'given = ("{self.withheld[name]}",) in the agent\'s class. '
            "Its results are then marked."
        )


def _as_shown(role: Role, given: list[str]) -> Role:
    facts = _Facts(role.facts)
    facts.withheld = {name: word for word, own in role.withheld.items() for name in own}
    for word in given:
        facts.update(role.withheld.get(word, {}))
    return dataclasses.replace(role, facts=facts, withheld={})


class Player:
    """Users' agents draw from the global generators, so those are seeded too where we own them."""

    def __init__(
        self,
        algorithm: type[Agent],
        chosen: AgentSpec,
        name: str,
        role: Role,
        seed: int,
        seed_globals: bool = True,
    ) -> None:
        settings = algorithm.Settings.model_validate(chosen.settings)
        self.label = chosen.label
        self._name, self._reward_column = name, f"{name}.reward"
        self._key = (seed, name)
        self._owns_globals = seed_globals
        self.agent = algorithm(_as_shown(role, chosen.given), settings, self._seeded())
        self._open: dict[int, tuple[np.ndarray, Any]] = {}
        self._learning = False

    def _seeded(self, *parts: object) -> np.random.Generator:
        key = stream_key(*self._key, *parts)
        if self._owns_globals:
            _seed_globals(key)
        return np.random.default_rng(key)

    def begin(self, streams: str, episode: int, learning: bool) -> None:
        self._learning = learning
        self._open.clear()
        self.agent.rng = self._seeded(streams, episode)
        self.agent.reset()

    def act(self, ask: Ask) -> Any:
        shown = ask if self.agent.oracle else Ask(ask.id, ask.observation, ask.mask)
        action = self.agent.act(shown, self._learning)
        self._open[ask.id] = (ask.observation, as_array(self._name, action))
        return action

    def add_reward(self, outcomes: list[Outcome], row: dict[str, float]) -> None:
        """Adds the outcomes' mean reward. Call it before any agent has had them."""
        rewards = []
        for outcome in outcomes:
            if outcome.reward is not None:
                rewards += outcome.reward.tolist()
        if rewards:
            row[self._reward_column] = sum(rewards) / len(rewards)

    def settle(self, outcomes: list[Outcome]) -> None:
        """Hands the outcomes to the agent."""
        for outcome in outcomes:
            observation, action = self._open.pop(outcome.id)
            self.agent.observe(observation, action, outcome)
            if self._learning and outcome.reward is not None:
                self.agent.learn(observation, action, outcome)

    def add_series(self, row: dict[str, float]) -> None:
        """The agent's series never replace the scenario's, or the reward."""
        for name, value in self.agent.series().items():
            column = f"{self._name}.{name}"
            is_taken = column in row or column == self._reward_column
            row[f"{self._name}.own_{name}" if is_taken else column] = value
