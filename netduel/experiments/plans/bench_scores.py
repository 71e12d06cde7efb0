"""From a task's runs to each agent's score, as bench.json and the leaderboard hold it."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from netduel.analysis import stats
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.duel import Duel
from netduel.experiments.runner import finished_in
from netduel.interface import DEFENDER, UserError
from netduel.ns3_scenarios.runtime.task import Task
from netduel.store.identity import code_name, contents
from netduel.store.record import Run
from netduel.store.search import find_runs

Scores = dict[str, dict[str, Any]]
"""By the agent's label."""


def of_folder(task: Task, plan: Campaign | Duel, folder: Path, preview: bool) -> Scores:
    """The scores of a finished plan, with the code that computed each of them."""
    runs = find_runs([folder]).runs
    if isinstance(plan, Duel):
        scores = of_duel(task, plan.results(finished_in(folder)))
    else:
        scores = of_runs(task, runs)
    for run in runs:
        code = {
            p: {"name": code_name(run.spec, p), "files": contents(c)}
            for p, c in run.spec.code.items()
        }
        own = scores[run.spec.label.partition("/")[0]]
        own |= {"preview": preview, "code": code, "versions": run.versions}
    return scores


def of_runs(task: Task, runs: Sequence[Run]) -> Scores:
    """Each agent's mean score over the seeds of these runs."""
    by_agent = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.spec.seed):
        by_agent[run.spec.label].append(run)
    scores = {}
    for label, own in by_agent.items():
        spec, limits = own[0].spec, own[0].spec.display.ranges.get(task.metric.rpartition(".")[2])
        found = stats.mean({r.spec.seed: _score(task, r) for r in own}, stats.limits_of(limits))
        agent = spec.agents[DEFENDER]
        scores[label] = {
            "title": spec.display.titles.get(label, label),
            "score": stats.as_json(found),
            "bound": found.bound,
            "range": limits,
            "cpu_s": statistics.fmean(run.cpu_s for run in own),
            "upper_bound": agent.upper_bound,
            "given": agent.given,
            "computed_by": own[0].versions["netduel"],
        }
    return _placed(task, scores)


def _score(task: Task, run: Run) -> tuple[float, bool]:
    """The value, and whether it was never reached. An agent that does not train has only `eval`."""
    phase, _, metric = task.metric.rpartition(".")
    phases = [name for name in run.metrics if name.startswith("eval[")]
    phases = phases if task.unseen else [phase if phase in run.metrics else "eval"]
    values = [value for name in phases if (value := run.metrics[name].get(metric)) is not None]
    if len(values) < len(phases):
        raise UserError(f"{run.name} has no value for the task's metric, {task.metric}.")
    return statistics.fmean(values), any(metric in run.at_least[name] for name in phases)


def of_duel(task: Task, results: Mapping[str, Any]) -> Scores:
    """Each defender's worst case, in the way that it is deployed."""
    if results["score"]["metric"] != task.metric:
        raise UserError(
            f"A task with a pool takes the duel's metric, {results['score']['metric']}."
        )
    scores = {}
    for row in results["defenders"]:
        label, _, trained_against = row["defender"].partition("/")
        if trained_against == task.attacker or not (trained_against or "+" in label):
            worst = (row["online"] if row["deployed"] == "online" else row)["worst"]
            scores[label] = {
                "title": results["titles"].get(label, label),
                "score": worst,
                "bound": "",
                "range": results["score"]["range"],
                **{key: row[key] for key in ("cpu_s", "upper_bound", "given")},
                "computed_by": results["netduel"],
            }
    return _placed(task, scores)


def _placed(task: Task, scores: Scores) -> Scores:
    floor, ceiling = (
        scores[end]["score"]["mean"] if isinstance(end, str) else end
        for end in (task.floor, task.ceiling)
    )
    for own in scores.values():
        lead = own["score"]["mean"] - floor
        own |= {"metric": task.metric, "floor": floor, "ceiling": ceiling, "preview": False}
        own["position"] = lead / (ceiling - floor) + 0.0 if ceiling != floor else None
    return scores


def verdict(claimed: Mapping[str, Any], found: Mapping[str, Any]) -> str:
    """How a score that was computed again relates to the one that an entry states."""
    if all(claimed[key] == found[key] for key in ("mean", "low", "high", "seeds")):
        return "identical"
    # The interval is taken from the entry's seeds, and not on its word.
    interval = stats.estimate(claimed["seeds"])
    is_inside = all(interval.low <= own["mean"] <= interval.high for own in (claimed, found))
    return "within its interval" if is_inside else "different"
