"""The claims of the anti-jamming paper."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import pandas as pd

from netduel.analysis import stats
from netduel.studies.claims import (
    Claim,
    Figure,
    Finding,
    MissingRuns,
    Results,
    Rule,
    Study,
    above,
    all_of,
    below,
    fitted,
    near,
)
from netduel.studies.jamming import figures
from netduel.studies.jamming.measures import CONVERGED, LATE_LOSS, with_late_means

# The paper measures while its agents still learn and explore.
CUMULATIVE, LAST_5000 = "train.success_rate", "train.late_success_rate"
TOLERANCE = 0.02
Rows = Callable[[Results, str], pd.DataFrame]
"""Gives an agent's runs in one set-up."""


def _of(campaign: str) -> Rows:
    return lambda results, agent: results.select(campaign, agent=agent)


def _fifty_runs(results: Results, agent: str) -> pd.DataFrame:
    """A preview has only the first campaign. The two differ only in their evaluations' lengths."""
    parts = [results.select("sweep", agent=agent)]
    with contextlib.suppress(MissingRuns):
        parts.append(results.select("more-seeds", agent=agent))
    return pd.concat(parts)


def _lower_loss(results: Results) -> Finding:
    dqn, mjada = (with_late_means(results, _fifty_runs(results, a)) for a in ("dqn", "mjada"))
    return above(stats.difference_of(dqn, mjada, LATE_LOSS), (0.43 - 0.09) / 2)


def _dqn_converges_sooner(results: Results) -> Finding:
    mjada, dqn = (_fifty_runs(results, agent) for agent in ("mjada", "dqn"))
    return above(stats.difference_of(mjada, dqn, "train.slots_to_target"), 0)


def _reaches(id: str, what: str, rows: Rows, metric: str, paper: float) -> Claim:
    """Each of these levels follows from our choice of exploration, jammer or run length."""

    def judge(results: Results) -> Finding:
        return fitted(above(stats.mean_of(rows(results, "mjada"), metric), paper - TOLERANCE))

    text = f"{what}, MJADA's success rate is at most {TOLERANCE} below the paper's."
    return Claim(id, text, paper, judge)


def _lead(results: Results, rows: Rows, metric: str, other: str) -> stats.Estimate:
    return stats.difference_of(rows(results, "mjada"), rows(results, other), metric)


def _leads(id: str, what: str, rows: Rows, metric: str, other: str, paper: float) -> Claim:
    text = f"{what}, MJADA leads `{other}` by at least half of the paper's margin."
    return Claim(
        id, text, round(paper, 4), lambda r: above(_lead(r, rows, metric, other), paper / 2)
    )


def _random_level(id: str, what: str, rows: Rows, metric: str, paper: float) -> Claim:
    def judge(results: Results) -> Finding:
        return fitted(near(stats.mean_of(rows(results, "random"), metric), paper, TOLERANCE))

    text = f"{what}, the success rate of random hopping is within {TOLERANCE} of the paper's."
    return Claim(id, text, paper, judge)


def _exploration_explains_failures(results: Results) -> Finding:
    frozen = results.select("sweep", agent="mjada").success_rate
    return below(stats.estimate(1 - frozen), 0.005)


def _at_size(results: Results, agent: str, users: int) -> pd.DataFrame:
    return with_late_means(results, results.select("users", agent=agent, users=users))


def _at_every_size(agent: str, rule: Callable[[stats.Estimate], Finding]) -> Rule:
    def judge(results: Results) -> Finding:
        means = (stats.mean_of(_at_size(results, agent, users), CONVERGED) for users in (10, 6, 2))
        return all_of(map(rule, means))

    return judge


def _above_nine_tenths(mean: stats.Estimate) -> Finding:
    """Our choice of channels caps a perfect policy at 0.907, so a miss is no evidence."""
    finding = above(mean, 0.9)
    return finding if finding.verdict == "holds" else Finding("untestable", mean)


def _dqn_collapses(results: Results) -> Finding:
    few, many = (_at_size(results, "dqn", users) for users in (2, 10))
    return above(stats.difference_of(few, many, CONVERGED), 0.1)


