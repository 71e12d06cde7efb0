"""Deep deterministic policy gradient (Lillicrap et al., 2016), for any bounded continuous action.

Inside, every action lies in [-1, 1]. A role's nodes share one policy.
"""

from typing import Annotated, Any, Literal

import numpy as np
import torch
from gymnasium import spaces
from pydantic import Field

from netduel.interface import Ask, Outcome, Role, UserError
from netduel.py_agents.adam import Adam
from netduel.py_agents.agent import Agent
from netduel.py_agents.network import Network, dense
from netduel.py_agents.replay import Replay
from netduel.settings import Settings

Width = Annotated[int, Field(ge=1, le=1024)]


class DdpgSettings(Settings):
    hidden: tuple[Width, ...] = Field((64, 64), min_length=1, max_length=8)
    """Units in each hidden layer of the actor and of the critic."""
    input_centre: float = Field(0, ge=-1e9, le=1e9)
    """The networks read (observation - input_centre) / input_scale."""
    input_scale: float = Field(1, ge=1e-9, le=1e9)
    """See `input_centre`."""
    input_limit: float | None = Field(None, gt=0)
    """Clips that to plus or minus this."""
    sort_inputs: bool = False
    """For an observation whose order means nothing."""
    action_scale: Literal["linear", "log", "log-if-positive"] = "linear"
    """How [-1, 1] is spread over the action's range. The last goes by each part's own range."""
    learning_rate: float = Field(1e-3, gt=0, le=1)
    """Of Adam, for both networks."""
    discount: float = Field(0.9, ge=0, lt=1)
    """Of the next step's value."""
    tau: float = Field(0.01, gt=0, le=1)
    """How far each update moves the target networks."""
    batch: int = Field(32, ge=1, le=4096)
    """Transitions of each node in an update."""
    replay: int = Field(20_000, ge=1, le=10**6)
    """Transitions that each node keeps."""
    warm_up: int = Field(300, ge=1)
    """Steps before the first update. Every later step has one."""
    random_steps: int = Field(0, ge=0)
    """Steps at the start whose actions are uniform."""
    noise: float = Field(0.2, ge=0, le=10)
    """Deviation of the Gaussian exploration noise, where the action's range is 2."""
    noise_decay: float = Field(1, gt=0, le=1)
    """Its factor at each update."""
    noise_floor: float = Field(0, ge=0, le=10)
    """Where that decay stops."""


