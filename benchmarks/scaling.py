"""How time and memory grow with nodes, steps and resets, and how soon the commands answer."""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium

import netduel  # noqa: F401

NETDUEL = [sys.executable, "-m", "netduel"]
SIDE = math.sqrt(10)
LARGE_FIELD = {"nodes": 1000, "side_m": 50 * SIDE}
# A scenario, an agent, a length, and the usual size beside ten times the nodes at the same density.
NODES = [
    ("jamming", "cycle", 2000, {"users": 1, "channels": 3}, {"users": 10, "channels": 30}),
    ("leach", "direct", 30, {}, LARGE_FIELD),
    ("leach", "leach", 3, {}, LARGE_FIELD),
    ("routing", "gpsr", 5, {"nodes": 50, "area_m": 1580}, {"nodes": 500, "area_m": 1580 * SIDE}),
    ("deception", "fixed", 20, {"chains": [1, 2, 3]}, {"chains": [4] * 15}),
]
STEPS = {
    "jamming": ("cycle", 20_000),
    "leach": ("direct", 10),
    "intrusion": ("nash", 10_000),
    "spoofing": ("fixed", 1000),
    "routing": ("gpsr", 20),
    "deception": ("fixed", 20),
    "wifi": ("fixed-hop", 300),
}


def run(scenario: str, agent: str, length: int, values: dict) -> tuple[float, float]:
    """Seconds in `eval`, and the largest process's peak memory in MB."""
    values = values | ({"warm_up_s": 0} if scenario == "routing" else {})
    with tempfile.TemporaryDirectory() as out:
        words = [f"--agent={agent}", "--steps=0", f"--eval-steps={length}", f"--out={out}"]
        words += [f"--set={name}={value}" for name, value in values.items()]
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([*NETDUEL, "run", scenario, "--seed=1001", *words], **silent)
        usage = os.wait4(process.pid, 0)[2]
        timing = json.loads(Path(out, "run.json").read_text())["timing"]
    return timing["eval_s"], usage.ru_maxrss / 1024


def nodes() -> None:
    for scenario, agent, length, *sizes in NODES:
        (usual, _), (large, _) = (run(scenario, agent, length, values) for values in sizes)
        print(f"{scenario}, {agent}, 10x nodes: {usual:.2f} to {large:.2f} s, {large / usual:.1f}x")


def steps() -> None:
    for scenario, (agent, length) in STEPS.items():
        (usual, small), (long, big) = (run(scenario, agent, n * length, {}) for n in (1, 10))
        print(f"{scenario}, 10x steps: {long / usual:.1f} times; {small:.0f} MB to {big:.0f} MB")


def resets() -> None:
    def held(pid: int) -> str:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return f"{pages / 256:.1f} MB, {len([*Path(f'/proc/{pid}/fd').iterdir()])} descriptors"

    with gymnasium.make("netduel/jamming") as env:
        for count in range(1, 10_001):
            env.reset(seed=count)
            if count in (100, 10_000):
                server = int(Path(f"/proc/self/task/{os.getpid()}/children").read_text())
                print(f"After {count} resets: agent {held(os.getpid())}; server {held(server)}")


def commands() -> None:
    for word in ("--help", "list"):
        seconds = []
        for _ in range(7):
            start = time.perf_counter()
            subprocess.run([*NETDUEL, word], check=True, stdout=subprocess.DEVNULL)
            seconds.append(time.perf_counter() - start)
        print(f"netduel {word}: {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    for part in (nodes, steps, resets, commands):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
