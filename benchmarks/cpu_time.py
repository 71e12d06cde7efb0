"""What the scenarios' benchmarks share: the CPU time of a simulator's step, and of a learner's."""

import contextlib
import statistics
import time
from pathlib import Path

import numpy as np

from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.loading import find_scenario
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import DEFENDER, Ask, Outcome, Phase
from netduel.ns3_scenarios.runtime.program_simulation import ProgramSimulation
from netduel.ns3_scenarios.runtime.scenario import Scenario

REPEATS = 5


def cpu_seconds(simulation: ProgramSimulation) -> float:
    return int(Path(f"/proc/{simulation.simulator.pid}/schedstat").read_text().split()[0]) / 1e9


def step_ms(kind: type[Scenario], action: float, steps: int, **values) -> float:
    params, costs = kind.Params(**values), []
    with contextlib.closing(find_scenario(kind.name).simulation()) as simulation:
        for seed in range(REPEATS):
            simulation.reset(params, seed, Phase("eval", False, steps + 1))
            before = cpu_seconds(simulation)
            for _ in range(steps):
                simulation.step({DEFENDER: [[action]]})
            costs.append(cpu_seconds(simulation) - before)
    return 1000 * statistics.median(costs) / steps


def learner_ms(scenario: str, preset: str, steps: int = 500) -> float:
    """To act and update."""
    spec = resolve(scenario, Request({DEFENDER: preset}, {"agent.warm_up": 1}))
    agent, costs = LoadedRun(spec).players()[DEFENDER].agent, []
    shape = (steps + 1, 1, *agent.role.observation_space.shape)
    seen = np.random.default_rng(0).uniform(0, 0.2, shape).astype(np.float32)
    for _ in range(REPEATS):
        before = time.thread_time()
        for t in range(steps):
            action = agent.act(Ask(t, seen[t]), True)
            agent.learn(seen[t], action, Outcome(t, agent.rng.random(1), seen[t + 1]))
        costs.append(time.thread_time() - before)
    return 1000 * statistics.median(costs) / steps
