import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import netduel
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.runner import Choices, run_plan
from netduel.external.paths import beside
from netduel.interface import UserError

WITH_SLURM = ["unshare", "--net", sys.executable, Path(__file__).with_name("slurm_cluster.py")]
NETDUEL = [sys.executable, "-m", "netduel"]
AGENT = """
import os, pathlib, time
import numpy as np
import netduel
from helper import FIRST

class Mine(netduel.Agent):
    class Settings(netduel.Settings):
        gap: int = 1
        fault: str = ""

    def act(self, ask, explore):
        if ask.id == 5 and pathlib.Path(os.environ.get("ARMED", "/nonexistent")).exists():
            pathlib.Path(os.environ["ARMED"] + "-" + self.settings.fault).touch()
            faults = {"raise": lambda: 1 / 0, "crash": os.abort, "hang": lambda: time.sleep(999)}
            faults.get(self.settings.fault, str)()
        return FIRST + (np.random.randint(6) + self.settings.gap * np.arange(self.role.nodes)) % 6
"""
HEAD = 'scenario = "jamming"\nsteps = 50\neval_steps = 200\n'
MINE = '[agent.mine]\nuse = "code/mine.py:Mine"\n'
GRID = HEAD + 'agents = ["random", "mine"]\nseeds = 2\n[sweep]\nusers = [2, 3]\n' + MINE
HANGS = GRID + 'set = { fault = "hang" }\n'


@pytest.fixture(autouse=True)
def own_code(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "mine.py").write_text(AGENT)
    (tmp_path / "code" / "helper.py").write_text("FIRST = 1")


@pytest.fixture
def run(tmp_path):
    def run(text, out="out", **options):
        return run_plan(
            Campaign(text, beside(tmp_path / "c.toml")), tmp_path / out, Choices(**options)
        )

    return run


@pytest.fixture
def armed(tmp_path):
    """An environment in which the agent's fault fires, for as long as the file exists."""
    (tmp_path / "armed").touch()
    return os.environ | {"ARMED": str(tmp_path / "armed")}


def metrics(folder):
    files = sorted(folder.glob("[!s.]*/**/run.json"))
    return {str(f.parent.relative_to(folder)): json.loads(f.read_text())["metrics"] for f in files}


def test_only_what_is_missing_runs_and_a_smaller_grid_hides_the_rest(run, tmp_path):
    assert run(GRID.replace("[2, 3]", "[2]")).reused == 0
    kept = tmp_path / "out/users=2/mine/seed-1/run.json"
    before = kept.read_bytes()
    summary = run(GRID.replace("seeds = 2", "seeds = [1, 2, 7]"))
    assert (summary.runs, summary.reused, summary.failures) == (12, 4, {})
    assert kept.read_bytes() == before
    assert run(GRID).left_out == 4
    with pytest.warns(UserWarning, match="users=3/mine/seed-7: It is not in its campaign's"):
        runs, steps = netduel.load_runs(tmp_path / "out"), netduel.load_steps(tmp_path / "out")
    assert len(runs) == 8 and len(steps) == 8 * 250
    means = steps[steps.phase == "eval"].groupby("run", observed=True).success.mean()
    assert means[runs.run].tolist() == pytest.approx(runs.success_rate.tolist())


def test_old_and_new_results_never_mix(run, tmp_path):
    run(GRID)
    before = metrics(tmp_path / "out")
    with pytest.raises(UserError, match=r"params\.jammed was 2, now 1"):
        run(GRID + "[set]\njammed = 1")
    with pytest.raises(UserError, match=r"(?s)agent\.gap was 1, now 2.*--redo mine"):
        run(GRID + "set = { gap = 2 }")
    (tmp_path / "code" / "helper.py").write_text("FIRST = 0")
    with pytest.raises(UserError, match=r"defender's helper\.py has changed"):
        run(GRID, redo=["random"])
    assert metrics(tmp_path / "out") == before
    assert next((tmp_path / "out/inputs").rglob("helper.py")).read_text() == "FIRST = 1"

    assert run(GRID, redo=["mine"]).reused == 4
    (aside,) = (tmp_path / "out/set-aside").iterdir()
    assert metrics(aside) == {name: values for name, values in before.items() if "mine" in name}
    runs = netduel.load_runs(tmp_path / "out")
    assert (runs.silent_share > 0).tolist() == (runs.agent == "mine").tolist()

    file = tmp_path / "out/users=2/random/seed-1/run.json"
    record = json.loads(file.read_text())
    file.write_text(json.dumps(record | {"scenario": {"name": "jamming", "version": 0}}))
    with pytest.raises(UserError, match=r"version was 0"):
        run(GRID)


def test_a_folder_of_other_things_is_refused(run):
    with pytest.raises(UserError, match="already holds something"):
        run(GRID, out="code")


def test_tuning_uses_its_own_seeds_and_the_winner_is_reported(run, tmp_path):
    text = HEAD + 'agents = ["mine"]\nseeds = 2\n[tuning]\nseeds = 2\n' + MINE
    text += "tune = { gap = [0, 1, 6] }"  # a gap of 0 or 6 always collides
    assert run(text).runs == 8 and run(text).reused == 8
    runs = netduel.load_runs(tmp_path / "out")
    assert runs[["seed", "agent.gap"]].to_numpy().tolist() == [[1, 1], [2, 1]]
    assert set(netduel.load_runs(tmp_path / "out/tuning").seed) == {-1, -2}
    (tuned,) = json.loads((tmp_path / "out/campaign.json").read_text())["tuning"]
    assert (tuned["trials"], tuned["chosen"]) == (3, {"gap": 1})


