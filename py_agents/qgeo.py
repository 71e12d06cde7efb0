"""Our approximation of QGeo (Jung, Yim and Ko): each node learns a table of hops as it forwards."""

import numpy as np
from pydantic import Field

from netduel.interface import Ask, Outcome
from netduel.py_agents.agent import Agent
from netduel.settings import Settings


class QgeoSettings(Settings):
    """The settings of QGeo."""

    learning_rate: float = Field(0.6, gt=0, le=1)
    """How far one update moves an entry of the table."""
    discount: float = Field(0.6, ge=0, lt=1)
    """The discount factor of the next node's best value."""
    fragile_discount: float = Field(0.4, ge=0, lt=1)
    """The discount factor over a link that should break within `fragile_s`."""
    fragile_s: float = Field(0.5, ge=0)
    """A link counts as fragile if it should break within this time."""
    extreme_reward: float = Field(10, ge=0, le=1000)
    """The reward at the destination. A failed link, or a node with no nearer neighbour, costs as
    much."""
    lifetime_s: float = Field(10, ge=0)
    """After this long without an update, an entry starts again from the hop's progress."""


class Qgeo(Agent):
    """Tabular Q-learning on the speed at which a hop brings a packet nearer.

    The tables describe the swarm of the moment, so they are filled anew in every episode.
    """

    Settings = QgeoSettings
    settings: QgeoSettings

    def reset(self) -> None:
        columns = self.role.facts["columns"]
        self._read = [
            columns[n] for n in ("node", "destination", "neighbour", "progress", "time_s")
        ]
        self._progress, self._link_lifetime = columns["progress"], columns["link_lifetime_s"]
        self._tables: dict[tuple[float, float, float], tuple[float, float]] = {}

    def values(self, rows: np.ndarray) -> list[float]:
        """The table's value of each candidate, or its progress if the entry is missing or old."""
        values = []
        for node, destination, neighbour, progress, now in rows[:, self._read].tolist():
            value, updated = self._tables.get((node, destination, neighbour), (progress, now))
            values.append(value if now - updated < self.settings.lifetime_s else progress)
        return values

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        assert ask.mask is not None
        (allowed,) = ask.mask[0].nonzero()
        return allowed[np.argmax(self.values(ask.observation[0, allowed]), keepdims=True)]

    def observe(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        if outcome.feedback["ending"] in ("timeout", "never_sent"):
            return  # no neighbour has answered
        chosen = observation[0, action]
        (old,) = self.values(chosen)
        new = old + self.settings.learning_rate * (self._target(chosen[0], outcome) - old)
        node, destination, neighbour, _, now = chosen[0, self._read].tolist()
        self._tables[node, destination, neighbour] = (new, now)

    def _target(self, chosen: np.ndarray, outcome: Outcome) -> float:
        s, feedback = self.settings, outcome.feedback
        if feedback["ending"] == "handed_over":
            return s.extreme_reward
        if outcome.next_observation is None:
            return -s.extreme_reward
        following = outcome.next_observation[outcome.next_mask]
        if following[:, self._progress].max() <= 0:
            return -s.extreme_reward
        speed = chosen[self._progress] * min(1, feedback["expected_hop_s"] / feedback["elapsed_s"])
        discount = s.fragile_discount if chosen[self._link_lifetime] < s.fragile_s else s.discount
        return float(speed + discount * max(self.values(following)))
