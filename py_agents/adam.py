"""Kingma and Ba's optimiser. The tests check it against torch's."""

import math

import numpy as np


class Adam:
    """With its usual constants, on a flat vector in place."""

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
