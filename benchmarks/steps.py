"""What a step and a reset cost beyond ns-3's own work. Needs `make build` and two idle cores."""

import contextlib
import dataclasses
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from netduel.bridge.simulator import Simulator
from netduel.experiments.execution import execute
from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve

REPEATS = 9
# The cheapest agents that are asked at every step, and the length of an episode.
TRIVIAL = {
    "jamming": ({"defender": "cycle"}, 5000),
    "leach": ({"defender": "examples/energy_aware_heads.py:EnergyAware"}, 30),
    "intrusion": ({"defender": "nash", "attacker": "nash"}, 5000),
    "spoofing": ({"defender": "fixed"}, 500),
    "routing": ({"defender": "trust-greedy"}, 5),
    "deception": ({"defender": "myopic"}, 20),
    "wifi": ({"defender": "fixed-hop"}, 200),
}


def configuration(name: str):
    agents, length = TRIVIAL[name]
    values = {"warm_up_s": 2} if name == "routing" else {}
    spec = resolve(name, Request(agents, values, seed=1001, steps=0, eval_steps=length))
    return dataclasses.replace(spec, phases=[spec.phase("eval")])


def whole_run(spec) -> float:
    """The phase as `netduel run` plays and records it, from its first exchange to its metrics."""
    started = []
    with tempfile.TemporaryDirectory() as folder:
        execute(spec, Path(folder, "run"), lambda *_: started.append(time.perf_counter()))
    return started[-1] - started[0]


def replies_of(spec) -> list[list]:
    """The bytes that the agents sent at each step."""
    replies, exchange = [], Simulator.exchange

    def noting(simulator):
        replies.append(simulator.action.memory.copy())
        return exchange(simulator)

    with mock.patch.object(Simulator, "exchange", noting):
        whole_run(spec)
    return replies


def simulator_alone(spec, replies) -> float:
    """The same episode, answered at once with the same bytes."""
    (phase,), loaded = spec.phases, LoadedRun(spec)
    with contextlib.closing(loaded.scenario.simulation()) as simulation:
        simulation.reset(loaded.params(phase), spec.seed, phase)
        memory, exchange = simulation.simulator.action.memory, simulation.simulator.exchange
        start = time.perf_counter()
        for reply in replies:
            memory[:] = reply
            running = exchange()
        elapsed = time.perf_counter() - start
    assert not running
    return elapsed


def reset_times(spec) -> tuple[float, float]:
    """In a running environment, and with a new process each time."""
    (phase,), loaded = spec.phases, LoadedRun(spec)
    params, times = loaded.params(phase), {False: [], True: []}
    with contextlib.closing(loaded.scenario.simulation()) as simulation:
        for episode in range(40):
            if fresh := episode % 2 == 0:
                simulation.close()
            start = time.perf_counter()
            simulation.reset(params, 1001, phase, episode)
            times[fresh].append(time.perf_counter() - start)
    return statistics.median(times[False]), statistics.median(times[True])


if __name__ == "__main__":
    for name in sys.argv[1:] or TRIVIAL:
        spec = configuration(name)
        replies = replies_of(spec)
        pairs = [(whole_run(spec), simulator_alone(spec, replies)) for _ in range(REPEATS)]
        whole, alone = (
            1000 * statistics.median(t) / len(replies) for t in zip(*pairs, strict=True)
        )
        ratio = statistics.median(a / b for a, b in pairs)  # a pair meets the same load
        reset, fresh = (1000 * seconds for seconds in reset_times(spec))
        print(
            f"{name}: a step {whole:.3f} ms, ns-3 alone {alone:.3f} ms, {ratio:.2f} times; "
            f"a reset {reset:.1f} ms, a fresh process {fresh:.1f} ms, {fresh / reset:.1f} times",
            flush=True,
        )
