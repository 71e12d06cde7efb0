"""The claims of the spoofing paper, and ours beside them."""

import functools
from collections.abc import Callable
from typing import Any

import pandas as pd

from netduel.analysis import stats
from netduel.analysis.stats import Estimate
from netduel.store.record import Run
from netduel.studies.claims import (
    Claim,
    Figure,
    Finding,
    Results,
    Study,
    Tabulation,
    above,
    all_of,
    below,
    fitted,
    forced,
    near,
)
from netduel.studies.spoofing import figures, measured, measures

UTILITY_SLACK, RATE_SLACK, THRESHOLD_SLACK = 0.05, 0.005, 0.01
CALM = 0.06
"""The false-alarm rate under which a detector is usable with no attacker."""
NO_ATTACKER = "eval[attack_rate=0]"
_VERIFIED = {"reference": "verified", "phase": "eval"}


def _steady(results: Results, agent: str, metric: str, phase: str = "eval") -> Estimate:
    return results.mean("steady", metric, agent=agent, phase=phase)


def _ddpg(results: Results, metric: str) -> Estimate:
    return results.mean("paper", metric, agent="ddpg", phase="eval")


def _lead(
    results: Results, campaign: str, agent: str, other: str, metric: str = "utility"
) -> Estimate:
    return results.lead(campaign, metric, agent, other, phase="eval")


def _each_run(results: Results, agent: str, measure: Callable[[Run], float]) -> Estimate:
    return stats.estimate([measure(run) for run in measures.runs_of(results, "paper", agent)])


def _overlap(run: Run) -> float:
    alice, eve = measures.distances(run, "eval")
    return alice.max() - eve.min()


def _nearest_spoof(run: Run) -> float:
    return measures.distances(run, "eval")[1].min()


def _share_above_six(run: Run) -> float:
    return (measures.iterations(run).utility.loc[:200] > 6).mean()


def _settles(id: str, when: str, phase: str, paper: int) -> Claim:
    def iteration(run: Run) -> float:
        table = measures.iterations(run)
        return measures.settled_at(table.mean_threshold[table.phase == phase])

    near_end = f"within {measures.SETTLED_WITHIN} of its final level"
    text = f"{when} threshold is {near_end} by the iteration that the paper names."
    return Claim(
        id,
        text,
        f"iteration {paper}",
        lambda r: fitted(below(_each_run(r, "ddpg", iteration), paper)),
    )


def _earns(id: str, when: str, metric: str, paper: float) -> Claim:
    text = f"{when} utility is at most {UTILITY_SLACK} below the paper's."
    return Claim(id, text, paper, lambda r: above(_ddpg(r, metric), paper - UTILITY_SLACK))


def _errs(id: str, what: str, metric: str, paper: float) -> Claim:
    text = f"{what} is at most {RATE_SLACK} above the paper's."
    return Claim(id, text, paper, lambda r: below(_ddpg(r, metric), paper + RATE_SLACK))


def _overall(results: Results, metric: str, bound: float) -> Finding:
    return all_of(below(_ddpg(results, prefix + metric), bound) for prefix in ("", "changed."))


def _beats_hindsight(id: str, when: str, phase: str) -> Claim:
    def lead(run: Run) -> float:
        utility = run.metrics[phase]["utility"]
        assert utility is not None
        return utility - measures.best_constant_utility(run, phase)

    text = f"{when} utility exceeds that of the best constant in hindsight."
    return Claim(id, text, None, lambda r: above(_each_run(r, "ddpg", lead), 0))


def _beats(id: str, campaign: str, agent: str, other: str) -> Claim:
    text = f"`{agent}` has a higher utility than `{other}`."
    return Claim(id, text, None, lambda r: above(_lead(r, campaign, agent, other), 0))


def _worst_error(rows: pd.DataFrame) -> Finding:
    worst = rows[["false_alarm_rate", "miss_rate"]].max(axis=1).groupby(rows.seed).max()
    return below(stats.estimate(worst), CALM)


def _powers_errors(results: Results, attacker: str) -> Estimate:
    rows = results.select("power", agent="power", attacker=attacker, channel="scatterers")
    return stats.estimate(rows.false_alarm_rate + rows.miss_rate)


