"""Deep deterministic policy gradient (Lillicrap et al., 2016), for any bounded continuous action.

Inside, every action lies in [-1, 1]. A role's nodes share one policy.
"""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from pydantic import Field
from torch import Tensor, nn

from netduel.interface import Ask, Outcome, Role, UserError
from netduel.py_agents.action_scale import ActionScale, Kind
from netduel.py_agents.learner import (
    Batch,
    Learner,
    LearnerSettings,
    Width,
    discounts,
    frozen_copy,
    move_towards,
)
from netduel.py_agents.networks import mlp
from netduel.py_agents.replay import Replay

_REFILL_STEPS = 300
"""A loaded agent has had its warm-up, and waits only so long for its empty replay buffer."""


class DdpgSettings(LearnerSettings):
    """The settings of DDPG."""

    hidden: tuple[Width, ...] = Field((64, 64), min_length=1, max_length=8)
    """The number of units in each hidden layer of the actor and of the critic."""
    input_centre: float = Field(0, ge=-1e9, le=1e9)
    """The value that is taken from each observed number before the networks read it."""
    input_scale: float = Field(1, ge=1e-9, le=1e9)
    """The value by which each observed number is divided, after `input_centre` is taken."""
    input_limit: float | None = Field(None, gt=0)
    """The networks' inputs are clipped to plus or minus this value."""
    sort_inputs: bool = False
    """Whether to sort the inputs, for an observation whose order means nothing."""
    action_scale: Kind = "linear"
    """How the range from -1 to 1 is spread over the action's range. `log-if-positive` uses a log
    scale for each part of the action whose range is above 0."""
    learning_rate: float = Field(1e-3, gt=0, le=1)
    """The learning rate of the Adam optimisers of both networks."""
    discount: float = Field(0.9, ge=0, lt=1)
    """The discount factor of the next step's value."""
    tau: float = Field(0.01, gt=0, le=1)
    """How far each update moves the target networks."""
    batch: int = Field(32, ge=1, le=4096)
    """The number of each node's transitions in an update."""
    replay: int = Field(20_000, ge=1, le=10**6)
    """The number of transitions in each node's replay buffer."""
    warm_up: int = Field(300, ge=1)
    """The step of the first update. Every later step has one too."""
    random_steps: int = Field(0, ge=0)
    """The number of steps at the start whose actions are uniform."""
    noise: float = Field(0.2, ge=0, le=10)
    """The deviation of the Gaussian exploration noise, where the action's range is 2."""
    noise_decay: float = Field(1, gt=0, le=1)
    """The factor by which each update shrinks the exploration noise."""
    noise_floor: float = Field(0, ge=0, le=10)
    """The deviation at which the exploration noise stops shrinking."""


