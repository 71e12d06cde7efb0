"""The jamming scenario's tasks in the benchmark."""

from netduel.ns3_scenarios.runtime.task import Task

TASKS = {
    "paper": Task(
        version=1,
        asks="How often do two users get through the paper's sweep while they learn?",
        metric="train.success_rate",
        floor="random",
        ceiling="oracle",
        steps=15_000,
        eval_steps=5_000,
        published_in="sweep",
    ),
    "hard": Task(
        version=1,
        asks="How often do three users in a field get through a changing jammer while they learn, "
        "if each hears only one channel, with errors?",
        metric="train.success_rate",
        floor="random",
        ceiling="oracle",
        steps=15_000,
        eval_steps=2_000,
        params={
            **{"users": 3, "channels": 8, "jammed": 3, "jammer_power_dbm": 5},
            **{"layout": "field", "fading_m": 2, "sensing": "one", "sensing_error_db": 10},
            **{"jammer": "slow-sweep", "second_jammer": "reverse-sweep", "change_every": 200},
        },
        published_in="hard",
    ),
    "unseen": Task(
        version=1,
        asks="After training against the sweep, how often do two users get through three other "
        "jammers?",
        metric="success_rate",
        floor="random",
        ceiling="oracle",
        steps=6_000,
        eval_steps=2_000,
        unseen=[{"jammer": name} for name in ("reverse-sweep", "slow-sweep", "reactive")],
        published_in="unseen",
    ),
    "worst": Task(
        version=1,
        asks="How often do two users get through the worst of six jammers, of which three adapt?",
        metric="success_rate",
        floor="random",
        ceiling=2 / 3,
        steps=10_000,
        eval_steps=4_000,
        seeds=5,
        attacker="sweep",
        pool=["dqn", "dqn-fast", "hedge", "reactive", "random"],
        attack_steps=6_000,
        published_in="duel",
    ),
}
