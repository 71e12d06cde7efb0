"""Tests between agents, paired by seed, with Holm's correction for making several at once."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.stats

from netduel.analysis import stats
from netduel.analysis.stats import Estimate, Sample

LEVEL = 0.05


@dataclass(frozen=True)
class Comparison:
    """The test of a first agent against a second. A number that the runs cannot give is NaN."""

    difference: Estimate
    p: float
    """Of the two-sided paired t test."""
    p_holm: float
    higher: float
    """The chance that a run of the first scores higher than one of the second. Ties count half."""

    @property
    def is_significant(self) -> bool:
        """Whether the difference holds at the 5% level, after Holm's correction."""
        return self.p_holm < LEVEL


def holm(p_values: Sequence[float]) -> np.ndarray:
    """The p-values after Holm's correction for making all of these tests. NaN is no test."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(p.size, math.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(order.size, 0, -1))
    return np.minimum(adjusted, 1)


def compare(
    samples: Mapping[str, Sample],
    pairs: Iterable[tuple[str, str]],
    limits: stats.Limits = stats.UNLIMITED,
) -> dict[tuple[str, str], Comparison]:
    """Tests each pair of agents, as one family of tests. `limits` are the metric's range."""
    gaps = {(a, b): stats.difference(samples[a], samples[b], limits) for a, b in pairs}
    p = [_p_value(gap) for gap in gaps.values()]
    return {
        (a, b): Comparison(
            gap, own, adjusted, _higher(samples[a], samples[b]) if _has_a_sign(gap) else math.nan
        )
        for ((a, b), gap), own, adjusted in zip(gaps.items(), p, holm(p), strict=True)
    }


def _has_a_sign(gap: Estimate) -> bool:
    """`At least -5` does not say which agent is ahead."""
    known = {"": True, "at least": gap.mean > 0, "at most": gap.mean < 0, "unknown": False}
    return gap.n > 1 and known[gap.bound]


def _p_value(gap: Estimate) -> float:
    if not _has_a_sign(gap):
        return math.nan
    if np.ptp(gap.values) <= 1e-12 * abs(gap.mean):  # t would divide by zero
        return float(gap.mean == 0)
    return float(scipy.stats.ttest_1samp(gap.values, 0).pvalue)


def _higher(first: Sample, second: Sample) -> float:
    """Mann and Whitney's U as a share of all pairs of runs, on the seeds that both have."""
    seeds = first.keys() & second.keys()
    ranks = scipy.stats.rankdata([sample[s][0] for sample in (first, second) for s in seeds])
    count = len(seeds)
    return float(ranks[:count].sum() - count * (count + 1) / 2) / count**2


def best(
    samples: Mapping[str, Sample], every_pair: Mapping[tuple[str, str], Comparison], better: str
) -> set[str]:
    """The agent with the best mean, and those that the tests cannot tell from it."""
    means = {agent: stats.mean(sample) for agent, sample in samples.items() if len(sample) > 1}
    if len(means) < 2:
        return set()
    top = (max if better == "higher" else min)(means, key=lambda agent: means[agent].mean)
    if means[top].bound and better == "lower":
        return set()
    beaten = {a for pair, c in every_pair.items() if top in pair and c.is_significant for a in pair}
    return means.keys() - beaten | {top}
