import dataclasses

import pandas as pd
import pytest

from netduel.experiments.execution import execute
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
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
