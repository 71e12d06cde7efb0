import itertools
import math

import numpy as np
import pytest
from scipy import stats as reference

from netduel.analysis import comparisons


def compared(**values):
    samples = {a: {s: (v, False) for s, v in enumerate(own)} for a, own in values.items()}
    return samples, comparisons.compare(samples, itertools.combinations(samples, 2))


def test_holm_gives_the_values_worked_by_hand():
    found = comparisons.holm([0.01, 0.04, math.nan, 0.03, 0.005])
    assert found == pytest.approx([0.03, 0.06, math.nan, 0.06, 0.02], nan_ok=True)


def test_the_numbers_are_those_of_scipys_tests():
    a, b = np.random.default_rng(0).normal(size=(2, 9)).round(1)
    (test,) = compared(a=a, b=b)[1].values()
    assert test.p == test.p_holm == pytest.approx(reference.ttest_rel(a, b).pvalue)
    assert test.higher == pytest.approx(reference.mannwhitneyu(a, b).statistic / 81)


def test_results_without_spread_or_without_a_sign():
    samples, tests = compared(a=[1, 2], b=[1, 2], c=[2, 3], d=[5])
    assert [test.p for test in tests.values()][:3] == pytest.approx([1, 0, math.nan], nan_ok=True)
    assert comparisons.best(samples, tests, "lower") == {"a", "b"}
    samples["a"][0] = (0, True)  # at least 0, which may be more than b
    assert math.isnan(comparisons.compare(samples, [("a", "b")])["a", "b"].p)


def shares(law, seeds, lead, trials):
    """Of trials with any finding among four agents, and of those in which `a` alone is bold."""
    rng, any_finding, alone = np.random.default_rng(1), 0, 0
    for _ in range(trials):
        values = law.rvs((4, seeds), random_state=rng) + rng.normal(size=seeds)  # a shared world
        values[0] += lead * law.std()
        samples, tests = compared(**dict(zip("abcd", values, strict=True)))
        any_finding += any(test.is_significant for test in tests.values())
        alone += comparisons.best(samples, tests, "higher") == {"a"}
    return any_finding / trials, alone / trials


@pytest.mark.long
@pytest.mark.parametrize("seeds", [3, 10])
@pytest.mark.parametrize("law", [reference.norm(), reference.beta(20, 3), reference.expon()])
def test_equal_agents_give_a_false_finding_in_at_most_one_report_of_twenty(law, seeds):
    assert 0.015 < shares(law, seeds, 0, 2000)[0] < 0.06


def test_a_clear_lead_alone_is_bold():
    assert shares(reference.norm(), 10, 3, 60)[1] > 0.9
