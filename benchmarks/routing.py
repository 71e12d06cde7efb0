"""Simulated seconds per CPU-second of the routing simulator under GPSR, and how that scales."""

import contextlib
import os
import statistics

from netduel.experiments.loading import find_scenario
from netduel.interface import Phase
from netduel.ns3_scenarios.routing import Routing

SEEDS = (1001, 1002, 1003)
VARIANTS = {
    "ns-3's own radio": {"fast_phy": False},
    "real beacons": {},
    "ideal beacons": {"ideal_beacons": True},
}


def speed(seed: int, **values) -> float:
    """Counts the whole simulator process, its start and the building of the swarm included."""
    params = Routing.Params(protocol="gpsr", warm_up_s=0, **values)
    before = sum(os.times()[2:4])
    with contextlib.closing(find_scenario("routing").simulation()) as simulation:
        step = simulation.reset(params, seed, Phase("eval", False, 30))
        while step.totals is None:
            step = simulation.step({})
    return step.time_s / (sum(os.times()[2:4]) - before)


if __name__ == "__main__":
    for nodes in (40, 120):
        for name, values in VARIANTS.items():
            speeds = [speed(seed, nodes=nodes, **values) for seed in SEEDS]
            spread = f"{min(speeds):.1f} to {max(speeds):.1f}"
            print(f"{nodes} nodes, {name}: {statistics.median(speeds):.1f} ({spread})", flush=True)
    few, many = (
        statistics.median(
            speed(seed, nodes=nodes, area_m=2000 * (nodes / 80) ** 0.5, attack="black-hole")
            for seed in SEEDS
        )
        for nodes in (50, 500)
    )
    print(f"With black holes at equal density, 500 nodes take {few / many:.1f} times as long as 50")