class Ddpg(Agent):
    """An actor that climbs a critic's estimate of each action's value."""

    Settings = DdpgSettings
    settings: DdpgSettings

    def __init__(self, role: Role, settings: DdpgSettings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        space = role.action_space
        if not isinstance(space, spaces.Box) or not space.is_bounded():
            raise UserError(f"DDPG needs bounded continuous actions, not {space}.")
        self._log = (space.low.ravel() > 0) & (settings.action_scale != "linear")
        if settings.action_scale == "log" and not self._log.all():
            raise UserError(f"action_scale=log needs actions above 0, not {space}.")
        self._space = space
        bounds = np.array([space.low.ravel(), space.high.ravel()], float)
        low, high = np.log(bounds, out=bounds, where=self._log)
        self._middle, self._reach = (high + low) / 2, np.maximum((high - low) / 2, 1e-12)

        self._features, actions = spaces.flatdim(role.observation_space), low.size
        actor = self._sizes = [self._features, *settings.hidden, actions]
        critic = [self._features + actions, *settings.hidden, 1]
        networks = [Network(*dense(1, *sizes)) for sizes in (actor, actor, critic, critic)]
        for network in networks:
            network.draw_weights(rng)
        self._actor, self._target_actor, self._critic, self._target_critic = networks
        for values in self._actor.layers[-1].weights.values():  # start where tanh is steep
            values[:] = rng.uniform(-0.003, 0.003, values.shape)
        self._move_targets(1)
        self._actor_adam = Adam(self._actor.parameters, settings.learning_rate)
        self._critic_adam = Adam(self._critic.parameters, settings.learning_rate)
        self._replay = Replay(settings.replay)
        self._steps = self._updates = 0
        self._series: dict[str, float] = {}
        self._greedy: dict[str, float] = {}

    def _state(self, observation: np.ndarray) -> np.ndarray:
        s = self.settings
        rows = observation.reshape(len(observation), -1).astype(np.float32)
        state = (rows - s.input_centre) / s.input_scale
        if s.input_limit is not None:
            state = state.clip(-s.input_limit, s.input_limit)
        return np.sort(state) if s.sort_inputs else state

    def _to_action(self, unit: np.ndarray) -> np.ndarray:
        action = self._middle + self._reach * unit
        action = np.exp(action, out=action, where=self._log).reshape(-1, *self._space.shape)
        return action.clip(self._space.low, self._space.high)

    def _to_unit(self, action: np.ndarray) -> np.ndarray:
        flat = action.reshape(len(action), -1).astype(float)
        np.log(flat, out=flat, where=self._log)
        return ((flat - self._middle) / self._reach).astype(np.float32)

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        s = self.settings
        unit = np.tanh(self._actor(self._state(ask.observation)[None])[0])
        if names := self.role.facts.get("action_names"):  # the policy behind the exploration
            greedy = self._to_action(unit).mean(axis=0).ravel()
            self._greedy = {f"greedy_{name}": v for name, v in zip(names, greedy, strict=True)}
        if explore and self._steps < s.random_steps:
            unit = self.rng.uniform(-1, 1, unit.shape)
        elif explore:
            noise = max(s.noise * s.noise_decay**self._updates, min(s.noise_floor, s.noise))
            unit = unit + self.rng.normal(0, noise, unit.shape)
        return self._to_action(unit)

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        assert outcome.reward is not None
        s, following = self.settings, outcome.next_observation
        ended = outcome.terminal or following is None
        self._replay.add(
            self._state(observation),
            self._to_unit(action),
            outcome.reward.astype(np.float32),
            self._state(observation if following is None else following),
            np.full(len(action), 0 if ended else s.discount, np.float32),
        )
        self._steps += 1
        if self._replay.added >= s.warm_up:
            self._update()

    def _update(self) -> None:
        s = self.settings
        size = self.role.nodes * s.batch
        state, action, target, following, discount = (
            column.reshape(1, size, -1) for column in self._replay.sample(self.rng, s.batch)
        )
        if s.discount:
            next_action = np.tanh(self._target_actor(following))
            target += discount * self._target_critic(np.concatenate([following, next_action], 2))

        # The critic descends its mean squared error.
        error = self._critic(np.concatenate([state, action], 2)) - target
        self._critic_adam.step(self._critic.gradient(2 / size * error))

        # The actor climbs the critic's mean value, through the critic's action inputs and tanh.
        chosen = np.tanh(self._actor(state))
        self._critic(np.concatenate([state, chosen], 2))
        slope = self._critic.input_gradient(np.full_like(error, -1 / size))[..., self._features :]
        self._actor_adam.step(self._actor.gradient(slope * (1 - chosen * chosen)))

        if s.discount:
            self._move_targets(s.tau)
        self._updates += 1
        self._series = {"loss": float(np.vdot(error, error)) / size}

    def _move_targets(self, share: float) -> None:
        pairs = (self._target_actor, self._actor), (self._target_critic, self._critic)
        for target, online in pairs:
            target.parameters *= 1 - share
            target.parameters += share * online.parameters

    def series(self) -> dict[str, float]:
        series, self._series = self._series, {}
        return series | self._greedy

    def state_dict(self) -> dict[str, Any]:
        return {
            "sizes": self._sizes,
            "actor": torch.tensor(self._actor.parameters),
            "critic": torch.tensor(self._critic.parameters),
            "steps": self._steps,
            "updates": self._updates,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if state["sizes"] != self._sizes:
            raise RuntimeError(f"its layers are {state['sizes']}, not {self._sizes}")
        self._actor.parameters[:] = state["actor"].numpy()
        self._critic.parameters[:] = state["critic"].numpy()
        self._move_targets(1)
        self._steps, self._updates = state["steps"], state["updates"]
