"""Proximal policy optimisation (Schulman et al., 2017), for discrete, masked and real actions."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from netduel.interface import Ask, Outcome, Role
from netduel.py_agents.action_scale import Kind
from netduel.py_agents.learner import Learner, LearnerSettings, Width, discounts
from netduel.py_agents.networks import Standardiser, mlp
from netduel.py_agents.policies import policy_for
from netduel.py_agents.rollout import Transition, advantages, successors


class PpoSettings(LearnerSettings):
    """The settings of proximal policy optimisation."""

    hidden: tuple[Width, ...] = Field((64, 64), min_length=1, max_length=8)
    """The number of units in each hidden layer of the actor and of the critic."""
    shared: bool = False
    """Whether all nodes use one actor and one critic."""
    standardise: bool = True
    """Whether to scale each input by the mean and the deviation that it has had in training."""
    learning_rate: float = Field(3e-4, gt=0, le=1)
    """The learning rate of the Adam optimiser."""
    discount: float = Field(0.99, ge=0, le=1)
    """The discount factor of the next step's value."""
    gae_lambda: float = Field(0.95, ge=0, le=1)
    """The factor lambda of generalised advantage estimation."""
    rollout: int = Field(2048, ge=2, le=10**6)
    """The number of steps that are collected for each update."""
    epochs: int = Field(10, ge=1, le=1000)
    """The number of passes over the collected steps in an update."""
    batch: int = Field(64, ge=2, le=10**6)
    """The number of each node's transitions in one gradient step."""
    clip: float = Field(0.2, gt=0, le=10)
    """How far the ratio of new to old probability may move from 1."""
    entropy_weight: float = Field(0, ge=0, le=10)
    """The weight of the policy's entropy in the loss."""
    value_weight: float = Field(0.5, ge=0, le=100)
    """The weight of the critic's error in the loss."""
    gradient_limit: float = Field(0.5, gt=0)
    """The norm to which the gradient is clipped."""
    deviation: float = Field(1, gt=0, le=100)
    """For real actions, the policy's standard deviation at the start, where the range is 2."""
    action_scale: Kind = "linear"
    """For real actions, how the policy's range from -1 to 1 is spread over theirs."""


@dataclass
class PpoBatch:
    """Transitions for one step. Each tensor's first two axes are the node and the transition."""

    observation: Tensor
    action: Tensor
    """As the policy drew it: the index of each choice, or real numbers before clipping."""
    mask: Tensor
    reward: Tensor
    next_observation: Tensor
    discount: Tensor
    log_probability: Tensor
    """The action's, under the policy that collected it."""
    advantage: Tensor
    value_target: Tensor


