"""The bridge beside a plain busy wait. Needs `make build` and two idle cores."""

import importlib
import os
import signal
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from pathlib import Path

import pybind11

from netduel.bridge.simulator import Simulator
from netduel.installed import PROGRAMS
from netduel.interface import SimulatorError

FIRST, SECOND = sorted(os.sched_getaffinity(0))[:2]
REPEATS = 5


def build_baseline(folder: str):
    includes = [f"-I{pybind11.get_include()}", f"-I{sysconfig.get_path('include')}"]
    source = Path(__file__).with_name("busy_wait.cpp")
    command = ["g++", "-O2", "-shared", "-fPIC", *includes, source, "-o", f"{folder}/busy_wait.so"]
    subprocess.run(command, check=True)
    sys.path.append(folder)
    return importlib.import_module("busy_wait")


def baseline_rate(module, core: int, steps: int) -> float:
    shared = module.create()
    if not (peer := os.fork()):
        os.sched_setaffinity(0, {core})
        shared.echo(steps)
        os._exit(0)
    start = time.perf_counter()
    for _ in range(steps):
        shared.receive_begin()
        value = shared.observation().value
        shared.receive_end()
        shared.send_begin()
        shared.action().value = value + 1
        shared.send_end()
    elapsed = time.perf_counter() - start
    os.waitpid(peer, 0)
    assert value == steps - 1
    return steps / elapsed


def begin(simulator: Simulator, steps: int, delay_us: int = 0) -> None:
    simulator.start({"fault": "none", "size": 1, "steps": steps + 1, "delay_us": delay_us})


def bridge_rate(simulator: Simulator, core: int, steps: int) -> float:
    begin(simulator, steps)
    os.sched_setaffinity(simulator.pid, {core})
    echo, action = simulator.observation["echo"], simulator.action["action"]
    start = time.perf_counter()
    for _ in range(steps):
        action[0] = echo[0] + 1
        simulator.exchange()
    elapsed = time.perf_counter() - start
    assert echo[0] == steps
    return steps / elapsed


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def waiting_shares(simulator: Simulator) -> tuple[float, float]:
    begin(simulator, 2, delay_us=3_000_000)
    before = time.thread_time()
    simulator.exchange()
    agent, before = time.thread_time() - before, cpu_seconds(simulator.pid)
    time.sleep(3)
    return agent / 3, (cpu_seconds(simulator.pid) - before) / 3


def seconds_to_notice_a_kill(simulator: Simulator) -> float:
    begin(simulator, 2, delay_us=3_000_000)
    killed = []

    def kill(pid: int) -> None:
        killed.append(time.perf_counter())
        os.kill(pid, signal.SIGKILL)

    threading.Timer(0.2, kill, [simulator.pid]).start()
    try:
        simulator.exchange()
    except SimulatorError:
        return time.perf_counter() - killed[0]
    raise AssertionError("the kill went unnoticed")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        baseline = build_baseline(folder)
    simulator = Simulator([str(PROGRAMS / "bridge_peer")])
    os.sched_setaffinity(0, {FIRST})
    for name, core, steps in [("Two cores", SECOND, 100_000), ("One core", FIRST, 100)]:
        pairs = [
            (baseline_rate(baseline, core, steps), bridge_rate(simulator, core, 100_000))
            for _ in range(REPEATS)
        ]
        plain, ours = map(statistics.median, zip(*pairs, strict=True))
        print(
            f"{name}: {ours:,.0f} round trips/s; busy wait {plain:,.0f}; {ours / plain:.1f} times"
        )
    print("CPU while waiting: agent {:.3%}, simulator {:.3%}".format(*waiting_shares(simulator)))
    print(f"A killed simulator is reported after {seconds_to_notice_a_kill(simulator):.3f} s")


if __name__ == "__main__":
    main()
