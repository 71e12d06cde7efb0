"""The game that the network is expected to play, without packets: multi-stage FlipIt.

It scores policies and informs the rule-based agents. No outcome of a run comes from it. Its
attacker scans steadily.
"""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from netduel.ns3_scenarios.deception.params import (
    LONGEST_PERIOD_S,
    SHORTEST_PERIOD_S,
    DeceptionParams,
)

PERIODS_S = np.arange(100 * SHORTEST_PERIOD_S, 100 * LONGEST_PERIOD_S + 1) / 100
TIME_STEP_S = 0.025
SPREAD_POINTS = 8


class Game:
    """The model of the game.

    Stages count from 0. An action is a period and a number of decoys, and a policy has one for each
    stage, as the rows of an array.
    """

    def __init__(self, params: DeceptionParams) -> None:
        self.params = params
        self.rates = np.array(params.attack_rates)
        self._stages = np.arange(self.rates.size)
        self._after_hit, self._after_miss = params.next_stage_chances()
        counts = np.arange(0 if params.choose_decoys else params.decoys, params.decoys + 1)
        spread = float(params.period_spread)
        nodes, weights = np.polynomial.legendre.leggauss(SPREAD_POINTS if spread else 1)
        self._draws = list(zip(1 + spread * nodes, weights / 2, strict=True))
        """Factors of the chosen period, with weights that average over its spread."""
        self._actions = np.stack(np.meshgrid(PERIODS_S, counts), -1).reshape(-1, 2)

    def share(self, stage: ArrayLike, period_s: ArrayLike, decoys: ArrayLike) -> np.ndarray:
        """The expected share of the time in which the attacker does not hold the service."""
        draws = (
            w * f * self._share(stage, f * np.asarray(period_s), decoys) for f, w in self._draws
        )
        return np.sum([*draws], axis=0)

    def _share(self, stage: ArrayLike, period_s: ArrayLike, decoys: ArrayLike) -> np.ndarray:
        """Of one period."""
        stage, period_s, decoys = np.broadcast_arrays(stage, period_s, decoys)
        if self.params.examine_s:
            step_s, safe_s = self._safe_time
            at, count = period_s / step_s, decoys.astype(int)
            before, after = (safe_s[at.astype(int) + i, stage, count] for i in (0, 1))
            return (before + at % 1 * (after - before)) / period_s
        probes = self.rates[stage] * period_s
        if self.params.scanner == "sweep":
            return np.where(probes <= 1, 1 - probes / 2, 1 / (2 * probes))
        return -np.expm1(-probes) / probes

    def utility(self, stage: ArrayLike, period_s: ArrayLike, decoys: ArrayLike) -> np.ndarray:
        """A stage's expected reward."""
        p = self.params
        outage_s = p.notice_delay_s + p.decoy_delay_s * np.asarray(decoys)
        lost = sum(w * np.minimum(outage_s / np.asarray(period_s), f) for f, w in self._draws)
        return self.share(stage, period_s, decoys) - p.loss_weight * lost

    @functools.cached_property
    def _safe_time(self) -> tuple[float, np.ndarray]:
        """The time step, and the expected time not held: by steps since a flip, stage and decoys.

        The attacker alternates between scanning and examining, whatever the flips do. This follows
        the chance that it is scanning and has no token yet.
        """
        p = self.params
        lag = math.ceil(p.examine_s / TIME_STEP_S)
        step_s = p.examine_s / lag
        decoys = np.arange(p.decoys + 1)
        answers, real = self.rates[:, None] * (decoys + 1), 1 / (decoys + 1)
        scanning = 1 / (1 + answers * p.examine_s)
        # An examination that a flip overtakes succeeds if the service moves to that very address.
        lucky = (1 - real) / (p.pool - 1)
        ending = np.tile((1 - scanning) / lag, (lag, 1, 1))
        keeps = np.exp(-answers * step_s)
        newcomer_keeps = (1 - keeps) / (answers * step_s)
        safe = np.ones_like(scanning)
        safe_s = np.zeros(
            (math.ceil(LONGEST_PERIOD_S * self._draws[-1][0] / step_s) + 2, *safe.shape)
        )
        for step in range(len(safe_s) - 1):
            taken = ending[step % lag] * (lucky if step < lag else real)
            failed = ending[step % lag] - taken
            still = scanning * keeps + failed * newcomer_keeps
            ending[step % lag], scanning = scanning + failed - still, still
            safe_s[step + 1] = safe_s[step] + (safe - taken / 2) * step_s
            safe -= taken
        return step_s, safe_s

    def values(self, stage: np.ndarray, actions: np.ndarray, weights: ArrayLike = 1) -> np.ndarray:
        """Each stage's discounted value, if its action is drawn from those listed for it.

        All are NaN if a stage has none.
        """
        weights = np.broadcast_to(weights, stage.shape)
        totals = np.bincount(stage, weights, self.rates.size)
        if not totals.all():
            return np.full(self.rates.size, np.nan)
        reward, share = (
            np.bincount(stage, weights * of(stage, *actions.T)) / totals
            for of in (self.utility, self.share)
        )
        moves = self._after_hit + share[:, None] * (self._after_miss - self._after_hit)
        return np.linalg.solve(np.eye(self.rates.size) - self.params.discount * moves, reward)

    def score(self, policy: np.ndarray) -> float:
        """J: the mean of the stages' values."""
        return float(self.values(self._stages, policy).mean())

    def _greedy(self, values: np.ndarray) -> np.ndarray:
        gains = self.params.discount * (self._after_miss - self._after_hit) @ values
        periods, decoys = self._actions.T
        best = [
            (
                self.utility(stage, periods, decoys) + gain * self.share(stage, periods, decoys)
            ).argmax()
            for stage, gain in enumerate(gains)
        ]
        return self._actions[best]

    @functools.cached_property
    def myopic(self) -> np.ndarray:
        """The best reward in each stage by itself."""
        return self._greedy(np.zeros(self.rates.size))

    @functools.cached_property
    def optimal(self) -> np.ndarray:
        """The fixed point of value iteration, which policy iteration reaches sooner."""
        policy = self.myopic
        while True:
            better = self._greedy(self.values(self._stages, policy))
            if self.score(better) <= self.score(policy) + 1e-12:
                return policy
            policy = better

    @functools.cached_property
    def best_fixed(self) -> np.ndarray:
        """The best policy with one action for all stages, in steps of 0.1 s."""
        actions = self._actions[np.isin(self._actions[:, 0], PERIODS_S[::10])]
        return max((np.tile(action, (self.rates.size, 1)) for action in actions), key=self.score)

    def gap(self, score: float) -> float:
        """How far a score falls short of the optimum, as a share of that."""
        best = self.score(self.optimal)
        return (best - score) / abs(best) if best else math.nan


@functools.lru_cache(maxsize=4)
def game_of(params: DeceptionParams) -> Game | None:
    """None for exponential periods, and for a sweep that examinations hold up."""
    is_held_up = params.scanner == "sweep" and params.examine_s
    return None if is_held_up or params.period_spread == "exponential" else Game(params)
