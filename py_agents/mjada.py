"""MJADA (Zhu, Ma and Liu): independent deep Q-learning with an LSTM over the last few slots."""

import numpy as np
from pydantic import Field

from netduel.py_agents.dqn import Dqn, DqnSettings
from netduel.py_agents.lstm import Lstm
from netduel.py_agents.network import Network, dense


class MjadaSettings(DqnSettings):
    memory: int = Field(4, ge=1, le=64)
    """Observations that the LSTM reads."""


class Mjada(Dqn):
    """Independent deep Q-learning with an LSTM over the last few observations."""

    Settings = MjadaSettings
    settings: MjadaSettings

    def _network(self) -> Network:
        copies, hidden = self._copies, self.settings.hidden
        return Network(
            Lstm(copies, self._features, hidden), *dense(copies, hidden, hidden, self._actions)
        )

    def reset(self) -> None:
        self._state = np.zeros((self.role.nodes, self.settings.memory, self._features), np.float32)

    def _state_after(self, observation: np.ndarray) -> np.ndarray:
        latest = super()._state_after(observation)
        return np.concatenate([self._state[:, 1:], latest[:, None]], axis=1)