class Ddpg(Learner):
    """An actor that climbs a critic's estimate of each action's value.

    Override `make_actor`, `make_critic`, `critic_loss` or `actor_loss` to change it.
    """

    Settings = DdpgSettings
    settings: DdpgSettings
    learns_online = True
    memory_settings = ("batch", "hidden", "replay")

    def make_actor(self, features: int, actions: int) -> nn.Module:
        """A network from (batch, features) to (batch, actions), with values in [-1, 1]."""
        layers = mlp(features, *self.settings.hidden, actions)
        for weights in layers[-1].parameters():  # start where tanh is steep
            nn.init.uniform_(weights, -0.003, 0.003)
        return layers.append(nn.Tanh())

    def make_critic(self, features: int, actions: int) -> nn.Module:
        """A network from (batch, features + actions) to the value (batch, 1)."""
        return mlp(features + actions, *self.settings.hidden, 1)

    def critic_loss(self, batch: Batch) -> Tensor:
        """The squared temporal-difference error: (r + discount Q'(s', mu'(s')) - Q(s, a))^2."""
        target, following = batch.reward, batch.next_observation
        if self.settings.discount:
            later = self.target_critic(torch.cat([following, self.target_actor(following)], 2))
            target = target + batch.discount * later[..., 0]
        value = self.critic(torch.cat([batch.observation, batch.action], 2))[..., 0]
        return nn.functional.mse_loss(value, target)

    def actor_loss(self, batch: Batch) -> Tensor:
        """Minus Q(s, mu(s)), whose gradient is the deterministic policy gradient."""
        return -self.critic(torch.cat([batch.observation, self.actor(batch.observation)], 2)).mean()

    def __init__(self, role: Role, settings: DdpgSettings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        space = role.action_space
        if not isinstance(space, spaces.Box) or not space.is_bounded():
            raise UserError(f"DDPG needs bounded continuous actions, not {space}.")
        self._scale = ActionScale(space, settings.action_scale)

        sizes = features, actions = spaces.flatdim(role.observation_space), space.low.size
        self.actor = self.build(lambda: self.make_actor(*sizes), True, [features], actions)
        self.critic = self.build(lambda: self.make_critic(*sizes), True, [features + actions], 1)
        self.target_actor, self.target_critic = frozen_copy(self.actor), frozen_copy(self.critic)
        self._replay = Replay(settings.replay)
        self._steps = self._updates = 0
        self._greedy: dict[str, float] = {}

    @classmethod
    def first_update(cls, settings: DdpgSettings) -> int:
        return settings.warm_up

    def _state(self, observation: np.ndarray) -> np.ndarray:
        s = self.settings
        rows = observation.reshape(len(observation), -1).astype(np.float32)
        state = (rows - s.input_centre) / s.input_scale
        if s.input_limit is not None:
            state = state.clip(-s.input_limit, s.input_limit)
        return np.sort(state) if s.sort_inputs else state

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        s = self.settings
        with torch.inference_mode():
            unit = self.actor(self.tensor(self._state(ask.observation)[None])).cpu().numpy()[0]
        if names := self.role.facts.get("action_names"):  # the policy behind the exploration
            greedy = self._scale.to_action(unit).mean(axis=0).ravel()
            self._greedy = {f"greedy_{name}": v for name, v in zip(names, greedy, strict=True)}
        if explore and self._steps < s.random_steps:
            unit = self.rng.uniform(-1, 1, unit.shape)
        elif explore:
            noise = max(s.noise * s.noise_decay**self._updates, min(s.noise_floor, s.noise))
            unit = unit + self.rng.normal(0, noise, unit.shape)
        return self._scale.to_action(unit)

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        assert outcome.reward is not None
        s, following = self.settings, outcome.next_observation
        self._replay.add(
            self._state(observation),
            self._scale.to_unit(action),
            outcome.reward.astype(np.float32),
            self._state(observation if following is None else following),
            discounts(outcome, s.discount, len(action)),
        )
        self._steps += 1
        if self._steps >= s.warm_up and self._replay.added >= min(s.warm_up, _REFILL_STEPS):
            self.update()

    def update(self) -> None:
        """One gradient step of the critic and one of the actor, on a batch from the replay."""
        batch = Batch(*map(self.tensor, self._replay.sample(self.rng, self.settings.batch)))
        loss = self.gradient_step("critic's loss", self.critic, lambda: self.critic_loss(batch))
        self.gradient_step("actor's loss", self.actor, lambda: self.actor_loss(batch))
        if self.settings.discount:
            self._move_targets(self.settings.tau)
        self._updates += 1
        self._series["loss"] = loss

    def _move_targets(self, share: float) -> None:
        move_towards(self.target_actor, self.actor, share)
        move_towards(self.target_critic, self.critic, share)

    def series(self) -> dict[str, float]:
        return super().series() | self._greedy

    def state_dict(self) -> dict[str, Any]:
        networks = {"actor": self.actor.state_dict(), "critic": self.critic.state_dict()}
        return networks | {"steps": self._steps, "updates": self._updates}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, network in (("actor", self.actor), ("critic", self.critic)):
            network.load_state_dict(_by_name(state[name], network))
        self._move_targets(1)
        self._steps, self._updates = state["steps"], state["updates"]


def _by_name(saved: Any, network: nn.Module) -> dict[str, Tensor]:
    """Format 1 stored a network as one vector, in the order of its parameters."""
    if not isinstance(saved, Tensor):
        return saved
    own = network.state_dict()
    parts = saved.split([weights.numel() for weights in own.values()])
    return {name: part.view_as(own[name]) for name, part in zip(own, parts, strict=True)}
