"""The anti-jamming example on ns-3's Python bindings, beside the C++ scenario."""

import statistics
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from netduel.experiments.loading import find_scenario
from netduel.interface import Phase

EXAMPLE = Path(__file__).parents[1] / "examples" / "jamming_in_python"
RESETS, SLOTS = 20, 5000


def measure(scenario: str) -> None:
    loaded, phase = find_scenario(scenario), Phase("eval", False, SLOTS)
    kind = loaded.kind
    with closing(loaded.simulation()) as simulation:
        resets = []
        for seed in range(RESETS + 1):
            before = time.perf_counter()
            simulation.reset(kind.Params(), seed, phase)
            resets.append(time.perf_counter() - before)
        success, before = 0.0, time.perf_counter()
        for actions in np.random.default_rng(1).integers(1, 7, (SLOTS, 2)):
            success += simulation.step({"defender": actions}).series["success"]
        elapsed = time.perf_counter() - before
    print(
        f"{kind.name}: first reset {resets[0]:.2f} s, later ones "
        f"{statistics.median(resets[1:]) * 1e3:.0f} ms (median; longest "
        f"{max(resets[1:]) * 1e3:.0f} ms), {SLOTS / elapsed:,.0f} slots/s, "
        f"success rate {success / SLOTS:.4f}"
    )


if __name__ == "__main__":
    measure("jamming")
    measure(str(EXAMPLE))
