"""Independent deep Q-learning (Mnih et al., 2015), with a network and a replay for each node."""

import math
from typing import Any, ClassVar

import numpy as np
import torch
from gymnasium import spaces
from pydantic import Field
from torch import Tensor, nn

from netduel.interface import Ask, Outcome, Role, UserError, unknown
from netduel.py_agents.learner import (
    Batch,
    Learner,
    LearnerSettings,
    discounts,
    frozen_copy,
    move_towards,
)
from netduel.py_agents.networks import mlp
from netduel.py_agents.replay import Replay


class DqnSettings(LearnerSettings):
    """The settings of deep Q-learning."""

    inputs: str = "all"
    """The part of the observation that the network reads, or `all`."""
    hidden: int = Field(32, ge=1, le=1024)
    """The number of units in each of the two hidden layers."""
    shared: bool = False
    """Whether all nodes use one network."""
    learning_rate: float = Field(1e-3, gt=0, le=1)
    """The learning rate of the Adam optimiser."""
    discount: float = Field(0.5, ge=0, lt=1)
    """The discount factor of the next step's value."""
    batch: int = Field(32, ge=1, le=4096)
    """The number of each node's transitions in an update."""
    replay: int = Field(2000, ge=1, le=10**6)
    """The number of transitions in each node's replay buffer."""
    warm_up: int = Field(100, ge=1)
    """The number of steps before the first update."""
    update_every: int = Field(4, ge=1)
    """The number of steps between updates."""
    target_every: int = Field(200, ge=1)
    """The number of steps between copies to the target network."""
    epsilon_start: float = Field(0.9, ge=0, le=1)
    """The share of random actions at the start of training."""
    epsilon_end: float = Field(0.05, ge=0, le=1)
    """The share of random actions that training decays to."""
    epsilon_steps: float = Field(1000, gt=0)
    """The time constant, in steps, of the exponential decay of random actions."""


class Dqn(Learner):
    """Independent deep Q-learning on the last observation.

    Override `make_network` or `loss` to change it. `self.online` and `self.target` map a batch's
    observations to action values of the shape (nodes, batch, actions).
    """

    Settings = DqnSettings
    settings: DqnSettings
    learns_online: ClassVar[bool] = True
    memory_settings: ClassVar[tuple[str, ...]] = ("batch", "hidden", "replay")

    def make_network(self, features: int, actions: int) -> nn.Module:
        """One node's network, from (batch, features) to the values (batch, actions)."""
        return mlp(features, self.settings.hidden, self.settings.hidden, actions)

    def loss(self, batch: Batch) -> Tensor:
        """The squared temporal-difference error: (r + discount max Q'(s', a') - Q(s, a))^2."""
        best = self.target(batch.next_observation).amax(dim=2)
        value = self.online(batch.observation).gather(2, batch.action[..., None])[..., 0]
        return nn.functional.mse_loss(value, batch.reward + batch.discount * best)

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
        self._state = self._blank_state()
        self.online = self.build(
            lambda: self.make_network(self._features, self._actions),
            settings.shared,
            self._state.shape[1:],
            self._actions,
        )
        self.target = frozen_copy(self.online)
        self._replay = Replay(settings.replay)
        self._awaiting: dict[int, np.ndarray] = {}
        """By decision, the state in which it was made. Its reward may come many steps later."""
        self._steps = 0

    @classmethod
    def first_update(cls, settings: DqnSettings) -> int:
        return math.ceil(settings.warm_up / settings.update_every) * settings.update_every

    def _blank_state(self) -> np.ndarray:
        return np.zeros((self.role.nodes, self._features), np.float32)

    def _state_after(self, state: np.ndarray, observation: np.ndarray) -> np.ndarray:
        """The network's input once this observation has come."""
        return observation.reshape(len(observation), -1)[:, self._part].astype(np.float32)

    def reset(self) -> None:
        self._state = self._blank_state()
        self._awaiting.clear()

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        self._state = self._state_after(self._state, ask.observation)
        with torch.inference_mode():
            action = self.online(self.tensor(self._state[:, None])).cpu().numpy()[:, 0].argmax(1)
        if explore:
            s = self.settings
            decay = math.exp(-self._steps / s.epsilon_steps)
            epsilon = s.epsilon_end + (s.epsilon_start - s.epsilon_end) * decay
            for node in (self.rng.random(action.size) < epsilon).nonzero()[0]:
                action[node] = self.rng.integers(self._actions)
            self._awaiting[ask.id] = self._state
        return action

    def observe(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        if outcome.reward is None:
            self._awaiting.pop(outcome.id, None)

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        assert outcome.reward is not None
        s, state = self.settings, self._awaiting.pop(outcome.id)
        following = outcome.next_observation
        self._replay.add(
            state,
            action.astype(np.int64),
            outcome.reward.astype(np.float32),
            state if following is None else self._state_after(state, following),
            discounts(outcome, s.discount, len(action)),
        )
        self._steps += 1
        if self._replay.added >= s.warm_up and self._replay.added % s.update_every == 0:
            self.update()
        if self._steps % s.target_every == 0:
            move_towards(self.target, self.online, 1)

    def update(self) -> None:
        """One gradient step on a batch from the replay buffer."""
        batch = Batch(*map(self.tensor, self._replay.sample(self.rng, self.settings.batch)))
        self._series["loss"] = self.gradient_step("loss", self.online, lambda: self.loss(batch))

    def state_dict(self) -> dict[str, Any]:
        return {"network": self.online.state_dict(), "steps": self._steps}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.online.load_state_dict(state["network"])
        self.target.load_state_dict(state["network"])
        self._steps = state["steps"]
