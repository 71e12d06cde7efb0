"""An evaluation carries its agent's training, and that agent is the unit of replication."""

import math
import statistics

import pytest
from scipy import stats

import netduel
from netduel.analysis import figures
from netduel.experiments.execution import execute
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.experiments.runner import run_plan
from netduel.external.paths import from_here
from netduel.interface import UserError
from netduel.store.record import read_run


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(source, seed=None, attacker=None, **values):
        out = tmp_path / "evaluations" / str(len(list(tmp_path.glob("evaluations/*"))))
        spec = plan_evaluation(read_run(source), {"attacker": attacker}, values, seed)
        return execute(spec, out).metrics["eval"]["success_rate"]

    return evaluate


def test_three_trained_agents_on_one_seed_are_three_replications(play, evaluate, table, tmp_path):
    trained = [play("jamming", "dqn", 600, 200, seed)[0] for seed in (1, 2, 3)]
    rates = [evaluate(run, 100, jammer="reactive") for run in trained]
    (row,) = table(tmp_path / "evaluations")
    found = row["success_rate"]
    assert (row["agent"], row["runs"], found.n) == ("dqn", 3, 3)
    assert found.mean == pytest.approx(statistics.mean(rates))


def test_one_trained_agent_on_several_seeds_is_one_replication(play, evaluate, table, tmp_path):
    trained = [play("jamming", "dqn", 300, 200, seed, jammer="random")[0] for seed in (1, 2)]
    first = [evaluate(trained[0], seed) for seed in (7, 8, 9)]
    (row,) = table(tmp_path / "evaluations")
    assert (row["runs"], row["replications"]) == (3, 1) and math.isnan(row["success_rate"].low)

    means = [statistics.mean(first), evaluate(trained[1], 7)]
    found = table(tmp_path / "evaluations")[0]["success_rate"]
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert len(set(first)) > 1 and [found.low, found.high] == pytest.approx(expected)
    curves = netduel.load_curves(tmp_path / "evaluations")
    drawn = figures.plot_curves(curves, "success", figures.new_figure()[1]).lines[0].get_ydata()
    assert drawn.mean() == pytest.approx(statistics.mean(means))


def test_an_agent_that_learns_nothing_is_replicated_by_the_seeds(play, evaluate, table, tmp_path):
    run, _ = play("jamming", "random", 5, 50)
    for seed in (7, 8, 9):
        evaluate(run, seed)
    assert table(tmp_path / "evaluations")[0]["success_rate"].n == 3


def test_agents_that_trained_against_different_attackers_stay_apart(
    play, evaluate, table, tmp_path
):
    for seed, attacker in enumerate(["reactive", "dqn", "mjada", "sweep", "dqn"]):
        evaluate(play("jamming", "dqn", 100, 20, seed, attacker)[0], attacker="sweep")
    rows = {row["agent"]: row["runs"] for row in table(tmp_path / "evaluations")}
    assert rows == {
        "dqn (trained with jammer=reactive, trained with attacker=reactive)": 1,
        "dqn (trained with jammer=agent, trained with attacker=dqn)": 2,
        "dqn (trained with jammer=agent, trained with attacker=mjada)": 1,
        "dqn": 1,
    }


def test_the_training_shows_through_an_evaluation_of_an_evaluation(play, evaluate, table, tmp_path):
    for seed, rate in enumerate([1e-3, 1e-3, 1e-2]):
        run, _ = play("jamming", "cycle", 100, 20, seed, "dqn", **{"attacker.learning_rate": rate})
        evaluate(run, 50)
    for number in range(3):
        evaluate(tmp_path / "evaluations" / str(number), 60)
    assert [(r["runs"], r["replications"]) for r in table(tmp_path / "evaluations")] == [
        (4, 2),
        (2, 1),
    ]


def test_a_setting_of_the_training_cannot_be_changed(play, evaluate):
    run, _ = play("jamming", "guarded", 100, 20, attacker="dqn")
    for name in ("agent.learning_rate", "attacker.learning_rate"):
        with pytest.raises(UserError, match=f"trains nothing, so it cannot change {name}"):
            evaluate(run, **{name: 0.5})
    evaluate(run, **{"agent.credit": 3, "agent.learning_rate": 1e-3})
    rule = read_run(play("spoofing", "fixed", 0, 2)[0])
    assert plan_evaluation(rule, values={"agent.threshold": 0.05}).agents["defender"].settings
    online = read_run(play("intrusion", None, 0, 100, nodes=12, malicious=4)[0])
    assert plan_evaluation(online, values={"agent.step": 0.1}).phases[0].learn


def test_a_frozen_grid_is_never_mistaken_for_the_phase_that_learns(table, tmp_path):
    text = """
        scenario = "intrusion"
        agents = ["wpl-app"]
        seeds = 2
        eval_steps = 4000
        set = { nodes = 20, malicious = 15, head_share = 0.5 }
        evaluate.inspect_j = [0.000099, 0.0001, 0.000101]
    """
    run_plan(Campaign(text, from_here), tmp_path)
    learning, *frozen = table(tmp_path)
    assert len(frozen) == 3 and all("learning in eval=False" in row["setting"] for row in frozen)
    (missed,) = {row["missed_attack_rate"].mean for row in frozen}
    assert "learning in eval=True" in learning["setting"]
    assert learning["missed_attack_rate"].mean != missed
