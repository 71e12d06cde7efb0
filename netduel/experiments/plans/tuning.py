"""Picks each agent's best trial from its runs on the tuning seeds."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from netduel.experiments.jobs import Finished
from netduel.experiments.plans.campaign_file import TuningTable
from netduel.interface import UserError, unknown
from netduel.ns3_scenarios.runtime.scenario import BaseScenario
from netduel.store.spec import RunSpec

Objective = tuple[str, str]
"""`max` or `min`, and the `eval` metric that decides."""


@dataclass(frozen=True)
class Trial:
    """One combination of an agent's tuned settings."""

    values: dict[str, Any]
    spec: RunSpec
    folders: list[str]
    """Of its runs, one for each tuning seed."""


def objective(kind: type[BaseScenario], table: TuningTable) -> Objective:
    """Whether the tuning maximises or minimises, and which metric."""
    metric = table.metric or kind.headline[0]
    known = [*kind.headline, *kind.measures, *kind.labels]
    if metric not in known and metric.removeprefix("train.") not in known:
        raise unknown("[tuning] metric", metric, [n for n in known if n not in kind.curves])
    if not table.goal and metric != kind.headline[0]:
        raise UserError(f'[tuning] needs goal = "max" or "min" for the metric {metric}.')
    return table.goal or ("min" if kind.lower_is_better else "max"), metric


def _ranked(trials: Sequence[Trial], objective: Objective, finished: Finished) -> list[Trial]:
    """From the best on. A trial with a failed run cannot win, and is left out."""
    goal, metric = objective
    phase = "train" if metric.startswith("train.") else "eval"
    metric, scored = metric.removeprefix("train."), []
    for trial in trials:
        runs = map(finished, trial.folders)
        values: list[Any] = [run and run.metrics.get(phase, {}).get(metric) for run in runs]
        if None not in values:
            scored.append((statistics.fmean(values), trial))
    return [trial for _, trial in sorted(scored, key=lambda pair: pair[0], reverse=goal == "max")]


def choose(trials: Sequence[Trial], objective: Objective, finished: Finished) -> RunSpec:
    """The run of the trial with the best mean over the tuning seeds."""
    if not (ranked := _ranked(trials, objective, finished)):
        raise UserError("No tuning trial gave a score on all its seeds.")
    return ranked[0].spec


def describe(
    folder: str, trials: Sequence[Trial], objective: Objective, finished: Finished
) -> dict[str, Any]:
    """What the report says of one agent's tuning."""
    ranked = _ranked(trials, objective, finished)
    return {
        "folder": folder,
        "agent": trials[0].spec.label,
        "trials": len(trials),
        "failed_trials": len(trials) - len(ranked),
        "seeds": len(trials[0].folders),
        "objective": " ".join(objective),
        "chosen": ranked[0].values if ranked else None,
    }
