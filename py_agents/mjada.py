"""MJADA (Zhu, Ma and Liu): independent deep Q-learning with an LSTM over the last few slots."""

import numpy as np
from pydantic import Field
from torch import nn

from netduel.py_agents.dqn import Dqn, DqnSettings
from netduel.py_agents.networks import LastStep, mlp


class MjadaSettings(DqnSettings):
    """The settings of deep Q-learning, and the length of MJADA's memory."""

    memory: int = Field(4, ge=1, le=64)
    """The number of observations that the LSTM reads."""


class Mjada(Dqn):
    """Independent deep Q-learning with an LSTM over the last few observations.

    The paper's loss is the squared temporal-difference error, as in `Dqn.loss`. A batch's
    observations have the shape (nodes, batch, time, features).
    """

    Settings = MjadaSettings
    settings: MjadaSettings
    memory_settings = (*Dqn.memory_settings, "memory")

    def make_network(self, features: int, actions: int) -> nn.Module:
        """One node's network, from (batch, time, features) to the values (batch, actions)."""
        hidden = self.settings.hidden
        lstm = nn.LSTM(features, hidden, batch_first=True)
        return nn.Sequential(LastStep(lstm), *mlp(hidden, hidden, actions))

    def _blank_state(self) -> np.ndarray:
        return np.zeros((self.role.nodes, self.settings.memory, self._features), np.float32)

    def _state_after(self, state: np.ndarray, observation: np.ndarray) -> np.ndarray:
        latest = super()._state_after(state, observation)
        return np.concatenate([state[:, 1:], latest[:, None]], axis=1)
