"""The built-in agents' scores in the benchmark, taken from the studies' published runs."""

import json

from netduel import registry
from netduel.analysis.report.formats import as_text, to_markdown
from netduel.analysis.report.leaderboard import task_table
from netduel.experiments.display import show_as_today
from netduel.experiments.plans import bench_scores
from netduel.interface import ATTACKER
from netduel.ns3_scenarios.runtime.task import Task
from netduel.store.published import (
    has_published_duel,
    has_published_runs,
    published_duel,
    published_runs,
)
from netduel.store.record import Run

_INTRODUCTION = """# Leaderboard

These are the scores of netduel's own agents in the tasks of [the benchmark](bench.md).
`python scripts/ship_results.py` writes this page from the results that ship with the package.

A score is a mean with its 95% interval. The position is 0 at the task's floor and 1 at its ceiling.
The CPU time is that of one seed. "Given" names what an agent knew beyond its observations, and an
agent with ground truth gets no rank. The last column names the version of netduel.
"""


def _runs_of(scenario: str, task: Task) -> list[Run]:
    params = json.loads(json.dumps(dict(task.params)))
    runs = [
        run
        for run in published_runs(scenario)
        if run.campaign == task.published_in and run.spec.seed <= task.seeds
        if all(run.spec.params.get(name) == value for name, value in params.items())
        if task.metric.removeprefix("train.") in run.metrics["eval"]
        if not task.attacker or run.spec.agents[ATTACKER].label == task.attacker
    ]
    show_as_today(runs)
    return runs


def published_scores(scenario: str, task: Task) -> bench_scores.Scores:
    """The shipped scores of a task, by agent. It is empty if none are published."""
    if scenario not in registry.SCENARIOS or not task.published_in:
        return {}
    if task.pool:
        duel = published_duel(scenario) if has_published_duel(scenario) else None
        asked = ([*task.pool], task.metric)
        is_current = duel and (duel["request"]["attackers"], duel["score"]["metric"]) == asked
        return bench_scores.of_duel(task, duel) if duel and is_current else {}
    runs = _runs_of(scenario, task) if has_published_runs(scenario) else []
    return bench_scores.of_runs(task, runs) if runs else {}


def markdown() -> str:
    """The text of docs/leaderboard.md."""
    parts = [_INTRODUCTION]
    for scenario in registry.SCENARIOS:
        for name, task in registry.scenario(scenario).tasks.items():
            parts.append(f"## {scenario}: `{name}`, version {task.version}\n\n{task.asks}\n")
            ceiling = (
                f"`{task.ceiling}`" if isinstance(task.ceiling, str) else f"{task.ceiling:.3g}"
            )
            ends = f"The floor is `{task.floor}`, and the ceiling is {ceiling}."
            parts.append(f"The score is `{task.metric}`. {ends}\n")
            if scores := published_scores(scenario, task):
                table = task_table(name, [*scores.values()]).for_people
                parts.append(to_markdown(table.columns, as_text(table)) + "\n")
            else:
                parts.append("No scores are published for this task.\n")
    return "\n".join(parts)
