import dataclasses
import json
import shutil
from pathlib import Path

import pytest

import netduel
from netduel import registry
from netduel.experiments.plans import bench, bench_scores
from netduel.experiments.plans.duel import Duel
from netduel.experiments.plans.duel_file import compose
from netduel.experiments.runner import run_plan
from netduel.external.paths import from_here
from netduel.interface import UserError
from netduel.store import identity
from netduel.studies import catalogue, leaderboard, reproduction

ROOT = Path(__file__).parents[2]
STICKY = f"{ROOT}/examples/sticky.py:Sticky"
SHORT = netduel.Task(
    version=1,
    asks="",
    metric="success_rate",
    floor="random",
    ceiling=1.0,
    steps=40,
    eval_steps=60,
    seeds=2,
)


def test_a_preview_is_printed_among_the_published_rows_and_can_be_checked(cli, tmp_path):
    shutil.copy(ROOT / "examples/sticky.py", tmp_path)
    words = [
        "bench",
        "jamming",
        "--agent=sticky.py:Sticky",
        "--quick",
        "--task=paper",
        "--out=entry",
    ]
    done = cli(*words)
    assert done.returncode == 0, done.stderr
    rows = [line.split() for line in done.stdout.splitlines()]
    assert ["preview", "Sticky"] in [row[:2] for row in rows] and "MJADA" in done.stdout
    file = tmp_path / "entry/bench.json"
    entry = json.loads(file.read_text())
    own = entry["tasks"]["paper"]
    means = (
        netduel.load_runs(tmp_path / "entry")
        .groupby("agent", observed=True)["train.success_rate"]
        .mean()
    )
    assert own["score"]["mean"] == pytest.approx(means["Sticky"])
    spread = means["oracle"] - means["random"]
    assert own["position"] == pytest.approx((means["Sticky"] - means["random"]) / spread)
    assert "sticky.py" in own["code"]["defender"]["files"] and own["cpu_s"] > 0
    assert "9 kept from before" in cli(*words).stdout
    assert "whose agent is sticky.py:Sticky" in cli(*words, "--agent=follow").stderr

    (tmp_path / "sticky.py").unlink()
    assert ": identical." in cli("rerun", "entry", "--out=again").stdout
    plan = tmp_path / "entry/paper/campaign.toml"
    plan.write_text(plan.read_text().replace("steps = 3000", "steps = 3001"))
    assert "do not have the settings of the task" in cli("rerun", "entry", "--out=third").stderr


@pytest.mark.parametrize(
    ("seeds", "mean", "verdict"),
    [
        ([0.4, 0.5, 0.6], 0.5, "identical"),
        ([0.5, 0.6, 0.7], 0.6, "within its interval"),
        ([0.89, 0.9, 0.91], 0.9, "different"),
        ([0.4, 0.5, 0.6], 0.99, "different"),
    ],
)
def test_an_entry_is_judged_by_its_own_seeds(seeds, mean, verdict):
    found = {"mean": 0.5, "low": 0, "high": 1, "seeds": [0.4, 0.5, 0.6]}
    assert bench_scores.verdict(found | {"mean": mean, "seeds": seeds}, found) == verdict


def scores(task, agent, out):
    plan = bench.plan_of(bench.enter("jamming", agent, None, {}, False)[0], task)
    assert not run_plan(plan, out).failures
    return bench_scores.of_folder(task, plan, out, False)


def test_unseen_settings_are_averaged(tmp_path):
    task = dataclasses.replace(SHORT, unseen=[{"jammed": 0}, {"jammed": 6}], params={"users": 1})
    assert scores(task, "cycle", tmp_path)["cycle"]["score"]["seeds"] == [0.5, 0.5]


def test_a_pool_gives_the_worst_case(tmp_path):
    task = dataclasses.replace(SHORT, attacker="sweep", pool=["dqn", "reactive"], attack_steps=120)
    own = scores(task, "follow", tmp_path)["follow"]
    assert own["score"]["attacker"] == "reactive" and own["position"] < 0


@pytest.mark.parametrize(
    ("scenario", "agent", "values", "message"),
    [
        ("jamming", "dqn", {"users": 1}, "The tasks fix 'users'"),
        ("jamming", "oracle", {"agent.x": 1}, "another --name"),
    ],
)
def test_an_entry_cannot_change_the_task(scenario, agent, values, message):
    with pytest.raises(UserError, match=message):
        bench.enter(scenario, agent, None, values, False)


@pytest.mark.parametrize("scenario", registry.SCENARIOS)
def test_the_studies_campaigns_have_their_tasks_settings(scenario):
    for task in registry.scenario(scenario).tasks.values():
        ours = bench.plan_of(bench.enter(scenario, task.floor, None, {}, False)[0], task)
        if task.pool:
            study = Duel(compose(scenario, catalogue.duels(), False, {}), from_here)
        else:
            study = reproduction.campaigns_of(scenario, False)[task.published_in]
        for job in ours.jobs:
            spec = job.options[0]
            # A study may sweep further settings, and may go on to further evaluations.
            published = [
                dataclasses.replace(theirs, phases=theirs.phases[: len(spec.phases)])
                for other in study.jobs
                if (other.labels, other.stage, other.seed) == (job.labels, job.stage, job.seed)
                for theirs in other.options[:1]
            ]
            assert [] in [identity.changes(theirs, spec) for theirs in published]


def test_the_leaderboard_is_that_of_the_shipped_results():
    assert (ROOT / "docs/leaderboard.md").read_text() == leaderboard.markdown()
