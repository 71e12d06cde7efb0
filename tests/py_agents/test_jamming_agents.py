import dataclasses

import numpy as np
import pandas as pd
import pytest

from netduel.experiments.execution import execute
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import Ask
from netduel.ns3_scenarios.jamming import Jamming
from netduel.py_agents.robust_hopping import RobustHopping
from netduel.store.record import read_run


@pytest.mark.parametrize("params", [{}, {"users": 10, "channels": 20}, {"jammer": "reactive"}])
def test_the_oracle_never_fails_against_a_predictable_jammer(play, params):
    _, record = play("jamming", "oracle", eval_steps=200, **params)
    assert record["metrics"]["eval"]["success_rate"] == 1
    assert record["config"]["agents"]["defender"]["upper_bound"]


@pytest.mark.parametrize("agent", ["oracle", "follow"])
def test_no_rule_beats_the_random_jammers_bound(play, agent):
    _, record = play("jamming", agent, eval_steps=3000, jammer="random", jammed=3)
    assert record["metrics"]["eval"]["success_rate"] == pytest.approx(0.5, abs=0.025)


@pytest.mark.parametrize("params", [{}, {"users": 10, "channels": 20}])
def test_follow_locks_on_to_a_sweep(play, params):
    out, _ = play("jamming", "follow", eval_steps=200, **params)
    assert pd.read_parquet(out / "steps.parquet").success[50:].min() == 1


@pytest.mark.parametrize("agent", ["mjada", "dqn"])
def test_the_learners_dodge_a_sweep_in_ns3(play, agent):
    out, record = play("jamming", agent, steps=4000, eval_steps=200)
    steps = pd.read_parquet(out / "steps.parquet")
    assert steps.success[:200].mean() < 0.7 and steps.success[3000:4000].mean() > 0.9
    assert record["metrics"]["eval"]["success_rate"] > 0.98


@pytest.mark.long
def test_the_guard_keeps_the_sweep_and_holds_a_jammer_that_breaks_mjada(play, tmp_path):
    trained, _ = play("jamming", "mjada", steps=4000, eval_steps=1)

    def success(agent, attacker, steps):
        agents = {"defender": agent, "attacker": attacker}
        spec = resolve("jamming", Request(agents, {}, 1, steps, 2000, frozen=("defender",)))
        phases = [dataclasses.replace(phase, frozen=("defender",)) for phase in spec.phases]
        spec = spec.with_training("defender", read_run(trained).training("defender"))
        run = execute(dataclasses.replace(spec, phases=phases), tmp_path / f"{agent}-{attacker}")
        return run.metrics["eval"]["success_rate"]

    assert success("guarded", "sweep", 0) > 0.98
    assert success("mjada", "dqn", 2500) < 0.4
    assert success("guarded", "dqn", 2500) > 0.5


def success(play, agent, attacker, slots, seed=1, **params):
    record = play("jamming", agent, 0, slots, seed, attacker=attacker, **params)[1]
    return record["metrics"]["eval"]


@pytest.mark.parametrize("attacker", ["sweep", "reactive", "hedge"])
def test_keyed_hopping_never_collides_and_earns_the_games_value(play, attacker):
    metrics = success(play, "keyed", attacker, 1000, users=3, channels=8, jammed=3)
    assert metrics["success_rate"] == pytest.approx(5 / 8, abs=0.03)
    assert metrics["collision_share"] == 0


@pytest.mark.parametrize("agent", ["keyed", "robust"])
def test_surplus_users_take_turns_in_silence(play, agent):
    metrics = success(play, agent, "sweep", 50, users=5, channels=3, jammed=0)
    assert (metrics["success_rate"], metrics["silent_share"]) == pytest.approx((0.6, 0.4))


@pytest.mark.parametrize("agent", ["cycle", "follow"])
def test_hedge_blocks_users_that_it_can_predict(play, agent):
    assert success(play, agent, "hedge", 1000)["success_rate"] < 0.2


NOISY = {"users": 3, "channels": 8, "jammed": 3, "sensing_error_db": 15}


@pytest.mark.parametrize(
    ("attacker", "params", "least"),
    [
        ("slow-sweep", {}, 0.96),
        ("reactive", {}, 0.96),
        ("sweep", NOISY, 0.9),
        ("sweep", {"sensing": "one"}, 0.9),
        ("sweep", {"sensing": "all"}, 0.9),
    ],
)
def test_robust_dodges_a_predictable_jammer_and_never_collides(play, attacker, params, least):
    metrics = success(play, "robust", attacker, 1500, **params)
    assert metrics["success_rate"] > least and metrics["collision_share"] == 0


def test_robust_falls_back_to_the_games_value_if_its_sensors_mislead_it():
    role = Jamming(Jamming.Params()).roles()["defender"]
    agent = RobustHopping(role, RobustHopping.Settings(), np.random.default_rng(0))
    agent.reset()
    rng, seen, acks = np.random.default_rng(1), np.zeros((2, 14)), []
    for slot in range(4000):
        action = agent.act(Ask(slot, seen), False)
        keyed = agent._last[2]
        sweep = np.isin(range(6), [2 * slot % 6, (2 * slot + 1) % 6])
        # The sweep that the sensors show is harmless. Every departure from keyed hopping is lost.
        ack = np.where(action - 1 == keyed, rng.random(2) < 2 / 3, False)
        seen = np.column_stack([np.eye(7)[action], np.tile(~sweep, (2, 1)), ack])
        acks.append(ack)
    assert np.mean(acks) > 2 / 3 - 0.03


@pytest.mark.parametrize("sensing", ["quiet", "one", "all"])
def test_a_users_action_does_not_depend_on_what_another_observes(sensing):
    role = Jamming(Jamming.Params(users=3, channels=8, sensing=sensing)).roles()["defender"]
    rng, agents = np.random.default_rng(0), []
    for _ in range(2):
        agents.append(RobustHopping(role, RobustHopping.Settings(), np.random.default_rng(1)))
        agents[-1].reset()
    actions, differences = np.zeros((2, 3), int), 0
    for slot in range(400):
        sweeps = (np.arange(9) - slot * np.array([[1, 2, 3], [5, 2, 7]])[..., None]) % 8 > 2
        heard = sweeps ^ (rng.random((2, 3, 9)) < 0.1)
        heard[1, 1] = heard[0, 1]  # only the middle user's two histories are equal
        for world, agent in enumerate(agents):
            seen = np.column_stack([np.eye(9)[actions[world]], heard[world]])
            actions[world] = agent.act(Ask(slot, seen), False)
        assert actions[0, 1] == actions[1, 1]
        differences += actions[0, 0] != actions[1, 0]
    assert differences > 20
