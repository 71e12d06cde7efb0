"""The claims of the anti-jamming paper, and its figures."""

from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes

from netduel.analysis import figures, stats
from netduel.store.steps import read_steps
from netduel.studies.claims import (
    Claim,
    Figure,
    Finding,
    Results,
    Rule,
    Study,
    above,
    all_of,
    below,
    fitted,
    near,
)

# The paper measures while its agents still learn and explore.
CUMULATIVE, CONVERGED = "train.success_rate", "train.late_success_rate"
TOLERANCE = 0.02


def _late_loss(results: Results, agent: str) -> stats.Sample:
    sample = {}
    for run in results.runs(results.select("sweep", agent=agent)):
        steps = read_steps(run, ["phase", "defender.loss"])
        loss = steps["defender.loss"][steps.phase == "train"].tail(10_000).mean()
        sample[run.spec.seed] = (loss, False)
    return sample


def _lower_loss(results: Results) -> Finding:
    gap = stats.difference(_late_loss(results, "dqn"), _late_loss(results, "mjada"))
    return above(gap, (0.43 - 0.09) / 2)


def _reaches(
    id: str, what: str, campaign: str, metric: str, paper: float, fit: bool = False
) -> Claim:
    def judge(results: Results) -> Finding:
        finding = above(results.mean(campaign, metric, agent="mjada"), paper - TOLERANCE)
        return fitted(finding) if fit else finding

    return Claim(id, f"{what}: MJADA reaches the paper's rate, less {TOLERANCE}.", paper, judge)


def _leads(id: str, what: str, campaign: str, metric: str, other: str, paper: float) -> Claim:
    def judge(results: Results) -> Finding:
        return above(results.lead(campaign, metric, "mjada", other), paper / 2)

    text = f"{what}: MJADA leads {other} by at least half the paper's margin."
    return Claim(id, text, round(paper, 4), judge)


def _random_level(id: str, what: str, campaign: str, metric: str, paper: float) -> Claim:
    def judge(results: Results) -> Finding:
        return fitted(near(results.mean(campaign, metric, agent="random"), paper, TOLERANCE))

    return Claim(id, f"{what}: random is within {TOLERANCE} of the paper.", paper, judge)


def _exploration_explains_failures(results: Results) -> Finding:
    frozen = results.select("sweep", agent="mjada").success_rate
    return below(stats.estimate(1 - frozen), 0.005)


def _at_every_size(
    agent: str, rule: Callable[[stats.Estimate, float], Finding], bound: float
) -> Rule:
    def judge(results: Results) -> Finding:
        sizes = sorted(set(results.select("users", agent=agent).users), reverse=True)
        means = (results.mean("users", CONVERGED, agent=agent, users=size) for size in sizes)
        return all_of(rule(mean, bound) for mean in means)

    return judge


def _dqn_collapses(results: Results) -> Finding:
    few, many = (results.select("users", agent="dqn", users=users) for users in (2, 10))
    return above(stats.difference_of(few, many, CONVERGED), 0.1)


SWEEP, LATE = "Sweep, cumulative", "Sweep, last 5,000 slots"
RANDOM, LARGE = "Random jammer, cumulative", "10 users, cumulative over 30,000 slots"
CLAIMS = [
    Claim(
        "J1",
        "Sweep, last 10,000 slots: DQN's TD loss exceeds MJADA's by half the paper's gap.",
        0.34,
        _lower_loss,
    ),
    _reaches("J2a", SWEEP, "sweep", CUMULATIVE, 0.8189),
    _leads("J2b", SWEEP, "sweep", CUMULATIVE, "dqn", 0.8189 - 0.7037),
    _leads("J2c", SWEEP, "sweep", CUMULATIVE, "random", 0.8189 - 0.5132),
    _reaches("J3a", RANDOM, "random", CUMULATIVE, 0.4693, fit=True),
    _leads("J3b", RANDOM, "random", CUMULATIVE, "dqn", 0.4693 - 0.1482),
    _random_level("J3c", RANDOM, "random", CUMULATIVE, 0.4089),
    _reaches("J4a", LATE, "sweep", CONVERGED, 0.9645, fit=True),
    _leads("J4b", LATE, "sweep", CONVERGED, "dqn", 0.9645 - 0.7212),
    _random_level("J4c", LATE, "sweep", CONVERGED, 0.5597),
    Claim(
        "J5",
        "Sweep: exploration causes the remaining failures, so without it under 0.005 fail.",
        0,
        _exploration_explains_failures,
    ),
    _reaches("J6a", LARGE, "large", CUMULATIVE, 0.81),
    _leads("J6b", LARGE, "large", CUMULATIVE, "dqn", 0.81 - 0.24),
    _random_level("J6c", LARGE, "large", CUMULATIVE, 0.56),
    Claim(
        "J7a",
        "2 to 10 users, last 5,000 slots: MJADA stays above 0.9 (the worst size is shown).",
        "> 0.9",
        _at_every_size("mjada", above, 0.9),
    ),
    Claim("J7b", "DQN loses over 0.1 from 2 users to 10.", "falls steeply", _dqn_collapses),
    Claim(
        "J7c",
        "Random stays under 0.6 at every size.",
        "< 0.6",
        lambda results: fitted(_at_every_size("random", below, 0.6)(results)),
    ),
]


def _learning(results: Results, axes: Any) -> None:
    titles = {
        "sweep": "The paper's sweep",
        "memory": "Slow sweep",
        "hard": "Fading, errors, changes",
    }
    for ax, (campaign, title) in zip(axes, titles.items(), strict=True):
        figures.plot_curves(results.curves(results.select(campaign)), "success", ax, legend=False)
        ax.set(title=title, ylim=(0, 1.02), ylabel=ax.get_ylabel() if ax is axes[0] else "")
        ax.locator_params(axis="x", nbins=3)
    figures.add_shared_legend(axes[0].figure, results.select("sweep"))


def _by_users(results: Results, ax: Axes) -> None:
    figures.plot_sweep(results.select("users"), "users", CONVERGED, ax)
    ax.set(xlabel="Users", ylabel="Success rate in the last 5,000 slots")


_SHORT: dict[str, Any] = {"seeds": 2, "steps": 3000, "eval_steps": 500}
STUDY = Study(
    "Anti-jamming channel selection (MJADA)",
    "Zhu Jialu, Ma Yongtao and Liu Kaihua, 'A multi-user joint anti-jamming decision algorithm "
    "based on LSTM and DQN' (in Chinese).",
    CLAIMS,
    [
        Figure("learning", "Success while learning, with exploration on.", _learning, panels=3),
        Figure("users", "Success as the number of users rises.", _by_users),
    ],
    quick={
        "sweep": _SHORT | {"seeds": 3},
        "random": _SHORT,
        "memory": _SHORT,
        "hard": _SHORT | {"agent": {}},
    },
)
