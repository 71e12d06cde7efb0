"""A run records all the code and the files behind it, and only equal runs are ever pooled."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import gymnasium
import pytest

import netduel
from netduel import installed
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.runner import Choices, run_plan
from netduel.external.paths import beside
from netduel.interface import UserError

CHECKOUT = Path(__file__).parents[2]
HEAD = 'scenario = "jamming"\nsteps = 0\neval_steps = 20\n'
MINE = HEAD + 'agents = ["mine"]\nseeds = {}\n[agent.mine]\nuse = "mine.py:Mine"\n'
AGENT = """
import importlib, sys
from pathlib import Path
import numpy as np
import netduel

sys.path.insert(0, {library!r})
sys.path.append(str(Path(__file__).parent.parent / "common"))
import far
near = importlib.import_module("shared.near")

class Mine(netduel.Agent):
    class Settings(netduel.Settings):
        tables: list[Path] = []

    def __init__(self, *arguments):
        super().__init__(*arguments)
        import late
        self.channel = far.N + near.N + late.N + int(open("by-name.txt").read())
        self.channel += int(np.loadtxt(Path(__file__).with_name("beside.txt")))
        self.channel += sum(int(table.read_text()) for table in self.settings.tables)
        Path(".token").exists() and Path(".token").read_text()
        Path("own.log").write_text(str(self.rng.random()))
        Path("own.log").read_text()

    def act(self, ask, explore):
        return np.array([self.channel % 6 + 1, 0])
"""
USED = ["library/far.py", "common/shared/near.py", "project/late.py"]
USED += ["project/by-name.txt", "project/beside.txt", "project/listed.txt"]


def campaign(text, folder, out="out", **choices):
    return run_plan(Campaign(text, beside(folder / "c.toml")), folder / out, Choices(**choices))


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in USED:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("N = 1" if name.endswith(".py") else "1")
    (tmp_path / "project/mine.py").write_text(AGENT.format(library=str(tmp_path / "library")))
    (tmp_path / "project/.token").write_text("secret")
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def test_an_edit_to_anything_that_an_agent_used_is_refused_by_name(project, cli, table, tmp_path):
    text = MINE + 'set.tables = ["listed.txt"]'
    assert not campaign(text.format(2), project).failures
    for name in USED:
        file, before = tmp_path / name, (tmp_path / name).read_text()
        file.write_text(before.replace("1", "2"))
        named = "agent.tables" if "listed" in name else f"{file.name} has changed"
        with pytest.raises(UserError, match=f"(?s){named}.*--redo mine"):
            campaign(text.format(3), project)
        file.write_text(before)
    assert campaign(text.format(3), project).reused == 2
    assert [row["runs"] for row in table(project / "out")] == [3]

    kept = {file.name for file in (project / "out/inputs").rglob("*") if file.is_file()}
    assert {Path(name).name for name in USED} <= kept and not {".token", "own.log"} & kept
    (project / "out").rename(tmp_path / "out")
    for name in ("library", "common", "project"):
        shutil.rmtree(tmp_path / name)
    os.chdir(tmp_path)
    for source, out in (("out", "again"), ("again", "third")):
        done = cli("rerun", source, "--out", out)
        assert done.stdout.endswith("3 of 3 runs gave identical metrics.\n"), done
    assert not list(tmp_path.glob("out/**/own.log"))


def test_single_runs_around_an_edit_are_never_pooled(project, play, table, tmp_path):
    for seed, name in enumerate([None, *USED[:-1]]):
        if name:
            (tmp_path / name).write_text((tmp_path / name).read_text().replace("1", "7"))
        for repeat in range(2):
            play("jamming", "mine.py:Mine", 0, 5, 2 * seed + repeat)
    rows = table(*tmp_path.glob("run-*"))
    assert [row["runs"] for row in rows] == [2] * 6 and len({row["agent"] for row in rows}) == 6


CHOOSY = """
from pathlib import Path
import numpy as np
import netduel

