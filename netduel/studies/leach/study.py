"""The claims of the two LEACH papers."""

import pandas as pd

from netduel.analysis import stats
from netduel.store.steps import read_steps
from netduel.studies.claims import (
    Claim,
    Figure,
    Finding,
    Results,
    Rule,
    Study,
    above,
    below,
    between,
    exactly,
    ratio_of,
)
from netduel.studies.leach import figures, rivals
from netduel.studies.leach.measures import best_share, cost_ratios

FIRST, LAST = "first_death_round", "last_death_round"
PUBLISHED_DEATHS = {
    "direct": {0.25: (55, 117), 0.5: (109, 234), 1.0: (217, 468)},
    "leach": {0.25: (394, 665), 0.5: (932, 1312), 1.0: (1848, 2608)},
}


def _deaths(id: str, agent: str, title: str, tolerance: float) -> list[Claim]:
    def claim(letter: str, battery: float, metric: str, paper: int) -> Claim:
        def judge(results: Results) -> Finding:
            if battery == 0.5:
                rows = results.select("lifetime", agent=agent)
            else:
                rows = results.select(f"batteries-{agent}", battery_j=battery)
            median = rows[metric].median()
            return exactly(median, len(rows), abs(median / paper - 1) <= tolerance)

        which = metric.partition("_")[0]
        text = (
            f"With {title} and {battery:g} J, the median round of the {which} death is within "
            f"{tolerance:.0%} of the paper's."
        )
        return Claim(id + letter, text, paper, judge)

    cases = [
        (battery, metric, paper)
        for battery, rounds in PUBLISHED_DEATHS[agent].items()
        for metric, paper in zip((FIRST, LAST), rounds, strict=True)
    ]
    return [claim(letter, *case) for letter, case in zip("abcdef", cases, strict=True)]


def _gain(rows: pd.DataFrame, metric: str, agent: str, other: str) -> stats.Estimate:
    return ratio_of(rows[rows.agent == agent], rows[rows.agent == other], metric)


def _outlives(metric: str, factor: float, campaign: str = "lifetime", **where: str) -> Rule:
    def judge(results: Results) -> Finding:
        return above(_gain(results.select(campaign, **where), metric, "leach", "direct"), factor)

    return judge


def _energy_saved(results: Results) -> Finding:
    rows = results.select("lifetime")
    early = [read_steps(run, ["spent_j"]).spent_j[:100].sum() for run in results.runs(rows)]
    return between(_gain(rows.assign(early=early), "early", "direct", "leach"), 6.5, 8.5)


def _best_heads(preset: str, low: int, high: int) -> Rule:
    def judge(results: Results) -> Finding:
        rows = results.select("heads", preset=preset)
        heads = round(100 * best_share(rows))
        return exactly(heads, rows.seed.nunique(), low <= heads <= high)

    return judge


def _central_gain(results: Results) -> stats.Estimate:
    return _gain(results.select("central"), "energy_per_reading_j", "leach", "leach-c")


def _some_distance_pays(results: Results) -> Finding:
    ratios = pd.concat(
        cost_ratios(results.select(campaign), "cc2420_j").assign(campaign=campaign)
        for campaign in ("distance", "distance-long")
    )
    found = [stats.estimate(own.ratio) for _, own in ratios.groupby(["campaign", "distance"])]
    return below(min(found, key=lambda estimate: estimate.mean), 1)


CLAIMS = [
    *_deaths("L1", "direct", "direct sending", 0.03),
    *_deaths("L2", "leach", "LEACH", 0.1),
    Claim(
        "L3a",
        "With LEACH, the first node lives at least 7.5 times as long as with direct sending.",
        8,
        _outlives(FIRST, 7.5),
    ),
    Claim(
        "L3b",
        "With LEACH, the last node lives at least 3 times as long as with direct sending.",
        "> 3",
        _outlives(LAST, 3),
    ),
    Claim(
        "L4",
        "In the first 100 rounds, direct sending spends 6.5 to 8.5 times the energy of LEACH.",
        "7 to 8",
        _energy_saved,
    ),
    Claim(
        "L5",
        "In the field `y2000`, a reading costs the least energy with 4 to 6 heads.",
        "5 (unverified)",
        _best_heads("y2000", 4, 6),
    ),
    Claim(
        "L6",
        "In the field `y2002`, a reading costs the least energy with 3 to 6 heads.",
        "3 to 5 (unverified)",
        _best_heads("y2002", 3, 6),
    ),
    Claim(
        "L7a",
        "In the field `y2002`, LEACH-C delivers more readings per joule than LEACH (ratio).",
        "1.4 (unverified)",
        lambda results: above(_central_gain(results), 1),
    ),
    Claim(
        "L7b",
        "In the field `y2002`, LEACH-C delivers over 1.2 times LEACH's readings per joule.",
        "1.4 (unverified)",
        lambda results: above(_central_gain(results), 1.2),
    ),
    Claim(
        "X1",
        "If every bit on the air costs energy, the first node lives longer with LEACH than with "
        "direct sending (ratio).",
        None,
        _outlives(FIRST, 1, "accounts", energy="first-order-air"),
    ),
    Claim(
        "X2",
        "With a CC2420's currents, the first node lives longer with LEACH than with direct sending "
        "(ratio).",
        None,
        _outlives(FIRST, 1, "accounts", energy="cc2420"),
    ),
    Claim(
        "X3",
        "With a CC2420's currents, there is a distance at which a reading costs less with LEACH "
        "than with direct sending (the lowest ratio).",
        None,
        _some_distance_pays,
    ),
]

STUDY = Study(
    "LEACH",
    "Heinzelman, Chandrakasan and Balakrishnan, 'Energy-efficient communication protocol for "
    "wireless microsensor networks' (2000) and 'An application-specific protocol architecture for "
    "wireless microsensor networks' (2002). Figures marked unverified, and the geometry of both "
    "fields, are recalled and were not checked against the papers.",
    [*CLAIMS, *rivals.CLAIMS],
    [
        Figure("alive", "Nodes alive under each energy account.", figures.alive, panels=3),
        Figure("distance", "What LEACH costs against direct, by distance.", figures.distance),
        Figure("heads", "The cost of a reading, by number of heads.", figures.heads, panels=2),
    ],
    quick={
        "lifetime": {"seeds": 2},
        "accounts": {"seeds": 2, "agents": ["leach", "direct"]},
        "attacks": {"seeds": 2, "agents": ["leach", "robust"], "eval_steps": 20},
    },
    tables=rivals.TABLES,
)
