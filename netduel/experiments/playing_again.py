"""Plays phases of a stored run again, to record them, and checks that they give its results."""

import contextlib
import dataclasses
import math
import shutil
import uuid
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from netduel.experiments import provenance
from netduel.experiments.execution import RunOptions, execute
from netduel.experiments.loading import load_scenario
from netduel.experiments.monitor import Progress
from netduel.experiments.parameters import scenario_with
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.interface import UserError
from netduel.store.packets import is_recorded
from netduel.store.record import Run
from netduel.store.spec import RunSpec
from netduel.store.staging import PARTIAL


@contextlib.contextmanager
def recorded_again(
    run: Run,
    scenario: str | None,
    agents: Mapping[str, str | None],
    near: Path,
    progress: Progress,
    timeout_s: float,
) -> Iterator[tuple[Path, str | None]]:
    """A recording of `eval` in a hidden folder, and a warning if its numbers are not the run's.

    The folder lies in `near`, since /tmp is often too small for it.
    """
    saved, spec = run.spec, plan_evaluation(run, agents, scenario=scenario)
    # A duel's phases have streams of their own, and are frozen in every scenario.
    spec = dataclasses.replace(spec, phases=[saved.phase("eval")])
    place = saved.phases.index(saved.phase("eval"))
    learned_later = any(phase.learn for phase in saved.phases[place:]) and bool(run.saved_agents)
    if learned_later and place == 0 and not any(a.trained for a in saved.agents.values()):
        # eval began with new agents, and those saved are its outcome.
        new = {role: dataclasses.replace(a, trained=None) for role, a in spec.agents.items()}
        spec, learned_later = dataclasses.replace(spec, agents=new), False
    folder = near / (PARTIAL + uuid.uuid4().hex)
    try:
        again = execute(spec, folder, progress, RunOptions(True, timeout_s, checkpoint_s=None))
        if not is_recorded(folder):
            raise UserError(
                f"The scenario '{spec.scenario_use}' records no packets or events, so there is "
                "nothing to replay. docs/replay.md shows how to add them."
            )
        said = difference(run, again, "eval", learned_later)
        yield folder, said and f"{said} A run made with --pcap replays exactly."
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def plan_exactly(
    run: Run, phases: Collection[str], values: Mapping[str, Any], scenario: str | None
) -> RunSpec:
    """A run that repeats these phases, and `eval`. `values` are parameters that change no result.

    If the agents were still learning then, it starts from the beginning.
    """
    saved, spec = run.spec, plan_evaluation(run, values=values, scenario=scenario)
    places = [n for n, phase in enumerate(saved.phases) if phase.name in (*phases, "eval")]
    if not any(phase.learn for phase in saved.phases[places[0] :]):
        return dataclasses.replace(spec, phases=[saved.phases[place] for place in places])
    agents = {
        role: dataclasses.replace(agent, trained=saved.agents[role].trained)
        for role, agent in spec.agents.items()
    }
    return dataclasses.replace(spec, agents=agents, phases=saved.phases[: places[-1] + 1])


def _differ(old: float | None, new: float | None) -> bool:
    """Beyond the rounding of a network's outputs, which varies with the library and the machine."""
    return old != new if old is None or new is None else not math.isclose(old, new, rel_tol=1e-5)


def difference(run: Run, again: Run, phase: str, learned: bool = False) -> str | None:
    """How the repeated phase differs from the run's, and probably why. None if it does not."""
    old, new = run.metrics[phase], again.metrics[phase]
    scenario = scenario_with(load_scenario(again.spec.scenario_use).kind, again.spec.params)
    of_other_phases = scenario.metrics_across_phases(run.metrics)
    names = [n for n in (*run.spec.display.headline, *old) if n in new and n not in of_other_phases]
    name = next((name for name in names if _differ(old.get(name), new[name])), None)
    if name is None:
        return None

    before, after = run.spec, again.spec
    if [a.label for a in before.agents.values()] != [a.label for a in after.agents.values()]:
        cause = "Another agent played."
    elif after.scenario.version != before.scenario.version:
        cause = "The scenario's version has changed since."
    elif {*after.files.values()} - {*before.files.values()}:
        cause = "One of its input files has changed since."
    elif changed := provenance.code_changes(before, after):
        cause = f"Since then, {changed[0]}."
    elif learned:
        cause = "The saved agent went on learning in or after that phase."
    else:
        cause = "The software or the machine may differ, or the agent may not save all its state."
    here, there = ("undefined" if v is None else f"{v:.10g}" for v in (new[name], old.get(name)))
    return (
        f"Playing {phase} again did not give the run's numbers: {name} is {here} here and {there} "
        f"in run.json. {cause}"
    )
