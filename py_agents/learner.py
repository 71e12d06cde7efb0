"""What the PyTorch learners share: their device, seeded networks, and a checked update."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field, field_validator
from torch import Tensor, nn

from netduel.interface import AgentError, Outcome, Role, UserError
from netduel.py_agents.agent import Agent
from netduel.py_agents.stacked import join
from netduel.settings import Settings

Width = Annotated[int, Field(ge=1, le=1024)]
"""The number of units in a hidden layer."""


@dataclass
class Batch:
    """Transitions for one update. Each tensor's first two axes are the node and the transition."""

    observation: Tensor
    action: Tensor
    reward: Tensor
    next_observation: Tensor
    discount: Tensor
    """The discount factor, or 0 where the decision ended its episode."""
    next_mask: Tensor | None = None
    """For an algorithm that has masks, the actions that are allowed next."""


class LearnerSettings(Settings):
    """The settings that every PyTorch learner has."""

    device: str | None = None
    """The torch device of the networks, such as `cuda` or `cuda:1`. The CPU unless set."""
    threads: int | None = Field(None, ge=1, le=256)
    """The number of CPU threads that torch may use. One unless set."""

    @field_validator("device")
    @classmethod
    def _exists(cls, device: str | None) -> str | None:
        try:
            torch.zeros(1, device=device).item()
        except (RuntimeError, AssertionError, ImportError):  # each kind of device fails its own way
            raise ValueError(f"torch {torch.__version__} finds no such device here") from None
        return device


class Learner(Agent):
    """Base of the PyTorch learners."""

    Settings = LearnerSettings
    machine_settings = ("device", "threads")

    def __init__(self, role: Role, settings: Any, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        self.device = torch.device(settings.device or "cpu")
        self._optimisers: dict[str, torch.optim.Optimizer] = {}
        self._series: dict[str, float] = {}

    @classmethod
    def torch_threads(cls, settings: Any) -> int:
        return settings.threads or 1

    def make_optimiser(self, parameters: Iterable[nn.Parameter]) -> torch.optim.Optimizer:
        """The optimiser of one network. It is made at the first update."""
        is_fused = self.device.type in ("cpu", "cuda")
        return torch.optim.Adam(parameters, self.settings.learning_rate, fused=is_fused)

    def build(
        self, make: Callable[[], nn.Module], shared: bool, inputs: Sequence[int], outputs: int
    ) -> nn.Module:
        """A module over (nodes, batch, *inputs), with a network from `make` for each node.

        The starting weights are drawn on the CPU, so that they are the same on every device.
        """
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(self.rng.integers(2**63)))
            networks = [make() for _ in range(1 if shared else self.role.nodes)]
            for network in networks:  # this also gives lazy layers their sizes
                _check_shape(network, inputs, outputs)
        return join(networks).to(self.device).eval()

    def tensor(self, values: np.ndarray) -> Tensor:
        """An array as a tensor on the learner's device."""
        return torch.from_numpy(values).to(self.device)

    def gradient_step(
        self, name: str, network: nn.Module, loss: Callable[[], Tensor], limit: float | None = None
    ) -> float:
        """One step of the network's optimiser. `limit` clips the norm of the gradient."""
        if name not in self._optimisers:
            self._optimisers[name] = self.make_optimiser(network.parameters())
        optimiser = self._optimisers[name]
        network.train()
        value = loss()
        if not isinstance(value, Tensor) or value.numel() != 1 or not value.requires_grad:
            raise AgentError(f"The {name} must be one number, as a tensor that has a gradient.")
        if not math.isfinite(number := value.item()):
            raise AgentError(f"The {name} is {number}. A lower learning_rate may help.")
        optimiser.zero_grad()
        value.backward()
        if limit:
            nn.utils.clip_grad_norm_(network.parameters(), limit)
        optimiser.step()
        network.eval()
        return number

    def has_learned(self) -> bool:
        return bool(self._optimisers)

    def series(self) -> dict[str, float]:
        series, self._series = self._series, {}
        return series


def discounts(outcome: Outcome, discount: float, nodes: int) -> np.ndarray:
    """A transition's `Batch.discount` for each node, which is 0 if nothing follows the decision."""
    has_ended = outcome.terminal or outcome.next_observation is None
    return np.full(nodes, 0 if has_ended else discount, np.float32)


def frozen_copy(network: nn.Module) -> nn.Module:
    """A target network. No gradient flows into it."""
    return copy.deepcopy(network).requires_grad_(False)


@torch.no_grad()
def move_towards(target: nn.Module, online: nn.Module, share: float) -> None:
    """Moves the target's weights that share of the way, and copies its buffers."""
    for own, other in zip(target.parameters(), online.parameters(), strict=True):
        own.lerp_(other, share)
    for kept, latest in zip(target.buffers(), online.buffers(), strict=True):
        kept.copy_(latest)


def _check_shape(network: nn.Module, inputs: Sequence[int], outputs: int) -> None:
    if not isinstance(network, nn.Module):
        raise UserError(f"A network must be a torch.nn.Module, not {network!r:.80}.")
    wanted = f"A network must map the shape {(2, *inputs)} to {(2, outputs)}"
    try:
        with torch.no_grad():
            result = network.cpu().eval()(torch.zeros(2, *inputs))
    except RuntimeError as error:
        raise UserError(f"{wanted}, but this one fails: {error}") from None
    if (shape := getattr(result, "shape", None)) != (2, outputs):
        found = f"the shape {tuple(shape)}" if shape is not None else f"a {type(result).__name__}"
        raise UserError(f"{wanted}, but this one gives {found}.")
