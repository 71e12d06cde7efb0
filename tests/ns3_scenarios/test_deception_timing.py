"""An attacker that times its scans, against the values of a reduced model without packets."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import netduel
from netduel.ns3_scenarios.deception.game import Game
from netduel.ns3_scenarios.deception.params import DeceptionParams
from netduel.ns3_scenarios.deception.tasks import SMALL_NETWORK

SLACK = {0.02: 4 * 0.010 + 0.01, 0.08: 4 * 0.008 + 0.01, 0.2: 4 * 0.006 + 0.01}
"""Four standard deviations over 32,000 s, and an allowance for the packets' delays."""


@pytest.fixture
def timed(play):
    def timed(rate, period_s, interval_s, stages=160, **values):
        values |= {"agent.period_s": period_s, "attacker.interval_s": interval_s}
        values = SMALL_NETWORK | {"attack_rates": [rate]} | values
        out, record = play("deception", "fixed", 0, stages, 1001, "patient", **values)
        return record["metrics"]["eval"], pd.read_parquet(out / "steps.parquet")

    return timed


@pytest.mark.parametrize(
    ("rate", "period_s", "spread", "interval_s", "utility"),
    [
        *[(0.02, 23.3, 0, 1, 0.628), (0.08, 14.3, 0, 1, 0.316), (0.2, 14.9, 0, 1, 0.050)],
        *[(0.02, 23.3, 0, 23.3, 0.521), (0.08, 14.3, 0, 14.3, 0.204), (0.2, 14.9, 0, 14.9, -0.008)],
        *[(0.02, 21, 0.35, 1, 0.621), (0.08, 15, 0.35, 1, 0.309), (0.2, 35, 0.35, 1, 0.029)],
        *[(0.02, 21, 0.35, 70, 0.588), (0.08, 15, 0.35, 70, 0.232), (0.2, 35, 0.35, 70, 0.020)],
    ],
)
def test_the_defenders_utility(timed, rate, period_s, spread, interval_s, utility):
    metrics, _ = timed(rate, period_s, interval_s, period_spread=spread)
    assert metrics["utility"] == approx(utility, abs=SLACK[rate])


def test_bursting_in_every_second_is_the_steady_attacker(timed):
    metrics, _ = timed(0.08, 15, 1, 400)
    assert 1 - metrics["attacker_hold_fraction"] == approx(-np.expm1(-1.2) / 1.2, abs=0.02)


@pytest.mark.parametrize("interval_s", [1, 7.5, 100])
def test_no_timing_changes_the_mean_rate(timed, interval_s):
    """A pool of 64 makes the Poisson noise small beside the reserve."""
    _, steps = timed(0.2, 40, interval_s, 10, pool=64, episode_stages=10)
    allowed, reserve = 0.2 * 64 * steps.duration_s.cumsum(), 0.2 * 64 * 30
    short, noise = allowed - steps.probes.cumsum(), 4 * np.sqrt(allowed)
    assert (short > -noise).all() and (short < reserve + noise).all()


def test_against_exponential_periods_timing_gains_nothing(timed):
    steady, patient = (
        timed(0.08, 16.3, interval_s, 600, period_spread="exponential")[0]["utility"]
        for interval_s in (1, 70)
    )
    assert (steady, patient) == approx(2 * [(1 - 2 * 0.08**0.5) ** 2], abs=0.025)


def test_the_model_averages_over_the_spread():
    game = Game(DeceptionParams(attack_rates=[0.08], period_spread=0.35))
    assert game.utility(0, 15, 3) == approx(0.309, abs=0.001)


def test_the_attacker_sees_the_rate_and_its_shortest_gap_and_earns_its_share():
    env = netduel.parallel_env("deception", attacker=True, attack_rates=[1], **SMALL_NETWORK)
    env.reset(seed=1)
    defender, attacker = env.agents
    seen, rewards, _, _, info = env.step({defender: np.array([20.0]), attacker: np.array([5.0])})
    env.close()
    assert seen[attacker] == approx([1, 20], abs=1)
    assert rewards[attacker] == info[attacker]["held_s"] / 200 > 0.8


@pytest.mark.long
@pytest.mark.parametrize(("rate", "steady", "worst"), [(0.02, 0.628, 0.580), (0.08, 0.316, 0.231)])
def test_a_learned_timing_exploits_a_fixed_period_but_not_robust(play, rate, steady, worst):
    def utility(agent, attacker):
        values = SMALL_NETWORK | {"attack_rates": [rate]}
        record = play("deception", agent, 3000, 1200, 2001, attacker, **values)[1]
        return record["metrics"]["eval"]["utility"]

    assert utility("myopic", "bandit") < steady - 0.07
    assert min(utility("robust", own) for own in ("bandit", "patient")) == approx(worst, abs=0.02)
