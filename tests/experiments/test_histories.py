"""Random histories of run, edit, resume and evaluate, each followed by a report.

The truth does not come from netduel. The environment and the agent write the versions of their own
code and data, now and in training, into the digits of one metric.
"""

import json
import random
import statistics
from collections import defaultdict
from pathlib import Path

import pytest

from netduel.analysis.comparable import entries_of, without_repeats
from netduel.analysis.report.results import sections_for
from netduel.analysis.runs import collect
from netduel.experiments.execution import execute
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.experiments.runner import Choices, run_plan
from netduel.external.paths import beside
from netduel.interface import UserError
from netduel.store.record import read_run

ENV = """
import gymnasium, numpy as np
from rules import VERSION

class Env(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Box(0, 1e12, (1,), np.float64)
    headline, deterministic, steps, eval_steps = ("mean_truth", "mean_noise"), True, 1, 1

    def __init__(self, level=1):
        self.seen = np.array([10.0 * VERSION + level])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.seen, {}

    def step(self, action):
        return self.seen, 0, True, False, {"truth": action[0], "noise": self.np_random.random()}
"""
AGENT = """
import pathlib, netduel, helper

class Mine(netduel.Agent):
    def act(self, ask, explore):
        data = int(pathlib.Path(__file__).with_name("data.txt").read_text())
        self.now = 1000 * helper.VERSION + 100 * data + float(ask.observation[0, 0])
        return [[self.now if explore else 10_000 * self.trained + self.now]]

    def learn(self, *_):
        self.trained = self.now

    def state_dict(self):
        return {"trained": self.trained}

    def load_state_dict(self, state):
        self.trained = state["trained"]
"""
CAMPAIGN = """
scenario = "env.py:Env"
agents = ["mine.py:Mine"]
seeds = {seeds}
sweep.level = {levels}
"""


class History:
    def __init__(self, folder, seed):
        self.folder, self.results, self.rng = folder, folder / "results", random.Random(seed)
        (folder / "env.py").write_text(ENV)
        (folder / "mine.py").write_text(AGENT)
        for name in ("rules.py", "helper.py", "data.txt"):
            self.edit(name, 1)

    def finished(self):
        return sorted(file.parent for file in self.results.rglob("run.json"))

    def new_folder(self):
        return self.results / f"single-{len(self.finished())}"

    def edit(self, name=None, version=None):
        name = name or self.rng.choice(["rules.py", "helper.py", "data.txt"])
        version = version or self.rng.randint(1, 2)
        (self.folder / name).write_text(f"VERSION = {version}" if ".py" in name else str(version))

    def run(self):
        agents, level = {"defender": f"{self.folder}/mine.py:Mine"}, self.rng.randint(1, 2)
        request = Request(agents, {"level": level}, self.rng.randint(1, 3))
        execute(resolve(f"{self.folder}/env.py:Env", request), self.new_folder())

    def resume(self):
        text = CAMPAIGN.format(
            seeds=self.rng.sample([1, 2, 3], 2), levels=self.rng.choice([[1], [1, 2]])
        )
        redo = ["mine.py:Mine"] if self.rng.random() < 0.3 else []
        out, before = self.results / self.rng.choice("ab"), self.finished()
        try:
            assert not run_plan(
                Campaign(text, beside(self.folder / "c")), out, Choices(redo=redo)
            ).failures
        except UserError as error:
            assert "has changed" in str(error) and self.finished() == before
            return
        versions = {self.truth(run.folder) // 10 % 1000 for run in collect([out]).runs}
        assert len(versions) == 1, "a campaign has mixed two versions"

    def evaluate(self):
        values = self.rng.choice([{}, {"level": 1}, {"level": 2}])
        source, seed = self.rng.choice(self.finished()), self.rng.choice([None, 7, 8])
        execute(plan_evaluation(read_run(source), values=values, seed=seed), self.new_folder())

    @staticmethod
    def record(folder):
        return json.loads((Path(folder) / "run.json").read_text())

    def truth(self, folder):
        return self.record(folder)["metrics"]["eval"]["mean_truth"]

    def report(self):
        found = collect([self.results])
        results, provenance = sections_for(found)
        named = next(t.frame for t in provenance.tables if t.name == "left-out")
        left_out = {Path(folder) for folder in named.get("folder", [])}
        rows = defaultdict(list)
        for entry in without_repeats(entries_of(found.runs))[0]:
            rows[entry.label, json.dumps(entry.world, sort_keys=True)].append(entry.run.folder)

        for run in self.finished():
            places = sum(run in members for members in rows.values())
            assert places + bool(left_out & {run, *run.parents}) == 1, run
        expected = []
        for (label, _), members in rows.items():
            (truth,) = {self.truth(run) for run in members}
            by_agent = defaultdict(list)
            for record in map(self.record, members):
                seed = record.get("trained_in", record)["seed"]
                by_agent[seed].append(record["metrics"]["eval"]["mean_noise"])
            noise = statistics.fmean(map(statistics.fmean, by_agent.values()))
            expected.append((truth, label, len(members), len(by_agent), pytest.approx(noise)))
        table = results.tables[0].frame.to_dict("records")
        shown = [
            (r["mean_truth"].mean, r["agent"], r["runs"], r["mean_noise"].n, r["mean_noise"].mean)
            for r in table
        ]
        assert sorted(shown) == sorted(expected, key=lambda row: row[:2])
        # Nothing is kept apart without a reason, and no two rows look alike.
        assert len({(row[0], row[1].partition(" (")[0]) for row in shown}) == len(shown)
        assert len({(row.get("setting"), row["agent"]) for row in table}) == len(table)


@pytest.mark.parametrize("seed", range(8))
def test_every_row_has_one_identity_and_every_run_one_place(tmp_path, seed):
    history = History(tmp_path, seed)
    history.run()
    for _ in range(16):
        steps = [history.run, history.edit, history.resume, history.evaluate]
        history.rng.choice(steps)()
        history.report()
