"""A run that is stopped and continued equals one that was left alone."""

import dataclasses
import json
import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from netduel.experiments.execution import RunOptions, execute
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.experiments.resumable import Resumable
from netduel.interface import UserError

NETDUEL = [sys.executable, "-m", "netduel"]
FIELD = {"nodes": 12, "head_share": 0.25}
SWARM = {"nodes": 12, "area_m": 700, "warm_up_s": 1, "agent.warm_up": 20}
STAGES = {"stage_s": 10, "pool": 8, "chains": [0], "agent.warm_up": 9, "agent.random_steps": 9}
BUILT_IN = {
    "jamming": Request(
        {"defender": "guarded", "attacker": "ppo"},
        {"attacker.rollout": 50, "layout": "field"},
        steps=200,
        eval_steps=50,
        episode_steps=70,
        vary={"field_m": "20..60"},
        vary_layout=True,
    ),
    "leach": Request({"defender": "ppo"}, FIELD | {"agent.rollout": 8}, 1, 30, 10),
    "intrusion": Request({}, FIELD | {"malicious": 4, "batch": 20}, 1, 0, 800),
    "spoofing": Request({"defender": "ddpg-fast"}, {"agent.warm_up": 9, "change_at": 20}, 1, 30, 8),
    "routing": Request({"defender": "dtgr"}, SWARM, 1, 4, 2),
    "deception": Request({}, STAGES | {"episode_stages": 4}, 1, 24, 8),
}
AGENT = """
import random
import numpy as np, torch
import netduel
from helper import Memory

SEEN = []

class Mine(netduel.Agent):
    counts = {}

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.memory = Memory()

    def act(self, ask, explore):
        SEEN.append(ask.id)
        self.counts[ask.id % 3] = self.counts.get(ask.id % 3, 0) + 1
        self.memory.total += random.random() + np.random.random() + torch.rand(1).item()
        with (self.run_info.folder / "log.txt").open("a") as log:
            print(self.run_info.label, self.run_info.seed, ask.id, file=log)
        choice = int(self.memory.total + len(SEEN) + self.counts[0]) % 2
        return [choice] * self.role.nodes

    def run_ended(self, metrics):
        (self.run_info.folder / "end.txt").write_text(str(metrics and [*metrics]))

class Unpicklable(Mine):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.rule = lambda: 0
"""
ENVS = """
import os, gymnasium
def make():  # the wrapper carries its statistics from one episode to the next
    return gymnasium.wrappers.NormalizeObservation(gymnasium.make("CartPole-v1"))
def noisy():
    env = make()
    return gymnasium.wrappers.TransformReward(env, lambda reward: os.urandom(1)[0])
def declared():
    return noisy()
declared.repeatable = False
"""


def contents(folder):
    files = {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}
    return files | {"run.json": json.loads(files["run.json"]) | {"timing": None}}


@pytest.fixture
def stopped(monkeypatch):
    """Computes a run until Ctrl-C comes, after so many more steps."""

    def stopped(spec, out, steps, options=None):
        left, step = iter(range(steps, -(10**6), -1)), Resumable.step

        def interrupting(self, actions):
            if not next(left):
                signal.raise_signal(signal.SIGINT)
            return step(self, actions)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Resumable, "step", interrupting)
            execute(spec, out, options=options)
        assert not out.exists()

    return stopped


@pytest.fixture
def own_code(tmp_path):
    (tmp_path / "mine.py").write_text(AGENT)
    (tmp_path / "helper.py").write_text("class Memory:\n    total = 0")
    (tmp_path / "envs.py").write_text(ENVS)

    def reload():
        """As a new process would have it."""
        from netduel.external import modules

        modules._loaded.clear()

    return reload


@pytest.mark.parametrize("scenario", BUILT_IN)
def test_in_every_scenario_a_run_continues_to_the_same_files(scenario, stopped, tmp_path, caplog):
    spec, options = resolve(scenario, BUILT_IN[scenario]), RunOptions(pcap=True)
    execute(spec, tmp_path / "alone", options=options)
    steps = len(pd.read_parquet(tmp_path / "alone" / "steps.parquet"))
    for share in (0, 0.35, 0.5):
        stopped(spec, tmp_path / "out", int(share * steps), options)
    execute(spec, tmp_path / "out", options=options)
    assert contents(tmp_path / "out") == contents(tmp_path / "alone")
    assert caplog.text.count("Continuing from") == 3 and "starts again" not in caplog.text
    assert sorted(path.name for path in tmp_path.iterdir()) == ["alone", "out"]


