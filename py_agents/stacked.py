"""Networks that hold one independent set of weights for each node and run them all in one batch.

Inputs have the shape (nodes, batch, ...). They are numpy, since at these sizes torch spends most of
an update on dispatch. The tests check values and gradients against torch's own layers.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch


def _sigmoid(x: np.ndarray) -> np.ndarray:
    """In place. torch's is three times as fast as anything made of numpy's tanh or exp."""
    torch.from_numpy(x).sigmoid_()
    return x


class Layer:
    """A call remembers what `backward` needs, which turns the output's slope into the input's."""

    def __init__(self, fan: int = 1, **shapes: tuple[int, ...]) -> None:
        self.fan, self.shapes = fan, shapes
        self.weights: dict[str, np.ndarray] = {}
        self.gradients: dict[str, np.ndarray] = {}

    def __call__(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def backward(self, slope: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Relu(Layer):
    def __call__(self, x: np.ndarray) -> np.ndarray:
        self._output = np.maximum(x, 0, out=x)
        return x

    def backward(self, slope: np.ndarray) -> np.ndarray:
        return slope * (self._output > 0)


class Linear(Layer):
    def __init__(self, nodes: int, inputs: int, outputs: int) -> None:
        super().__init__(inputs, weight=(nodes, inputs, outputs), bias=(nodes, 1, outputs))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        self._input = x
        output = x @ self.weights["weight"]
        output += self.weights["bias"]
        return output

    def backward(self, slope: np.ndarray) -> np.ndarray:
        np.matmul(self._input.swapaxes(1, 2), slope, out=self.gradients["weight"])
        slope.sum(axis=1, keepdims=True, out=self.gradients["bias"])
        return slope @ self.weights["weight"].swapaxes(1, 2)


class Lstm(Layer):
    """Reads (nodes, batch, time, inputs) from a zero state and returns the last hidden state.

    It must be the first layer. Inside, the batch is the last axis, so that each gate is one block.
    """

    def __init__(self, nodes: int, inputs: int, hidden: int) -> None:
        gates = 4 * hidden  # in the order input, forget, output, cell
        super().__init__(
            hidden,
            input_weight=(nodes, inputs, gates),
            hidden_weight=(nodes, hidden, gates),
            bias=(nodes, 1, gates),
        )
        self._gates = [slice(i * hidden, (i + 1) * hidden) for i in range(4)]
        self._sigmoids = slice(0, 3 * hidden)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        from_input, from_hidden, bias = (w.swapaxes(1, 2) for w in self.weights.values())
        self._input = x.transpose(2, 0, 3, 1)
        self._opened = from_input @ self._input
        self._opened += bias
        self._states: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        admit, keep, emit, candidate = self._gates
        for gates in self._opened:
            if self._states:
                gates += from_hidden @ self._states[-1][2]
            proposed = gates[:, candidate]  # tanh(x) is 2 sigmoid(2 x) - 1
            proposed += proposed
            _sigmoid(gates)
            proposed += proposed
            proposed -= 1
            cell = gates[:, admit] * proposed
            if self._states:
                cell += gates[:, keep] * self._states[-1][0]
            squashed = _sigmoid(cell + cell)
            squashed += squashed
            squashed -= 1
            self._states.append((cell, squashed, gates[:, emit] * squashed))
        return self._states[-1][2].swapaxes(1, 2)

    def backward(self, slope: np.ndarray) -> np.ndarray:
        admit, keep, emit, candidate = self._gates
        slopes = self._opened * self._opened
        sigmoids = np.s_[:, :, self._sigmoids]
        np.subtract(self._opened[sigmoids], slopes[sigmoids], out=slopes[sigmoids])
        np.subtract(1, slopes[:, :, candidate], out=slopes[:, :, candidate])
        by_input, by_hidden, by_bias = self.gradients.values()
        by_input[:] = by_hidden[:] = 0
        hidden_slope, cell_slope = np.ascontiguousarray(slope.swapaxes(1, 2)), np.float32(0)
        for t in reversed(range(len(slopes))):
            gates, now, squashed = self._opened[t], slopes[t], self._states[t][1]
            cell_slope = cell_slope + hidden_slope * gates[:, emit] * (1 - squashed * squashed)
            now[:, admit] *= cell_slope * gates[:, candidate]
            now[:, keep] *= cell_slope * self._states[t - 1][0] if t else 0
            now[:, emit] *= hidden_slope * squashed
            now[:, candidate] *= cell_slope * gates[:, admit]
            by_input += self._input[t] @ now.swapaxes(1, 2)
            if t:
                by_hidden += self._states[t - 1][2] @ now.swapaxes(1, 2)
                hidden_slope = self.weights["hidden_weight"] @ now
                cell_slope = cell_slope * gates[:, keep]
        by_bias[:, 0] = slopes.sum(axis=0).sum(axis=2)
        return slope


class Network:
    """Layers in a row. All weights are views into one flat vector."""

    def __init__(self, *layers: Layer) -> None:
        self.layers = layers
        count = sum(math.prod(shape) for layer in layers for shape in layer.shapes.values())
        self.parameters, self._gradient = np.zeros((2, count), np.float32)
        self.weights: dict[str, np.ndarray] = {}
        start = 0
        for place, layer in enumerate(layers):
            for name, shape in layer.shapes.items():
                own = slice(start, start := start + math.prod(shape))
                layer.weights[name] = self.parameters[own].reshape(shape)
                layer.gradients[name] = self._gradient[own].reshape(shape)
                self.weights[f"{place}.{name}"] = layer.weights[name]

    def draw_weights(self, rng: np.random.Generator) -> None:
        """From the ranges that torch's own layers start in."""
        for layer in self.layers:
            for values in layer.weights.values():
                values[:] = rng.uniform(-1, 1, values.shape) / layer.fan**0.5

    def load(self, saved: Mapping[str, Any]) -> None:
        for name, values in self.weights.items():
            if (shape := tuple(saved[name].shape)) != values.shape:
                raise RuntimeError(f"{name} has the shape {shape}, not {values.shape}")
            values[:] = saved[name].numpy()

    def __call__(self, x: np.ndarray) -> np.ndarray:
        for layer in self.layers:
            x = layer(x)
        return x

    def gradient(self, slope: np.ndarray) -> np.ndarray:
        """Of a loss, by `parameters`. `slope` is its gradient by the last call's output."""
        for layer in reversed(self.layers):
            slope = layer.backward(slope)
        return self._gradient
