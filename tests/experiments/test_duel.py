import json
import shutil
from pathlib import Path

import pytest
import torch
from scipy import stats

import netduel
from netduel import registry
from netduel.analysis.report.duel import DuelReport
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.duel import Duel
from netduel.experiments.plans.duel_file import compose, parse
from netduel.experiments.plans.rerun import compare, plan_rerun
from netduel.experiments.runner import finished_in, run_plan
from netduel.external.paths import from_here
from netduel.interface import UserError
from netduel.store.published import published_duel
from netduel.studies.catalogue import duels

TINY = {"seeds": 1, "steps": 150, "attack_steps": 150, "match_steps": 20, "eval_steps": 30}


def duel(scenario="jamming", values=None, **options):
    cast = {"agents": ["dqn"], "scripted": ["sweep"], "attackers": ["dqn"]}
    return Duel(compose(scenario, duels(), False, values or {}, **TINY | cast | options), from_here)


@pytest.mark.long
def test_a_learner_breaks_a_fixed_pattern_and_gains_nothing_on_uniform_hopping(cli, tmp_path):
    cast = ["--agent=cycle", "--agent=random", "--scripted=sweep", "--attacker=dqn"]
    lengths = ["--attack-steps=2000", "--match-steps=200", "--eval-steps=2000", "--seeds=4"]
    done = cli("duel", "jamming", *cast, *lengths, "--out=duel")
    assert done.returncode == 0, done.stderr
    results = json.loads((tmp_path / "duel" / "duel.json").read_text())
    cycle, uniform, keyed = results["defenders"]
    assert results["reference"]["value"] == pytest.approx(2 / 3)
    assert cycle["scripted"]["mean"] == pytest.approx(2 / 3, abs=0.001)
    assert cycle["worst"]["attacker"] == "dqn/cycle" and cycle["worst"]["mean"] < 0.1
    assert cycle["gap"]["mean"] == pytest.approx(2 / 3 - cycle["worst"]["mean"], abs=0.001)
    assert uniform["scripted"]["mean"] == pytest.approx(5 / 9, abs=0.025)
    assert min(uniform["own"]["mean"], uniform["worst"]["mean"]) > 5 / 9 - 0.025
    assert (cycle["verdict"], keyed["verdict"], cycle["online"]) == ("worse", None, None)
    assert keyed["worst"]["mean"] == pytest.approx(2 / 3, abs=0.025)
    assert [*results["cross_play"]["random"]] == ["sweep", "dqn/cycle", "dqn/random", "dqn/keyed"]
    assert len(netduel.load_runs(tmp_path / "duel")) == 3 * 4 * 4
    assert "from one side only" in (tmp_path / "duel" / "report.html").read_text()
    assert (tmp_path / "duel" / "figures" / "cross-play.pdf").exists()


def test_defenders_are_frozen_and_a_duel_resumes_and_reruns(tmp_path):
    out, tiny = tmp_path / "duel", duel()
    first = run_plan(tiny, out)
    assert not first.failures and first.reused == 0

    def weights(folder):
        return torch.load(out / folder / "seed-1" / "defender.pt")["network"]["0.weight"]

    trained = weights("training/dqn/sweep")
    assert weights("attacks/dqn%2Fsweep/dqn").equal(trained)
    assert weights("matches/dqn%2Fsweep/dqn+dqn").equal(trained)
    assert not weights("training/dqn/dqn").equal(trained)
    assert not weights("online/dqn%2Fsweep/dqn").equal(trained)

    results = tiny.results(finished_in(out))
    assert run_plan(tiny, out).reused == first.runs
    shutil.rmtree(out / "attacks" / "dqn+dqn")
    assert 0 < run_plan(tiny, out).reused <= first.runs - 4  # its matches and its final too
    assert tiny.results(finished_in(out)) == results

    with pytest.raises(UserError, match=r"train\.length was 150, now 160"):
        run_plan(duel(steps=160), out)
    with pytest.raises(UserError, match="holds a duel"):
        run_plan(Campaign('scenario = "jamming"\nagents = ["random"]\nseeds = 1', from_here), out)
    run_plan(plan_rerun(out, tmp_path / "again"), tmp_path / "again")
    assert compare(out, tmp_path / "again") == (15, {}, [])


def test_the_verdict_takes_each_defender_as_it_is_deployed(tmp_path):
    plan = duel(agents=["dqn", "oracle"], seeds=3)
    run_plan(plan, tmp_path)
    rows = {row["defender"]: row for row in plan.results(finished_in(tmp_path))["defenders"]}
    safe, learner = rows["keyed"]["worst"]["seeds"], rows["dqn/sweep"]
    assert (learner["deployed"], rows["oracle"]["deployed"]) == ("online", "frozen")
    for row, worst in ((learner, learner["online"]["worst"]), (rows["oracle"],) * 2):
        test = stats.ttest_rel(worst.get("worst", worst)["seeds"], safe)
        expected = "level" if test.pvalue > 0.05 else "better" if test.statistic > 0 else "worse"
        assert row["verdict"] == expected
        assert row["lead"]["low"] == pytest.approx(max(-1, test.confidence_interval().low))


def test_settings_reach_one_agent_alone():
    values = {"agent.big.hidden": 64, "attacker.dqn.hidden": 8}
    found = {
        (role, agent.label.partition("/")[0].partition("+")[0], agent.settings.get("hidden"))
        for job in duel(agents=["dqn", "big=dqn"], values=values).jobs
        for role, agent in job.options[0].agents.items()
    }
    expected = {("defender", "dqn", 32), ("defender", "big", 64), ("attacker", "dqn", 8)}
    assert {entry for entry in found if entry[2]} == expected


@pytest.mark.parametrize("scenario", duels())
@pytest.mark.parametrize("quick", [False, True])
def test_each_scenarios_own_duel_is_valid(scenario, quick):
    assert Duel(compose(scenario, duels(), quick, {}), from_here).request.preview == quick


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scenario": "leach"}, "leach has no duel.*: deception, intrusion, jamming"),
        ({"attackers": ["reactive"]}, "needs an attacker that learns"),
        ({"scripted": ["mjada"]}, "'mjada' learns"),
        ({"agents": ["dqn", "dqn"]}, "Two defenders are named 'dqn'"),
        ({"agents": ["dqm"]}, "Did you mean 'dqn'"),
        ({"steps": 0}, "need --steps above 0"),
    ],
)
def test_a_duel_that_cannot_be_played_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        duel(**options)


def test_a_learner_that_saves_nothing_cannot_be_frozen(tmp_path):
    source = "import netduel\nclass Mine(netduel.Agent):\n    act = learn = lambda *_: None\n"
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(UserError, match="has no state_dict"):
        duel(agents=[f"{tmp_path}/mine.py:Mine"])


@pytest.mark.parametrize("scenario", duels())
def test_the_published_duels_are_those_of_this_code(scenario):
    root = Path(__file__).parents[2]
    results = published_duel(scenario)
    kind = registry.scenario(scenario)
    assert results["scenario"]["version"] == kind(kind.Params()).results_version()
    request = parse(compose(scenario, duels(), False, {}))
    assert results["request"] == request.model_dump(mode="json")
    assert DuelReport(results).markdown() in (root / "docs" / "duels.md").read_text()
