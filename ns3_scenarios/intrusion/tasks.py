"""The intrusion scenario's tasks in the benchmark.

A defender that inspects just often enough to deter every attack pays d2 times the equilibrium's
rate of inspection. That cost is the ceiling.
"""

from typing import Any

from netduel.ns3_scenarios.runtime.task import Task

_FIELD = {"malicious": 90, "head_share": 0.5}
_COST: dict[str, Any] = {
    "version": 1,
    "metric": "defence_cost",
    "steps": 0,
    "seeds": 5,
}

TASKS = {
    "paper": Task(
        **_COST,
        asks="What do inspections and missed attacks cost against the paper's learning attacker?",
        floor="never",
        eval_steps=500_000,
        ceiling=1.8,
        params=_FIELD,
        attacker="ga-q",
        published_in="defenders",
    ),
    "hard": Task(
        **_COST,
        asks="What do they cost if the detector errs in both directions, and heads learn only from "
        "what they inspect?",
        floor="never",
        eval_steps=500_000,
        ceiling=3 * 6 / 8.9,
        params={
            **_FIELD,
            **{"detector_miss_rate": 0.1, "detector_false_alarm_rate": 0.05},
            "feedback": "inspected",
        },
        attacker="ga-q",
        published_in="hard",
    ),
    "unseen": Task(
        **_COST,
        floor="always",
        eval_steps=200_000,
        asks="What do inspections cost if nobody attacks?",
        ceiling=0.0,
        params=_FIELD,
        attacker="never",
        published_in="calm",
    ),
    "worst": Task(
        version=1,
        asks="What share of the packets are missed attacks against the worst of five attackers? "
        "Inspecting everything misses nothing, so read this beside the costs in the other tasks.",
        metric="missed_attack_rate",
        floor="never",
        ceiling=0.0,
        steps=200_000,
        eval_steps=20_000,
        seeds=5,
        params=_FIELD,
        attacker="fixed",
        pool=["ga-q", "wpl", "always", "never"],
        attack_steps=100_000,
        attack_settings={"ga-q": {"step": 1e-3}, "wpl": {"step": 1e-3}},
        published_in="duel",
    ),
}
