import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats as reference

from netduel.analysis import stats
from netduel.interface import UserError

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("seeds", [5, 10])
@pytest.mark.parametrize(
    ("law", "least"),
    [
        (reference.norm(3, 2), 0.94),
        (reference.uniform(), 0.925),
        (reference.beta(20, 3), 0.925),  # a success rate near its ceiling
        (reference.expon(), 0.87),  # strong skew is the stated limit
    ],
)
def test_intervals_keep_their_coverage(law, least, seeds):
    samples, truth = law.rvs((4000, seeds), random_state=1), law.mean()
    covered = np.mean([e.low <= truth <= e.high for e in map(stats.estimate, samples)])
    assert least <= covered <= 0.965


def rows(values, seeds=None, unreached=()):
    seeds = list(seeds or range(len(values)))
    return pd.DataFrame({"seed": seeds, "x": values, "x.at_least": [s in unreached for s in seeds]})


def test_differences_are_paired_by_seed_whatever_the_order():
    a, b = RNG.normal(size=(2, 8))
    found = stats.difference_of(rows([*a, 99]), rows(b[::-1], range(7, -1, -1)), "x")
    assert (found.low, found.high) == pytest.approx(reference.ttest_rel(a, b).confidence_interval())
    assert found.n == 8


def test_one_seed_gives_no_interval():
    found = stats.mean_of(rows([0.5]), "x")
    assert math.isnan(found.low) and str(found) == "0.5 (one seed, no interval)"


def test_a_value_never_reached_stays_in_the_mean_as_a_bound():
    capped, plain = rows([100, 200, 300], unreached=[2]), rows([10, 20, 30])
    assert str(stats.mean_of(capped, "x")) == "at least 200"
    assert str(stats.difference_of(capped, plain, "x")) == "at least 180"
    assert str(stats.difference_of(plain, capped, "x")) == "at most -180"
    assert stats.difference_of(capped, capped, "x").bound == "unknown"


def test_rows_of_several_settings_are_never_pooled():
    with pytest.raises(UserError, match="repeat a seed"):
        stats.mean_of(rows([1, 2], [1, 1]), "x")


@pytest.mark.parametrize(
    ("values", "text"),
    [([0, 1, 0, 1, 1], "0.60 (2 near 0.00, 3 near 1.00)"), ([0.5, 0.9, 1], "0.80 [0.14, 1.00]")],
)
def test_a_share_is_never_said_to_leave_its_range(values, text):
    assert str(stats.estimate(values, limits=(0, 1))) == text


def test_cutting_an_interval_at_the_range_costs_no_coverage():
    law = reference.beta(20, 1)
    for sample in law.rvs((300, 3), random_state=2):
        cut, whole = stats.estimate(sample, limits=(0, 1)), stats.estimate(sample)
        assert cut.high <= 1 and len({e.low <= law.mean() <= e.high for e in (cut, whole)}) == 1
