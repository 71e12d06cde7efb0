"""Scenarios by path, on a description that brings its own simulation and so needs no program."""

import pytest

import netduel
from netduel.analysis.report.page import write_report
from netduel.analysis.report.results import sections_for
from netduel.analysis.runs import collect
from netduel.experiments.execution import execute
from netduel.experiments.plans.duel import Duel
from netduel.experiments.plans.duel_file import compose
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.experiments.runner import run_plan
from netduel.external.paths import from_here
from netduel.interface import UserError
from netduel.store.record import read_run

DESCRIPTION = """
import numpy as np
from gymnasium import spaces
import netduel
from netduel.ns3_scenarios.runtime.simulation import Step
from prize import PRIZE

class Table:
    starts_afresh = True

    def __init__(self, kind, options):
        pass

    def reset(self, params, seed, phase, episode=0, length=None):
        self.scenario, self.clock, self.length = Guess(params), 0, length or phase.length
        self.roles, self.rng = self.scenario.roles(), np.random.default_rng(seed)
        return self.report({}, {})

    def step(self, actions):
        self.clock += 1
        outcome = netduel.Outcome(self.clock - 1, np.ones(1), np.zeros((1, 1), np.float32))
        return self.report({r: [outcome] for r in self.roles}, {"won": PRIZE + self.rng.random()})

    def report(self, outcomes, series):
        asks = {r: netduel.Ask(self.clock, np.zeros((1, 1), np.float32)) for r in self.roles}
        totals = {} if self.clock == self.length else None
        return Step(self.clock, self.clock, asks, outcomes, series, totals)

    def close(self):
        pass

class Guess(netduel.Scenario):
    name, version, unit, steps, eval_steps = "guess", 1, "turns", 5, 5
    headline = curves = ("won",)
    labels = {"won": "Won"}
    read = write = None

    class Params(netduel.Settings):
        sides: int = 1

    simulation_class = Table

    def roles(self):
        role = netduel.Role(1, spaces.Box(0, 1, (1,)), spaces.Discrete(2))
        return dict.fromkeys(["defender", "attacker"][: self.params.sides], role)

    def metrics(self, series, totals):
        return {"won": series["won"].mean()}

SCENARIO = Guess
"""


@pytest.fixture(autouse=True)
def folder(tmp_path):
    (folder := tmp_path / "guess").mkdir()
    (folder / "scenario.py").write_text(DESCRIPTION)
    (folder / "prize.py").write_text("PRIZE = 10")
    return folder


def won(record):
    return int(record["metrics"]["eval"]["won"])


def test_an_edit_counts_at_once_and_is_never_pooled(play, folder):
    first, before = play(str(folder), None)
    (folder / "prize.py").write_text("PRIZE = 20")
    second, after = play(f"{folder}/scenario.py:SCENARIO", None)
    assert (won(before), won(after)) == (10, 20)
    assert before["scenario"]["name"] == "guess"
    assert len(netduel.load_runs(first, second)) == 2  # a repeat would be left out


def test_evaluate_follows_a_moved_scenario(play, tmp_path, folder):
    run, record = play(str(folder), "dqn", steps=100)
    moved = folder.rename(tmp_path / "moved")
    with pytest.raises(UserError, match="pass --scenario"):
        plan_evaluation(read_run(run))
    spec = plan_evaluation(read_run(run), scenario=str(moved))
    again = execute(spec, tmp_path / "again")
    assert again.metrics["eval"] == record["metrics"]["eval"]


def test_the_general_agents_play_where_they_fit(play, cli, folder):
    assert play(str(folder), None, sides=2)[1]["agents"] == dict.fromkeys(
        ["defender", "attacker"], "random"
    )
    with pytest.raises(UserError, match=r"'ddpg' needs .* acts in Discrete\(2\)"):
        resolve(str(folder), Request({"defender": "ddpg"}))
    listed = cli("list", "./guess").stdout
    assert "dqn" in listed and "sides" in listed and "ddpg" not in listed


def test_the_views_take_a_path(folder):
    env = netduel.parallel_env(str(folder), steps=1, sides=2)
    env.reset(seed=1)
    _, rewards, _, truncated, _ = env.step(dict.fromkeys(env.agents, 0))
    assert rewards == {"defender_0": 1, "attacker_0": 1} and all(truncated.values())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("SCENARIO = Guess", "", "sets no SCENARIO"),
        ("SCENARIO = Guess", "SCENARIO = 3", "must be a subclass of netduel.Scenario"),
        ("read = write = None", "", r"Guess in scenario.py lacks read\(\), write\(\)"),
        ('("won",)', '("won")', "headline must be a tuple"),
        ('{"won": "Won"}', "{}", "measures lacks 'won'"),
        ("sides: int = 1", "sides: int = 1; seed: int = 1", "use the name 'seed'"),
        ('["defender", "attacker"]', '["defendr"]', "Did you mean 'defender'"),
    ],
)
def test_a_faulty_description_is_named(folder, old, new, message):
    (folder / "scenario.py").write_text(DESCRIPTION.replace(old, new))
    with pytest.raises(UserError, match=message):
        resolve(str(folder), Request())


def test_a_folder_without_its_dot_gets_a_hint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=r"write \./guess"):
        resolve("guess", Request())


def test_a_metric_named_as_a_column_gives_way_or_is_refused(play, folder):
    description = folder / "scenario.py"
    description.write_text(DESCRIPTION.replace('return {"won":', 'return {"seed": 0.5, "won":'))
    (row,) = netduel.load_runs(play(str(folder), None, seed=3)[0]).to_dict("records")
    assert (row["seed"], row["eval.seed"]) == (3, 0.5)
    description.write_text(DESCRIPTION.replace("won", "steps"))
    with pytest.raises(UserError, match="use the name 'steps'"):
        play(str(folder), None)


def test_a_report_names_a_headline_metric_that_is_missing(play, folder, tmp_path):
    (folder / "scenario.py").write_text(DESCRIPTION.replace('return {"won":', 'return {"wom":'))
    page = write_report(sections_for(collect([play(str(folder), None)[0]])), tmp_path / "report")
    assert "No run measured won" in page.read_text()


@pytest.mark.parametrize(
    ("prize", "status", "said", "lines"),
    [
        ("PRIZE = = 1", 2, "invalid syntax (prize.py, line 1)", 1),
        ("raise PermissionError(13, 'mine')", 1, 'prize.py", line 1', 6),
    ],
)
def test_a_fault_in_the_users_code_shows_their_lines_only(cli, folder, prize, status, said, lines):
    (folder / "prize.py").write_text(prize)
    done = cli("run", "./guess", "--out", "out")
    assert done.returncode == status and said in done.stderr
    assert done.stderr.count("\n") == lines


def test_a_duel_on_an_environment_that_ignores_its_seed_is_refused(folder, tmp_path):
    dueling = """
    checks_seeds = True
    duel_score = lambda self: netduel.DuelScore("won")
SCENARIO ="""
    (folder / "scenario.py").write_text(DESCRIPTION.replace("\nSCENARIO =", dueling))
    cast = {"agents": ["random"], "scripted": ["random"], "attackers": ["dqn"], "seeds": 2}
    duel = Duel(compose(str(folder), {}, False, {"sides": 2}, **cast), from_here)
    with pytest.raises(UserError, match="identical trajectories"):
        run_plan(duel, tmp_path / "out")
