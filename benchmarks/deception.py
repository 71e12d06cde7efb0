"""The CPU time of a stage in the deception simulator, and of a step of DDPG."""

import contextlib
import statistics
import time
from pathlib import Path

import numpy as np

from netduel.experiments.config import configure
from netduel.experiments.player import make_players
from netduel.interface import DEFENDER, Ask, Outcome
from netduel.ns3_scenarios.deception import Deception
from netduel.ns3_scenarios.scenario import Phase
from netduel.ns3_scenarios.simulation import Simulation

REPEATS = 5
PERIOD_S = 15


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def stage_ms(stages: int = 10, **values) -> float:
    params, costs = Deception.Params(**values), []
    with contextlib.closing(Simulation(Deception)) as simulation:
        for seed in range(REPEATS):
            simulation.reset(params, seed, Phase("eval", False, stages + 1))
            before = cpu_seconds(simulation.simulator.pid)
            for _ in range(stages):
                simulation.step({DEFENDER: [[PERIOD_S]]})
            costs.append(cpu_seconds(simulation.simulator.pid) - before)
    return 1000 * statistics.median(costs) / stages


def learner_ms(steps: int = 200) -> float:
    config = configure("deception", {DEFENDER: "ddpg"}, {"agent.warm_up": 1})
    agent, costs = make_players(config)[DEFENDER].agent, []
    seen = np.random.default_rng(0).uniform(0.01, 0.2, (steps + 1, 1, 1)).astype(np.float32)
    for _ in range(REPEATS):
        before = time.thread_time()
        for t in range(steps):
            action = agent.act(Ask(t, seen[t]), True)
            agent.learn(seen[t], action, Outcome(t, -4 / action[0], seen[t + 1]))
        costs.append(time.thread_time() - before)
    return 1000 * statistics.median(costs) / steps


if __name__ == "__main__":
    print(f"defaults: {stage_ms():.1f} ms a stage")
    print(f"links=point-to-point: {stage_ms(links='point-to-point'):.1f} ms a stage")
    print(f"lean_training: {stage_ms(**Deception.Params().lean()):.1f} ms a stage")
    for rate in (0.01, 0.2):
        print(f"attack_rates=[{rate}]: {stage_ms(attack_rates=[rate]):.1f} ms a stage")
    print(f"ddpg: {learner_ms():.2f} ms to act and update")
