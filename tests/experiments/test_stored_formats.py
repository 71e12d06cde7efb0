"""What a release stored must open in every later one. Never regenerate the folders in data/."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import torch

import netduel
from netduel import registry
from netduel.analysis.report.page import write_report
from netduel.analysis.report.results import sections_for
from netduel.analysis.runs import collect
from netduel.cli.replay import replay
from netduel.experiments import saved_agents
from netduel.experiments.execution import execute
from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.duel import Duel
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.experiments.plans.rerun import compare, plan_rerun
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.experiments.runner import Choices, finished_in, run_plan
from netduel.external.paths import beside, from_here
from netduel.interface import UserError
from netduel.store.published import has_published_runs, published_runs
from netduel.store.record import from_record, read_run, to_record

DATA = Path(__file__).parents[1] / "data"
RUNS = sorted(str(file.parent.relative_to(DATA)) for file in DATA.rglob("run.json"))
# The built-in agents' runs, and one of each other kind.
PLAYED = [run for run in RUNS if run.startswith(("0.3.0/agents/", "0.3.0/evaluation", "format-1"))]
PLAYED += ["0.3.0/campaign/dqn/seed-2", "0.3.0/duel/matches/dqn%2Fsweep/dqn+dqn/seed-1"]


@pytest.fixture
def stored(tmp_path):
    return lambda name: shutil.copytree(DATA / name, tmp_path / Path(name).name)


@pytest.mark.parametrize("name", RUNS)
def test_every_stored_run_loads_whole(name):
    raw = json.loads((DATA / name / "run.json").read_text())
    (row,) = netduel.load_runs(DATA / name).to_dict("records")
    config = raw["config"]
    expected = {"agent": raw["agents"]["defender"], "seed": raw["seed"], **config["params"]}
    expected |= {f"agent.{k}": v for k, v in config["agents"]["defender"]["settings"].items()}
    for phase, metrics in raw["metrics"].items():
        prefix = "" if phase == "eval" else f"{phase}."
        expected |= {prefix + k: v for k, v in metrics.items() if v is not None}
    assert {key: row[key] for key in expected} == expected
    assert row["steps"] == raw.get("trained_in", row)["steps"]
    steps = pd.read_parquet(DATA / name / "steps.parquet")
    assert netduel.load_steps(DATA / name)[steps.columns].astype(steps.dtypes).equals(steps)

    run = read_run(DATA / name)
    again = from_record(json.loads(json.dumps(to_record(run))), name)
    assert (again.spec, again.metrics) == (run.spec, run.metrics)
    files = dict(config["files"].values())
    code = {f.path: f.digest for part in run.spec.code.values() for f in part.files.values()}
    assert run.spec.files | code == files


@pytest.mark.parametrize("name", PLAYED)
def test_a_stored_run_is_evaluated_and_replayed(name, tmp_path, capsys):
    run = read_run(DATA / name)
    again = execute(plan_evaluation(run), tmp_path / "again")
    assert again.spec.training_steps() == run.spec.training_steps()
    # Those that learn in eval go on from where they ended, and a match has streams of its own.
    if not (run.spec.phase("eval").learn or run.spec.phase("eval").streams):
        new, old = (pd.Series(each.metrics["eval"], dtype=float) for each in (again, run))
        # There may be further metrics now, and another processor may round differently.
        pd.testing.assert_series_equal(new[old.index], old, rtol=1e-5)
        new, old = (pd.read_parquet(each.folder / "steps.parquet") for each in (again, run))
        old = old[old.phase == "eval"].dropna(axis=1, how="all").drop(columns="phase")
        # The same actions, and so the same steps.
        pd.testing.assert_frame_equal(new[old.columns], old.reset_index(drop=True), rtol=1e-4)
    replay(DATA / name, tmp_path / "replay.html")
    assert (tmp_path / "replay.html").exists()
    said, is_outdated = capsys.readouterr().out, again.spec.scenario != run.spec.scenario
    assert ("did not give the run's numbers" in said) == is_outdated
    assert ("version has changed" in said) == is_outdated


@pytest.mark.parametrize("scenario", [*filter(has_published_runs, registry.SCENARIOS)])
def test_a_stored_run_has_every_parameter_that_is_set_today(scenario):
    """Otherwise it would count as a run with other settings."""
    today = resolve(scenario, Request()).params
    for run in published_runs(scenario):
        assert {name for name in today if today[name] is not None} <= run.spec.params.keys()


def test_all_stored_results_are_reported_together(tmp_path):
    sections = sections_for(collect([DATA]))
    for section in sections:
        section.plots[1:] = []  # they are slow, and much alike
    assert "netduel 0.1.0" in write_report(sections, tmp_path).read_text()
    shown = {s.title: set(s.tables[0].frame.agent) for s in sections[:-1]}
    assert "informed (netduel 0.3.0)" not in shown["deception"]
    assert "informed (given the model)" in shown["deception"]
    assert "pi (given the model)" in shown["intrusion"]


@pytest.mark.parametrize("name", ["campaign", "informed", "duel"])
def test_a_stored_campaign_reruns_from_its_own_copies(name, tmp_path):
    source, out = DATA / "0.3.0" / name, tmp_path / "again"
    assert not run_plan(plan_rerun(source, out), out, Choices(is_rerun=True)).failures
    count, different, changed = compare(source, out)
    # Today's learners start from other weights.
    assert count == len(netduel.load_runs(source)) and all("dqn" in run for run in different)
    assert not changed


def test_a_stored_agent_of_the_users_is_evaluated_from_where_it_lies_now(tmp_path):
    source = DATA / "0.3.0" / "informed"
    run, moved = read_run(source / "informed/seed-1"), source / "inputs/informed.py"
    spec = plan_evaluation(run, {"defender": f"{moved}:Informed"})
    assert execute(spec, tmp_path / "again").metrics == run.metrics


def test_a_stored_campaign_keeps_its_runs_and_never_pools_them_with_new_ones(stored):
    out = stored("format-1")
    text = (out / "campaign.toml").read_text().replace("seeds = 1", "seeds = 3")
    summary = run_plan(Campaign(text, from_here), out)
    assert (summary.runs, summary.reused, summary.of_releases) == (3, 1, 1)
    table = sections_for(collect([out]))[0].tables[0].frame
    assert table[["agent", "runs"]].to_numpy().tolist() == [
        ["mjada (netduel 0.1.0)", 1],
        ["mjada", 2],
    ]


def test_a_stored_tuning_stands_but_takes_no_trials_of_other_code(stored):
    out = stored("0.3.0/campaign")
    text, locate = (out / "campaign.toml").read_text(), beside(out / "inputs" / "grid.toml")
    assert run_plan(Campaign(text.replace("seeds = 2", "seeds = 3"), locate), out).reused == 6
    with pytest.raises(UserError, match=r"(?s)computed by netduel 0\.3\.0.*--redo dqn"):
        run_plan(Campaign(text.replace("1e-2]", "1e-2, 0.1]"), locate), out)
    (out / "inputs" / "helper.py").write_text("STRIDE = 3")
    with pytest.raises(UserError, match=r"helper\.py has changed"):
        run_plan(Campaign(text, locate), out)


def test_a_stored_duel_gives_its_results_but_takes_no_seeds_of_other_code(stored):
    out = stored("0.3.0/duel")
    text, before = (out / "campaign.toml").read_text(), json.loads((out / "duel.json").read_text())
    duel = Duel(text, from_here)
    summary = run_plan(duel, out)
    assert summary.reused == summary.runs == 18
    results = duel.results(finished_in(out))
    assert results["cross_play"] == before["cross_play"]
    assert [d["gap"] for d in results["defenders"]] == [d["gap"] for d in before["defenders"]]
    with pytest.raises(UserError, match=r"(?s)computed by netduel 0\.3\.0.*--redo dqn"):
        run_plan(Duel(text.replace("seeds = 1", "seeds = 2"), from_here), out)


def test_a_stored_dtgr_values_hops_as_torchs_layers_do():
    agent = LoadedRun(resolve("routing", Request())).players()["defender"].agent
    saved_agents.restore(agent, DATA / "agents" / "dtgr.pt")
    rows = torch.rand(20, 10, generator=torch.Generator().manual_seed(0))
    expected, weights = rows[:, :5], torch.load(DATA / "agents" / "dtgr.pt")["average"]
    for layer in (0, 2, 4):
        expected = expected.relu() @ weights[f"{layer}.weight"][0] + weights[f"{layer}.bias"][0]
    assert agent.values(rows.numpy()) == pytest.approx(10 * expected.numpy().ravel(), abs=1e-4)