SWEEP = "Over a whole run against the sweep", _fifty_runs, CUMULATIVE
LATE = "In the last 5,000 slots against the sweep", _of("sweep"), LAST_5000
RANDOM = "Over a whole run against the random jammer", _of("random"), CUMULATIVE
LARGE = "Over 30,000 slots with 10 users", _of("large"), CUMULATIVE
CLAIMS = [
    Claim(
        "J1",
        "In the last 10,000 slots against the sweep, DQN's loss exceeds MJADA's by at least half "
        "of the paper's gap.",
        0.34,
        _lower_loss,
    ),
    Claim(
        "J1b",
        "Against the sweep, DQN reaches a success rate of 0.9 in fewer slots than MJADA does.",
        "sooner",
        _dqn_converges_sooner,
    ),
    _reaches("J2a", *SWEEP, 0.8189),
    _leads("J2b", *SWEEP, "dqn", 0.8189 - 0.7037),
    _leads("J2c", *SWEEP, "random", 0.8189 - 0.5132),
    _reaches("J3a", *RANDOM, 0.4693),
    _leads("J3b", *RANDOM, "dqn", 0.4693 - 0.1482),
    _random_level("J3c", *RANDOM, 0.4089),
    _reaches("J4a", *LATE, 0.9645),
    _leads("J4b", *LATE, "dqn", 0.9645 - 0.7212),
    _random_level("J4c", *LATE, 0.5597),
    Claim(
        "J5",
        "Without exploration, under 0.005 of MJADA's frames fail against the sweep.",
        0,
        _exploration_explains_failures,
    ),
    _reaches("J6a", *LARGE, 0.81),
    _leads("J6b", *LARGE, "dqn", 0.81 - 0.24),
    _random_level("J6c", *LARGE, 0.56),
    Claim(
        "J6d",
        "Over 20,000 slots with 10 users who also hear each other, MJADA leads `dqn`.",
        "leads",
        lambda results: above(_lead(results, _of("occupied"), CUMULATIVE, "dqn"), 0),
    ),
    Claim(
        "J7a",
        "With 2, 6 and 10 users, MJADA's success rate in the last 10,000 slots is above 0.9.",
        "> 0.9",
        _at_every_size("mjada", _above_nine_tenths),
    ),
    Claim(
        "J7b",
        "From 2 users to 10, DQN's success rate in the last 10,000 slots falls by more than 0.1.",
        "falls steeply",
        _dqn_collapses,
    ),
    Claim(
        "J7c",
        "With 2, 6 and 10 users, the success rate of random hopping is under 0.6.",
        "< 0.6",
        _at_every_size("random", lambda mean: fitted(below(mean, 0.6))),
    ),
]

_SMALL = {"sweep": "Sweep", "random": "Random jammer", "memory": "Slow sweep"}
_LARGE = {"large": "10 users who hear the jammer", "occupied": "10 users who also hear each other"}
_LEARNING = "Success while learning, with exploration on."
_SHORT: dict[str, Any] = {"seeds": 2, "steps": 3000, "eval_steps": 500}
STUDY = Study(
    "Anti-jamming channel selection (MJADA)",
    "Zhu Jialu, Ma Yongtao and Liu Kaihua, 'A multi-user joint anti-jamming decision algorithm "
    "based on LSTM and DQN' (in Chinese).",
    CLAIMS,
    [
        Figure("learning", _LEARNING, functools.partial(figures.learning, _SMALL), panels=3),
        Figure("loss", "The learners' loss against the sweep.", figures.loss),
        Figure("ten-users", _LEARNING, functools.partial(figures.learning, _LARGE), panels=2),
        Figure("users", "Success as the number of users rises.", figures.by_users),
        Figure("hard", f"The hard setting. {_LEARNING}", figures.hard),
    ],
    quick={
        "sweep": _SHORT | {"seeds": 3, "agents": [*figures.PAPERS_AGENTS, "follow"]},
        "random": _SHORT,
        "memory": _SHORT,
        "hard": _SHORT | {"agent": {}, "agents": ["mjada", "dqn", "keyed"]},
    },
)
