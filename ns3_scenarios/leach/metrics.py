"""What is measured on any sensor field: deaths, the fates of readings, and energy."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from netduel.bridge.message import Message
from netduel.interface import AtLeast
from netduel.ns3_scenarios.leach.params import ACCOUNTS, Account
from netduel.ns3_scenarios.runtime.measure import amount, share
from netduel.ns3_scenarios.runtime.scenario import Metrics, ratio

LOSSES = (
    "sender_died",
    "channel_busy",
    "lost_to_head",
    "rejected",
    "head_died",
    "lost_to_base",
    "misbehaviour",
    "slot_shared",
)
"""The totals in which field.h counts the lost readings."""
DEATHS = ("first_death_round", "half_death_round", "last_death_round")
MEASURES = {
    "first_death_round": amount("First death (round)", "higher"),
    "half_death_round": amount("Half of the nodes dead (round)", "higher"),
    "last_death_round": amount("Last death (round)", "higher"),
    "delivery_ratio": share("Share of readings delivered", "higher"),
    "readings_delivered": amount("Readings delivered", "higher"),
    "energy_per_reading_j": amount("Energy per delivered reading (J)", "lower"),
    "energy_j": amount("Energy spent (J)", "lower"),
    **{f"{name.replace('-', '_')}_j": amount(f"Energy under {name} (J)") for name in ACCOUNTS},
    **{f"{loss}_share": share(f"Share lost: {loss.replace('_', ' ')}", "lower") for loss in LOSSES},
    "rounds": amount("Rounds"),
    "frames": amount("Frames"),
}


def field_totals(message: Message, counted: slice | np.ndarray) -> dict[str, Any]:
    """An episode's totals, with the deaths among the counted nodes; 0 if one did not come."""
    totals = message.totals()
    rounds = message["death_rounds"][counted]
    ordered = np.concatenate([np.sort(rounds[rounds > 0]), rounds[rounds == 0]])
    deaths = ordered[[0, (len(ordered) - 1) // 2, -1]]
    return totals | {"deaths": np.array([[*deaths, totals["rounds"]]])}


def field_metrics(totals: Mapping[str, Any], account: Account) -> Metrics:
    """The metrics of a sensor field. Over several episodes, the rounds of deaths are means."""
    metrics: Metrics = {}
    *deaths, played = totals["deaths"].T
    for name, rounds in zip(DEATHS, deaths, strict=True):
        mean = np.where(rounds > 0, rounds, played).mean()
        metrics[name] = float(mean) if rounds.all() else AtLeast(mean)
    delivered = totals["delivered"]
    readings = delivered + sum(totals[loss] for loss in LOSSES)
    spent = {name: totals[f"{name.replace('-', '_')}_j"] for name in ACCOUNTS}
    return metrics | {
        "delivery_ratio": ratio(delivered, readings),
        "readings_delivered": delivered,
        "energy_j": spent[account],
        "energy_per_reading_j": ratio(spent[account], delivered),
        **{f"{name.replace('-', '_')}_j": joules for name, joules in spent.items()},
        **{f"{loss}_share": ratio(totals[loss], readings) for loss in LOSSES},
        "rounds": totals["rounds"],
        "frames": totals["frames"],
    }
