"""A small ReLU network and Adam in numpy.

At these sizes torch spends most of an update on dispatch. The tests check both against torch.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np


class Mlp:
    """Linear layers with ReLU between them. All weights are views into one flat vector."""

    def __init__(self, sizes: Sequence[int], rng: np.random.Generator) -> None:
        self.sizes = list(sizes)
        count = sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
        self.parameters = np.empty(count, np.float32)
        self._gradient = np.empty(count, np.float32)
        self.layers = self._cut(self.parameters)
        self._gradients = self._cut(self._gradient)
        self._inputs: list[np.ndarray] = []
        for layer in self.layers:
            bound = 1 / math.sqrt(len(layer[0]))
            for values in layer:
                values[:] = rng.uniform(-bound, bound, values.shape)

    def _cut(self, flat: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        layers = []
        for inputs, outputs in pairwise(self.sizes):
            weight, bias, flat = np.split(flat, [inputs * outputs, (inputs + 1) * outputs])
            layers.append((weight.reshape(inputs, outputs), bias))
        return layers

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Map a batch of rows, and remember what the gradients need."""
        self._inputs = []
        for weight, bias in self.layers:
            if self._inputs:
                np.maximum(x, 0, out=x)
            self._inputs.append(x)
            x = x.dot(weight)
            x += bias
        return x

    def _back_through(self, layer: int, slope: np.ndarray) -> np.ndarray:
        slope = slope.dot(self.layers[layer][0].T)
        if layer > 0:
            slope *= self._inputs[layer] > 0
        return slope

    def input_gradient(self, slope: np.ndarray) -> np.ndarray:
        """Of a loss, by the last call's input. `slope` is its gradient by that call's output."""
        for layer in reversed(range(len(self.layers))):
            slope = self._back_through(layer, slope)
        return slope

    def parameter_gradient(self, slope: np.ndarray) -> np.ndarray:
        """The same by `parameters`. The next call overwrites the result."""
        for layer in reversed(range(len(self.layers))):
            weight, bias = self._gradients[layer]
            self._inputs[layer].T.dot(slope, out=weight)
            slope.sum(axis=0, out=bias)
            if layer > 0:
                slope = self._back_through(layer, slope)
        return self._gradient


class Adam:
    """Kingma and Ba's optimiser with its usual constants, on a flat vector in place."""

    def __init__(self, parameters: np.ndarray, learning_rate: float) -> None:
        self._parameters, self._learning_rate = parameters, learning_rate
        self._mean, self._square = np.zeros_like(parameters), np.zeros_like(parameters)
        self._scratch = np.empty_like(parameters), np.empty_like(parameters)
        self._steps = 0

    def step(self, gradient: np.ndarray) -> None:
        self._steps += 1
        first, second = self._scratch
        np.add(gradient, 1e-15, out=first)  # or a dead unit's averages decay into slow subnormals
        np.square(first, out=second)
        for average, latest, rate in ((self._mean, first, 0.1), (self._square, second, 0.001)):
            latest -= average
            latest *= rate
            average += latest
        unbias = math.sqrt(1 - 0.999**self._steps)
        np.multiply(self._mean, self._learning_rate * unbias / (1 - 0.9**self._steps), out=first)
        np.sqrt(self._square, out=second)
        second += 1e-8 * unbias
        first /= second
        self._parameters -= first
