import contextlib
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import settings

from netduel.analysis.report.results import sections_for
from netduel.analysis.runs import collect
from netduel.experiments.execution import RunOptions, execute
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def play(tmp_path):
    """Runs a scenario in this process. Gives the run's folder and its record."""

    def play(
        scenario, agent, steps=0, eval_steps=None, seed=1, attacker=None, pcap=False, **values
    ):
        agents = {"defender": agent, "attacker": attacker}
        out = tmp_path / f"run-{len(list(tmp_path.glob('run-*')))}"
        execute(
            resolve(scenario, Request(agents, values, seed, steps, eval_steps)),
            out,
            options=RunOptions(pcap=pcap),
        )
        return out, json.loads((out / "run.json").read_text())

    return play


@pytest.fixture
def at_once():
    """The settings with which an agent learns from its first steps, as a short run needs."""

    def at_once(scenario, agent=None):
        own = resolve(scenario, Request({"defender": agent})).agents["defender"].settings
        soon = {"warm_up": 1, "update_every": 1, "rollout": 2}
        return {f"agent.{name}": value for name, value in soon.items() if name in own}

    return at_once


@pytest.fixture
def gpu():
    """The torch device of a test that needs a GPU. `pytest -k on_a_gpu` runs these tests."""
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a GPU")
    return "cuda"


@pytest.fixture
def cli(tmp_path):
    """Runs the command line in a scratch folder."""

    def cli(*words, **options):
        command = [sys.executable, "-m", "netduel", *map(str, words)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=300, **options
        )

    return cli


@pytest.fixture
def table():
    """The rows of a report's first table on some folders, as dicts."""

    def table(*folders, baselines=False):
        return sections_for(collect(folders, baselines))[0].tables[0].frame.to_dict("records")

    return table


class Processes:
    @staticmethod
    def below(pid):
        found = []
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                for child in map(int, file.read_text().split()):
                    found += [child, *Processes.below(child)]
        return found

    @staticmethod
    def is_alive(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    @staticmethod
    def wait_until(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return result

    @staticmethod
    def wait_for_end(pids):
        Processes.wait_until(lambda: not any(map(Processes.is_alive, pids)), 20)


@pytest.fixture
def processes():
    return Processes
