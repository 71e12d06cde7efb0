"""The routing scenario's tasks in the benchmark.

No agent can reach `delivery_bound`, which also differs from seed to seed. So the ceiling is 1.
"""

from typing import Any

from netduel.ns3_scenarios.runtime.task import Task

_DELIVERY: dict[str, Any] = {
    "version": 1,
    "metric": "delivery_ratio",
    "floor": "gpsr",
    "ceiling": 1.0,
}

TASKS = {
    "paper": Task(
        **_DELIVERY,
        asks="How much do 80 UAVs deliver if their qualities lie in the paper's two bands?",
        steps=400,
        eval_steps=30,
        params={"graded": True},
        published_in="headline",
    ),
    "hard": Task(
        **_DELIVERY,
        asks="How much do 50 UAVs deliver under fading and nine attackers of three kinds, if each "
        "trusts only what it overhears?",
        steps=300,
        eval_steps=30,
        params={
            **{"nodes": 50, "area_m": 1700, "malicious": 9, "trust": "watchdog"},
            **{"path_loss_exponent": 3, "fading_m": 3},
        },
        attacker="mixed",
        published_in="hard",
    ),
    "unseen": Task(
        **_DELIVERY,
        asks="After training among faulty nodes, how much is delivered under three other attacks?",
        steps=300,
        eval_steps=30,
        params={"nodes": 40, "area_m": 1400, "flows": 10, "malicious": 6, "trust": "watchdog"},
        unseen=[{"attack": name} for name in ("black-hole", "on-off", "wormhole")],
        published_in="unseen",
    ),
    "worst": Task(
        **_DELIVERY,
        asks="How much do 40 UAVs deliver under the worst of five attackers, of which two learn?",
        steps=300,
        eval_steps=60,
        seeds=5,
        params={"nodes": 40, "area_m": 1400, "flows": 10, "malicious": 6, "trust": "watchdog"},
        attacker="grey-hole",
        pool=["dqn", "ppo", "black-hole", "on-off"],
        attack_steps=400,
        published_in="duel",
    ),
}
