"""Means and paired differences with 95% intervals. The unit of replication is the trained agent.

The intervals are Student's t. At 5 to 10 seeds they keep their coverage, where a bootstrap's are
too narrow.
"""

import functools
import math
import statistics
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from netduel.interface import UserError, unknown

ONE_SEED = " (one seed, no interval)"
AT_LEAST = ".at_least"
"""Ends the name of the column that says which of a metric's values were never reached."""


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float
    n: int
    bound: str = ""
    """`at least` or `at most` if the mean is only a bound, and `unknown` if it is not even that."""

    def __str__(self) -> str:
        if self.n == 0:
            return "undefined"
        if self.bound == "unknown":
            return "unknown (never reached by either)"
        if self.bound:
            return f"{self.bound} {_number(self.mean)}"
        if self.n == 1:
            return _number(self.mean) + ONE_SEED
        width = self.high - self.mean
        if not 1e-9 < width < math.inf:
            return f"{_number(self.mean)} ± 0"
        decimals = max(0, 1 - math.floor(math.log10(width)))
        return f"{self.mean:.{decimals}f} ± {width:.{decimals}f}"


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


@functools.cache
def t_factor(n: int) -> float:
    """Half the interval's width, in standard deviations of the n values."""
    return float(special.stdtrit(n - 1, 0.975)) / math.sqrt(n) if n > 1 else math.nan


def estimate(values: ArrayLike, bound: str = "") -> Estimate:
    """Of one value from each replication. Undefined values (NaN) are not counted."""
    sample = np.asarray(values, float)
    sample = sample[~np.isnan(sample)]
    if sample.size == 0:
        return Estimate(math.nan, math.nan, math.nan, 0)
    mean = float(sample.mean())
    width = t_factor(sample.size) * float(sample.std(ddof=1)) if sample.size > 1 else math.nan
    low = -math.inf if bound in ("at most", "unknown") else mean - width
    high = math.inf if bound in ("at least", "unknown") else mean + width
    return Estimate(mean, low, high, sample.size, bound)


Sample = dict[int, tuple[float, bool]]
"""By replication: the value, and whether it was never reached."""


def sample_of(runs: pd.DataFrame, metric: str) -> Sample:
    """From rows of `load_runs`, which must be one agent in one setting."""
    if metric not in runs:
        raise unknown("metric", metric, runs.columns)
    flags = runs[metric + AT_LEAST] if metric + AT_LEAST in runs else [False] * len(runs)
    found = defaultdict(list)
    for key, value, flag in zip(replications(runs), runs[metric].astype(float), flags, strict=True):
        if not math.isnan(value):
            found[key].append((value, flag))
    return {
        key: (statistics.fmean(value for value, _ in own), any(flag for _, flag in own))
        for key, own in found.items()
    }


def replications(rows: pd.DataFrame) -> pd.Series:
    """Each row's replication. Rows that share one must have one identity."""
    keys = rows.replication if "replication" in rows else rows.seed
    # A table that lacks the identities may have only one run, or one row at a time, for each.
    kinds = rows.identity if "identity" in rows else rows.groupby(keys).cumcount()
    if "identity" not in rows and "clock" in rows:
        kinds = rows.groupby([keys, rows.clock]).cumcount()
    if len({*zip(keys, kinds, strict=True)}) > keys.nunique():
        raise UserError("These rows repeat a seed. Select one agent in one setting first.")
    return keys


def mean(sample: Sample) -> Estimate:
    unreached = any(flag for _, flag in sample.values())
    return estimate([value for value, _ in sample.values()], "at least" if unreached else "")


def difference(first: Sample, second: Sample) -> Estimate:
    seeds = sorted(first.keys() & second.keys())
    under, over = (any(sample[seed][1] for seed in seeds) for sample in (first, second))
    bound = "unknown" if under and over else "at least" if under else "at most" if over else ""
    return estimate([first[seed][0] - second[seed][0] for seed in seeds], bound)


def mean_of(runs: pd.DataFrame, metric: str) -> Estimate:
    return mean(sample_of(runs, metric))


def difference_of(first: pd.DataFrame, second: pd.DataFrame, metric: str) -> Estimate:
    """`first` minus `second`, over the seeds that both have."""
    return difference(sample_of(first, metric), sample_of(second, metric))
