"""The attacker's side of the routing scenario, when an agent decides how much each node drops."""

import numpy as np
from gymnasium import spaces

from netduel.interface import Ask, Outcome, Role

DROP_RATES = np.linspace(0, 1, 5)
COLUMNS = ("load", "mean_load", "own_record", "record_length", "drop_rate")
_BUSY_PACKETS = 5
"""In a second. A node with this load sees 0.5."""
_WINDOW, _PRIOR = 50, 2
"""The rule by which nodes are rated is no secret."""


class Droppers:
    """The attacker's role. Each node knows only which packets it got, and which it dropped."""

    def __init__(self, nodes: int) -> None:
        seen = spaces.Box(0, 1, (len(COLUMNS),), np.float32)
        facts = {"columns": {name: i for i, name in enumerate(COLUMNS)}, "drop_rates": DROP_RATES}
        self.role = Role(nodes, seen, spaces.Discrete(DROP_RATES.size), facts)
        self._mean_load, self._rates, self._given, self._dropped = np.zeros((4, nodes))
        self._second = 0

    def read(self, counts: np.ndarray) -> tuple[Ask, list[Outcome]]:
        """The next decision, from each node's relayed and dropped packets of the last second."""
        given, dropped = counts.T.copy()
        self._mean_load += 0.2 * (given - self._mean_load)
        kept = np.clip((_WINDOW - given) / np.maximum(self._given, 1), 0, 1)
        self._given, self._dropped = kept * self._given + given, kept * self._dropped + dropped
        loads = (load / (load + _BUSY_PACKETS) for load in (given, self._mean_load))
        record = 1 - self._dropped / (self._given + _PRIOR)
        length = np.minimum(self._given / _WINDOW, 1)
        seen = np.column_stack([*loads, record, length, self._rates]).astype(np.float32)
        outcomes = [Outcome(self._second - 1, dropped, seen)] if self._second else []
        self._second += 1
        return Ask(self._second - 1, seen), outcomes

    def choose(self, actions: np.ndarray) -> np.ndarray:
        """The drop rates that these actions stand for."""
        self._rates = DROP_RATES[actions]
        return self._rates
