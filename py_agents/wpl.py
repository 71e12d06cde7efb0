"""The weighted policy learner with approximate policy prediction (Cai et al. 2022), and its kin.

It plays a repeated game of two moves: to act (attack, or inspect) or not. Its action is the
probability of acting, and `outcome.feedback` holds the records of the moves that were drawn.
"""

from typing import Any, Literal

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import Ask, Outcome, Role
from netduel.py_agents.agent import Agent


class Wpl(Agent):
    """Q-learning on one state values the two moves, and the policy climbs their difference."""

    class Settings(netduel.settings.Settings):
        learning_rate: float = Field(0.1, gt=0, le=1)
        """The learning rate of the action values, the paper's alpha."""
        discount: float = Field(0.9, ge=0, lt=1)
        """The discount factor of the action values."""
        step: float = Field(2.5e-5, ge=0, le=1)
        """The step size of the policy, the paper's lambda."""
        weighted: bool = True
        """Whether steps shrink on the way to a pure policy. If not, this is plain gradient ascent.
        """
        prediction: float = Field(3, ge=0, le=1e3)
        """The weight of the prediction, the paper's phi. It has no effect under `nearest`."""
        projection: Literal["nearest", "normalise"] = "nearest"
        """How a step is brought back to a valid policy: the nearest one, or by its sum."""
        literal: bool = False
        """Whether to multiply by the step size twice, as the paper's pseudocode does."""
        exploration: float = Field(0.1, ge=0, le=1)
        """The share of moves that are drawn uniformly."""
        lookahead: float = Field(0, ge=0, le=1e6)
        """The number of packets by which it foresees the opponent's trend. This is not in the
        paper."""
        trend_memory: float = Field(1000, ge=1, le=1e6)
        """The number of packets over which the opponent's trend is measured."""

    settings: Settings

    learns_online = True

    def __init__(self, role: Role, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        start = role.facts["start"]
        self.policy = float(rng.random() if start is None else start)
        self.values = [0.0, 0.0]
        """Of acting, and of not acting."""
        self._opponent = self._lagging = 0.0
        self._observed = 0

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        uniform = self.settings.exploration if explore else 0
        return np.array([[(1 - uniform) * self.policy + uniform / 2]])

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        s, records = self.settings, outcome.feedback
        alpha, discount, step, phi, weighted = (
            s.learning_rate, s.discount, s.step, s.prediction, s.weighted
        )  # fmt: skip
        scale, nearest = step if s.literal else 1.0, s.projection == "nearest"
        p, (q0, q1) = self.policy, self.values
        for acted, payoff, foreseen in zip(
            records["acted"].tolist(),
            records["payoff"].tolist(),
            self._foresee(records["opponent"]),
            strict=True,
        ):
            target = payoff + discount * (q0 if q0 > q1 else q1)
            if acted:
                q0 += alpha * (target - q0)
            else:
                q1 += alpha * (target - q1)
            # The advantages Q[k] - V are (1 - p) * lead and -p * lead, and get the same weight.
            lead = q0 - q1 + foreseen
            weight = (1 - p if lead > 0 else p) if weighted else 1.0
            d0, d1 = step * weight * (1 - p) * lead, -step * weight * p * lead
            e0, e1 = scale * (d0 - phi * abs(d0) * p), scale * (d1 - phi * abs(d1) * (1 - p))
            if nearest:
                p += (e0 - e1) / 2
                p = 0.0 if p < 0 else 1.0 if p > 1 else p
            else:
                yes, no = max(p + e0, 0.0), max(1 - p + e1, 0.0)
                p = yes / (yes + no) if yes + no else p
        self.policy, self.values = p, [q0, q1]

    def _foresee(self, opponent: np.ndarray) -> list[float]:
        """For each record, how much more acting will pay once the opponent has moved on."""
        s = self.settings
        if not s.lookahead:
            return [0.0] * opponent.size
        (none, theirs), (ours, both) = self.role.facts["payoffs"].tolist()
        gain = (both - ours - theirs + none) * s.lookahead / s.trend_memory
        level, lagging, observed, memory = (
            self._opponent,
            self._lagging,
            self._observed,
            s.trend_memory,
        )
        foreseen = []
        for move in opponent.tolist():
            if move >= 0:
                observed += 1
                level += (move - level) / min(observed, memory)
            # A mean of the mean trails it by `memory` packets, once there are that many.
            lagging = level if observed < memory else lagging + (level - lagging) / memory
            foreseen.append(gain * (level - lagging))
        self._opponent, self._lagging, self._observed = level, lagging, observed
        return foreseen

    def state_dict(self) -> dict[str, Any]:
        trend = [self._opponent, self._lagging, self._observed]
        return {"policy": self.policy, "values": list(self.values), "trend": trend}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.policy, self.values = state["policy"], list(state["values"])
        self._opponent, self._lagging, self._observed = state["trend"]
