"""The inspection game on ns-3's frames."""

import zlib

import gymnasium
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import AtLeast, UserError
from netduel.ns3_scenarios.intrusion import settling_time
from netduel.ns3_scenarios.intrusion.params import IntrusionParams
from netduel.ns3_scenarios.intrusion.records import FAIL, NO_VERDICT, PASS, DefenderView

SMALL = {"nodes": 30, "head_share": 0.2, "periods": 10}
DATA, AGGREGATE, VERDICT, RESEND = range(0x15, 0x19)


@pytest.fixture
def duel(play):
    def duel(attacker, defender, packets=2000, **values):
        out, record = play("intrusion", defender, 0, packets, 1001, attacker, **SMALL | values)
        return out, record["metrics"]["eval"]

    return duel


@pytest.fixture
def payloads(frames_of):
    """The sender, second header byte and body of each captured frame of one type."""
    return lambda out, kind: [(f.sender, f.index, f.body) for f in frames_of(out) if f.type == kind]


def is_intact(message):
    return zlib.crc32(message[:28]) == int.from_bytes(message[28:], "little")


def test_payoffs_gradients_and_equilibrium():
    game = IntrusionParams()

    def payoffs(g, b):
        attacks, inspects = np.array([1 - g, g]), np.array([1 - b, b])
        return (
            attacks @ game.attacker_payoffs @ inspects,
            inspects @ game.defender_payoffs @ attacks,
        )

    assert game.equilibrium == approx((0.3, 0.6))
    assert payoffs(0.3, 0.6) == approx((5.6, 3.8)) and payoffs(0.9, 0.1) == approx((9.6, 2.0))
    for x in (0.1, 0.3, 0.6):
        assert payoffs(1, x)[0] - payoffs(0, x)[0] == approx(6 - 10 * x)
        assert payoffs(x, 1)[1] - payoffs(x, 0)[1] == approx(10 * x - 3)


def test_a_head_that_never_inspects_sends_no_verdict_and_passes_every_attack_on(payloads, duel):
    out, metrics = duel("always", "never", pcap=True)
    assert payloads(out, VERDICT) == payloads(out, RESEND) == []
    assert metrics["missed_attack_rate"] == 1 and metrics["inspection_j"] == 0
    assert 0.95 * 2000 < metrics["tainted_readings"] <= 2000
    assert metrics["tainted_aggregate_share"] > 0.8


def test_a_head_that_always_inspects_misses_nothing(payloads, duel):
    out, metrics = duel("nash", "always", pcap=True, inspect_j=2e-4)
    assert metrics["missed_attacks"] == metrics["tainted_aggregates"] == 0
    assert metrics["inspections"] == 2000 and metrics["delivery_ratio"] > 0.98
    assert metrics["inspection_j"] == approx(2000 * 2e-4, rel=2e-3)  # a few end with the run
    nodes = pd.read_csv(out / "eval-nodes.csv")
    for account in ("first_order_paper", "first_order_air", "cc2420"):
        inspecting = nodes[f"{account}_j"] - nodes[f"{account}_radio_j"] - nodes.merge_j
        assert inspecting.sum() == approx(metrics["inspection_j"])
        assert inspecting[:20].to_numpy() == approx(0, abs=1e-9)

    corrupt = [sender for sender, _, body in payloads(out, DATA) if not is_intact(body)]
    fails = [verdict for _, verdict, _ in payloads(out, VERDICT) if verdict == FAIL]
    resends = payloads(out, RESEND)
    assert max(corrupt) < 20 <= min(sender for sender, *_ in payloads(out, AGGREGATE))
    assert len(corrupt) == approx(0.3 * 2000, rel=0.1)
    assert len(corrupt) == approx(len(fails), abs=5) == approx(len(resends), abs=5)
    assert len(resends) == approx(metrics["resends"], abs=3)
    assert all(is_intact(body) for *_, body in resends)


@pytest.mark.parametrize("values", [{}, {"message_bytes": 250}, {"protocol": "leach-c"}])
def test_the_packets_follow_the_probabilities(duel, values):
    out, metrics = duel("nash", "nash", 4050, **values)
    assert pd.read_parquet(out / "steps.parquet").packets.tolist() == [100] * 40 + [50]
    rates = [metrics[f"{name}_rate"] for name in ("attack", "inspect", "missed_attack")]
    assert rates == approx([0.3, 0.6, 0.12], abs=0.04)
    assert (metrics["attacker_payoff"], metrics["defender_payoff"]) == approx((5.6, 3.8), abs=0.25)
    assert metrics["tainted_readings"] == approx(metrics["missed_attacks"], rel=0.03)
    assert metrics["delivery_ratio"] > 0.98


def test_the_learners_move_as_the_mean_dynamics_say(duel):
    out, _ = duel("ga-q", "ga-q", 10_000, periods=50)
    p = np.array([0.9, 0.1])
    for _ in range(10_000):
        g, b = 0.9 * p + 0.05
        p = np.clip(p + 2.5e-5 / 2 * np.array([6 - 10 * b, 10 * g - 3]), 0, 1)
    last = pd.read_parquet(out / "steps.parquet").iloc[-1]
    played = [last.attack_probability, last.inspect_probability]
    assert played == approx(0.9 * p + 0.05, abs=0.12)  # the action values start at zero


