import contextlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import netduel  # noqa: F401


def rounds(**counts):
    probe = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc", "true"]
    if subprocess.run(probe).returncode:
        pytest.skip("needs user namespaces")
    script = Path(__file__).with_name("rounds.py")
    words = [f"{kind}={count}" for kind, count in counts.items()]
    done = subprocess.run([sys.executable, script, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_each_kind_of_fault_loses_nothing():
    tally = rounds(campaign=9, run=6)
    assert len(tally.splitlines()) == 15 and "resumed" in tally


@pytest.mark.long
def test_each_kind_of_fault_costs_a_bench_or_a_data_set_nothing():
    tally = rounds(bench=7, dataset=9)
    assert len(tally.splitlines()) == 16 and "resumed" in tally


@pytest.mark.long
def test_in_every_scenario_a_run_that_is_killed_thrice_continues_to_the_same_files():
    counts = [int(line.split()[-1]) for line in rounds(continued=14).splitlines()]
    assert len(counts) == 7 and all(counts)


def test_resets_leave_no_descriptor_mapping_or_process(processes):
    def held():
        maps = Path("/proc/self/maps").read_text().count("memfd:netduel")
        return len([*Path("/proc/self/fd").iterdir()]), maps, len(processes.below(os.getpid()))

    with gymnasium.make("netduel/jamming") as env:
        env.reset(seed=1)
        before = held()
        for _ in range(200):
            env.reset()
        assert all(np.array(held()) <= before)


def test_sixteen_environments_at_once_each_play_their_own_episode():
    def play(env, seed):
        env.reset(seed=seed)
        return [env.step(np.array([1, 2]))[1] for _ in range(100)]

    with contextlib.ExitStack() as stack, ThreadPoolExecutor(16) as pool:
        envs = [
            stack.enter_context(gymnasium.make("netduel/jamming", jammer="random"))
            for _ in range(16)
        ]
        together = list(pool.map(play, envs, range(16)))
        assert together == [play(envs[0], seed) for seed in range(16)]
    assert len(set(map(tuple, together))) == 16


def test_a_full_disk_in_a_campaigns_run_is_one_line(cli, tmp_path):
    source = "import netduel\nclass Full(netduel.Agent):\n    def act(self, *_):\n"
    (tmp_path / "full.py").write_text(source + "        open('/dev/full', 'wb', 0).write(b'x')\n")
    (tmp_path / "grid.toml").write_text(
        'scenario = "jamming"\nagents = ["full.py:Full"]\nseeds = 1'
    )
    done = cli("campaign", "grid.toml", "--out=out")
    assert done.returncode == 1 and "The disk is full" in done.stdout
    assert "Traceback" not in done.stdout + done.stderr
