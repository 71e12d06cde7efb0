"""A paper's claims, and the rules that turn an estimate into a verdict."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from netduel.analysis import stats
from netduel.analysis.comparable import entries_of
from netduel.analysis.runs import curves_of, rows_of
from netduel.analysis.stats import Estimate
from netduel.store.record import Run

Verdict = Literal["holds", "fails", "inconclusive", "untestable", "fitted"]


class MissingRuns(Exception):
    """The runs that a claim or figure needs failed, or are not part of a preview."""


class Results:
    """A study's runs. `where` picks rows by column: `agent`, `attacker`, any parameter, `phase`."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = {run.name: run for run in runs}
        entries = [  # each campaign stands alone, and may repeat another's runs
            entry
            for campaign in dict.fromkeys(run.campaign for run in runs)
            for entry in entries_of([r for r in runs if r.campaign == campaign], evaluations=True)
        ]
        self.rows = rows_of(entries, evaluations=True)

    def select(self, campaign: str, **where: Any) -> pd.DataFrame:
        """A run has a row for each of its evaluations; `phase="eval"` is the headline one."""
        rows = self.rows[self.rows.campaign == campaign]
        for name, value in where.items():
            if not rows.empty:
                rows = rows[rows[name].isna() if value is None else rows[name] == value]
        if rows.empty or (rows.status != "ok").any():
            raise MissingRuns
        return rows

    def mean(self, campaign: str, metric: str, **where: Any) -> Estimate:
        """A metric's mean over the chosen runs, with its 95% interval."""
        return stats.mean_of(self.select(campaign, **where), metric)

    def lead(self, campaign: str, metric: str, agent: str, other: str, **where: Any) -> Estimate:
        """`agent` minus `other`, paired by seed."""
        first, second = (self.select(campaign, agent=name, **where) for name in (agent, other))
        return stats.difference_of(first, second, metric)

    def runs(self, rows: pd.DataFrame) -> list[Run]:
        """For what the rows lack: their folders, specs and metrics."""
        return [self._runs[name] for name in dict.fromkeys(rows.run)]

    def curves(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The learning curves of the runs behind these rows."""
        return curves_of(self.runs(rows), rows)


@dataclass(frozen=True)
class Finding:
    """A verdict, with the estimate that it rests on."""

    verdict: Verdict
    estimate: Estimate | None = None


Rule = Callable[[Results], Finding]


@dataclass(frozen=True)
class Claim:
    """A statement to judge. `paper` is what the paper reports, or None for a claim of ours."""

    id: str
    claim: str
    """What is measured and the rule that judges it, in a sentence."""
    paper: float | str | None
    judge: Rule


@dataclass(frozen=True)
class Figure:
    """One figure of a study's report."""

    name: str
    caption: str
    draw: Callable[[Results, Any], None]
    """Gets an axis, or an array of them if there are several panels."""
    panels: int = 1


@dataclass(frozen=True)
class Tabulation:
    """One table of a study's report."""

    name: str
    caption: str
    make: Callable[[Results], pd.DataFrame]


@dataclass(frozen=True)
class DataPart:
    """A campaign on files that do not ship with netduel."""

    name: str
    needs: str
    """The files, in words."""
    campaign: Callable[[Path], str]
    """Gives the campaign's text for the folder of the files. Its paths start there."""


@dataclass(frozen=True)
class Study:
    """Its campaigns are the files in `campaigns/` beside it. The first figure is the main one."""

    title: str
    citation: str
    claims: Sequence[Claim]
    figures: Sequence[Figure]
    quick: Mapping[str, Mapping[str, Any]]
    """The campaigns of a preview, each with the top-level keys that it replaces."""
    tables: Sequence[Tabulation] = ()
    data_part: DataPart | None = None


def ratio_of(first: pd.DataFrame, second: pd.DataFrame, metric: str) -> Estimate:
    """`first` over `second`, paired by seed."""
    return stats.estimate(first.set_index("seed")[metric] / second.set_index("seed")[metric])


def cross_table(
    rows: pd.DataFrame, metric: str, down: pd.Series, across: pd.Series
) -> pd.DataFrame:
    """A metric's mean for each pair of labels. The first column has the name of `down`."""
    cells: dict[str, dict[Any, Any]] = {}
    for (row, column), own in rows.groupby([down, across], observed=True, sort=False):
        cells.setdefault(row, {down.name: row})[column] = stats.mean_of(own, metric)
    return pd.DataFrame(cells.values()).fillna("")


def between(estimate: Estimate, low: float, high: float) -> Finding:
    """Holds if the whole 95% interval lies inside the bounds, and fails if it lies outside."""
    if estimate.high <= low or estimate.low >= high:
        return Finding("fails", estimate)
    inside = low <= estimate.low and estimate.high <= high
    return Finding("holds" if inside else "inconclusive", estimate)


def above(estimate: Estimate, bound: float) -> Finding:
    """Holds if the whole 95% interval lies above the bound."""
    return between(estimate, bound, math.inf)


def below(estimate: Estimate, bound: float) -> Finding:
    """Holds if the whole 95% interval lies below the bound."""
    return between(estimate, -math.inf, bound)


def near(estimate: Estimate, target: float, tolerance: float) -> Finding:
    """Holds if the whole 95% interval lies within the tolerance of the target."""
    return between(estimate, target - tolerance, target + tolerance)


def exactly(value: float, runs: int, holds: bool) -> Finding:
    """For a rule on a figure that has no interval, such as a median or a share of the runs."""
    return Finding("holds" if holds else "fails", Estimate(value, value, value, runs))


def fitted(finding: Finding) -> Finding:
    """For a figure that our parameters were chosen to match: meeting it is no evidence."""
    return Finding("fitted", finding.estimate) if finding.verdict == "holds" else finding


def forced(estimate: Estimate) -> Finding:
    """For a figure that our set-up decides: it is shown, but says nothing about the paper."""
    return Finding("untestable", estimate)


def all_of(findings: Iterable[Finding]) -> Finding:
    """The worst verdict. Among equals, the first is shown, so put the hardest case first."""
    order = ["fails", "inconclusive", "untestable", "fitted", "holds"]
    return min(findings, key=lambda finding: order.index(finding.verdict))