class Mine(netduel.Agent):
    def reset(self):
        folder = Path(__file__).parent
        self.channel = int((folder / f"trace-{self.rng.integers(50)}.txt").read_text())
        if (folder / "override.txt").exists():
            self.channel = int((folder / "override.txt").read_text())

    def act(self, ask, explore):
        return np.array([self.channel, 0])
"""


def test_seeds_may_read_different_files_but_none_that_is_newer_than_the_others(tmp_path, table):
    (tmp_path / "mine.py").write_text(CHOOSY)
    for number in range(50):
        (tmp_path / f"trace-{number}.txt").write_text(str(number % 6))
    assert not campaign(MINE.format(2), tmp_path).failures
    assert not campaign(MINE.format(3), tmp_path).failures
    assert len(list(tmp_path.glob("out/inputs/**/trace-*"))) > 1
    for folder in ("out", "out/mine"):
        assert [(row["agent"], row["runs"]) for row in table(tmp_path / folder)] == [("mine", 3)]
    (tmp_path / "override.txt").write_text("1")
    (cause,) = campaign(MINE.format(4), tmp_path).failures.values()
    assert "override.txt was made or changed after" in cause and "--redo mine" in cause
    assert not campaign(MINE.format(4), tmp_path, redo=["mine"]).failures


@pytest.fixture
def clone(tmp_path):
    """A copy of netduel that may be edited, and a function that runs its command line."""
    package = tmp_path / "clone" / "netduel"
    shutil.copytree(installed.PACKAGE, package, ignore=shutil.ignore_patterns("*.h", "*.cc"))
    for part in installed.ROOT.iterdir():
        if not (package / part.name).exists():
            (package / part.name).symlink_to(part)
    env = os.environ | {"PYTHONPATH": f"{package.parent}:{sysconfig.get_path('purelib')}"}

    def command(*words):
        line = [sys.executable, "-S", "-m", "netduel", *words]
        return subprocess.run(line, cwd=tmp_path, env=env, capture_output=True, text=True)

    return package, command


@pytest.mark.long
def test_an_edit_to_a_built_in_learner_is_refused_and_reported_apart(clone, table, tmp_path):
    package, command = clone

    def append(name):
        (package / name).write_text((package / name).read_text() + "\nEDITED = 1\n")

    text = (
        'scenario = "jamming"\nagents = ["dqn", "cycle"]\nseeds = 2\nsteps = 1500\neval_steps = 99'
    )
    (tmp_path / "c.toml").write_text(text)
    assert command("campaign", "c.toml", "--out", "old").returncode == 0
    for name in ("analysis/stats.py", "py_agents/ddpg.py", "ns3_scenarios/leach/params.py"):
        append(name)
    assert "4 kept from before" in command("campaign", "c.toml", "--out", "old").stdout

    learner = package / "py_agents" / "dqn.py"
    source = learner.read_text()
    learner.write_text(source.replace(".argmax(", ".argmin("))
    assert learner.read_text() != source
    refused = command("campaign", "c.toml", "--out", "old").stderr
    assert "netduel/py_agents/dqn.py has changed" in refused and refused.endswith("--redo dqn\n")
    assert command("campaign", "c.toml", "--out", "new").returncode == 0
    good, cycle, broken = table(tmp_path / "old", tmp_path / "new")
    assert (good["runs"], broken["runs"], cycle["runs"], cycle["agent"]) == (2, 2, 2, "cycle")
    assert good["agent"] != broken["agent"] and good["agent"].startswith("dqn (code ")
    assert good["success_rate"].mean > 0.8 > 0.4 > broken["success_rate"].mean

    append("ns3_scenarios/jamming/params.py")
    refused = command("campaign", "c.toml", "--out", "new").stderr
    assert "scenario's netduel/ns3_scenarios/jamming/params.py has changed" in refused
    assert refused.endswith("--redo dqn --redo cycle\n")


def test_a_built_in_program_counts_only_the_sources_that_it_uses(tmp_path):
    for folder in ("bridge", "ns3_scenarios", "scripts"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)

    def listed():
        out = tmp_path / "sources.json"
        subprocess.run([sys.executable, tmp_path / "scripts/list_sources.py", out], check=True)
        return json.loads(out.read_text())

    before, models = listed(), tmp_path / "ns3_scenarios" / "models"
    assert before == json.loads((installed.PROGRAMS / "sources.json").read_text())
    (models / "new").mkdir()
    (models / "new" / "new.cc").write_text('#include "ns3_scenarios/models/jammer/jammer.h"')
    assert listed() == before
    (models / "jammer" / "jammer.cc").write_text("")
    after = listed()
    assert {name for name in before if before[name] != after[name]} == {
        "jamming",
        "leach",
        "intrusion",
        "wifi",
    }


def test_a_users_subclass_records_the_built_in_code_and_the_libraries_that_it_uses(play, tmp_path):
    source = "import scipy\nfrom netduel.py_agents.mjada import Mjada\nclass Mine(Mjada): pass"
    (tmp_path / "mine.py").write_text(source)
    used = play("jamming", f"{tmp_path}/mine.py:Mine", 100, 1)[1]["config"]["code"]["defender"]
    assert {"netduel/py_agents/mjada.py", "netduel/py_agents/dqn.py"} <= used["installed"].keys()
    assert "netduel/py_agents/ddpg.py" not in used["installed"]
    assert used["installed"]["scipy"] == sys.modules["scipy"].__version__


def test_a_view_plays_an_attacker_as_its_file_now_is(tmp_path):
    source = "import netduel\nfrom aim import AIM\nclass J(netduel.Agent):\n    act = lambda *_: {}"

    def reward():
        with gymnasium.make("netduel/jamming", attacker=f"{tmp_path}/jam.py:J") as env:
            env.reset(seed=1)
            return env.step([1, 2])[1]

    (tmp_path / "aim.py").write_text("AIM = [0, 5]")
    (tmp_path / "jam.py").write_text(source.format("[0, 1]"))
    assert reward() == 0
    (tmp_path / "jam.py").write_text(source.format("AIM"))
    assert reward() == 0.5
    (tmp_path / "aim.py").write_text("AIM = [4, 5]\n")
    assert reward() == 1


PROGRAM = """
#include "bridge/bridge.h"
int Value();
int main()
{
    netduel::Link link;
    link.AddSeries("time_s");
    auto clock = link.AddSeries("clock"), shown = link.AddSeries("value");
    link.Open();
    *clock = 1;
    *shown = Value();
    link.Finish();
}
"""
DESCRIPTION = """
from gymnasium import spaces
import netduel

