"""The claims of the trusted-routing paper, what explains its gain, and the figures."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from netduel.analysis import figures, stats
from netduel.analysis.stats import Estimate
from netduel.store.steps import read_steps
from netduel.studies.claims import (
    Claim,
    Figure,
    Finding,
    MissingRuns,
    Results,
    Rule,
    Study,
    Tabulation,
    above,
    all_of,
    between,
    fitted,
    near,
)
from netduel.studies.routing import attacks

DELIVERY, DELAY = "delivery_ratio", "mean_delay_s"
BASELINES = ("gpsr", "qngpsr", "qgeo")
PROTOCOLS = ("aodv", "olsr", "dsdv", "dsr")
NODES, SHARES = (40, 60, 80, 100, 120), (0.05, 0.1, 0.15, 0.2, 0.25)
CENTRE = {"nodes": 80, "abnormal_share": 0.15, "graded": True}


def _headline(results: Results, agent: str) -> pd.DataFrame:
    """An agent's runs in the paper's setting."""
    return results.select("protocols" if agent in PROTOCOLS else "headline", agent=agent)


def _lead(results: Results, agent: str, other: str) -> Estimate:
    return stats.difference_of(_headline(results, agent), _headline(results, other), DELIVERY)


def _delivers_more(agent: str, other: str) -> Rule:
    return lambda results: above(_lead(results, agent, other), 0)


def _delays(results: Results, agent: str) -> dict[int, pd.Series]:
    """By seed, the delay of each delivered packet."""
    delays = {}
    for run in results.runs(_headline(results, agent)):
        steps = read_steps(run, ["phase", "packet", "delay_s"])
        delays[run.spec.seed] = steps[steps.phase == "eval"].dropna().set_index("packet").delay_s
    return delays


def _is_faster_than(other: str) -> Rule:
    def judge(results: Results) -> Finding:
        ours, theirs = _delays(results, "dtgr"), _delays(results, other)
        # A packet that only one side delivered has no difference, and leaves the mean.
        saved_ms = [1000 * (theirs[seed] - ours[seed]).mean() for seed in ours]
        return above(stats.estimate(saved_ms), 0)

    return judge


def _grid_lead(results: Results, other: str, **cell: Any) -> Estimate:
    return results.lead("grid", DELIVERY, "dtgr", other, **CENTRE | cell)


def _leads_throughout(parameter: str, values: Sequence[float], other: str) -> Rule:
    def judge(results: Results) -> Finding:
        leads = [_grid_lead(results, other, **{parameter: value}) for value in values]
        return all_of(above(lead, 0) for lead in sorted(leads, key=lambda lead: lead.low))

    return judge


def _loses_less_than_gpsr(results: Results) -> Finding:
    def fall(agent: str) -> pd.Series:
        few, many = (
            results.select("grid", agent=agent, **CENTRE | {"abnormal_share": share})
            for share in (SHARES[0], SHARES[-1])
        )
        return few.set_index("seed")[DELIVERY] - many.set_index("seed")[DELIVERY]

    return above(stats.estimate(fall("gpsr") - fall("dtgr")), 0)


def _trust_within(group: str, low: float, high: float) -> Rule:
    def judge(results: Results) -> Finding:
        # Under GPSR, because agents that use trust stop sampling a suspect.
        trust = stats.mean_of(_headline(results, "gpsr"), f"{group}_mean_trust")
        finding = between(trust, low, high)
        return fitted(finding)

    return judge


def _leads_among_perfect_nodes(other: str) -> Rule:
    return lambda results: above(results.lead("defaults", DELIVERY, "dtgr", other), 0)


def _has_settled(results: Results) -> Finding:
    return near(results.lead("settling", DELIVERY, "dtgr-800", "dtgr-400"), 0, 0.03)


def _robust_leads(other: str) -> Rule:
    return lambda results: above(results.lead("hard", DELIVERY, "robust", other), 0)


def _against_each(id: str, text: str, paper: str, rule: Callable[[str], Rule]) -> list[Claim]:
    return [
        Claim(id + letter, text.format(other), paper, rule(other))
        for letter, other in zip("abc", BASELINES, strict=True)
    ]


CLAIMS = [
    *_against_each(
        "R1",
        "With 80 nodes of which 15% are abnormal, DTGR delivers more than `{}`.",
        "higher",
        lambda other: _delivers_more("dtgr", other),
    ),
    *_against_each(
        "R2",
        "With 80 nodes of which 15% are abnormal, DTGR is faster than `{}` on the packets that "
        "both deliver (ms saved).",
        "faster",
        _is_faster_than,
    ),
    *_against_each(
        "R3",
        "At every size from 40 to 120 nodes, DTGR delivers more than `{}`.",
        "higher",
        lambda other: _leads_throughout("nodes", NODES, other),
    ),
    *_against_each(
        "R4",
        "At every share of abnormal nodes from 5% to 25%, DTGR delivers more than `{}`.",
        "higher",
        lambda other: _leads_throughout("abnormal_share", SHARES, other),
    ),
    Claim(
        "R4d",
        "From 5% to 25% of abnormal nodes, DTGR loses less delivery than `gpsr`.",
        "less",
        _loses_less_than_gpsr,
    ),
    Claim(
        "R5a",
        "The mean trust of normal nodes is in the paper's band.",
        "0.7 to 1",
        _trust_within("honest", 0.7, math.inf),  # trust cannot pass 1, but an interval can
    ),
    Claim(
        "R5b",
        "The mean trust of abnormal nodes is in the paper's band.",
        "0.3 to 0.6",
        _trust_within("abnormal", 0.3, 0.6),
    ),
    Claim(
        "G1",
        "`trust-greedy`, which has trust and does not learn, delivers more than `gpsr`.",
        None,
        _delivers_more("trust-greedy", "gpsr"),
    ),
    Claim(
        "G2",
        "`qngpsr`, which learns and has no trust, delivers more than `gpsr`.",
        None,
        _delivers_more("qngpsr", "gpsr"),
    ),
    Claim(
        "G3",
        "DTGR delivers more than `trust-greedy`, which has the same trust and does not learn.",
        None,
        _delivers_more("dtgr", "trust-greedy"),
    ),
    Claim(
        "G4",
        "DTGR delivers more than `trust-score`, a fixed weighted sum of its features.",
        None,
        _delivers_more("dtgr", "trust-score"),
    ),
    Claim(
        "G5",
        "With perfect normal nodes, DTGR delivers more than `trust-greedy`.",
        None,
        _leads_among_perfect_nodes("trust-greedy"),
    ),
    Claim(
        "G6",
        "With perfect normal nodes, DTGR delivers more than `trust-score`.",
        None,
        _leads_among_perfect_nodes("trust-score"),
    ),
    Claim("G7", "Twice the training changes DTGR's delivery by under 0.03.", None, _has_settled),
    Claim(
        "G8", "In the task `hard`, `robust` delivers more than DTGR.", None, _robust_leads("dtgr")
    ),
    Claim(
        "G9",
        "In the task `hard`, `robust` delivers more than `trust-score`.",
        None,
        _robust_leads("trust-score"),
    ),
]


def _grid(results: Results, axes: Any) -> None:
    for column, parameter in enumerate(("nodes", "abnormal_share")):
        fixed = {name: value for name, value in CENTRE.items() if name != parameter}
        rows = results.select("grid", **fixed)
        delivery, delay = axes[column], axes[2 + column]
        figures.plot_sweep(rows, parameter, DELIVERY, delivery, legend=False)
        figures.plot_sweep(rows, parameter, DELAY, delay, legend=False)
        limits = rows.groupby(parameter)[["delivery_bound", "connected_share"]].mean()
        delivery.plot(limits.connected_share, "k:", lw=0.8, label="Connected pairs")
        delivery.plot(limits.delivery_bound, "k-", lw=0.8, label="Oracle (upper bound)")
        delivery.set_ylim(max(0, delivery.get_ylim()[0]), 1.01)
        delay.set_ylim(bottom=0)
    axes[0].legend(frameon=False, loc="lower right")
    figures.add_shared_legend(axes[0].figure, rows)


def _all_agents(results: Results, axes: Any) -> None:
    rows = results.rows[results.rows.campaign.isin(["headline", "protocols"])]
    if rows.empty:
        raise MissingRuns
    first = ["dtgr", *BASELINES, "trust-greedy", "trust-score", "robust", *PROTOCOLS]
    order = list(dict.fromkeys([*first, *rows.agent]))
    rows = rows.assign(agent=rows.agent.cat.set_categories(order).cat.remove_unused_categories())
    # The line comes first, because the comparison fixes the axis's ends.
    axes[0].axvline(rows.drop_duplicates("seed").delivery_bound.mean(), color="k", lw=0.8)
    axes[0].set_title("Oracle (upper bound)", loc="right")
    for ax, metric in zip(axes, (DELIVERY, DELAY), strict=True):
        figures.plot_comparison(rows, metric, ax)


def _settling(results: Results, ax: Axes) -> None:
    rows = results.select("settling").assign(agent="dtgr")
    figures.plot_sweep(rows, "steps", DELIVERY, ax, legend=False).set_xlabel("Training (s)")


_ATTACKS = "Delivery among 30 nodes, of which four attack."
_SHORT: dict[str, Any] = {"seeds": 2, "steps": 60, "eval_steps": 15}
_PAPER = {"set": {"graded": True, "warm_up_s": 15}, "agent": {}}
STUDY = Study(
    "Trusted geographic routing for UAVs (DTGR)",
    "Zhang Yanan and Qiu Hongbing, 'Trusted Geographic Routing Protocol Based on Deep "
    "Reinforcement Learning for Unmanned Aerial Vehicle Network', Journal of Electronics & "
    "Information Technology 44(12), 2022. Our copy has no equations or results: the faults, trust, "
    "features, reward and baselines are our reconstruction. In the paper's setting, radios do "
    "not interfere beyond their range.",
    CLAIMS,
    [
        Figure("grid", "Agents trained at 80 nodes and 15% abnormal, frozen.", _grid, panels=4),
        Figure("agents", "All agents at 80 nodes and 15% abnormal.", _all_agents, panels=2),
        Figure("settling", "DTGR's delivery, frozen after each length of training.", _settling),
        Figure("attacks", _ATTACKS, attacks.draw),
    ],
    quick={
        "headline": _SHORT | _PAPER | {"agents": ["dtgr", "gpsr", "trust-greedy"]},
        "grid": _SHORT
        | _PAPER
        | {
            "agents": ["dtgr", "gpsr"],
            "evaluate": [{"nodes": 40}, {"abnormal_share": [0.05, 0.25]}],
        },
        "attacks-geographic": _SHORT | {"agents": ["robust", "gpsr"]},
        "attacks-proactive": _SHORT | {"agents": ["olsr"]},
    },
    tables=[Tabulation("attacks", _ATTACKS, attacks.table)],
)
