"""What the claims and the figures of the LEACH study both compute."""

import math

import pandas as pd

FIELD_CENTRE = (0, 25)
MIN_DELIVERY = 0.1
"""Below this the base station counts as out of range."""


def best_share(rows: pd.DataFrame) -> float:
    """The share of heads with which a delivered reading costs the least energy."""
    return rows.groupby("head_share").energy_per_reading_j.mean().idxmin()


def cost_ratios(rows: pd.DataFrame, joules: str) -> pd.DataFrame:
    """LEACH's energy per delivered reading over direct's, for each distance in range and seed."""
    rows = rows.assign(
        distance=[math.dist(FIELD_CENTRE, at) for at in rows.base_station],
        cost=rows[joules] / rows.readings_delivered,
    )
    rows = rows[rows.groupby("distance").delivery_ratio.transform("min") >= MIN_DELIVERY]
    costs = rows.pivot(index=["distance", "seed"], columns="agent", values="cost")
    return (costs["leach"] / costs["direct"]).rename("ratio").reset_index()