BEFORE, AFTER = "Before the change, DDPG's", "After the change, DDPG's"
PAPER = [
    Claim(
        "S1a",
        "Alice's largest distance exceeds Eve's smallest, so the two classes overlap.",
        0.1034,
        lambda r: fitted(above(_each_run(r, "fixed", _overlap), 0)),
    ),
    Claim(
        "S1b",
        "Eve's smallest distance is under ten times the paper's.",
        0.0002,
        lambda r: below(_each_run(r, "fixed", _nearest_spoof), 0.002),
    ),
    Claim(
        "S2a",
        "At the threshold 0.07, the false-alarm rate is within 0.015 of the paper's.",
        0.05,
        lambda r: fitted(near(_steady(r, "fixed", "false_alarm_rate"), 0.05, 0.015)),
    ),
    Claim(
        "S2b",
        "At the threshold 0.07, the miss rate is within 0.008 of the paper's.",
        0.017,
        lambda r: fitted(near(_steady(r, "fixed", "miss_rate"), 0.017, 0.008)),
    ),
    Claim(
        "S2c",
        "The fixed threshold has the paper's 'detection probability'. Our copy does not define it.",
        0.953,
        lambda r: Finding("untestable"),
    ),
    Claim(
        "S3",
        "At the threshold 0.07, the utility is the paper's. Our copy lacks its equation.",
        7.06,
        lambda r: forced(_steady(r, "fixed", "utility")),
    ),
    Claim(
        "S3v",
        "At the threshold 0.07 and with `reference=verified`, the utility is within 0.1 of the "
        "paper's.",
        7.06,
        lambda r: fitted(
            near(r.mean("references", "utility", agent="fixed", **_VERIFIED), 7.06, 0.1)
        ),
    ),
    Claim(
        "S4a",
        f"{BEFORE} mean threshold is within {THRESHOLD_SLACK} of the paper's.",
        0.082,
        lambda r: near(_ddpg(r, "mean_threshold"), 0.082, THRESHOLD_SLACK),
    ),
    _settles("S4b", BEFORE, "train", 168),
    _earns("S4c", BEFORE, "utility", 7.11),
    Claim(
        "S4d",
        "Before the change, DDPG leads the fixed threshold by at least half of the paper's margin.",
        0.05,
        lambda r: above(_lead(r, "paper", "ddpg", "fixed"), 0.025),
    ),
    Claim(
        "S4e",
        "DDPG's utility is above 6 in most of the first 200 iterations. Here, learning begins "
        "only after 100.",
        "most",
        lambda r: forced(_each_run(r, "ddpg", _share_above_six)),
    ),
    _errs("S5a", f"{BEFORE} false-alarm rate", "false_alarm_rate", 0.005),
    _errs("S5b", f"{BEFORE} miss rate", "miss_rate", 0.023),
    Claim(
        "S6a",
        f"{AFTER} mean threshold is within {THRESHOLD_SLACK} of the paper's.",
        0.045,
        lambda r: fitted(near(_ddpg(r, "changed.mean_threshold"), 0.045, THRESHOLD_SLACK)),
    ),
    _settles("S6b", AFTER, "adapt", 302),
    _earns("S6c", AFTER, "changed.utility", 7.16),
    Claim(
        "S6d",
        "After the change, DDPG leads the fixed threshold.",
        "> 0",
        lambda r: above(_lead(r, "paper", "ddpg", "fixed", "changed.utility"), 0),
    ),
    _errs("S7a", f"{AFTER} false-alarm rate", "changed.false_alarm_rate", 0.001),
    _errs("S7b", f"{AFTER} miss rate", "changed.miss_rate", 0.008),
    Claim(
        "S8a",
        "Before and after the change, DDPG misses under 0.03 of the spoofs.",
        "< 0.03",
        lambda r: _overall(r, "miss_rate", 0.03),
    ),
    Claim(
        "S8b",
        "Before and after the change, DDPG's false-alarm rate is under 0.1.",
        "< 0.1",
        lambda r: _overall(r, "false_alarm_rate", 0.1),
    ),
]
OURS = [
    _beats("X1", "steady", "ddpg-fast", "best-fixed"),
    _beats("X2", "steady", "ddpg-fast", "gap"),
    _beats("X3", "paper", "ddpg", "gap"),
    _beats_hindsight("X4a", BEFORE, "eval"),
    _beats_hindsight("X4b", AFTER, "changed"),
    Claim(
        "X5a",
        f"With no attacker, `ddpg-mixed` has a false-alarm rate under {CALM}.",
        None,
        lambda r: below(_steady(r, "ddpg-mixed", "false_alarm_rate", NO_ATTACKER), CALM),
    ),
    Claim(
        "X5b",
        "At the paper's attack rate, the frozen `ddpg-mixed` has a utility above 6.9.",
        None,
        lambda r: above(_steady(r, "ddpg-mixed", "utility"), 6.9),
    ),
    Claim(
        "X6a",
        f"At every attack rate and speed that we try, the frozen `window-short` keeps both error "
        f"rates under {CALM}.",
        None,
        lambda r: _worst_error(r.select("short-steps", agent="window-short", channel="scatterers")),
    ),
    Claim(
        "X6b",
        f"In the 3GPP channel, the frozen `window-short` keeps both error rates under {CALM}.",
        None,
        lambda r: _worst_error(r.select("short-steps", agent="window-short", channel="3gpp")),
    ),
    Claim(
        "X7",
        "With `reference=verified`, `ddpg-fast` has a higher utility than the fixed threshold.",
        None,
        lambda r: above(r.lead("references", "utility", "ddpg-fast", "fixed", **_VERIFIED), 0),
    ),
    Claim(
        "X8",
        "With the paper's 64 antennas, the fixed threshold has a utility above 7.",
        None,
        lambda r: above(r.mean("array", "utility", agent="fixed", channel="scatterers"), 7),
    ),
    Claim(
        "X9a",
        "Against the paper's Eve, the error rates of a threshold on power add up to under 0.01.",
        None,
        lambda r: below(_powers_errors(r, "steady"), 0.01),
    ),
    Claim(
        "X9b",
        "Against an Eve who matches Alice's power, the error rates of a threshold on power add up "
        "to over 0.8.",
        None,
        lambda r: above(_powers_errors(r, "matched"), 0.8),
    ),
    _beats("X10a", "steady", "robust", "ddpg-fast"),
    Claim(
        "X10b",
        "With no attacker, `robust` has a false-alarm rate under 0.03.",
        None,
        lambda r: below(_steady(r, "robust", "false_alarm_rate", NO_ATTACKER), 0.03),
    ),
    Claim(
        "X10c",
        "In the task `hard`, `robust` has a higher utility than `ddpg-fast`.",
        None,
        lambda r: above(_lead(r, "hard", "robust", "ddpg-fast"), 0),
    ),
    Claim(
        "X11a",
        "In each measured period, the error rates of `robust` add up to at most 0.06.",
        None,
        lambda r: measured.robust_is_below(r, 0.06, relative=False),
    ),
    Claim(
        "X11b",
        "In each measured period, `robust` has at most two thirds of a fixed threshold's errors.",
        None,
        lambda r: measured.robust_is_below(r, 2 / 3, relative=True),
    ),
]

