"""What a report says about a set of runs."""

import functools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from netduel.analysis import comparable, figures, tables
from netduel.analysis.comparable import Entry
from netduel.analysis.runs import curves_of, rows_of
from netduel.interface import ATTACKER
from netduel.store.record import Run

MAX_PLOTS = 12
"""Of each kind in a section."""


class NothingToDraw(Exception):
    pass


@dataclass
class Table:
    name: str
    caption: str
    frame: pd.DataFrame


@dataclass
class Plot:
    name: str
    caption: str
    draw: Callable[[Any], object]
    panels: int = 1
    inches: tuple[float, float] | None = None


@dataclass
class Section:
    title: str
    notes: list[str]
    tables: list[Table]
    plots: list[Plot] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)


def file_name(*parts: str) -> str:
    return re.sub(r"[^A-Za-z0-9_=]+", "-", "-".join(filter(None, parts))).strip("-")[:100]


def results(title: str, entries: Sequence[Entry]) -> Section:
    """For every evaluation of some runs of one scenario."""
    rows, worlds, swept = _with_settings(entries)
    runs, display = [entry.run for entry in entries], rows.attrs["display"]
    metrics = display["headline"]
    absent = [name for name in metrics if name not in rows]
    rows = rows.assign(**dict.fromkeys(absent, math.nan))
    rows.attrs = {"display": display}
    shared = [name for name in worlds[0] if name not in swept and name.isidentifier()]
    section = Section(
        title,
        [f"In every run: {comparable.describe(worlds[0], shared)}."],
        [
            Table(
                f"{title}-comparison",
                "Means over runs in evaluation, with 95% t intervals.",
                tables.comparison(rows, metrics),
            ),
            Table(
                f"{title}-differences",
                "Differences between agents, paired by seed, with 95% t intervals.",
                tables.paired_differences(rows, metrics),
            ),
        ],
    )
    done = rows[rows.status == "ok"]
    if done.duplicated(["identity", "agent", "replication"]).any():
        section.notes.append(
            "Some runs share a trained agent or a seed. Those are averaged first, and count as "
            "one replication."
        )
    if absent and len(done):
        section.notes.append(f"No run measured {', '.join(absent)}, which the headline names.")
    for plots in (_over_time(title, runs, done), _against_parameters(title, done, worlds, swept)):
        every = list(plots) if len(done) else []
        section.plots += every[:MAX_PLOTS]
        if len(every) > MAX_PLOTS:
            section.notes.append(
                f"{len(every) - MAX_PLOTS} more figures are left out. Report on a part of the "
                "folder, or draw them with netduel.analysis.figures."
            )
    return section


def _with_settings(
    entries: Sequence[Entry],
) -> tuple[pd.DataFrame, list[dict[str, Any]], list[str]]:
    """The rows, each one's world, and the names of what varies among the worlds."""
    worlds = [entry.world for entry in entries]
    # An attacker's name stands for its settings, unless they differ under one name.
    of_attacker = (f"{ATTACKER}.", f"{ATTACKER}'s ")
    swept = comparable.telling_apart(worlds, lambda name: name.startswith(of_attacker))
    columns = {name: [world.get(name) for world in worlds] for name in swept}
    settings = [comparable.describe(world, swept) for world in worlds]
    rows = rows_of(entries, evaluations=True).assign(**columns, setting=settings)
    return rows[~rows.duplicated(["run", "identity"])], worlds, swept  # a grid may repeat `eval`


def _over_time(title: str, runs: Sequence[Run], rows: pd.DataFrame) -> Iterator[Plot]:
    def draw(own: pd.DataFrame, names: list[str], axes: Any) -> None:
        curves = curves_of(runs, own)
        if (
            own.replication.nunique() == 1
        ):  # with no other runs to average over, wider bins hide the noise
            wider = curves.groupby("run").cumcount() // 4
            curves[["clock", *names]] = curves.groupby(["run", wider])[["clock", *names]].transform(
                "mean"
            )
            curves = curves.drop_duplicates(["run", "clock"])
        for name, ax in zip(names, axes if len(names) > 1 else [axes], strict=True):
            figures.plot_curves(curves, name, ax, legend=len(names) == 1)
        if len(names) > 1:
            figures.add_shared_legend(axes[0].figure, curves)

    names = rows.attrs["display"]["curves"]
    for setting, own in rows[rows.phase == "eval"].groupby("setting", sort=False):
        caption = "Over time, in learning if there was any: means with 95% bands. " + setting
        how = functools.partial(draw, own, names)
        yield Plot(f"{title}-curves-{setting}", caption, how, len(names))


def _against_parameters(
    title: str, rows: pd.DataFrame, worlds: list[dict[str, Any]], swept: list[str]
) -> Iterator[Plot]:
    metrics = rows.attrs["display"]["headline"]

    def plot(name: str, caption: str, own: pd.DataFrame, parameter: str | None) -> Plot:
        def draw(axes: Any) -> None:
            for metric, ax in zip(metrics, axes if len(metrics) > 1 else [axes], strict=True):
                if parameter:
                    figures.plot_sweep(own, parameter, metric, ax, legend=len(metrics) == 1)
                else:
                    figures.plot_comparison(own, metric, ax)
            if parameter and len(metrics) > 1:
                figures.add_shared_legend(axes[0].figure, own)

        return Plot(f"{title}-{name}", f"Means with 95% intervals. {caption}", draw, len(metrics))

    def spelled(names: list[str]) -> list[str]:
        return [comparable.describe(worlds[index], names) for index in rows.index]

    if not swept:
        yield plot("agents", "Small dots are single runs.", rows, None)
    for parameter in swept:
        others = spelled([name for name in swept if name != parameter])
        if len(set(spelled([parameter]))) == rows.setting.nunique():  # the others move with it
            others = [""] * len(rows)
        for rest, own in rows.groupby(pd.Series(others, rows.index), sort=False):
            if own.setting.nunique() > 1:
                yield plot(f"by-{parameter}-{rest}", rest, own, parameter)
