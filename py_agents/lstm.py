"""An LSTM as the first layer of a `Network`."""

import numpy as np
import torch

from netduel.py_agents.network import Layer


def _sigmoid(x: np.ndarray) -> np.ndarray:
    """In place. torch's is three times as fast as anything made of numpy's tanh or exp."""
    torch.from_numpy(x).sigmoid_()
    return x


class Lstm(Layer):
    """Reads (nodes, batch, time, inputs) from a zero state and returns the last hidden state.

    Inside, the batch is the last axis, so that each gate is one block.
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

    def find_gradients(self, slope: np.ndarray) -> None:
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
