"""What holds for every study."""

import dataclasses
import json
import math
import re
from pathlib import Path

import pytest

import netduel
from netduel import registry
from netduel.analysis.stats import Estimate
from netduel.cli.reproduce import reproduce
from netduel.experiments.provenance import versions
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import UserError
from netduel.store.published import published_claims, published_runs
from netduel.store.record import Run, write_run
from netduel.studies import catalogue, claims, reproduction

ROOT = Path(__file__).parents[2]
PUBLISHED = [path.parent.name for path in sorted(ROOT.glob("netduel/studies/*/results.json.gz"))]


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (1.1, 1.9, "holds"),
        (0.9, 1.5, "inconclusive"),
        (0, 3, "inconclusive"),
        (0, 0.9, "fails"),
        (2.1, math.inf, "fails"),
        (math.nan, math.nan, "inconclusive"),
    ],
)
def test_a_verdict_goes_by_the_whole_interval(low, high, verdict):
    finding = claims.between(Estimate(1.5, low, high, 5), 1, 2)
    assert finding.verdict == verdict
    assert claims.fitted(finding).verdict == ("fitted" if verdict == "holds" else verdict)


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_published_results_are_those_of_this_code(name):
    runs, judged = published_runs(name), published_claims(name)
    for spec in (run.spec for run in runs if run.spec.seed == 1):
        kind = registry.scenario(spec.scenario.name)
        described = kind(kind.Params.model_construct(**spec.params))
        assert described.results_version() == spec.scenario.version
    assert {claim["id"] for claim in judged} == {claim.id for claim in catalogue.study(name).claims}
    page = (ROOT / "docs" / "papers" / f"{name}.md").read_text()
    assert reproduction.claims_markdown(judged) in page
    full, quick = (reproduction.campaigns_of(name, quick) for quick in (False, True))
    data = catalogue.study(name).data_part
    parts = {*full, *([data.name] if data else [])}
    assert {run.campaign for run in runs} == parts >= quick.keys()


def test_a_preview_judges_what_it_ran_and_says_what_it_is(tmp_path, monkeypatch):
    tiny = {"sweep": {"agents": ["mjada", "dqn"], "seeds": 2, "steps": 120, "eval_steps": 20}}
    study = dataclasses.replace(catalogue.study("jamming"), quick=tiny)
    monkeypatch.setattr(catalogue, "study", lambda name: study)
    reproduce("jamming", tmp_path, quick=True)
    found = {claim["id"]: claim for claim in json.loads((tmp_path / "claims.json").read_text())}
    assert [*found["J2a"]] == [
        "id",
        "claim",
        "paper",
        "measured",
        "low",
        "high",
        "seeds",
        "verdict",
    ]
    runs = netduel.load_runs(tmp_path)
    assert found["J2a"]["measured"] == runs["train.success_rate"][runs.agent == "mjada"].mean()
    assert (found["J6a"]["verdict"], found["J6a"]["measured"]) == ("inconclusive", None)
    page = (tmp_path / "report.html").read_text()
    assert "This is a preview" in page and "our reconstruction" in page
    with pytest.raises(UserError, match="holds a preview"):
        reproduce("jamming", tmp_path)


def test_an_own_agent_stands_beside_the_published_baselines(play):
    out, record = play("jamming", f"{ROOT}/examples/sticky.py:Sticky", 15000, 5000, seed=2)
    runs = netduel.load_runs(out, baselines=True)
    agents = "Sticky mjada dqn ppo guarded follow keyed robust random oracle"
    assert list(runs.agent) == agents.split()
    assert set(runs.seed) == {2} and record["metrics"]["eval"]["success_rate"] > 0.99
    assert netduel.load_curves(out, baselines=True).agent.nunique() == 10

    other, _ = play("jamming", "random", 10, 5000)
    with pytest.raises(UserError, match="steps is 15000 there, 10 here"):
        netduel.load_runs(other, baselines=True)


@pytest.mark.parametrize(
    ("scenario", "agent", "expected"),
    [
        ("leach", f"{ROOT}/examples/energy_aware_heads.py:EnergyAware", "leach direct leach-c"),
        ("routing", "trust-greedy", "dtgr qngpsr gpsr qgeo trust-greedy trust-score aodv olsr"),
        ("routing", "dtgr", "dtgr qngpsr gpsr qgeo trust-greedy trust-score aodv olsr"),
    ],
)
def test_every_published_agent_of_the_world_gets_a_marked_row(
    scenario, agent, expected, table, tmp_path
):
    # Only its settings matter here, and a whole run takes minutes.
    spec = resolve(scenario, Request({"defender": agent}))
    write_run(tmp_path, Run(spec, versions(), cause="It was not run."))
    own, *published = table(tmp_path, baselines=True)
    assert own["agent"] == spec.label and "setting" not in own
    names = dict(
        re.fullmatch(r"(\S+) \(published (.*)\)", row["agent"]).groups() for row in published
    )
    assert names.keys() == set(expected.split()) and len(names) == len(published)
    assert names[expected.split()[2]] == "0.4.0" and all(row["runs"] == 1 for row in published)
