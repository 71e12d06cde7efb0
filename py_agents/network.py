"""Networks that hold one independent set of weights for each node and run them all in one batch.

Inputs have the shape (nodes, batch, ...). They are numpy, since at these sizes torch spends most of
an update on dispatch. The tests check values and gradients against torch's own layers.
"""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import torch


class Layer:
    """A call remembers what the other methods need. A slope is a loss's gradient by the output."""

    def __init__(self, fan: int = 1, **shapes: tuple[int, ...]) -> None:
        self.fan, self.shapes = fan, shapes
        self.weights: dict[str, np.ndarray] = {}
        self.gradients: dict[str, np.ndarray] = {}

    def __call__(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def find_gradients(self, slope: np.ndarray) -> None:
        """Fills `gradients`."""

    def backward(self, slope: np.ndarray) -> np.ndarray:
        """The gradient by the input."""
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

    def find_gradients(self, slope: np.ndarray) -> None:
        np.matmul(self._input.swapaxes(1, 2), slope, out=self.gradients["weight"])
        slope.sum(axis=1, keepdims=True, out=self.gradients["bias"])

    def backward(self, slope: np.ndarray) -> np.ndarray:
        return slope @ self.weights["weight"].swapaxes(1, 2)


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

    def save(self) -> dict[str, Any]:
        return {name: torch.tensor(values) for name, values in self.weights.items()}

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
        for layer in self.layers[:0:-1]:
            layer.find_gradients(slope)
            slope = layer.backward(slope)
        self.layers[0].find_gradients(slope)
        return self._gradient

    def input_gradient(self, slope: np.ndarray) -> np.ndarray:
        """The same by that call's input."""
        for layer in reversed(self.layers):
            slope = layer.backward(slope)
        return slope


def dense(nodes: int, *sizes: int) -> list[Layer]:
    """Linear layers with ReLU between them, from the first size to the last."""
    layers: list[Layer] = []
    for inputs, outputs in pairwise(sizes):
        layers += [Linear(nodes, inputs, outputs), Relu()]
    return layers[:-1]
