import json
import os
import signal
import subprocess
import sys

import pytest

SHORT = ["--agent", "random", "--steps", 20, "--eval-steps", 20]


def test_run_then_evaluate(cli, tmp_path):
    result = cli("run", "jamming", *SHORT, "--set", "users=3", "--out", "runs/[a]")
    assert result.returncode == 0 and "success_rate" in result.stdout and "[a]" in result.stdout
    assert cli("evaluate", "runs/[a]", "--set", "jammer=random", "--out", "b").returncode == 0
    params = json.loads((tmp_path / "b" / "run.json").read_text())["config"]["params"]
    assert (params["users"], params["jammer"]) == (3, "random")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "jaming", "--out", "x"], "Did you mean 'jamming'"),
        (["run", "jamming", "--agent", "mjda", "--out", "x"], "Did you mean 'mjada'"),
        (["run", "jamming", *SHORT, "--out", "full"], "already holds something"),
        (["run", "jamming", *SHORT, "--out", "full/notes/x"], "full/notes"),
        (["evaluate", "full", "--out", "x"], "not a run folder"),
        (["list", "folow"], "Did you mean 'follow'"),
    ],
)
def test_a_mistake_ends_in_one_line(cli, tmp_path, words, message):
    (tmp_path / "full").mkdir()
    (tmp_path / "full" / "notes").write_text("keep")
    result = cli(*words)
    assert result.returncode == 2 and message in result.stderr and result.stderr.count("\n") == 1
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["full", "notes"]


def test_list_shows_parameters(cli):
    assert "mjada" in cli("list").stdout
    assert "from 2 to 32" in cli("list", "jamming", env=os.environ | {"COLUMNS": "200"}).stdout


@pytest.mark.parametrize(("victim", "status"), [("agent", 130), ("simulator", 1)])
def test_an_interrupted_run_leaves_no_result(tmp_path, processes, victim, status):
    command = [sys.executable, "-m", "netduel", "run", "jamming", "--agent", "random"]
    run = subprocess.Popen(
        [*command, "--steps", "9999999", "--out", "x"], cwd=tmp_path, stderr=subprocess.PIPE
    )
    processes.wait_until(lambda: len(processes.below(run.pid)) == 2)
    simulators = processes.below(run.pid)
    os.kill(*((run.pid, signal.SIGINT) if victim == "agent" else (simulators[1], signal.SIGKILL)))
    assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == status
    assert {path.name for path in tmp_path.iterdir()} <= {"x.checkpoint"}
    processes.wait_for_end(simulators)
