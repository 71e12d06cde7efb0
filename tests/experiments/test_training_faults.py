"""Mistakes in agents and in their training end in a line that names the cause."""

import collections
import pickle
import resource
import time
import zipfile

import numpy as np
import pytest
import torch

import netduel
from netduel.experiments.execution import execute
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import UserError
from netduel.store.record import read_run

LATE = """
from netduel.ns3_scenarios.jamming import Jamming
class Late(Jamming):
    name, _held = "late", {}
    def read(self, message, last):
        asks, outcomes = super().read(message, last)
        held, self._held = self._held, outcomes
        return asks, held
"""
ENV = """
import subprocess, sys, time
import gymnasium, numpy as np
class Link(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Box(0, 1, (2,)), gymnasium.spaces.Discrete(2)
    def __init__(self, fault: str = "hang"):
        self.fault, self.t = fault, 0
    def reset(self, *, seed=None, options=None):
        return np.ones(2, np.float32), {}
    def step(self, action):
        self.t += 1
        if self.fault == "hang":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(999)"])
            open("child", "w").write(str(child.pid))
            child.wait()
            time.sleep(999)
        return np.float32([1, self.fault if self.t == 50 else 1]), float(action), False, False, {}
"""
AGENT = """
import collections, time
import numpy as np, torch
import netduel

class Base(netduel.Agent):
    def act(self, ask, explore):
        return [1] * self.role.nodes
    def learn(self, observation, action, outcome):
        self.learned = True

class Mine(Base):
    {}
"""


@pytest.fixture
def mine(tmp_path):
    def mine(body):
        (tmp_path / "mine.py").write_text(AGENT.format(body))
        return f"{tmp_path}/mine.py:Mine"

    (tmp_path / "env.py").write_text(ENV)
    return mine


@pytest.mark.parametrize("agent", ["dqn", "mjada"])
def test_the_learners_dodge_a_sweep_when_rewards_come_late(play, tmp_path, agent):
    (tmp_path / "late.py").write_text(LATE)
    _, record = play(f"{tmp_path}/late.py:Late", agent, 5000, 200)
    assert record["metrics"]["eval"]["success_rate"] > 0.97


@pytest.mark.parametrize("value", ["nan", "-inf"])
def test_an_observation_that_is_not_finite_names_its_step(play, mine, tmp_path, value):
    with pytest.raises(
        UserError, match=f"'dqn', step 50 of train: The observation .* is {value} at the index 1"
    ):
        play(f"{tmp_path}/env.py:Link", "dqn", 200, 5, fault=value)
    assert not list(tmp_path.glob("run-*"))


def test_a_training_that_diverges_never_becomes_a_result(play, mine):
    with pytest.raises(
        UserError, match=r"'Mine', after train: state_dict\(\)\['net'\]\['w'\] is no"
    ):
        play(
            "jamming",
            mine('state_dict = lambda self: {"net": {"w": torch.tensor([0.0]) / 0}}'),
            5,
            5,
        )
    assert play("jamming", mine('state_dict = lambda self: {"q": np.full(3, np.inf)}'), 5, 5)


@pytest.mark.parametrize(
    ("scenario", "asked", "message"),
    [
        (
            "spoofing",
            Request({"defender": "ddpg"}, steps=600),
            "only at step 20,000, but it trains for 600",
        ),
        ("spoofing", Request({"defender": "ddpg"}, {"change_at": 900}), "it trains for 900"),
        (
            "jamming",
            Request({"defender": "cycle", "attacker": "ppo"}, steps=255),
            "only at step 256",
        ),
        ("jamming", Request({}, {"agent.warm_up": 5}, steps=7), "only at step 8"),
        ("routing", Request(steps=0), "has no training"),
    ],
)
def test_a_learner_that_would_never_update_is_refused_before_it_starts(scenario, asked, message):
    with pytest.raises(UserError, match=message):
        resolve(scenario, asked)


def test_where_decisions_cannot_be_foreseen_it_fails_after_the_training(play, tmp_path):
    with pytest.raises(UserError, match="made no update in train, because it needs 200"):
        play("routing", "dtgr", 1, 1, nodes=10, area_m=600, warm_up_s=1)
    assert not list(tmp_path.iterdir())


def test_an_agent_that_learns_is_trained_by_default(play, mine):
    heads = mine(
        "act = lambda self, *_: self.rng.random(100) < (0.05 if 'learned' in vars(self) else 0.9)"
    )
    trained, untrained = (
        play("leach", heads, steps, battery_j=0.01)[1]["metrics"]["eval"]["last_death_round"]
        for steps in (None, 0)
    )
    assert trained > 2 * untrained
    assert [phase.name for phase in resolve("leach", Request()).phases] == ["eval"]


def test_numpy_keys_deques_and_sets_are_saved_and_come_back(play, mine):
    agent = mine(
        "state_dict = lambda self: {'q': {tuple(np.float32([0, 0.5])): np.float64(1)}, "
        "'last': collections.deque([np.int64(2)], 3), "
        "'seen': {(1, 2)}, 'back': np.arange(3)[::-1]}\n"
        "    def load_state_dict(self, state): self.state = state"
    )
    out, _ = play("jamming", agent, 10, 5)
    state = netduel.load_agent(out).state
    assert state.pop("back").tolist() == [2, 1, 0] and state["last"].maxlen == 3
    assert state == {"q": {(0, 0.5): 1}, "last": collections.deque([2]), "seen": {(1, 2)}}
    assert state["q"][tuple(np.float32([0, 0.5]))] == 1


