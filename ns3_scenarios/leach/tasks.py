"""The leach scenario's tasks in the benchmark.

A node spends 0.1 mJ on each reading however near its addressee is, which bounds every lifetime.
"""

from typing import Any

from netduel.ns3_scenarios.runtime.task import Task

_LIFETIME: dict[str, Any] = {
    "version": 1,
    "metric": "first_death_round",
    "floor": "direct",
    "ceiling": 5_000,
    "steps": 6_000,
    "eval_steps": 1_000_000,
}

TASKS = {
    "paper": Task(
        **_LIFETIME,
        asks="When does the first node die in the 2000 paper's field, under its energy account?",
        published_in="lifetime",
    ),
    "hard": Task(
        **_LIFETIME,
        asks="When does the first node die if a fifth of the nodes have four times the energy, and "
        "every bit on the air counts?",
        params={"advanced_share": 0.2, "advanced_extra": 3, "energy": "first-order-air"},
        published_in="hard",
    ),
    "unseen": Task(
        version=1,
        asks="After training without an attacker, what share of the readings arrives if a tenth of "
        "the nodes are black holes or grey holes?",
        metric="delivery_ratio",
        floor="leach",
        ceiling=1.0,
        steps=6_000,
        eval_steps=100,
        unseen=[{"attack": "black-hole"}, {"attack": "grey-hole"}],
        published_in="unseen",
    ),
}
