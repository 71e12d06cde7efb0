"""Rules that choose a next hop from trust and position, and need no training."""

import numpy as np
from pydantic import Field

from netduel.interface import Ask
from netduel.py_agents.agent import Agent
from netduel.settings import Settings


class TrustGreedySettings(Settings):
    """The settings of `trust-greedy`."""

    threshold: float = Field(0.65, ge=0, le=1)
    """The least trust of a neighbour that counts as honest."""


class TrustGreedy(Agent):
    """The trusted neighbour nearest the destination, or the nearest of all if none is trusted."""

    Settings = TrustGreedySettings
    settings: TrustGreedySettings

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        assert ask.mask is not None
        columns = self.role.facts["columns"]
        trusted = ask.mask & (ask.observation[..., columns["trust"]] >= self.settings.threshold)
        distance = ask.observation[..., columns["distance"]]
        return np.where(trusted if trusted.any() else ask.mask, distance, np.inf).argmin(axis=1)


class TrustScoreSettings(Settings):
    """The settings of `trust-score`."""

    progress_weight: float = Field(0.2, ge=0, le=100)
    """The weight of a hop's progress in its score, in which trust has the weight 1."""
    two_hop_weight: float = Field(1, ge=0, le=100)
    """The weight of the progress that the neighbour's own neighbours promise."""


class TrustScore(Agent):
    """The neighbour with the largest weighted sum of trust, progress and two-hop progress."""

    Settings = TrustScoreSettings
    settings: TrustScoreSettings

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        assert ask.mask is not None
        trust, progress, two_hops = (
            ask.observation[..., self.role.facts["columns"][name]]
            for name in ("trust", "progress", "two_hop_progress")
        )
        s = self.settings
        score = trust + s.progress_weight * progress + s.two_hop_weight * two_hops
        return np.where(ask.mask, score, -np.inf).argmax(axis=1)
