"""DEEC's estimate of a field's lifetime. It informs the election, and no outcome comes from it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

ELECTRONICS_J, MERGING_J = 50e-9, 5e-9
"""For each bit."""


def ideal_lifetime(field: Mapping[str, Any]) -> float:
    """The rounds that a field would last in the first-order model, if all nodes died together."""
    nodes, side = field["nodes"], field["side_m"]
    if len(field["positions"]):
        places = np.reshape(field["positions"], (-1, 2))
        side = np.ptp(places, axis=0).max()
    else:
        across = (np.arange(20) + 0.5) / 20 * side
        places = np.stack(np.meshgrid(across, across), -1).reshape(-1, 2) + field["corner"]
    heads = max(1, field["head_share"] * nodes)

    def amplifier(squared: float) -> float:
        return squared * max(field["free_space"], field["multipath"] * squared)

    to_base = np.linalg.norm(places - field["base_station"], axis=1).mean()
    to_head = amplifier(side**2 / (2 * math.pi * heads))
    per_bit = nodes * (2 * ELECTRONICS_J + MERGING_J + to_head) + heads * amplifier(to_base**2)
    per_round = 8 * field["message_bytes"] * field["periods"] * per_bit
    return float(nodes * np.mean(field["battery_j"]) / per_round)