def test_one_training_is_evaluated_on_a_grid(run, tmp_path):
    run(HEAD + 'agents = ["oracle"]\nseeds = 1\n[evaluate]\njammed = [5, 6]')
    rows = netduel.load_runs(tmp_path / "out", evaluations=True)
    assert rows[["jammed", "success_rate"]].to_numpy().tolist() == [[2, 1], [5, 0.5], [6, 0]]


def test_failures_are_recorded_and_tried_again(cli, tmp_path, armed):
    faults = ["raise", "crash", "hang"]
    text = HEAD + f"agents = {[*faults, 'random']}\nseeds = 1\ntimeout_s = 4\n"
    for fault in faults:
        text += f'[agent.{fault}]\nuse = "code/mine.py:Mine"\nset.fault = "{fault}"\n'
    (tmp_path / "c.toml").write_text(text)
    result = cli("campaign", "c.toml", "--out", "out", env=armed)
    assert result.returncode == 1 and "3 failed" in result.stdout
    runs = netduel.load_runs(tmp_path / "out")
    assert runs.status.tolist() == ["failed"] * 3 + ["ok"] and runs.success_rate.count() == 1
    for cause, expected in zip(
        runs.cause, ["mine.py", "signal 6", "no step for 4 s"], strict=False
    ):
        assert expected in cause
    assert cli("campaign", "c.toml", "--out", "out").returncode == 0
    assert not [*tmp_path.rglob("failure.json"), *tmp_path.rglob(".partial-*")]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_campaign_resumes_to_the_same_metrics(run, tmp_path, armed, processes, how):
    (tmp_path / "c.toml").write_text(HANGS)
    command = [*NETDUEL, "campaign", "c.toml", "--out", "out", "--jobs", "1"]
    first = subprocess.Popen(
        command, cwd=tmp_path, env=armed, stderr=subprocess.PIPE, start_new_session=True
    )
    processes.wait_until((tmp_path / "armed-hang").exists)
    with pytest.raises(UserError, match="Another campaign is running"):
        run(HANGS)
    family = processes.below(first.pid)
    (os.kill if how == signal.SIGKILL else os.killpg)(first.pid, how)
    assert b"Traceback" not in first.communicate(timeout=60)[1]
    processes.wait_for_end(family)
    assert run(HANGS, at_once=2).reused == 2
    run(HANGS, "whole", at_once=1)
    assert metrics(tmp_path / "out") == metrics(tmp_path / "whole")
    assert len(metrics(tmp_path / "out")) == 8 and not list(tmp_path.rglob(".partial-*"))


def test_rerun_needs_only_the_folder_and_notices_a_difference(run, cli, tmp_path):
    run(GRID.replace("[2, 3]", "[2]"))
    shutil.rmtree(tmp_path / "code")
    (tmp_path / "out").rename(tmp_path / "moved")
    result = cli("rerun", "moved", "--out", "a")
    assert result.returncode == 0 and "4 of 4 runs gave identical" in result.stdout

    file = tmp_path / "moved/users=2/mine/seed-2/run.json"
    record = json.loads(file.read_text())
    record["metrics"]["eval"]["success_rate"] = 2
    record["versions"]["torch"] = "1.2.3"
    file.write_text(json.dumps(record))
    assert "Install torch==1.2.3" in cli("rerun", "moved", "--out", "b").stderr
    result = cli("rerun", "moved", "--out", "b", "--any-version")
    assert result.returncode == 1 and "seed-2: eval.success_rate was 2" in result.stdout


@pytest.mark.skipif(
    not (shutil.which("slurmctld") and os.geteuid() == 0),
    reason="needs root and Slurm's daemons",
)
def test_slurm_notices_a_cancelled_job_and_gives_the_local_metrics(run, tmp_path, armed):
    text = HANGS.replace("[2, 3]", "[2]").replace("seeds = 2", "seeds = 1")
    text += '[slurm]\npartition = "main"\ntime_min = 7\nmemory_gb = 1.5'
    (tmp_path / "c.toml").write_text(text)
    script = """
        "$@" & campaign=$!
        until [ -e armed-hang ] && [ -d out/users=2/random/seed-1 ]; do
            kill -0 $campaign || exit 9; sleep 0.2
        done
        squeue --noheader --format '%P %l %m' | head -n 1 > queue
        scancel --user root
        wait $campaign; echo $? > status
        cp out/users=2/mine/seed-1/failure.json .
        rm armed; "$@"
    """
    (tmp_path / "submitit.py").write_text("raise SystemExit('A job must not import this file.')")
    installed = Path(sys.executable).with_name("netduel")
    command = [installed, "campaign", "c.toml", "--out", "out", "--slurm"]
    cluster = ["bash", "-c", script, "-", *command]
    subprocess.run([*WITH_SLURM, *cluster], cwd=tmp_path, env=armed, check=True, timeout=300)
    assert (tmp_path / "queue").read_text().split() == ["main", "7:00", "1.50G"]
    assert (tmp_path / "status").read_text() == "1\n"
    assert "cancelled" in json.loads((tmp_path / "failure.json").read_text())["cause"]
    run(text, "local")
    assert metrics(tmp_path / "out") == metrics(tmp_path / "local") != {}
