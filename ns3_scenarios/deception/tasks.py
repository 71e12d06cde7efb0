"""The deception scenario's tasks in the benchmark."""

from typing import Any

from netduel.ns3_scenarios.runtime.task import Task

_UTILITY: dict[str, Any] = {
    "version": 1,
    "metric": "utility",
    "floor": "random",
    "steps": 4_000,
    "eval_steps": 160,
    "seeds": 5,
}
SMALL_NETWORK = {
    **{"chains": [0], "pool": 4, "decoys": 0},
    **{"request_interval_s": 1, "notice_delay_s": 1, "loss_weight": 4},
}
"""The network of `lean_training`, which plays the default game with fewer packets."""

TASKS = {
    "paper": Task(
        **_UTILITY,
        asks="What utility does the defender earn over the paper's eight stages?",
        ceiling="oracle",
        params={"lean_training": True, "transitions": "paper"},
        published_in="main",
    ),
    "hard": Task(
        **_UTILITY,
        asks="What utility does it earn if a slip brings a faster attacker, and it is not told the "
        "attack rate?",
        ceiling="oracle",
        params={"lean_training": True, "transitions": "coupled", "observation": "measured"},
        published_in="hard",
    ),
    "unseen": Task(
        **_UTILITY,
        asks="After training against a random scan, what utility does it earn against a sweep, and "
        "against a scan that examines each answer for 3 s?",
        ceiling="oracle",
        params={"lean_training": True},
        unseen=[{"scanner": "sweep"}, {"examine_s": 3}],
        published_in="unseen",
    ),
    "worst": Task(
        **_UTILITY,
        asks="What utility does it keep against the worst timing of a scan at the rate 0.08?",
        ceiling=0.316,  # of the best fixed period against a steady scan
        params={**SMALL_NETWORK, "attack_rates": [0.08]},
        attacker="steady",
        pool=["bandit", "ppo", "patient"],
        attack_steps=2_000,
        published_in="duel",
    ),
}
