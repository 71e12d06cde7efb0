"""Independent deep Q-learning: a network, an optimiser state and a replay for each node."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from pydantic import Field

from netduel.interface import Ask, Outcome, Role, UserError, unknown
from netduel.py_agents.adam import Adam
from netduel.py_agents.agent import Agent
from netduel.py_agents.network import Network, dense
from netduel.py_agents.replay import Replay
from netduel.settings import Settings


class DqnSettings(Settings):
    inputs: str = "all"
    """The part of the observation that the network reads, or `all`."""
    hidden: int = Field(32, ge=1, le=1024)
    """Units in each of the two hidden layers."""
    shared: bool = False
    """One network for all nodes."""
    learning_rate: float = Field(1e-3, gt=0, le=1)
    """Of Adam."""
    discount: float = Field(0.5, ge=0, lt=1)
    """Of the next step's value."""
    batch: int = Field(32, ge=1, le=4096)
    """Transitions of each node in an update."""
    replay: int = Field(2000, ge=1, le=10**6)
    """Transitions that each node keeps."""
    warm_up: int = Field(100, ge=1)
    """Steps before the first update."""
    update_every: int = Field(4, ge=1)
    """Steps between updates."""
    target_every: int = Field(200, ge=1)
    """Steps between copies to the target network."""
    epsilon_start: float = Field(0.9, ge=0, le=1)
    """The share of random actions at first."""
    epsilon_end: float = Field(0.05, ge=0, le=1)
    """The share that it decays to."""
    epsilon_steps: float = Field(1000, gt=0)
    """The time constant of that exponential decay."""


class Dqn(Agent):
    """Independent deep Q-learning on the last observation."""

    Settings = DqnSettings
    settings: DqnSettings

    def __init__(self, role: Role, settings: DqnSettings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        if not isinstance(role.action_space, spaces.Discrete):
            raise UserError(f"Q-learning needs discrete actions, not {role.action_space}.")
        parts = {"all": slice(None), **role.facts.get("parts", {})}
        if settings.inputs not in parts:
            raise unknown("value of inputs", settings.inputs, parts)
        self._part = parts[settings.inputs]
        self._features = len(range(spaces.flatdim(role.observation_space))[self._part])
        self._actions = int(role.action_space.n)
        self._copies = 1 if settings.shared else role.nodes
        self._online, self._target = self._network(), self._network()
        self._online.draw_weights(rng)
        self._target.parameters[:] = self._online.parameters
        self._adam = Adam(self._online.parameters, settings.learning_rate)
        self._replay = Replay(settings.replay)
        self._steps = 0
        self._series: dict[str, float] = {}

    def _network(self) -> Network:
        hidden = self.settings.hidden
        return Network(*dense(self._copies, self._features, hidden, hidden, self._actions))

    def _state_after(self, observation: np.ndarray) -> np.ndarray:
        """The network's input once this observation has come."""
        return observation.reshape(len(observation), -1)[:, self._part].astype(np.float32)

    def _values(self, network: Network, states: np.ndarray) -> np.ndarray:
        """A row for each node and state. A shared network takes all nodes as one batch."""
        values = network(states.reshape(self._copies, -1, *states.shape[2:]))
        return values.reshape(-1, self._actions)

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        self._state = self._state_after(ask.observation)
        action = self._values(self._online, self._state[:, None]).argmax(axis=1)
        if explore:
            s = self.settings
            decay = math.exp(-self._steps / s.epsilon_steps)
            epsilon = s.epsilon_end + (s.epsilon_start - s.epsilon_end) * decay
            for node in (self.rng.random(action.size) < epsilon).nonzero()[0]:
                action[node] = self.rng.integers(self._actions)
        return action

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        assert outcome.reward is not None and outcome.next_observation is not None
        s = self.settings
        self._replay.add(
            self._state,
            action,
            outcome.reward.astype(np.float32),
            self._state_after(outcome.next_observation),
            np.full(action.size, 0 if outcome.terminal else s.discount, np.float32),
        )
        self._steps += 1
        if self._replay.added >= s.warm_up and self._steps % s.update_every == 0:
            self._update()
        if self._steps % s.target_every == 0:
            self._target.parameters[:] = self._online.parameters

    def _update(self) -> None:
        s = self.settings
        state, action, reward, following, discount = self._replay.sample(self.rng, s.batch)
        best = self._values(self._target, following).max(axis=1)
        values, chosen = self._values(self._online, state), (np.arange(action.size), action.ravel())
        error = values[chosen] - (reward.ravel() + discount.ravel() * best)
        # The sum of the nodes' mean losses gives each network the gradient that it has alone.
        slope = np.zeros_like(values)
        slope[chosen] = 2 / s.batch * error
        self._adam.step(self._online.gradient(slope.reshape(self._copies, -1, self._actions)))
        self._series = {"loss": float(error @ error) / error.size}

    def series(self) -> dict[str, float]:
        series, self._series = self._series, {}
        return series

    def state_dict(self) -> dict[str, Any]:
        return {"network": self._online.save(), "steps": self._steps}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._online.load(state["network"])
        self._target.load(state["network"])
        self._steps = state["steps"]