_THROUGH = "Means with 95% bands, exploration included. The vertical line is the change."
_FEW: dict[str, Any] = {"seeds": 2, "eval_steps": 300}
STUDY = Study(
    "Physical-layer spoofing detection (DDPG)",
    "Huang Qiying, Gao Ning, Li Xiao and Jin Shi, 'A physical-layer spoofing detection method "
    "based on deep reinforcement learning' (in Chinese). Claims marked X are ours.",
    [*PAPER, *OURS],
    [
        Figure(
            "change",
            f"The paper's DDPG while it learns. {_THROUGH}",
            functools.partial(figures.through_the_change, "paper"),
            panels=4,
        ),
        Figure(
            "distances",
            "The two senders' distances. Power and speed were fitted to the paper's figures.",
            figures.distributions,
            panels=2,
        ),
        Figure(
            "roc",
            "Each agent's operating point, beside the ROC curve of a constant on the same frames.",
            figures.operating_points,
        ),
        Figure("sweeps", "Frozen detectors outside their training.", figures.sweeps, panels=3),
        Figure(
            "change-fast",
            f"The quicker learners. {_THROUGH}",
            functools.partial(figures.through_the_change, "change"),
            panels=4,
        ),
    ],
    # The paper's DDPG takes 20,000 steps to start learning, so a preview leaves it out.
    quick={
        "steady": _FEW | {"seeds": 3, "steps": 2000, "tuning": {"seeds": 1}},
        "change": _FEW | {"steps": 3000, "set": {"change_at": 2000}},
        "paper": _FEW | {"agents": ["fixed", "gap", "oracle"]},
        "power": _FEW | {"sweep": {"channel": ["scatterers"]}},
        "measured": {
            "agents": ["fixed-1", "robust-1"],
            "agent": {"fixed-1": {"use": "fixed"}, "robust-1": {"use": "robust"}},
        },
    },
    tables=[
        Tabulation(
            "measured",
            "False alarms plus misses in each measured period, with the settings that were best in "
            "the other periods. The last column is the simulated default channel.",
            measured.table,
        )
    ],
    data_part=measured.PART,
)
