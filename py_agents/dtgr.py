"""DTGR (Zhang and Qiu): one deep Q-network, shared by all nodes, that values each possible hop."""

import copy
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from netduel.interface import Ask, Outcome, Role
from netduel.py_agents.agent import Agent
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


class _Linear(nn.Module):
    """Draws its starting weights from the agent's generator. Inputs are (1, batch, inputs)."""

    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.weight, self.bias = (
            nn.Parameter(
                torch.from_numpy(rng.uniform(-1, 1, (1, rows, outputs)) / inputs**0.5).float()
            )
            for rows in (inputs, 1)
        )

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x, self.weight)


class Dtgr(Agent):
    """Deep Q-learning over a packet's hops, from each neighbour's features."""

    Settings = DtgrSettings
    settings: DtgrSettings

    def __init__(self, role: Role, settings: DtgrSettings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        self._columns = role.facts["features"]
        self._kept = np.ones(self._columns.stop, np.float32)
        self._kept[role.facts["columns"]["trust"]] = settings.use_trust
        self._online = nn.Sequential(
            _Linear(self._kept.size, settings.hidden, rng),
            nn.ReLU(),
            _Linear(settings.hidden, settings.hidden, rng),
            nn.ReLU(),
            _Linear(settings.hidden, 1, rng),
        )
        self._target = copy.deepcopy(self._online).requires_grad_(False)
        self._average = copy.deepcopy(self._target)
        # NumPy views of the same memory: for a dozen rows, torch's overhead would dominate.
        self._weights = {
            explore: [p.detach().numpy()[0] for p in network.parameters()]
            for explore, network in ((True, self._online), (False, self._average))
        }
        self._optimiser: torch.optim.Adam | None = None
        self._replay = Replay(settings.replay)
        self._updates = 0
        self._series: dict[str, float] = {}

    def _features(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., self._columns] * self._kept

    def values(self, rows: np.ndarray, explore: bool = False) -> np.ndarray:
        """The value of each candidate, in units of the reward."""
        w1, b1, w2, b2, w3, b3 = self._weights[explore]
        hidden = np.maximum(np.maximum(self._features(rows) @ w1 + b1, 0) @ w2 + b2, 0)
        return (hidden @ w3 + b3)[:, 0] / self.settings.reward_scale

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

    @torch.no_grad()
    def _targets(self, reward: Tensor, following: Tensor, mask: Tensor) -> Tensor:
        values = torch.full(mask.shape, -torch.inf)
        values[mask] = self._target(following[mask][None]).flatten()
        return reward + self.settings.discount * values.amax(2).nan_to_num(neginf=0)

    def _update(self) -> None:
        s = self.settings
        chosen, reward, following, mask = map(
            torch.from_numpy, self._replay.sample(self.rng, s.batch)
        )
        targets = self._targets(reward, following, mask)
        loss = nn.functional.mse_loss(self._online(chosen)[..., 0], targets)
        if self._optimiser is None:
            self._optimiser = torch.optim.Adam(
                self._online.parameters(), s.learning_rate, fused=True
            )
        self._optimiser.zero_grad()
        loss.backward()
        self._optimiser.step()
        self._series = {"loss": loss.item()}

        self._updates += 1
        if self._updates % s.target_every == 0:
            self._target.load_state_dict(self._online.state_dict())
        rate = max(s.averaging, 1 / self._updates)  # so that the random start leaves no trace
        for average, online in zip(self._weights[False], self._weights[True], strict=True):
            average += rate * (online - average)

    def series(self) -> dict[str, float]:
        series, self._series = self._series, {}
        return series

    def state_dict(self) -> dict[str, Any]:
        networks = {"online": self._online.state_dict(), "average": self._average.state_dict()}
        return networks | {"updates": self._updates}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._online.load_state_dict(state["online"])
        self._target.load_state_dict(state["online"])
        self._average.load_state_dict(state["average"])
        self._updates = state["updates"]
