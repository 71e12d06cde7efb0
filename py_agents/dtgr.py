"""DTGR (Zhang and Qiu): one deep Q-network, shared by all nodes, that values each possible hop."""

from typing import Any

import numpy as np
from pydantic import Field

from netduel.interface import Ask, Outcome, Role
from netduel.py_agents.adam import Adam
from netduel.py_agents.agent import Agent
from netduel.py_agents.network import Network, dense
from netduel.py_agents.replay import Replay
from netduel.settings import Settings


class DtgrSettings(Settings):
    use_trust: bool = True
    """Without it, the trust feature is zeroed and timed-out decisions are discarded."""
    hidden: int = Field(32, ge=1, le=1024)
    """Units in each of the two hidden layers."""
    learning_rate: float = Field(1e-3, gt=0, le=1)
    """Of Adam."""
    discount: float = Field(0.99, ge=0, le=1)
    """Of the same packet's value at the next node."""
    epsilon: float = Field(0.05, ge=0, le=1)
    """The share of random hops in training."""
    reward_scale: float = Field(0.1, gt=0, le=10)
    """Keeps the values near 1."""
    batch: int = Field(64, ge=1, le=4096)
    """Transitions in an update."""
    replay: int = Field(2000, ge=1, le=10**6)
    """Transitions kept."""
    warm_up: int = Field(200, ge=1)
    """Transitions before the first update."""
    update_every: int = Field(4, ge=1)
    """Transitions between updates."""
    target_every: int = Field(100, ge=1)
    """Updates between copies to the target network."""
    averaging: float = Field(0.002, gt=0, le=1)
    """The rate, per update, of the running average of the weights that evaluation uses."""


class Dtgr(Agent):
    """Deep Q-learning over a packet's hops, from each neighbour's features."""

    Settings = DtgrSettings
    settings: DtgrSettings

    def __init__(self, role: Role, settings: DtgrSettings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        self._columns = role.facts["features"]
        self._kept = np.ones(self._columns.stop, np.float32)
        self._kept[role.facts["columns"]["trust"]] = settings.use_trust
        sizes = self._kept.size, settings.hidden, settings.hidden, 1
        self._online, self._target, self._average = (Network(*dense(1, *sizes)) for _ in range(3))
        self._online.draw_weights(rng)
        self._target.parameters[:] = self._average.parameters[:] = self._online.parameters
        self._adam = Adam(self._online.parameters, settings.learning_rate)
        self._replay = Replay(settings.replay)
        self._updates = 0
        self._series: dict[str, float] = {}

    def _features(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., self._columns] * self._kept

    def values(self, rows: np.ndarray, explore: bool = False) -> np.ndarray:
        """The value of each candidate, in units of the reward."""
        network = self._online if explore else self._average
        return network(self._features(rows)[None]).ravel() / self.settings.reward_scale

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        assert ask.mask is not None
        (allowed,) = ask.mask[0].nonzero()
        if explore and self.rng.random() < self.settings.epsilon:
            return self.rng.choice(allowed, 1)
        return allowed[self.values(ask.observation[0, allowed], explore).argmax(0, keepdims=True)]

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        s = self.settings
        assert outcome.reward is not None
        if not s.use_trust and outcome.feedback["ending"] == "timeout":
            return  # only the trusted third party could tell
        following, mask = outcome.next_observation, outcome.next_mask
        if following is None or mask is None:
            following, mask = observation, np.zeros(observation.shape[:2], bool)
        self._replay.add(
            self._features(observation[0, action]),
            (outcome.reward * s.reward_scale).astype(np.float32),
            self._features(following),
            mask,
        )
        if self._replay.added >= s.warm_up and self._replay.added % s.update_every == 0:
            self._update()

    def _update(self) -> None:
        s = self.settings
        chosen, reward, following, mask = self._replay.sample(self.rng, s.batch)
        values = np.full(mask.shape, -np.inf, np.float32)
        values[mask] = self._target(following[mask][None]).ravel()
        best = np.where(mask.any(axis=2), values.max(axis=2), 0)
        error = self._online(chosen) - (reward + s.discount * best)[..., None]
        self._adam.step(self._online.gradient(2 / s.batch * error))
        self._series = {"loss": float(np.vdot(error, error)) / s.batch}

        self._updates += 1
        if self._updates % s.target_every == 0:
            self._target.parameters[:] = self._online.parameters
        rate = max(s.averaging, 1 / self._updates)  # so that the random start leaves no trace
        self._average.parameters += rate * (self._online.parameters - self._average.parameters)

    def series(self) -> dict[str, float]:
        series, self._series = self._series, {}
        return series

    def state_dict(self) -> dict[str, Any]:
        networks = {"online": self._online.save(), "average": self._average.save()}
        return networks | {"updates": self._updates}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._online.load(state["online"])
        self._target.load(state["online"])
        self._average.load(state["average"])
        self._updates = state["updates"]
