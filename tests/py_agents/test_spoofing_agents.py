import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netduel.experiments.execution import execute
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import Ask, Outcome
from netduel.ns3_scenarios.spoofing import Spoofing
from netduel.py_agents.spoofing_rules import Gap, Oracle, Window

ROLE = Spoofing(Spoofing.Params()).roles()["defender"]


def make(rule, **settings):
    return rule(ROLE, rule.Settings(**settings), np.random.default_rng(0))


def choose(agent, distances=(), authentic=()):
    return agent.act(Ask(0, np.float32([distances]), truth=np.array(authentic)), False).item()


def test_gap_cuts_the_widest_gap_but_stays_in_range():
    assert choose(make(Gap), [0.09, 0.03, 0.1, 0.04]) == pytest.approx(0.065)
    assert choose(make(Gap), [0.03, 0.5, 0.04]) == pytest.approx(0.1)


@given(st.lists(st.tuples(st.integers(1, 150), st.booleans()), min_size=2, max_size=30))
def test_no_threshold_beats_the_oracles(frames):
    distances = np.float32([thousandths / 1000 - 0.0002 for thousandths, _ in frames])
    authentic = np.array([label for _, label in frames])

    def loss(threshold):
        return np.where(authentic, 10, 15)[(distances < threshold) != authentic].sum()

    best = min(map(loss, np.linspace(0, 0.1, 101)))
    assert loss(choose(make(Oracle), distances, authentic)) == best


def test_window_weighs_the_errors_and_forgets():
    agent = make(Window, window=2)

    def after(alice, eve):
        feedback = {"distances": np.array([alice, eve]), "authentic": np.array([True, False])}
        agent.learn(None, None, Outcome(0, np.zeros(1), feedback=feedback))
        return choose(agent)

    assert after(0.02, 0.04) == pytest.approx(0.03, abs=0.001)
    assert after(0.06, 0.08) == pytest.approx(0.03, abs=0.001)  # a miss costs more than an alarm
    assert after(0.06, 0.08) == pytest.approx(0.07, abs=0.001)
    fresh = make(Window)
    fresh.load_state_dict(agent.state_dict())
    assert choose(fresh) == choose(agent)


def test_ddpg_fast_beats_every_constant_in_ns3(play):
    out, record = play("spoofing", "ddpg-fast", 2500, 500, export="distances")
    frames = np.load(out / "eval-frames.npy")
    accepted = frames["distance"] < np.linspace(0, 0.1, 201)[:, None]
    errors = 1 - accepted[:, ~frames["spoofed"]].mean(1) + accepted[:, frames["spoofed"]].mean(1)
    assert record["metrics"]["eval"]["utility"] > 7.2 - 6 * errors.min() + 0.1


def test_ddpg_mixed_stays_calm_without_an_attacker(tmp_path):
    spec = resolve(
        "spoofing", Request({"defender": "ddpg-mixed"}, {}, 1, 2500, 300, [{"attack_rate": 0}])
    )
    metrics = execute(spec, tmp_path / "run").metrics
    assert metrics["eval[attack_rate=0]"]["false_alarm_rate"] < 0.1
    assert metrics["eval"]["utility"] > 6.75


def test_the_papers_ddpg_explores_around_the_middle_until_its_replay_is_full(play):
    still = {"agent.warm_up": 300, "agent.learning_rate": 1e-12}
    out, _ = play("spoofing", "ddpg", 300, 5, **still)
    steps = pd.read_parquet(out / "steps.parquet")
    assert steps.threshold[steps.phase == "eval"].to_numpy() == pytest.approx(0.05, abs=0.002)
    at_the_ends = ~steps.threshold[steps.phase == "train"].between(1e-9, 0.1 - 1e-9)
    assert at_the_ends.mean() == pytest.approx(0.317, abs=0.08)  # beyond one deviation
