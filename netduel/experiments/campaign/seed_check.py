"""Stops a campaign over an environment that ignores its seed, whose intervals would be false.

Finished runs cannot show this, since an agent's own draws differ from seed to seed. So two seeds
meet the same actions, each in a new process, as two runs would.
"""

import contextlib
import dataclasses
import functools
import hashlib
import json
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection

import numpy as np

from netduel import registry
from netduel.experiments.campaign.local import supervise
from netduel.experiments.campaign.plan import Job
from netduel.interface import DEFENDER, UserError
from netduel.ns3_scenarios.gymnasium_env import GymnasiumScenario

_GLANCE, _LEAST, _MOST = 50, 500, 20_000  # steps


def refuse_fixed_seeds(
    jobs: Sequence[Job],
    seeds: Sequence[int],
    progress: Callable[[float, float], None],
    at_once: int | None = None,
) -> None:
    """Tries each setting of the parameters among the jobs."""
    if not jobs or len(seeds) < 2:
        return
    kind = registry.scenario(jobs[0].config.scenario)
    if not issubclass(kind, GymnasiumScenario) or kind.deterministic:
        return
    worlds = {json.dumps(job.config.params, sort_keys=True): job for job in jobs}
    longest = max(phase.length for job in worlds.values() for phase in job.config.phases)
    for done, job in enumerate(worlds.values()):
        progress(done, len(worlds))
        pair = [_with_seed(job, seed) for seed in seeds[:2]]
        steps = min(max(longest, _LEAST), _MOST)
        # Nearly every environment shows a difference within a glance.
        if _agree(pair, _GLANCE, at_once) and _agree(pair, steps, at_once):
            cell = "".join(f", {name}={value}" for name, value in job.cell.items())
            raise UserError(
                f"In {kind.name}{cell}, seeds {seeds[0]} and {seeds[1]} give identical "
                f"trajectories over {steps} steps, so an interval over seeds would be false. Use "
                "the seed that reset() gets; for an ns3-ai program, see seed_setting.\n"
                "If it is meant to have no randomness, set "
                f"{job.config.scenario.rpartition(':')[2]}.deterministic = True."
            )
    progress(len(worlds), len(worlds))


def _with_seed(job: Job, seed: int) -> Job:
    return dataclasses.replace(job, config=dataclasses.replace(job.config, seed=seed))


def _agree(pair: Sequence[Job], steps: int, at_once: int | None) -> bool:
    """A failure is no agreement. The runs themselves will meet it, and record it."""
    trace = functools.partial(_trace, steps)
    first, second = (worker.result for worker in supervise(trace, pair, at_once=at_once))
    return first is not None and first == second


def _trace(steps: int, job: Job, news: Connection) -> None:
    config, digest = job.config, hashlib.sha256()
    phase = next(phase for phase in config.phases if phase.name == "eval")
    kind, params = registry.scenario(config.scenario), config.params_in(phase)
    actions = kind(params).roles()[DEFENDER].action_space
    actions.seed(0)
    with contextlib.closing(kind.simulation(config.attributes)) as simulation:
        episode, step, next_report = 0, None, 0.0
        for _ in range(steps):
            if step is None or step.totals is not None:
                whole = dataclasses.replace(phase, length=steps)
                step = simulation.reset(params, config.seed, whole, episode)
                digest.update(step.asks[DEFENDER].observation.tobytes())
                episode += 1
            step = simulation.step({DEFENDER: [actions.sample()]})
            (outcome,) = step.outcomes[DEFENDER]
            for part in (outcome.next_observation, outcome.reward, episode):
                digest.update(np.asarray(part).tobytes())
            if (now := time.monotonic()) > next_report:
                news.send(0.0)  # a sign of life
                next_report = now + 0.1
    news.send(digest.digest())
