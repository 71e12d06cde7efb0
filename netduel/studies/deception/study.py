"""The claims of the topology deception paper, and ours beside them."""

import functools
from collections.abc import Callable

import numpy as np
import pandas as pd

from netduel.analysis import stats
from netduel.ns3_scenarios.deception.params import (
    LONGEST_PERIOD_S,
    PRINTED_TRANSITIONS,
    SHORTEST_PERIOD_S,
)
from netduel.studies.claims import (
    Claim,
    Figure,
    Finding,
    Results,
    Study,
    above,
    below,
    exactly,
    fitted,
    forced,
    near,
)
from netduel.studies.deception import figures, map_figure, measures

CONVERGED, FORESIGHT, NO_EFFECT, ERRORS = 0.03, 0.01, 0.05, 4
NO_SEEDS = 0
"""For a fact of the model, in which nothing is drawn."""
TRANSITIONS = {"paper": "paper's", "coupled": "coupled"}


def _rows(results: Results, agent: str, transitions: str, campaign: str = "main") -> pd.DataFrame:
    parts = [results.select(campaign, agent=agent, transitions=transitions)]
    if (campaign, agent) == ("main", "ddpg") and "more-seeds" in set(results.rows.campaign):
        parts.append(results.select("more-seeds", transitions=transitions))
    return pd.concat(parts)


def _in_both(
    id: str, text: str, paper: str | None, judge: Callable[[Results, str], Finding]
) -> list[Claim]:
    def claim(letter: str, name: str) -> Claim:
        sentence = f"With the {TRANSITIONS[name]} transitions, {text}"
        return Claim(f"{id}-{letter}", sentence, paper, lambda results: judge(results, name))

    return [claim("A", "paper"), claim("B", "coupled")]


def _leads(
    other: str, results: Results, transitions: str, ours: str = "main", theirs: str = "main"
) -> Finding:
    """DDPG's lead in J, as a share of the oracle's. A rule's J is exact, and meets every seed."""
    ddpg = _rows(results, "ddpg", transitions, ours)
    rival = _rows(results, other, transitions, theirs)
    if other in figures.RULES and theirs == "main":
        lead = stats.estimate(rival.oracle_gap.iloc[0] - ddpg.oracle_gap)
        # With the paper's transitions, the rule that has our exact model is the oracle.
        return forced(lead) if (other, transitions) == ("myopic", "paper") else above(lead, 0)
    return above(stats.difference_of(rival, ddpg, "oracle_gap"), 0)


def _inside_range(results: Results, transitions: str) -> Finding:
    run = results.runs(_rows(results, "oracle", transitions))[0]
    periods = measures.game(run).optimal[:, 0]
    inside = int(((periods > SHORTEST_PERIOD_S) & (periods < LONGEST_PERIOD_S)).sum())
    return exactly(inside, NO_SEEDS, inside == periods.size)


def _valid_rows(results: Results) -> Finding:
    valid = int(np.isclose(np.sum(PRINTED_TRANSITIONS, axis=1), 1).sum())
    return forced(stats.Estimate(valid, valid, valid, NO_SEEDS))


def _closed_form(results: Results) -> Finding:
    rows = results.select("closed-form")
    worst = max(
        measures.standard_errors(np.concatenate([*map(measures.surprises, results.runs(cell))]))
        for _, cell in rows.groupby(["scanner", rows.attack_rates.str[0], "agent.period_s"])
    )
    return fitted(exactly(worst, rows.seed.nunique(), worst < ERRORS))


def _return_is_score(results: Results, transitions: str) -> Finding:
    rows = _rows(results, "ddpg", transitions)
    differences = (rows.discounted_return - rows.model_score).to_numpy()
    agrees = measures.standard_errors(differences) < ERRORS
    return fitted(Finding("holds" if agrees else "fails", stats.estimate(differences)))


def _gap(results: Results, agent: str, transitions: str, campaign: str = "main") -> stats.Estimate:
    return stats.estimate(_rows(results, agent, transitions, campaign).oracle_gap.round(12))


def _foresight_pays(results: Results, transitions: str) -> Finding:
    """Whether an action bears on the next stage is our own choice, in both cases."""
    gap = _gap(results, "myopic", transitions)
    return forced(gap) if transitions == "paper" else fitted(above(gap, FORESIGHT))


def _timed(results: Results, agent: str, attacker: str, rate: float) -> pd.DataFrame:
    rows = results.select("timing", agent=agent, attacker=attacker)
    return rows[rows.attack_rates.str[0] == rate]


def _timing_claims(letter: str, rate: float) -> list[Claim]:
    def gain(results: Results) -> Finding:
        steady, timed = (_timed(results, "myopic", name, rate) for name in ("steady", "bandit"))
        return above(stats.difference_of(steady, timed, "utility"), 0.07)

    def lead(results: Results) -> Finding:
        fixed = _timed(results, "myopic", "bandit", rate)
        ours = (_timed(results, "robust", name, rate) for name in ("patient", "bandit"))
        worst = min(ours, key=lambda rows: rows.utility.mean())
        return above(stats.difference_of(worst, fixed, "utility"), 0)

    at = f"At the attack rate {rate},"
    return [
        Claim(
            f"X6{letter}",
            f"{at} timed scans lower a fixed period's utility by over 0.07.",
            None,
            gain,
        ),
        Claim(
            f"X7{letter}", f"{at} `robust` has a better worst case than a fixed period.", None, lead
        ),
    ]


def _decoys_add(results: Results, metric: str, rate: float, examine_s: float) -> stats.Estimate:
    rows = results.select("decoys", examine_s=examine_s)
    rows = rows[rows.attack_rates.str[0] == rate]
    return stats.difference_of(rows[rows.decoys == 15], rows[rows.decoys == 0], metric)


