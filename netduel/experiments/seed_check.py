"""Stops a plan over an environment that ignores its seed, whose intervals would be false.

Finished runs cannot show this, since an agent's own draws differ from seed to seed. So two seeds
meet the same actions, each in a new process, as two runs would.
"""

import contextlib
import dataclasses
import functools
import hashlib
import time
from collections.abc import Callable, Sequence

import numpy as np

from netduel.experiments.executors.local import supervise
from netduel.experiments.executors.task import Report, Task
from netduel.experiments.jobs import Job, Plan
from netduel.experiments.loading import load_scenario
from netduel.interface import UserError
from netduel.ns3_scenarios.runtime.actions import random_action
from netduel.ns3_scenarios.runtime.simulation import Options
from netduel.store.digests import digest_of_value

_GLANCE, _LEAST, _MOST = 50, 500, 20_000  # steps


def refuse_fixed_seeds(
    plan: Plan,
    jobs: Sequence[Job],
    progress: Callable[[float, float], None],
    at_once: int | None = None,
) -> None:
    """Tries each setting of the parameters among these jobs of the plan."""
    scenario = plan.resolver.scenario
    seeds = [*dict.fromkeys(job.seed for job in plan.jobs if job.is_result)][:2]
    if not jobs or len(seeds) < 2 or not scenario.kind.checks_seeds:
        return
    worlds = {digest_of_value(job.options[0].params): job.options[0] for job in jobs}
    longest = max(phase.length for spec in worlds.values() for phase in spec.phases)
    for done, spec in enumerate(worlds.values()):
        progress(done, len(worlds))
        pair = [Task("", dataclasses.replace(spec, seed=seed), plan.options) for seed in seeds]
        steps = min(max(longest, _LEAST), _MOST)
        # Nearly every environment shows a difference within a glance.
        if _agree(pair, _GLANCE, at_once) and _agree(pair, steps, at_once):
            cell = "".join(f", {name}={value}" for name, value in spec.cell.items())
            raise UserError(
                f"In {scenario.kind.name}{cell}, seeds {seeds[0]} and {seeds[1]} give identical "
                f"trajectories over {steps} steps, so an interval over seeds would be false. Use "
                "the seed that reset() gets; for an ns3-ai program, see seed_setting.\n"
                "If it is meant to have no randomness, set "
                f"{scenario.use.rpartition(':')[2]}.deterministic = True."
            )
    progress(len(worlds), len(worlds))


def _agree(pair: Sequence[Task], steps: int, at_once: int | None) -> bool:
    """A failure is no agreement. The runs themselves will meet it, and record it."""
    trace = functools.partial(_trace, steps)
    first, second = (worker.result for worker in supervise(trace, pair, at_once=at_once))
    return first is not None and first == second


def _trace(steps: int, task: Task, report: Report) -> bytes:
    spec, digest = task.spec, hashlib.sha256()
    scenario, phase = load_scenario(spec.scenario_use), spec.phase("eval")
    params = scenario.kind.Params.model_validate(spec.params | dict(phase.settings))
    roles = scenario.kind(params).roles()
    for role in roles.values():
        role.action_space.seed(0)
    with contextlib.closing(scenario.simulation(Options(spec.attributes))) as simulation:
        episode, step, next_report = 0, None, 0.0
        for _ in range(steps):
            if step is None or step.totals is not None:
                step = simulation.reset(params, spec.seed, phase, episode, steps)
                episode += 1
            asks = step.asks.items()
            step = simulation.step({name: random_action(roles[name], ask) for name, ask in asks})
            outcomes = [outcome for own in step.outcomes.values() for outcome in own]
            seen = [ask.observation for _, ask in asks] + [o.next_observation for o in outcomes]
            for part in (*seen, *(outcome.reward for outcome in outcomes), episode):
                digest.update(b"" if part is None else np.asarray(part).tobytes())
            if (now := time.monotonic()) > next_report:
                report(0, "")  # a sign of life
                next_report = now + 0.1
    return digest.digest()
