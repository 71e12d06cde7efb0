"""The spoofing scenario's tasks in the benchmark.

`oracle` bounds only thresholds on the paper's distance. So the ceiling is a cost of 0.
"""

from typing import Any

from netduel.ns3_scenarios.runtime.task import Task

_COST: dict[str, Any] = {
    "version": 1,
    "metric": "error_cost",
    "floor": "fixed",
    "ceiling": 0.0,
    "steps": 4_000,
}

TASKS = {
    "paper": Task(
        **_COST,
        asks="What do Bob's errors cost if Eve is far from Alice, and he checks every tag?",
        eval_steps=1_000,
        published_in="steady",
    ),
    "hard": Task(
        **_COST,
        asks="What do Bob's errors cost if Eve matches Alice's power from half a wavelength away, "
        "his receiver is a real one, and he checks one tag in fifty?",
        eval_steps=1_000,
        params={
            **{"eve_distance_m": 0.03, "checked_share": 0.02, "max_threshold": 0.3},
            **{"random_phase": True, "timing_offset_ns": 100, "gain_control": True},
        },
        attacker="matched",
        published_in="hard",
    ),
    "unseen": Task(
        **_COST,
        asks="After training in the paper's setting, what do the errors cost if Eve is silent, if "
        "she matches Alice, or if Alice walks twice as fast?",
        eval_steps=600,
        unseen=[{"attack_rate": 0}, {"eve_matches": True}, {"alice_speed_mps": 1}],
        published_in="unseen",
    ),
    "worst": Task(
        **_COST,
        asks="What do Bob's errors cost against the worst of six attackers, of which three learn?",
        eval_steps=600,
        seeds=5,
        attacker="steady",
        pool=["ddpg", "ppo", "ddpg-matched", "matched", "silent"],
        attack_steps=2_000,
        published_in="duel",
    ),
}
