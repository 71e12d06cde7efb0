"""Frames simulated per CPU-second, on the sparse channel and on one plain ns-3 channel.

python benchmarks/leach.py
"""

import statistics
import time
from contextlib import closing

from cpu_time import cpu_seconds

from netduel.experiments.loading import find_scenario
from netduel.interface import Phase
from netduel.ns3_scenarios.leach.params import LeachParams
from netduel.ns3_scenarios.runtime.simulation import Options

REPEATS = 5
CHANNELS = {
    "sparse": ("sparse", {}, 10),
    "sparse, sleepers kept": ("sparse", {"ns3::LrWpanSparseChannel::SkipSleeping": "false"}, 3),
    "plain": ("plain", {}, 1),
}


def frames_per_second(channel: str, attributes: dict[str, str], rounds: int, seed: int) -> float:
    params = LeachParams.model_validate({"preset": "game", "periods": 50, "channel": channel})
    with closing(find_scenario("leach").simulation(Options(attributes))) as simulation:
        simulation.reset(params, seed, Phase("eval", False, rounds + 1))
        start = cpu_seconds(simulation) + time.process_time()
        for _ in range(rounds):
            simulation.step({})
        seconds = cpu_seconds(simulation) + time.process_time() - start
        return simulation.simulator.observation.totals()["frames"] / seconds


if __name__ == "__main__":
    # Taking turns spreads any change in the machine's load over all three.
    rates: dict[str, list[float]] = {name: [] for name in CHANNELS}
    for seed in range(1, REPEATS + 1):
        for name, setting in CHANNELS.items():
            rates[name].append(frames_per_second(*setting, seed))
    medians = {name: statistics.median(values) for name, values in rates.items()}
    for name, rate in medians.items():
        print(f"{name:22} {rate:8,.0f} frames per CPU-second {rate / medians['plain']:5.1f} x")
