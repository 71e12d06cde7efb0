"""Runs the nodes' networks as one batched network, where they consist of common layers.

The results are those of `PerNode`, at a cost that grows far more slowly with the number of nodes.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from netduel.py_agents.networks import LastStep, PerNode


class StackedLinear(nn.Module):
    """The nodes' linear layers as one batched product, over (nodes, batch, features)."""

    def __init__(self, layers: Sequence[nn.Linear]) -> None:
        super().__init__()
        self.weight = _stacked([layer.weight.T for layer in layers])
        self.bias = _stacked([layer.bias[None] for layer in layers])

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.dim() > 3:
            return self.forward(inputs.flatten(1, -2)).unflatten(1, inputs.shape[1:-1])
        return torch.baddbmm(self.bias, inputs, self.weight)


class StackedLstm(nn.Module):
    """Reads (nodes, batch, time, features) from a zero state, and returns the last output."""

    def __init__(self, layers: Sequence[LastStep]) -> None:
        super().__init__()
        lstms: list[Any] = [layer.recurrent for layer in layers]
        # torch's order is input, forget, cell, output. Here the three sigmoids lie together.
        order = torch.arange(4 * lstms[0].hidden_size).view(4, -1)[[0, 1, 3, 2]].flatten()
        self.input_weight = _stacked([lstm.weight_ih_l0[order].T for lstm in lstms])
        self.hidden_weight = _stacked([lstm.weight_hh_l0[order].T for lstm in lstms])
        self.bias = _stacked([(lstm.bias_ih_l0 + lstm.bias_hh_l0)[None, order] for lstm in lstms])

    def forward(self, sequences: Tensor) -> Tensor:
        input_weight, hidden_weight, bias = self.input_weight, self.hidden_weight, self.bias
        size = hidden_weight.shape[1]
        hidden = cell = None
        for inputs in sequences.unbind(2):
            gates = torch.baddbmm(bias, inputs, input_weight)
            if hidden is not None:
                gates = torch.baddbmm(gates, hidden, hidden_weight)
            gated, candidate = gates.split_with_sizes((3 * size, size), 2)
            input_gate, forget_gate, output_gate = gated.sigmoid().chunk(3, 2)
            written = input_gate * candidate.tanh()
            cell = written if cell is None else torch.addcmul(written, forget_gate, cell)
            hidden = output_gate * cell.tanh()
        assert hidden is not None
        return hidden


class Stacked(nn.Sequential):
    """Maps (nodes, batch, ...) to (nodes, batch, ...). A single network serves all the nodes."""

    copies = 1

    def forward(self, inputs: Tensor) -> Tensor:
        if len(inputs) == self.copies:
            return super().forward(inputs)
        return super().forward(inputs.flatten(0, 1)[None])[0].unflatten(0, inputs.shape[:2])


def join(networks: Sequence[nn.Module]) -> nn.Module:
    """One module for these nodes' networks: stacked if that changes nothing, or else `PerNode`."""
    if not _can_stack(networks):
        return PerNode(networks)
    makers: dict[type, Any] = {nn.Linear: StackedLinear, LastStep: StackedLstm}
    columns = zip(*(network.children() for network in networks), strict=True)
    stacked = Stacked(*(makers[type(c[0])](c) if type(c[0]) in makers else c[0] for c in columns))
    stacked.copies = len(networks)
    return stacked


def _can_stack(networks: Sequence[nn.Module]) -> bool:
    modules = [m for net in networks for _, m in net.named_modules(remove_duplicate=False)]
    weights = [p for net in networks for _, p in net.named_parameters(remove_duplicate=False)]
    are_tied = len({*modules}) < len(modules) or len({*weights}) < len(weights)
    has_hooks = any(m._forward_hooks or m._forward_pre_hooks or m._backward_hooks for m in modules)
    return (
        not (are_tied or has_hooks)
        and len({*map(repr, networks)}) == 1
        and all(weight.requires_grad for weight in weights)
        and all(type(net) is nn.Sequential and all(map(_is_common, net)) for net in networks)
    )


def _is_common(layer: nn.Module) -> bool:
    if type(layer) is LastStep and type(lstm := layer.recurrent) is nn.LSTM:
        return lstm.bias and lstm.num_layers == 1 and not (lstm.bidirectional or lstm.proj_size)
    return type(layer) in (nn.ReLU, nn.Tanh) or (
        type(layer) is nn.Linear and layer.bias is not None
    )


def _stacked(tensors: Sequence[Tensor]) -> nn.Parameter:
    return nn.Parameter(torch.stack([*tensors]).detach())