def test_without_an_oracle_a_skipped_attack_stays_unseen():
    view = DefenderView(IntrusionParams(feedback="inspected"))
    records = view.records(np.array([1, 1, 0, 0, 1]), np.array([NO_VERDICT, FAIL, 0, PASS, 0]))
    assert records["opponent"].tolist() == [-1, 1, -1, 0, -1]
    assert records["payoff"] == approx([5 - 4 * 0.3, 8, 5 - 4 * 0.307, 2, 5 - 4 * 0.307 * 0.99])


@pytest.mark.parametrize(("feedback", "seen", "reward"), [("oracle", 1, 1), ("inspected", 0, 3.8)])
def test_what_a_defender_that_skips_everything_is_told(feedback, seen, reward):
    with gymnasium.make("netduel/intrusion", attacker="always", feedback=feedback, **SMALL) as env:
        env.reset(seed=1)
        observation, paid, *_ = env.step(np.zeros(1))
    assert observation.tolist() == [0, seen] and paid == approx(reward)


def test_inspection_shortens_the_honest_nodes_lives_and_their_end_ends_the_run(duel):
    runs = [
        duel("nash", head, 10**6, battery_j=0.05, inspect_j=5e-4) for head in ("always", "never")
    ]
    assert 1.5 * runs[0][1]["half_death_round"] < runs[1][1]["half_death_round"]
    for out, metrics in runs:
        honest = pd.read_csv(out / "eval-nodes.csv").death_round[20:]
        assert honest.max() == metrics["last_death_round"] == metrics["rounds"]


def test_a_run_has_settled_only_if_it_stays_settled_to_the_end():
    ends, near = np.arange(10, 90, 10), np.array([1, 1, 1, 1, 1, 0, 1, 1], bool)
    times = [settling_time(ends, near, packets) for packets in (20, 30)]
    assert times == [60, 60] and [isinstance(time, AtLeast) for time in times] == [False, True]


ERRING = {"detector_miss_rate": 0.2, "detector_false_alarm_rate": 0.1}


def test_an_erring_detector_errs_at_its_rates_on_the_air(payloads, duel):
    out, metrics = duel(
        "fixed", "always", 4000, pcap=True, **ERRING, **{"attacker.probability": 0.5}
    )
    steps = pd.read_parquet(out / "steps.parquet")[["attacks", "undetected", "false_alarms"]].sum()
    assert steps.undetected / steps.attacks == approx(0.2, abs=0.03)
    assert steps.false_alarms / (4000 - steps.attacks) == approx(0.1, abs=0.02)
    fails = sum(verdict == FAIL for _, verdict, _ in payloads(out, VERDICT))
    assert fails == approx(steps.attacks - steps.undetected + steps.false_alarms, abs=8)
    assert metrics["tainted_readings"] == approx(steps.undetected, rel=0.03)


def test_the_equilibrium_of_an_erring_detector_leaves_both_sides_indifferent(duel):
    def payoffs(attacker, defender):
        metrics = duel(attacker, defender, 16_000, periods=50, **ERRING)[1]
        return metrics["attacker_payoff"], metrics["defender_payoff"]

    assert payoffs("always", "nash")[0] == approx(payoffs("never", "nash")[0], abs=0.25)
    assert payoffs("nash", "always")[1] == approx(payoffs("nash", "never")[1], abs=0.2)


@pytest.mark.parametrize("values", [{}, ERRING | {"feedback": "inspected"}])
def test_robust_relaxes_only_while_nobody_attacks(duel, values):
    rate = IntrusionParams(**values).equilibrium[1]
    calm = duel("never", "robust", 8000, periods=50, **values)[1]["inspect_rate"]
    rare = duel("fixed", "robust", 8000, periods=50, **values, **{"attacker.probability": 0.1})[1]
    assert calm < rate / 2 and rate < rare["inspect_rate"] < 1.16 * rate


def test_a_learning_attacker_gives_up_against_robust(duel):
    metrics = duel("ga-q", "robust", 20_000, periods=50, **{"attacker.step": 5e-4})[1]
    assert metrics["attack_rate"] < 0.15 and metrics["missed_attack_rate"] < 0.05


def test_games_that_cannot_be_played_are_refused(duel):
    with pytest.raises(UserError, match="only honest nodes can be heads"):
        resolve("intrusion", Request({}, {"nodes": 20}))
    with pytest.raises(UserError, match="inspecting never pays"):
        resolve("intrusion", Request({}, {"d2": 10}))
    with pytest.raises(UserError, match="No malicious node ever reached a head"):
        duel("ga-q", "wpl-app", side_m=1e5, nodes=3, malicious=1)
    with pytest.raises(UserError, match="Raise battery_j"):
        duel("ga-q", "wpl-app", battery_j=1e-6, energy="cc2420")


def test_golden_result(play):
    _, record = play("intrusion", None, eval_steps=1000, **SMALL)
    metrics = record["metrics"]["eval"]
    names = ("missed_attacks", "inspections", "tainted_aggregates", "frames", "energy_j")
    assert (record["scenario"]["version"], *map(metrics.get, names)) == approx(
        (2, 755, 161, 109, 2405, 0.20822751)
    )
