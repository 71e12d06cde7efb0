"""Our questions about rate control and channel hopping under a jammer."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from netduel.analysis import figures
from netduel.analysis.names import Names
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
    cross_table,
    ratio_of,
)

GOODPUT = "goodput_mbps"


def _rows(results: Results, campaign: str, **where: Any) -> pd.DataFrame:
    return results.select(campaign, phase="eval", **where)


def _beats(id: str, where: str, campaign: str, agent: str, other: str) -> Claim:
    return Claim(
        id,
        f"{where}, `{agent}` has more goodput than `{other}` (Mb/s).",
        None,
        lambda r: above(r.lead(campaign, GOODPUT, agent, other, phase="eval"), 0),
    )


def _minstrel_is_misled(results: Results) -> Finding:
    own, fixed = (
        _rows(results, "rates", agent=a, attacker="reactive") for a in ("minstrel", "mcs-7")
    )
    return below(ratio_of(own, fixed, GOODPUT), 0.5)


def _usual_decay_suffices(results: Results) -> Finding:
    usual, *others = (_rows(results, "decay", thompson_decay_hz=hz) for hz in (1, 0.3, 3))
    return all_of(below(ratio_of(other, usual, GOODPUT), 1.05) for other in others)


def _rates(results: Results) -> pd.DataFrame:
    rows, names = _rows(results, "rates"), Names.of(results.rows)
    jammers = rows.attacker.map(names.title).rename("Jammer")
    defenders = rows.agent.map(names.title).str.replace("mcs-", "MCS ")
    return cross_table(rows, GOODPUT, jammers, defenders)


def _goodput(results: Results, ax: Axes) -> None:
    figures.plot_comparison(_rows(results, "changing"), GOODPUT, ax)


def _learning(results: Results, ax: Axes) -> None:
    rows = _rows(results, "changing")
    figures.plot_curves(results.curves(rows[rows.steps > 0]), "defender.reward", ax, smooth=400)
    ax.set_ylabel("Goodput as a share of 65 Mb/s")


_USUAL, _HARD = "Against the jammer `changing`", "In the task `hard`"
STUDY = Study(
    "Wi-Fi under a jammer",
    "No paper is judged here. Every claim is a question of ours.",
    [
        Claim(
            "X1",
            "Against the jammer `reactive`, Minstrel-HT has under half the goodput of MCS 7.",
            None,
            _minstrel_is_misled,
        ),
        _beats("X2", _USUAL, "changing", "thompson-hop", "thompson"),
        _beats("X3a", _USUAL, "changing", "robust", "thompson-hop"),
        _beats("X3b", _USUAL, "changing", "dqn", "thompson-hop"),
        _beats("X3c", _USUAL, "changing", "ppo", "thompson-hop"),
        _beats("X4", _USUAL, "changing", "robust", "fixed-hop"),
        _beats("X5a", _HARD, "hard", "robust", "thompson-hop"),
        _beats("X5b", _HARD, "hard", "dqn", "thompson-hop"),
        Claim(
            "X6",
            "With a decay of 0.3 or 3 Hz, `thompson-hop` has at most 1.05 times the goodput that "
            "it has with ns-3's 1 Hz.",
            None,
            _usual_decay_suffices,
        ),
    ],
    [
        Figure("goodput", "Goodput under a changing jammer, with 95% intervals.", _goodput),
        Figure("learning", "The learners in training, as a moving mean of 400 steps.", _learning),
    ],
    quick={
        "rates": {"seeds": 2, "eval_steps": 60, "attackers": ["constant", "reactive"]},
        "changing": {
            **{"agents": ["dqn", "robust", "fixed-hop", "thompson", "thompson-hop"], "agent": {}},
            **{"seeds": 2, "steps": 1500, "eval_steps": 200},
        },
    },
    tables=[Tabulation("rates", "Goodput in Mb/s on one channel.", _rates)],
)
