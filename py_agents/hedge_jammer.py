"""A jammer that predicts the users where it can, and that they cannot exploit in turn."""

from collections import defaultdict, deque

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import Ask
from netduel.py_agents.agent import Agent

MOST_CONTEXTS = 100_000
"""Keeps its memory flat where contexts hardly ever repeat."""


class HedgeSettings(netduel.settings.Settings):
    """The settings of the jammer `hedge`."""

    rate: float = Field(0.1, gt=0, le=10)
    """How strongly one hit shifts the weights among the predictors."""
    patience: float = Field(8, gt=0, le=100)
    """The most by which a predictor's log weight trails the best one's, so that it can return."""
    memory: float = Field(0.95, gt=0, le=1)
    """The factor by which a context's counts fade whenever that context comes again."""


class Hedge(Agent):
    """Exponential weights (Freund and Schapire, 1997) over predictors of the users' channels.

    Each predictor counts where there was traffic after one kind of context, and proposes the
    busiest channels. One more proposes uniformly drawn channels. The jammer hears all channels, so
    it knows what every proposal would have hit. Over time it therefore hits nearly as much as the
    best of them, and never much less than the uniform one. It starts afresh in each episode.
    """

    Settings = HedgeSettings
    settings: HedgeSettings

    def reset(self) -> None:
        parts = self.role.facts["parts"]
        self._channels = parts["energy"].stop - parts["energy"].start
        self._past: deque[tuple[bytes, bytes]] = deque([(b"", b"")] * 2, 2)
        self._counts: dict[tuple, np.ndarray] = defaultdict(lambda: np.zeros(self._channels))
        self._contexts: list[tuple] = []
        self._proposals = np.zeros((0, self.role.nodes), int)
        self._log_weights = np.zeros(len(self._next_contexts()) + 1)

    def _next_contexts(self) -> list[tuple]:
        (earlier_jam, earlier_traffic), (jam, traffic) = self._past
        kinds = [
            (),
            (traffic,),
            (jam,),
            (jam, traffic),
            (earlier_jam, jam),
            (earlier_traffic, traffic),
        ]
        return [(index, *context) for index, context in enumerate(kinds)]

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        s, parts, heard = self.settings, self.role.facts["parts"], ask.observation[0]
        traffic = heard[parts["energy"]] > 0
        if self._contexts:
            self._log_weights += s.rate * traffic[self._proposals].sum(axis=1)
            self._log_weights = np.maximum(self._log_weights - self._log_weights.max(), -s.patience)
            for context in self._contexts:
                self._counts[context] = s.memory * self._counts[context] + traffic
        if len(self._counts) > MOST_CONTEXTS:
            self._counts.clear()
        self._past.append((heard[parts["jammed"]].tobytes(), traffic.tobytes()))
        self._contexts = self._next_contexts()

        counts = np.array(
            [*map(self._counts.__getitem__, self._contexts), np.zeros(self._channels)]
        )
        counts += 1e-6 * self.rng.random(counts.shape)  # breaks ties
        self._proposals = np.argsort(-counts, axis=1)[:, : self.role.nodes]
        # Adding Gumbel noise and taking the largest draws in proportion to the weights.
        chosen = (self._log_weights + self.rng.gumbel(size=len(counts))).argmax()
        return self._proposals[chosen]