class SCENARIO(netduel.Scenario):
    name, version, unit, steps, eval_steps = "mine", 1, "steps", 0, 1
    program, Params, write = "program", netduel.Settings, None
    headline = curves = ("value",)
    labels = {"value": "Value"}
    roles = lambda self: {"defender": netduel.Role(1, spaces.Discrete(1), spaces.Discrete(1))}
    read = lambda *_: ({}, {})
    metrics = lambda self, series, totals: {"value": series["value"][0]}
"""
STARTS_A_PROGRAM = """
import pathlib, subprocess
import gymnasium

class Env(gymnasium.Wrapper):
    def __init__(self):
        super().__init__(gymnasium.make("CartPole-v1"))
        shell = f"{pathlib.Path(__file__).with_name('waits')}; true"  # as ./ns3 run, a grandchild
        self.child = subprocess.Popen(shell, shell=True, stdin=-1, stdout=-1)
        self.child.stdout.readline()

    def close(self):
        self.child.communicate()
"""


def test_a_rebuilt_library_of_a_users_program_is_refused_and_names_its_ns3(tmp_path):
    def build(name, source, *options):
        command = ["g++", "-std=c++20", "-x", "c++", "-", "-o", name, *options]
        subprocess.run(command, input=source, text=True, cwd=tmp_path, check=True)

    library, link = (
        "libns3.37-core-default.so",
        ["-L.", "-lns3.37-core-default", "-Wl,-rpath,$ORIGIN"],
    )
    build(library, "int Value() { return 1; }", "-shared", "-fPIC")
    build("program", PROGRAM, f"-I{installed.INCLUDE}", *link)
    waits = (
        '#include <cstdio>\nint Value(); int main() { puts(""); fflush(0); getchar(); Value(); }'
    )
    build("waits", waits, *link)
    (tmp_path / "scenario.py").write_text(DESCRIPTION)
    (tmp_path / "env.py").write_text(STARTS_A_PROGRAM)
    texts = {
        out: f'scenario = "{scenario}"\nagents = ["random"]\nseeds = 1\nsteps = 0\neval_steps = 1'
        for out, scenario in (("own", "./"), ("started", "env.py:Env"))
    }
    for out, text in texts.items():
        assert not campaign(text, tmp_path, out).failures
        record = json.loads((tmp_path / out / "random/seed-1/run.json").read_text())
        assert record["versions"]["ns3"] == library
        assert campaign(text, tmp_path, out).reused == 1
    build(library, "int Value() { return 2; }", "-shared", "-fPIC")
    for out, text in texts.items():
        with pytest.raises(UserError, match=f"{library} has changed"):
            campaign(text, tmp_path, out)


def test_an_environment_without_ns3_names_none(play, tmp_path):
    (tmp_path / "env.py").write_text(
        "import gymnasium\nmake = lambda: gymnasium.make('Acrobot-v1')"
    )
    assert "ns3" not in play(f"{tmp_path}/env.py:make", "random", 0, 1)[1]["versions"]
    assert play("jamming", "random", 0, 1)[1]["versions"]["ns3"] == "3.44.post0"


@pytest.mark.parametrize("folder", ["lab-1.0.dist-info", "lab.egg-info"])
def test_a_search_for_plug_ins_reads_none_of_the_users_data(folder, play, tmp_path, monkeypatch):
    """torch makes one at a process's first update, and finds whatever is on PYTHONPATH."""
    source = """
import importlib.metadata, netduel
class Mine(netduel.Agent):
    def act(self, ask, explore):
        assert importlib.metadata.entry_points(group="lab")
        return [0, 1]
"""
    (tmp_path / "mine.py").write_text(source)
    (tmp_path / "libraries" / folder).mkdir(parents=True)
    (tmp_path / "libraries" / folder / "METADATA").write_text("Name: lab\nVersion: 1.0\n")
    (tmp_path / "libraries" / folder / "entry_points.txt").write_text("[lab]\ntool = lab:tool\n")
    monkeypatch.syspath_prepend(tmp_path / "libraries")
    _, record = play("jamming", f"{tmp_path}/mine.py:Mine", 0, 2)
    assert "mine.py" in json.dumps(record) and folder not in json.dumps(record)


def test_a_file_that_changes_during_a_run_equals_neither_of_its_states(play, tmp_path):
    source = """
import pathlib, subprocess, netduel
class Mine(netduel.Agent):
    def act(self, ask, explore):
        file = pathlib.Path(__file__).with_name("channel.txt")
        if ask.id == 2:
            subprocess.run(f"grep -q 2 {file} || echo 2 > {file}", shell=True)
        return [int(file.read_text()), 0]
"""
    (tmp_path / "mine.py").write_text(source)
    (tmp_path / "channel.txt").write_text("1\n")
    runs = [
        play("jamming", f"{tmp_path}/mine.py:Mine", 0, n, seed)[0] for seed, n in enumerate([5] * 3)
    ]
    first, second, third = netduel.load_runs(*runs).identity
    assert first != second == third