@pytest.mark.parametrize("scenario", ["jamming", "leach", "spoofing", "routing", "deception"])
def test_on_a_gpu_a_run_continues_to_the_same_files(scenario, gpu, stopped, tmp_path, caplog):
    request = BUILT_IN[scenario]
    values = {**request.values, "agent.device": gpu}
    spec = resolve(scenario, dataclasses.replace(request, values=values))
    execute(spec, tmp_path / "alone")
    steps = len(pd.read_parquet(tmp_path / "alone" / "steps.parquet"))
    stopped(spec, tmp_path / "out", steps // 2)
    execute(spec, tmp_path / "out")
    assert contents(tmp_path / "out") == contents(tmp_path / "alone")
    assert "Continuing from" in caplog.text and "starts again" not in caplog.text


@pytest.mark.parametrize("scenario", ["jamming", "envs.py:make"])
def test_a_users_agent_continues_with_all_of_its_state(
    scenario, own_code, stopped, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("netduel.experiments.journal.BLOCK_ENTRIES", 7)
    monkeypatch.setattr("netduel.experiments.recorder.BLOCK_ROWS", 11)
    spec = resolve(scenario, Request({"defender": "mine.py:Mine"}, {}, 5, 90, 60))
    execute(spec, tmp_path / "alone")
    for steps in (50, 70):
        own_code()
        stopped(spec, tmp_path / "out", steps)
    own_code()
    execute(spec, tmp_path / "out")
    files = contents(tmp_path / "out")
    assert files == contents(tmp_path / "alone") and "starts again" not in caplog.text
    assert files["defender/log.txt"].startswith(b"Mine 5 0\n")
    assert files["defender/end.txt"] == b"['train', 'eval']"


def test_a_changed_run_refuses_to_continue(own_code, stopped, tmp_path):
    def spec(**values):
        return resolve(
            "jamming", Request({"defender": f"{tmp_path}/mine.py:Mine"}, values, 1, 20, 5)
        )

    out = tmp_path / "out"
    stopped(spec(), out, 10)
    with pytest.raises(UserError, match=r"(?s)out\.checkpoint.*jammed was 2, now 1.*remove that"):
        execute(spec(jammed=1), out)
    with pytest.raises(UserError, match="without --pcap"):
        execute(spec(), out, options=RunOptions(pcap=True))
    before = (tmp_path / "helper.py").read_text()
    (tmp_path / "helper.py").write_text(before + "\n")
    with pytest.raises(UserError, match=r"helper\.py has changed"):
        execute(spec(), out)
    (tmp_path / "helper.py").write_text(before)
    assert execute(spec(), out).metrics

    (theirs := tmp_path / "other.checkpoint").mkdir()
    (theirs / "notes").write_text("mine")
    with pytest.raises(UserError, match="is in the way"):
        execute(spec(), tmp_path / "other")
    assert (theirs / "notes").read_text() == "mine"


@pytest.mark.parametrize(
    ("scenario", "agent", "reason"),
    [
        ("jamming", "mine.py:Unpicklable", "cannot be pickled"),
        ("envs.py:declared", "random", "does not repeat"),
    ],
)
def test_a_run_that_cannot_continue_is_told_at_its_start(
    scenario, agent, reason, own_code, stopped, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    stopped(resolve(scenario, Request({"defender": agent}, {}, 1, 20, 5)), tmp_path / "out", 0)
    assert "it cannot be continued" in caplog.text and reason in caplog.text
    assert not list(tmp_path.glob("out*"))


def test_a_scenario_that_does_not_repeat_starts_again(own_code, stopped, tmp_path, caplog):
    spec = resolve(f"{tmp_path}/envs.py:noisy", Request({}, {}, 1, 40, 5))
    stopped(spec, tmp_path / "out", 30)
    execute(spec, tmp_path / "out")
    assert "did not repeat its steps" in caplog.text
    assert pd.read_parquet(tmp_path / "out/steps.parquet").clock.tolist() == [
        *range(1, 41),
        *range(1, 6),
    ]


GATED = """
import os, pathlib, time, netduel
class Mine(netduel.Agent):
    total = 0
    def act(self, ask, explore):
        if ask.id >= 100 and os.environ.get("SLOW"):
            pathlib.Path(os.environ["SLOW"]).touch()
            time.sleep(0.05)
        self.total += self.rng.integers(9)
        return [self.total % 7, 1]
"""


@pytest.mark.parametrize(
    ("command", "how"),
    [
        ("run", signal.SIGINT),
        ("run", signal.SIGTERM),
        ("campaign", signal.SIGINT),
        ("campaign", signal.SIGKILL),
    ],
)
def test_the_same_command_continues_after_a_signal(command, how, cli, tmp_path, processes):
    (tmp_path / "mine.py").write_text(GATED)
    text = (
        'scenario = "jamming"\nagents = ["mine.py:Mine"]\nseeds = 1\nsteps = 3000\neval_steps = 9\n'
    )
    (tmp_path / "c.toml").write_text(text + ("checkpoint_s = 0.1" if how == signal.SIGKILL else ""))
    single = ["run", "jamming", "--agent=mine.py:Mine", "--steps=3000", "--eval-steps=9"]
    words = [*(single if command == "run" else ["campaign", "c.toml"]), "--out=out"]
    env = os.environ | {"SLOW": str(tmp_path / "slow")}
    first = subprocess.Popen(
        [*NETDUEL, *words], cwd=tmp_path, env=env, stderr=-1, text=True, start_new_session=True
    )
    processes.wait_until((tmp_path / "slow").exists)
    time.sleep(0.5)
    family = processes.below(first.pid)
    os.killpg(first.pid, how)
    said = first.communicate(timeout=60)[1]
    processes.wait_for_end(family)
    assert how == signal.SIGKILL or ("The work is kept" in said and first.returncode == 130)
    if command == "campaign":
        (tmp_path / "c.toml").write_text(text.replace("3000", "3001"))
        assert "train.length was 3000, now 3001" in cli(*words).stderr
        (tmp_path / "c.toml").write_text(text)

    done = cli(*words)
    assert done.returncode == 0 and "Continuing from step 1" in done.stderr
    (steps,) = tmp_path.rglob("steps.parquet")
    execute(
        resolve("jamming", Request({"defender": f"{tmp_path}/mine.py:Mine"}, {}, 1, 3000, 9)),
        tmp_path / "alone",
    )
    assert steps.read_bytes() == (tmp_path / "alone/steps.parquet").read_bytes()
    assert not list(tmp_path.rglob("*.checkpoint"))
