"""An agent at its post: seeded, shown only what it may see, and paid for its own decisions."""

import random
import sys
from typing import Any

import numpy as np
import threadpoolctl

from netduel import registry
from netduel.experiments.cast import agent_class, find_preset
from netduel.experiments.config import RunConfig
from netduel.interface import Ask, Outcome, Role
from netduel.ns3_scenarios.actions import as_array
from netduel.ns3_scenarios.simulation import stream_key


def _seed_globals(key: int) -> None:
    random.seed(key)
    np.random.seed(key % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(key)
        torch.set_num_threads(1)  # fastest at these sizes, and sums keep their order


class Player:
    """Users' agents draw from the global generators, so those are seeded too where we own them."""

    def __init__(self, config: RunConfig, name: str, role: Role, seed_globals: bool = True) -> None:
        chosen = config.agents[name]
        algorithm = agent_class(find_preset(config.scenario, name, chosen.use))
        assert algorithm
        settings = algorithm.Settings.model_validate(chosen.settings)
        self._name, self._reward_column = name, f"{name}.reward"
        self._key = (config.seed, name)
        self._owns_globals = seed_globals
        self.agent = algorithm(role, settings, self._seeded())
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

    def settle(self, outcomes: list[Outcome]) -> dict[str, float]:
        """Hands the outcomes to the agent. Returns their mean reward, as a series."""
        rewards = []
        for outcome in outcomes:
            observation, action = self._open.pop(outcome.id)
            self.agent.observe(observation, action, outcome)
            if outcome.reward is not None:
                rewards += outcome.reward.tolist()
                if self._learning:
                    self.agent.learn(observation, action, outcome)
        return {self._reward_column: sum(rewards) / len(rewards)} if rewards else {}

    def add_series(self, row: dict[str, float]) -> None:
        for name, value in self.agent.series().items():
            row[f"{self._name}.{name}"] = value


def make_players(config: RunConfig) -> dict[str, Player]:
    threadpoolctl.threadpool_limits(1, "blas")  # more would only spin beside the simulator
    kind = registry.scenario(config.scenario)
    roles = kind(config.params_in(config.phases[0])).roles()
    return {name: Player(config, name, role) for name, role in roles.items()}
