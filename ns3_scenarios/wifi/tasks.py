"""The wifi scenario's tasks in the benchmark. The ceiling is the goodput without a jammer."""

from typing import Any

from netduel.ns3_scenarios.runtime.task import Task

_GOODPUT: dict[str, Any] = {
    "version": 1,
    "metric": "goodput_mbps",
    "floor": "minstrel",
    "ceiling": 51.7,
    "steps": 10_000,
    "eval_steps": 600,
    "seeds": 5,
}

TASKS = {
    "usual": Task(
        **_GOODPUT,
        asks="What goodput do four stations keep under a jammer that changes its kind every 2 s?",
        attacker="changing",
        published_in="changing",
    ),
    "hard": Task(
        **_GOODPUT,
        asks="What goodput do they keep if they walk in a field with fading, on two channels?",
        params={"layout": "field", "fading_m": 3, "channels": 2},
        attacker="changing",
        published_in="hard",
    ),
    "unseen": Task(
        **_GOODPUT,
        asks="After training against pulses, what goodput do they keep against two other jammers?",
        params={"jammer": "pulsed"},
        unseen=[{"jammer": "constant"}, {"jammer": "reactive"}],
        published_in="unseen",
    ),
    "worst": Task(
        **_GOODPUT,
        asks="What goodput do they keep against the worst of six jammers, of which two learn?",
        attacker="changing",
        pool=["dqn", "ppo", "constant", "pulsed", "reactive"],
        attack_steps=3_000,
        published_in="duel",
    ),
}
