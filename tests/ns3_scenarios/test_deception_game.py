"""The model that scores deception policies, against closed forms and figures worked out apart."""

import numpy as np
import pytest
from scipy.special import lambertw

from netduel.ns3_scenarios.deception.game import PERIODS_S, Game
from netduel.ns3_scenarios.deception.metrics import discounted_return, model_score
from netduel.ns3_scenarios.deception.params import DeceptionParams

STAGES = np.arange(8)


def game(**values):
    return Game(DeceptionParams(**values))


def test_flipits_share_and_payoff():
    flipit = game(attack_rates=[0.1])
    assert flipit.share(0, 10, 3) == pytest.approx(0.632121, abs=1e-6)
    assert flipit.utility(0, [10, 1, 100], 3) == pytest.approx(
        [0.232121, -3.048374, 0.059995], abs=1e-6
    )


def test_the_myopic_period_is_lamberts():
    rates = np.array([0.01, 0.05, 0.1, 0.2])
    flipit = game(attack_rates=[*rates, 0.3], transitions="coupled")
    best = -(1 + lambertw((4 * rates - 1) / np.e, -1).real) / rates
    assert best == pytest.approx([31.357, 16.488, 13.764, 14.972], abs=1e-3)
    assert flipit.myopic[:, 0] == pytest.approx([*best, 100], abs=0.0051)
    earned = flipit.utility(range(4), best, 3)
    assert earned == pytest.approx(np.exp(-rates * best))
    assert earned == pytest.approx([0.73083, 0.43850, 0.25248, 0.05007], abs=1e-5)


def test_the_best_period_against_a_sweep():
    sweep = game(scanner="sweep")
    slow = sweep.rates <= 1 / 8
    assert sweep.myopic[slow, 0] == pytest.approx(np.sqrt(8 / sweep.rates[slow]), abs=0.0051)
    assert sweep.share(7, [2.5, 10], 3) == pytest.approx([0.75, 0.25])


def test_the_repaired_tables_stationary_distribution():
    matrix, _ = DeceptionParams().next_stage_chances()
    expected = [0.1393, 0.1879, 0.1656, 0.2260, 0.0368, 0.0139, 0.1409, 0.0895]
    assert np.linalg.matrix_power(matrix, 500)[0] == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("transitions", "periods", "values", "score", "fixed", "gaps", "chance"),
    [
        (
            "paper",
            [31.36, 18.28, 15.26, 13.99, 13.47, 13.45, 13.88, 14.97],
            [3.8986, 3.5941, 3.4402, 3.5386, 3.0063, 3.1579, 3.1276, 3.4063],
            3.3962,
            16.8,
            [0, 0.027, 0.139],
            -2.19,
        ),
        (
            "coupled",
            [26.54, 12.24, 8.80, 7.25, 6.48, 6.29, 6.90, 9.71],
            [6.8466, 6.4547, 5.8060, 4.9856, 4.0739, 3.1697, 2.4144, 1.9872],
            4.4673,
            11.9,
            [0.163, 0.179, 0.030],
            -1.63,
        ),
    ],
)
def test_the_optimum_and_the_rules(transitions, periods, values, score, fixed, gaps, chance):
    model = game(transitions=transitions)
    assert model.optimal[:, 0] == pytest.approx(periods)
    assert model.values(STAGES, model.optimal) == pytest.approx(values, abs=1e-4)
    assert model.score(model.optimal) == pytest.approx(score, abs=1e-4)
    assert model.best_fixed[:, 0] == pytest.approx(fixed)
    rules = model.myopic, model.best_fixed, model.myopic * [0.6, 1]
    assert [model.gap(model.score(rule)) for rule in rules] == pytest.approx(gaps, abs=5e-4)
    anything = np.column_stack([np.tile(10 ** np.linspace(0.001, 1.999, 1000), 8), [3] * 8000])
    assert model.values(STAGES.repeat(1000), anything).mean() == pytest.approx(chance, abs=0.01)


def test_the_optimum_is_that_of_value_iteration():
    model = game(transitions="coupled", attack_rates=[0.02, 0.05, 0.15], discount=0.8)
    stage, values = np.arange(3)[:, None], np.zeros(3)
    safe, reward = model.share(stage, PERIODS_S, 3), model.utility(stage, PERIODS_S, 3)
    for _ in range(100):
        later = safe * values[[0, 0, 1], None] + (1 - safe) * values[[1, 2, 2], None]
        values = (reward + 0.8 * later).max(axis=1)
    assert model.score(model.optimal) == pytest.approx(values.mean())


@pytest.mark.parametrize(
    ("decoys", "examine_s", "period_s"), [(0, 3, 8), (7, 0.73, 12), (15, 3, 40)]
)
def test_a_busy_attackers_share_is_that_of_a_sampled_one(decoys, examine_s, period_s):
    rng, rate, pool, count = np.random.default_rng(0), 0.15, 32, 400_000
    ends = (rng.exponential(1 / (rate * (decoys + 1)), count) + examine_s).cumsum()
    overtaken = ends % period_s < examine_s
    real = rng.random(count) < 1 / (decoys + 1)
    won = ends[np.where(overtaken, ~real & (rng.random(count) < 1 / (pool - 1)), real)]
    first = won[np.unique(won // period_s, return_index=True)[1]]
    held = (period_s - first % period_s).sum() / ends[-1]
    model = game(attack_rates=[rate], decoys=decoys, examine_s=examine_s)
    assert model.share(0, period_s, decoys) == pytest.approx(1 - held, abs=0.006)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"scanner": "sweep", "notice_delay_s": 0},
        {"transitions": "coupled", "notice_delay_s": 3},
        {"decoy_delay_s": 0.1},
        {"examine_s": 2, "decoy_delay_s": 0.05, "decoys": 15},
    ],
)
def test_lean_training_has_the_same_expected_rewards(values):
    full = game(**values)
    lean = game(**values | full.params.lean())
    rewards = (g.utility(STAGES[:, None], PERIODS_S, g.params.decoys) for g in (full, lean))
    np.testing.assert_allclose(*rewards, atol=1e-12)


def test_the_measured_return_carries_on_past_an_episodes_end():
    # Two stages alternate, and pay 1 and 0. The last episode is cut short.
    params = DeceptionParams(attack_rates=[0.1, 0.2], transition_matrix=[[0, 1], [1, 0]])
    stage = np.array([1.0, 2, 1, 2, 1, 2, 1])
    series = {"episode": np.arange(7) // 3, "stage": stage, "next_stage": 3 - stage}
    series["defender.reward"] = 2 - stage
    assert discounted_return(params, series) == pytest.approx(0.5 / (1 - 0.9))
    assert np.isnan(discounted_return(params, {name: row[:3] for name, row in series.items()}))


def test_a_policy_that_was_not_seen_in_every_stage_has_no_score():
    series = {name: np.ones(5) for name in ("episode", "stage", "period_s", "decoys")}
    assert np.isnan([*model_score(DeceptionParams(), series).values()]).all()
