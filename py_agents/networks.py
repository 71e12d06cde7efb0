"""Ordinary torch networks for one node, and the module that runs one of them for each node."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn


def mlp(*sizes: int, activation: Callable[[], nn.Module] = nn.ReLU) -> nn.Sequential:
    """Linear layers with an activation between them, from the first size to the last."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), activation()]
    return nn.Sequential(*layers[:-1])


class LastStep(nn.Module):
    """Wraps an `nn.LSTM` or `nn.GRU` that has `batch_first=True`, and keeps its last output.

    It maps (batch, time, features) to (batch, hidden), so it fits into an `nn.Sequential`.
    """

    def __init__(self, recurrent: nn.RNNBase) -> None:
        super().__init__()
        if not recurrent.batch_first:
            raise ValueError("LastStep needs a recurrent layer with batch_first=True.")
        self.recurrent = recurrent

    def forward(self, sequences: Tensor) -> Tensor:
        return self.recurrent(sequences)[0][:, -1]


class Standardiser(nn.Module):
    """Scales each feature by the mean and the deviation of all that `add` has been given."""

    count: Tensor
    mean: Tensor
    variance: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("count", torch.zeros(()))
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("variance", torch.ones(features))

    def add(self, samples: Tensor) -> None:
        """Updates the means and the variances. The features are on the last axis."""
        rows = samples.flatten(0, -2)
        self.count += len(rows)
        share, shift = len(rows) / self.count, rows.mean(0) - self.mean
        self.variance.lerp_(rows.var(0, correction=0), share).add_(share * (1 - share) * shift**2)
        self.mean += share * shift

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.count:
            return inputs
        return ((inputs - self.mean) * (self.variance + 1e-8).rsqrt()).clamp(-10, 10)


class PerNode(nn.ModuleList):
    """Maps (nodes, batch, ...) to (nodes, batch, ...). A single network serves all the nodes."""

    def forward(self, inputs: Tensor) -> Tensor:
        if len(self) == 1:
            return self[0](inputs.flatten(0, 1)).unflatten(0, inputs.shape[:2])
        return torch.stack([network(own) for network, own in zip(self, inputs, strict=True)])