def _beats_constant_decoys(agent: str, results: Results) -> Finding:
    constants = (results.select("spatial-fixed", decoys=count) for count in (0, 15))
    better = max(constants, key=lambda rows: rows.model_score.mean())
    own = results.select("spatial", agent=agent)
    return above(stats.difference_of(own.round(12), better.round(12), "model_score"), 0)


PAPER = [
    *_in_both(
        "D1",
        "all 8 stages have their best period inside the paper's range.",
        "1 to 100",
        _inside_range,
    ),
    Claim(
        "D2",
        "All 8 rows of the transition table add up to 1. The table is garbled in our copy.",
        8,
        _valid_rows,
    ),
    Claim(
        "D3a",
        f"At 12 constant settings, the reward is within {ERRORS} standard errors of FlipIt's.",
        "effective",
        _closed_form,
    ),
    *_in_both(
        "D3b",
        f"DDPG's measured return is within {ERRORS} standard errors of the model's (difference).",
        "effective",
        _return_is_score,
    ),
    *_in_both(
        "D4",
        f"DDPG's gap to the oracle is under {CONVERGED}.",
        "converges",
        lambda r, transitions: below(_gap(r, "ddpg", transitions), CONVERGED),
    ),
    *(
        claim
        for letter, other in zip(
            "abcdef", ("random", "q-learning", "best-fixed", "myopic", "scaled", "ppo"), strict=True
        )
        for claim in _in_both(
            f"D5{letter}",
            f"DDPG has a smaller gap than `{other}`.",
            "clear lead",
            functools.partial(_leads, other),
        )
    ),
    *_in_both(
        "D6a",
        f"`myopic`, which ignores later stages, has a gap above {FORESIGHT}.",
        "multi-stage",
        _foresight_pays,
    ),
    Claim(
        "D6b",
        "DDPG decides in real time and in space. Our copy has no deadline and no spatial action.",
        "yes",
        lambda r: Finding("untestable"),
    ),
]
OURS = [
    *_in_both(
        "X1",
        "DDPG has a smaller gap than `ddpg-linear`.",
        None,
        functools.partial(_leads, "ddpg-linear"),
    ),
    *_in_both(
        "X2a",
        "a DDPG that is not told the attack rate has a smaller gap than `best-fixed`.",
        None,
        functools.partial(_leads, "best-fixed", ours="untold"),
    ),
    *_in_both(
        "X2b",
        "DDPG has a smaller gap than `myopic` if neither is told the attack rate.",
        None,
        functools.partial(_leads, "myopic", ours="untold", theirs="untold"),
    ),
    Claim(
        "X3",
        "If the attacker examines all answers at once, 15 decoys change its share of control by "
        f"under {NO_EFFECT}.",
        None,
        lambda r: near(_decoys_add(r, "attacker_hold_fraction", 0.07, 0), 0, NO_EFFECT),
    ),
    Claim(
        "X4a",
        "If the attacker examines answers in turn, 15 decoys raise the utility at the rate 0.2.",
        None,
        lambda r: above(_decoys_add(r, "utility", 0.2, 3), 0),
    ),
    Claim(
        "X4b",
        "If the attacker examines answers in turn, 15 decoys lower the utility at the rate 0.02.",
        None,
        lambda r: below(_decoys_add(r, "utility", 0.02, 3), 0),
    ),
    Claim(
        "X5a",
        "The oracle has a higher return with decoys chosen by stage than with always 0 or 15.",
        None,
        functools.partial(_beats_constant_decoys, "oracle"),
    ),
    Claim(
        "X5b",
        "A DDPG that chooses the decoys has a higher return than the oracle with always 0 or 15.",
        None,
        functools.partial(_beats_constant_decoys, "ddpg"),
    ),
    Claim(
        "X5c",
        f"A DDPG that chooses both the period and the decoys has a gap under {CONVERGED}.",
        None,
        lambda r: below(_gap(r, "ddpg", "paper", "spatial"), CONVERGED),
    ),
    *_timing_claims("a", 0.02),
    *_timing_claims("b", 0.08),
]

STUDY = Study(
    "Topology deception (DTG-DDPG)",
    "He Weizhen, Tan Jinglei, Zhang Shuai, Cheng Guozhen, Zhang Fan and Guo Yunfei, 'Multi-Stage "
    "Game-based Topology Deception Method Using Deep Reinforcement Learning', Journal of "
    "Electronics & Information Technology 46(12), 2024. A has the paper's transitions and B our "
    "coupled ones. Claims marked X are ours. J and the gaps are computed from the game's model.",
    [*PAPER, *OURS],
    [
        Figure(
            "learning",
            "The gap of the policy that each learner held best, without exploration: the mean and "
            "range over seeds. Level lines are the rules that know the model.",
            figures.learning,
            panels=2,
        ),
        Figure(
            "periods", "Each seed's learned period, beside the optimum.", figures.periods, panels=2
        ),
        Figure(
            "map",
            "The network at the end of a stage, and what the attacker traced in its last minute.",
            map_figure.draw,
            panels=2,
        ),
        Figure(
            "decoys",
            "When decoys pay. Left: ns-3 (95% intervals) on the model's lines. Right: the model.",
            figures.when_decoys_pay,
            panels=2,
        ),
        Figure(
            "spatial", "The period and the decoys, chosen together.", figures.both_choices, panels=2
        ),
    ],
    quick={
        "main": {
            "seeds": 2,
            "steps": 1000,
            "agents": ["ddpg", "oracle"],
            "sweep": {"transitions": ["coupled"]},
        },
        "decoys": {"seeds": 2, "eval_steps": 8},
        "map": {},
    },
)
