"""DTGR (Zhang and Qiu): one deep Q-network, shared by all nodes, that values each possible hop."""

import math
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from netduel.interface import Ask, Outcome, Role
from netduel.py_agents.learner import Batch, Learner, LearnerSettings, frozen_copy, move_towards
from netduel.py_agents.networks import mlp
from netduel.py_agents.replay import Replay


class DtgrSettings(LearnerSettings):
    """The settings of DTGR."""

    use_trust: bool = True
    """Whether the network sees trust. If not, decisions that timed out are discarded too."""
    hidden: int = Field(32, ge=1, le=1024)
    """The number of units in each of the two hidden layers."""
    learning_rate: float = Field(1e-3, gt=0, le=1)
    """The learning rate of the Adam optimiser."""
    discount: float = Field(0.99, ge=0, le=1)
    """The discount factor of the same packet's value at the next node."""
    epsilon: float = Field(0.05, ge=0, le=1)
    """The share of random hops in training."""
    reward_scale: float = Field(0.1, gt=0, le=10)
    """A factor on the rewards, which keeps the network's values near 1."""
    batch: int = Field(64, ge=1, le=4096)
    """The number of transitions in an update."""
    replay: int = Field(2000, ge=1, le=10**6)
    """The number of transitions in the replay buffer."""
    warm_up: int = Field(200, ge=1)
    """The number of transitions before the first update."""
    update_every: int = Field(4, ge=1)
    """The number of transitions between updates."""
    target_every: int = Field(100, ge=1)
    """The number of updates between copies to the target network."""
    averaging: float = Field(0.002, gt=0, le=1)
    """The rate, per update, of the running average of the weights that evaluation uses."""


class Dtgr(Learner):
    """Deep Q-learning over a packet's hops, from each neighbour's features.

    Override `make_network` or `loss` to change it. In a batch, `observation` holds the chosen
    neighbour's features. `next_observation` holds those of all the next node's neighbours, of which
    `next_mask` marks the allowed ones.
    """

    Settings = DtgrSettings
    settings: DtgrSettings
    memory_settings = ("batch", "hidden", "replay")

    def make_network(self, features: int, actions: int) -> nn.Module:
        """A network from neighbours (batch, features) to their values (batch, actions = 1)."""
        return mlp(features, self.settings.hidden, self.settings.hidden, actions)

    def loss(self, batch: Batch) -> Tensor:
        """The squared temporal-difference error: (r + discount max Q'(next hop) - Q(hop))^2."""
        allowed = batch.next_mask
        assert allowed is not None
        values = torch.full(allowed.shape, -math.inf, device=self.device)
        if allowed.any():
            values[allowed] = self.target(batch.next_observation[allowed][None]).flatten()
        best = torch.where(allowed.any(dim=2), values.amax(dim=2), 0)
        value = self.online(batch.observation)[..., 0]
        return nn.functional.mse_loss(value, batch.reward + batch.discount * best)

    def __init__(self, role: Role, settings: DtgrSettings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        self._columns = role.facts["features"]
        features = self._columns.stop
        self._kept = np.ones(features, np.float32)
        self._kept[role.facts["columns"]["trust"]] = settings.use_trust
        self.online = self.build(lambda: self.make_network(features, 1), True, [features], 1)
        self.target, self._average = frozen_copy(self.online), frozen_copy(self.online)
        self._replay = Replay(settings.replay)
        self._updates = 0

    @classmethod
    def first_update(cls, settings: DtgrSettings) -> int:
        return math.ceil(settings.warm_up / settings.update_every) * settings.update_every

    def _features(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., self._columns] * self._kept

    def values(self, rows: np.ndarray, explore: bool = False) -> np.ndarray:
        """The value of each candidate, in units of the reward."""
        network = self.online if explore else self._average
        with torch.inference_mode():
            values = network(self.tensor(self._features(rows)[None]))
        return values.cpu().numpy().ravel() / self.settings.reward_scale

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        assert ask.mask is not None
        (allowed,) = ask.mask[0].nonzero()
        if explore and self.rng.random() < self.settings.epsilon:
            return self.rng.choice(allowed, 1)
        return allowed[self.values(ask.observation[0, allowed], explore).argmax(0, keepdims=True)]

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        s = self.settings
        assert outcome.reward is not None
        ending = (outcome.feedback or {}).get("ending")
        if not s.use_trust and ending == "timeout":
            return  # only the trusted third party could tell
        reward = outcome.reward
        if ending == "handed_over":  # it includes the last hop, discounted
            reward = reward + (self.role.facts["last_hop_discount"] - s.discount)
        following, mask = outcome.next_observation, outcome.next_mask
        if following is None or mask is None:
            following, mask = observation, np.zeros(observation.shape[:2], bool)
        self._replay.add(
            self._features(observation[0, action]),
            action.astype(np.int64),
            (reward * s.reward_scale).astype(np.float32),
            self._features(following),
            np.full(1, s.discount if mask.any() else 0, np.float32),
            mask,
        )
        if self._replay.added >= s.warm_up and self._replay.added % s.update_every == 0:
            self.update()

    def update(self) -> None:
        """One gradient step on a batch from the replay buffer."""
        s = self.settings
        batch = Batch(*map(self.tensor, self._replay.sample(self.rng, s.batch)))
        self._series["loss"] = self.gradient_step("loss", self.online, lambda: self.loss(batch))
        self._updates += 1
        if self._updates % s.target_every == 0:
            move_towards(self.target, self.online, 1)
        rate = max(s.averaging, 1 / self._updates)  # so that the random start leaves no trace
        move_towards(self._average, self.online, rate)

    def state_dict(self) -> dict[str, Any]:
        networks = {"online": self.online.state_dict(), "average": self._average.state_dict()}
        return networks | {"updates": self._updates}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.online.load_state_dict(state["online"])
        self.target.load_state_dict(state["online"])
        self._average.load_state_dict(state["average"])
        self._updates = state["updates"]