def test_what_cannot_be_saved_is_refused_before_training_or_costs_no_metrics(play, mine, caplog):
    with pytest.raises(UserError, match=r"state_dict\(\)\['rule'\] holds a function"):
        play("jamming", mine("state_dict = lambda self: {'rule': lambda x: x}"), 10**8, 5)
    out, record = play(
        "jamming", mine("state_dict = lambda self: {'rule': self.learned and print}"), 5, 5
    )
    assert record["metrics"]["eval"] and not record["saved_agents"]
    assert "The metrics are kept, but 'Mine' is not saved: state_dict()['rule']" in caplog.text
    with pytest.raises(UserError, match="holds nothing of what 'Mine' learned"):
        plan_evaluation(read_run(out))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_an_agent_from_a_gpu_loads_and_a_missing_device_is_named(play, tmp_path):
    out, record = play("jamming", "dqn", 100, 20)
    with zipfile.ZipFile(out / "defender.pt") as file:
        members = {name: file.read(name) for name in file.namelist()}
    with zipfile.ZipFile(out / "defender.pt", "w") as file:
        for name, content in members.items():
            file.writestr(name, content.replace(b"X\x03\0\0\0cpu", b"X\x06\0\0\0cuda:0"))
    with pytest.raises((RuntimeError, pickle.UnpicklingError), match="CUDA"):
        torch.load(out / "defender.pt")
    text = (out / "run.json").read_text()
    (out / "run.json").write_text(text.replace('"device": null', '"device": "cuda"'))
    again = execute(plan_evaluation(read_run(out)), tmp_path / "again")
    assert again.metrics["eval"] == record["metrics"]["eval"]
    for device in ("cuda", "mps", "gpu", "meta"):
        with pytest.raises(UserError, match=f"'device' cannot be '{device}': .* no such device"):
            resolve("jamming", Request(values={"agent.device": device}))


def test_threads_are_one_unless_set(play):
    for values, threads in (({"agent.threads": 2}, 2), ({}, 1)):
        play("jamming", "dqn", 100, 1, attacker="dqn", **values)
        assert torch.get_num_threads() == threads


@pytest.mark.parametrize("who", ["agent", "environment", "campaign"])
def test_what_hangs_is_stopped_at_the_limit_with_its_processes(cli, mine, tmp_path, processes, who):
    stuck = mine(
        "def act(self, *_):\n        while True:\n"
        "            try: time.sleep(99)\n            except Exception: pass"
    )
    text = 'scenario = "env.py:Link"\nagents = ["random"]\nseeds = 1\ntimeout_s = 1'
    (tmp_path / "c.toml").write_text(text)
    words = {
        "agent": ["run", "jamming", "--agent", stuck, "--timeout=1"],
        "environment": ["run", "env.py:Link", "--timeout=1"],
        "campaign": ["campaign", "c.toml"],
    }
    began, done = time.monotonic(), cli(*words[who], "--out=out")
    said = done.stdout + done.stderr
    assert done.returncode == 1 and "made no step for 1 s" in said and "Traceback" not in said
    assert time.monotonic() - began < 60 and not list(tmp_path.rglob("*.checkpoint"))
    if who != "agent":
        assert not processes.is_alive(int((tmp_path / "child").read_text()))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("series = lambda self: None", r"step 1 of train: series\(\) must return a dict"),
        ("series = lambda self: np.ones(2)", r"series\(\) must return a dict"),
        ("series = lambda self: {'loss': None}", r"gave None for 'loss', which is not one number"),
        ("series = lambda self: {'q': np.ones(2)}", r"gave array\(\[1., 1.\]\) for 'q'"),
        ("class Settings:\n        rate = 1", r"as in class Settings\(netduel.Settings\)"),
        ("act = netduel.Agent.act", r"Mine in mine.py lacks act\(\)"),
        ("def __init__(self): pass", r"__init__ must take \(self, role, settings, rng\)"),
        ("def act(self, observation): pass", r"act must take \(self, ask, explore\)"),
        ("state_dict = lambda self: [1]", r"state_dict\(\) must return a dict"),
    ],
)
def test_a_mistake_in_an_agents_class_is_named(play, mine, body, message):
    with pytest.raises(UserError, match=message) as caught:
        play("jamming", mine(body), 5, 5)
    assert "\n" not in str(caught.value)


def test_running_out_of_memory_names_the_settings_that_take_it(cli):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))

    values = ["users=10", "agent.batch=4096", "agent.memory=64", "agent.hidden=256"]
    values.append("agent.warm_up=2")
    done = cli("run", "jamming", *(f"--set={v}" for v in values), "--out=out", preexec_fn=cap)
    assert done.returncode == 2 and done.stderr.count("\n") <= 2
    assert "Memory ran out" in done.stderr and "agent.batch" in done.stderr
