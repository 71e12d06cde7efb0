"""Means and paired differences with 95% intervals. The unit of replication is the trained agent.

The intervals are Student's t. At 5 to 10 seeds they keep their coverage, where a bootstrap's are
too narrow. They are cut at the ends of a metric's range, which costs no coverage.
"""

import dataclasses
import functools
import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from netduel.analysis.names import Names
from netduel.interface import UserError, unknown

ONE_SEED = " (one seed, no interval)"
AT_LEAST = ".at_least"
"""Ends the name of the column that says which of a metric's values were never reached."""
FEW_SEEDS = 5
"""Below this number, figures show the seeds in place of an interval."""
Limits = tuple[float, float]
UNLIMITED = -math.inf, math.inf


@dataclass(frozen=True)
class Estimate:
    """A mean over `n` replications, with the ends of its 95% interval."""

    mean: float
    low: float
    high: float
    n: int
    bound: str = ""
    """`at least` or `at most` if the mean is only a bound, and `unknown` if it is not even that."""
    values: tuple[float, ...] = field(default=(), compare=False)
    """Each replication's."""
    groups: tuple[list[float], list[float]] | None = field(default=None, compare=False)
    """The low and the high values, if they lie so far apart that their mean describes neither."""

    @property
    def shows_seeds(self) -> bool:
        """Whether a figure draws the values in place of the interval."""
        return 1 < self.n < FEW_SEEDS or bool(self.groups)

    @property
    def decimals(self) -> int | None:
        """The decimals that give the interval's half width two digits, if it has a width."""
        width = max(self.high - self.mean, self.mean - self.low)
        return max(0, 1 - math.floor(math.log10(width))) if 1e-9 < width < math.inf else None

    def written(self, decimals: int | None) -> str:
        """The mean with its interval. Without `decimals`, numbers have four digits."""

        def number(value: float) -> str:
            text = _number(value) if decimals is None else f"{value:.{decimals}f}"
            return text.lstrip("-") if float(text) == 0 else text

        if self.n == 0:
            return "undefined"
        if self.bound == "unknown":
            return "unknown (never reached by either)"
        if self.bound:
            return f"{self.bound} {number(self.mean)}"
        if self.n == 1:
            return number(self.mean) + ONE_SEED
        if groups := self.groups:
            parts = (f"{len(own)} near {number(statistics.median(own))}" for own in groups)
            return f"{number(self.mean)} ({', '.join(parts)})"
        above, below = self.high - self.mean, self.mean - self.low
        if math.isclose(above, below, rel_tol=1e-6, abs_tol=1e-9):
            return f"{number(self.mean)} ± {number(above if above > 1e-9 else 0)}"
        return f"{number(self.mean)} [{number(self.low)}, {number(self.high)}]"

    def __str__(self) -> str:
        return self.written(None if self.bound else self.decimals)


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


@functools.cache
def t_factor(n: int) -> float:
    """Half the interval's width, in standard deviations of the n values."""
    return float(special.stdtrit(n - 1, 0.975)) / math.sqrt(n) if n > 1 else math.nan


def estimate(values: ArrayLike, bound: str = "", limits: Limits = UNLIMITED) -> Estimate:
    """The mean of one value from each replication. Undefined values (NaN) are not counted."""
    sample = np.asarray(values, float)
    sample = sample[~np.isnan(sample)]
    if sample.size == 0:
        return Estimate(math.nan, math.nan, math.nan, 0)
    mean = float(sample.mean())
    width = t_factor(sample.size) * float(sample.std(ddof=1)) if sample.size > 1 else math.nan
    low = -math.inf if bound in ("at most", "unknown") else mean - width
    high = math.inf if bound in ("at least", "unknown") else mean + width
    if limits[0] <= mean <= limits[1] and not bound:
        low, high = (float(np.clip(end, *limits)) for end in (low, high))
    values = tuple(sample.tolist())
    return Estimate(mean, low, high, sample.size, bound, values, _groups(sorted(values), limits))


def _groups(values: list[float], limits: Limits) -> tuple[list[float], list[float]] | None:
    """One gap must take four fifths of a spread that matters, given the values' size and range."""
    spread, possible = values[-1] - values[0], limits[1] - limits[0]
    least = max(0.25 * max(map(abs, values)), 0.05 * possible if possible < math.inf else 0)
    if len(values) < 4 or spread <= least or (gaps := np.diff(values)).max() < 0.8 * spread:
        return None
    cut = int(gaps.argmax()) + 1
    return values[:cut], values[cut:]


def estimate_difference(gaps: ArrayLike, bound: str = "", limits: Limits = UNLIMITED) -> Estimate:
    """The mean of paired differences. `limits` are the range of the values themselves."""
    found = estimate(gaps, bound, (limits[0] - limits[1], limits[1] - limits[0]))
    return dataclasses.replace(found, groups=None)


def limits_of(declared: Sequence[float | None] | None) -> Limits:
    """The limits of a range that is stored with None for an open end."""
    low, high = declared or (None, None)
    return -math.inf if low is None else low, math.inf if high is None else high


def as_json(found: Estimate) -> dict[str, Any]:
    """A mean with its 95% interval, and each seed's value."""
    numbers = {"mean": found.mean, "low": found.low, "high": found.high}
    finite = {name: value if math.isfinite(value) else None for name, value in numbers.items()}
    return finite | {"seeds": [*found.values]}


Sample = dict[int, tuple[float, bool]]
"""By replication: the value, and whether it was never reached."""


def sample_of(runs: pd.DataFrame, metric: str) -> Sample:
    """A metric's value in each replication, from the rows of one agent in one setting."""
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


def mean(sample: Sample, limits: Limits = UNLIMITED) -> Estimate:
    """A sample's mean. It is only a lower bound if some value was never reached."""
    bound = "at least" if any(flag for _, flag in sample.values()) else ""
    return estimate([value for value, _ in sample.values()], bound, limits)


def difference(first: Sample, second: Sample, limits: Limits = UNLIMITED) -> Estimate:
    """The first sample minus the second, paired by the replications that both have."""
    seeds = sorted(first.keys() & second.keys())
    under, over = (any(sample[seed][1] for seed in seeds) for sample in (first, second))
    bound = "unknown" if under and over else "at least" if under else "at most" if over else ""
    gaps = [first[seed][0] - second[seed][0] for seed in seeds]
    return estimate_difference(gaps, bound, limits)


def limits_in(rows: pd.DataFrame, metric: str) -> Limits:
    """The range that these rows of `load_runs` declare for a metric."""
    return limits_of(Names.of(rows).range(metric))


def mean_of(runs: pd.DataFrame, metric: str) -> Estimate:
    """A metric's mean with its interval, from the rows of one agent in one setting."""
    return mean(sample_of(runs, metric), limits_in(runs, metric))


def difference_of(first: pd.DataFrame, second: pd.DataFrame, metric: str) -> Estimate:
    """`first` minus `second`, over the seeds that both have."""
    return difference(sample_of(first, metric), sample_of(second, metric), limits_in(first, metric))