class Ppo(Learner):
    """An actor and a critic that learn from each rollout in several small, clipped steps.

    Override `make_actor`, `make_critic`, `actor_loss` or `critic_loss` to change it. Where the
    observation is a table with a row for each action, as in `routing`, the actor scores each row.
    """

    Settings = PpoSettings
    settings: PpoSettings
    memory_settings = ("rollout", "batch", "hidden")

    def make_actor(self, features: int, actions: int) -> nn.Module:
        """One node's network, from (batch, features) to logits or means (batch, actions)."""
        return _orthogonal_mlp(features, *self.settings.hidden, actions, last_gain=0.01)

    def make_critic(self, features: int) -> nn.Module:
        """One node's network, from (batch, features) to the value (batch, 1)."""
        return _orthogonal_mlp(features, *self.settings.hidden, 1, last_gain=1)

    def actor_loss(self, batch: PpoBatch) -> Tensor:
        """Minus the clipped surrogate objective, min(ratio A, clip(ratio) A), and the entropy."""
        s, advantage = self.settings, batch.advantage
        log_probability, entropy = self.policy.log_probability_and_entropy(
            self.outputs(batch.observation), batch.action, batch.mask
        )
        advantage = (advantage - advantage.mean(1, True)) / (advantage.std(1, keepdim=True) + 1e-8)
        ratio = (log_probability - batch.log_probability).exp()
        surrogate = torch.min(ratio * advantage, ratio.clamp(1 - s.clip, 1 + s.clip) * advantage)
        return -surrogate.mean() - s.entropy_weight * entropy.mean()

    def critic_loss(self, batch: PpoBatch) -> Tensor:
        """The squared error of the value against the return that the advantages imply."""
        return nn.functional.mse_loss(self.value(batch.observation), batch.value_target)

    def __init__(self, role: Role, settings: PpoSettings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        shared = settings.shared
        self.policy = policy_for(
            role.action_space,
            1 if shared else role.nodes,
            settings.deviation,
            settings.action_scale,
        )
        self._columns: slice | None = role.facts.get("features")
        shape = self._state(np.zeros((1, *(role.observation_space.shape or ())))).shape[1:]
        sizes = shape[-1], (1 if self._columns else self.policy.outputs)
        self.actor = self.build(lambda: self.make_actor(*sizes), shared, sizes[:1], sizes[1])
        inputs = math.prod(shape)
        self.critic = self.build(lambda: self.make_critic(inputs), shared, [inputs], 1)
        self._standardiser = Standardiser(shape[-1])
        parts = {"actor": self.actor, "critic": self.critic, "policy": self.policy}
        self._all = nn.ModuleDict(parts | {"inputs": self._standardiser}).to(self.device).eval()
        self._awaiting: dict[int, tuple[int, np.ndarray, np.ndarray]] = {}
        self._rollout: list[Transition] = []
        self._decisions = self._episodes = 0

    @classmethod
    def first_update(cls, settings: PpoSettings) -> int:
        return settings.rollout

    def outputs(self, observation: Tensor) -> Tensor:
        """The actor's logits or means, of the shape (nodes, batch, outputs)."""
        inputs = self._standardiser(observation)
        return self.actor(inputs.flatten(1, -2)).reshape(*inputs.shape[:2], -1)

    def value(self, observation: Tensor) -> Tensor:
        """The critic's values, of the shape (nodes, batch)."""
        return self.critic(self._standardiser(observation).flatten(2))[..., 0]

    def _state(self, observation: np.ndarray) -> np.ndarray:
        rows = observation.reshape(len(observation), -1)
        return (observation[..., self._columns] if self._columns else rows).astype(np.float32)

    def reset(self) -> None:
        self._awaiting.clear()
        self._episodes += 1

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        with torch.inference_mode():
            outputs = self.outputs(self.tensor(self._state(ask.observation)[:, None]))
        scores = outputs.cpu().numpy()[:, 0]
        mask = np.ones(scores.shape, bool) if ask.mask is None else ask.mask.astype(bool)
        sample = self.policy.sample(scores, mask, self.rng if explore else None)
        if explore:
            self._decisions += 1
            self._awaiting[ask.id] = self._decisions, sample, mask
        return self.policy.action(sample)

    def observe(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        if outcome.reward is None:
            self._awaiting.pop(outcome.id, None)

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        assert outcome.reward is not None
        (order, sample, mask), following = self._awaiting.pop(outcome.id), outcome.next_observation
        self._rollout.append(
            Transition(
                order,
                self._episodes,
                self._state(observation),
                sample,
                mask,
                outcome.reward.astype(np.float32),
                self._state(observation if following is None else following),
                discounts(outcome, self.settings.discount, len(action)),
            )
        )
        if len(self._rollout) >= self.settings.rollout:
            self.update()

    def update(self) -> None:
        """Several passes over the rollout, which is then dropped."""
        s, whole = self.settings, self._whole_batch()
        size, losses = whole.reward.shape[1], []
        for _ in range(s.epochs):
            for places in np.array_split(self.rng.permutation(size), max(1, size // s.batch)):
                index = self.tensor(places)
                batch = PpoBatch(*(values[:, index] for values in vars(whole).values()))

                def loss(batch: PpoBatch = batch) -> Tensor:
                    return self.actor_loss(batch) + s.value_weight * self.critic_loss(batch)

                losses.append(self.gradient_step("loss", self._all, loss, s.gradient_limit))
        self._series["loss"] = float(np.mean(losses))

    @torch.no_grad()
    def _whole_batch(self) -> PpoBatch:
        rollout, self._rollout = sorted(self._rollout, key=lambda step: step.order), []
        columns = [np.stack(column, axis=1) for column in [*zip(*rollout, strict=True)][2:]]
        seen, sample, mask, reward, following, discount = map(self.tensor, columns)
        if self.settings.standardise:
            self._standardiser.add(seen)
        value = self.value(seen)
        errors = (reward + discount * self.value(following) - value).cpu().numpy()
        decay = columns[-1] * self.settings.gae_lambda
        advantage = self.tensor(advantages(errors, decay, successors(rollout)))
        log_probability, _ = self.policy.log_probability_and_entropy(
            self.outputs(seen), sample, mask
        )
        return PpoBatch(
            seen,
            sample,
            mask,
            reward,
            following,
            discount,
            log_probability,
            advantage,
            value + advantage,
        )

    def state_dict(self) -> dict[str, Any]:
        return {"networks": self._all.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._all.load_state_dict(state["networks"])


def _orthogonal_mlp(*sizes: int, last_gain: float) -> nn.Module:
    network = mlp(*sizes, activation=nn.Tanh)
    for layer in network:
        if isinstance(layer, nn.Linear):
            nn.init.orthogonal_(layer.weight, last_gain if layer is network[-1] else math.sqrt(2))
            nn.init.zeros_(layer.bias)
    return network
