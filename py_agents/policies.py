"""Random policies over an action space: from an actor's outputs to distributions and actions."""

import math

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, distributions, nn

from netduel.interface import UserError
from netduel.py_agents.action_scale import ActionScale, Kind


class Choices(nn.Module):
    """One or several discrete choices. The actor gives a logit for each option of each choice."""

    def __init__(self, space: spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary) -> None:
        super().__init__()
        self._space = space
        counts = space.n if isinstance(space, spaces.Discrete) else getattr(space, "nvec", 2)
        self._counts = np.broadcast_to(counts, space.shape or ()).ravel().tolist()
        self.outputs = sum(self._counts)

    def log_probability_and_entropy(
        self, logits: Tensor, sample: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The log-probability of each sample, and the entropy of its distribution."""
        parts = logits.masked_fill(~mask, -math.inf).split(self._counts, dim=2)
        each = [distributions.Categorical(logits=part, validate_args=False) for part in parts]
        log_probabilities = [own.log_prob(sample[..., place]) for place, own in enumerate(each)]
        return torch.stack(log_probabilities).sum(0), torch.stack(
            [own.entropy() for own in each]
        ).sum(0)

    def sample(
        self, logits: np.ndarray, mask: np.ndarray, rng: np.random.Generator | None
    ) -> np.ndarray:
        """A draw for each node. Without a generator, the likeliest options."""
        scores = np.where(mask, logits + (rng.gumbel(size=logits.shape) if rng else 0), -np.inf)
        parts = np.split(scores, np.cumsum(self._counts[:-1], dtype=int), axis=1)
        return np.stack([part.argmax(axis=1) for part in parts], axis=1)

    def action(self, sample: np.ndarray) -> np.ndarray:
        """The actions for these samples, in the shape of the action space."""
        return sample.reshape(-1, *(self._space.shape or ())) + getattr(self._space, "start", 0)


class Gaussian(nn.Module):
    """Real numbers. The actor gives the means, and each part with two bounds spans [-1, 1]."""

    def __init__(self, space: spaces.Box, copies: int, deviation: float, scale: Kind) -> None:
        super().__init__()
        self._scale, self.outputs = ActionScale(space, scale), space.low.size
        self.log_deviation = nn.Parameter(
            torch.full((copies, 1, self.outputs), math.log(deviation))
        )

    def log_probability_and_entropy(
        self, means: Tensor, sample: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The log-density of each sample, and the entropy of its distribution."""
        normal = distributions.Normal(means, self.log_deviation.exp(), validate_args=False)
        return normal.log_prob(sample).sum(2), normal.entropy().sum(2)

    def sample(
        self, means: np.ndarray, mask: np.ndarray, rng: np.random.Generator | None
    ) -> np.ndarray:
        """A draw for each node. Without a generator, the means."""
        deviation = np.exp(self.log_deviation.detach().cpu().numpy()[:, 0])
        return rng.normal(means, deviation).astype(np.float32) if rng else means

    def action(self, sample: np.ndarray) -> np.ndarray:
        """The actions for these samples, scaled and clipped to the action space."""
        return self._scale.to_action(sample)


def policy_for(
    space: spaces.Space, copies: int, deviation: float, scale: Kind
) -> Choices | Gaussian:
    """The kind of policy that fits an action space.

    `copies` is the number of actors, and the other two arguments are a Gaussian's settings.
    """
    if isinstance(space, (spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)):
        return Choices(space)
    if isinstance(space, spaces.Box) and space.low.dtype.kind == "f":
        return Gaussian(space, copies, deviation, scale)
    raise UserError(f"A policy needs discrete actions or a Box of real numbers, not {space}.")
