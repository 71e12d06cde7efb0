"""Chooses a report's figures of some runs: over time, and against each parameter that varies."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netduel.analysis import comparable, figures, stats
from netduel.analysis.names import Names
from netduel.analysis.report.parts import Plot
from netduel.analysis.runs import curves_of
from netduel.store.record import Run
from netduel.store.steps import series_of

_SEEDS = f"With fewer than {stats.FEW_SEEDS} seeds, or outcomes in two groups,"
_NOISE, _WIDEST_WINDOW = 0.02, 0.15
"""As shares of the two axes."""


def over_time(
    title: str, runs: Sequence[Run], rows: pd.DataFrame, swept: list[str], smooth: float | None
) -> Iterator[Callable[[], Plot | None]]:
    """Makers of the figures over time, one for each setting. Each reads its runs' steps."""

    def plot(setting: str, own: pd.DataFrame) -> Plot | None:
        curves = curves_of(runs, own, rows.attrs["display"]["curves"])
        names = [name for name in rows.attrs["display"]["curves"] if curves[name].notna().any()]
        if not names:
            return None
        window = _usual_window(curves, names) if smooth is None else smooth

        def draw(axes: Any) -> None:
            for name, ax in zip(names, np.atleast_1d(axes), strict=True):
                figures.plot_curves(curves, name, ax, len(names) == 1, window)
            if len(names) > 1:
                figures.add_shared_legend(axes[0].figure, curves.dropna(subset=names, how="all"))

        when = "During the evaluation."
        if any(run.spec.phase("eval").learn for run in runs):
            when = "While the agents learn, with exploration on."
        elif curves.attrs["learning"]:
            when = (
                "During training, with exploration on. The evaluation comes afterwards, so it may "
                "rank the agents differently. An agent that does not train is left out."
            )
        caption = [
            when,
            f"Lines are means, with 95% bands. {_SEEDS} thin lines show the seeds instead.",
            f"The moving mean spans {window:g} {rows.attrs['display']['unit']}." if window else "",
            _in_words(own, swept),
        ]
        return Plot(f"{title}-curves-{setting}", " ".join(filter(None, caption)), draw, len(names))

    for setting, own in rows[rows.phase == "eval"].groupby("setting", sort=False):
        yield functools.partial(plot, setting, own)


def _usual_window(curves: pd.DataFrame, names: list[str]) -> float:
    """Just wide enough to hide the noise from one bin to the next. A smooth curve gets none."""
    # The median size of a second difference is 1.65 standard deviations of white noise.
    changes = curves.groupby("run")[names].diff().groupby(curves.run).diff().abs()
    noise = changes.groupby(curves.run).median().mean() / 1.65
    spread = curves[names].max() - curves[names].min()
    bins = np.nan_to_num((noise / (_NOISE * spread)).max() ** 2)
    share = min(bins / curves.groupby("run").size().max(), _WIDEST_WINDOW)
    return float(f"{share * curves.clock.max():.1g}") if bins >= 2 else 0


def _in_words(rows: pd.DataFrame, parameters: Sequence[str]) -> str:
    text = Names.of(rows).describe({name: rows[name].iloc[0] for name in parameters})
    return text and text + "."


def recorded_series(runs: Sequence[Run]) -> set[str]:
    """The names of the series that these runs can draw."""
    kinds = {(run.spec.label, run.campaign, run.spec.release): run for run in runs if not run.cause}
    return {name for run in kinds.values() for name in series_of(run)}


def against_parameters(
    title: str, rows: pd.DataFrame, metrics: Sequence[str], swept: list[str]
) -> Iterator[Callable[[], Plot]]:
    """Makers of the figures that show the metrics against each parameter that varies."""

    def plot(name: str, own: pd.DataFrame, moving: list[str], fixed: list[str]) -> Plot:
        def draw(axes: Any) -> None:
            for metric, ax in zip(metrics, np.atleast_1d(axes), strict=True):
                if moving:
                    figures.plot_sweep(own, moving[0], metric, ax, len(metrics) == 1, moving[1:])
                else:
                    figures.plot_comparison(own, metric, ax)
                    ax.tick_params(labelleft=ax.get_subplotspec().is_first_col())
            if moving and len(metrics) > 1:
                figures.add_shared_legend(axes[0].figure, own, figures.is_numeric(own[moving[0]]))

        flags = own.filter([metric + stats.AT_LEAST for metric in metrics])
        caption = [
            f"Means with 95% intervals. {_SEEDS} small dots show the seeds instead.",
            "The agents stand side by side at each value." if moving else "",
            "The sign ≥ marks a value that some runs never reached."
            if flags.any(axis=None)
            else "",
            _in_words(own, fixed),
        ]
        return Plot(f"{title}-{name}", " ".join(filter(None, caption)), draw, len(metrics))

    def spelled(names: list[str]) -> pd.Series:
        values = rows[names].astype(object).where(rows[names].notna(), None)
        records = values.to_dict("records") if names else [{}] * len(rows)
        return pd.Series([comparable.describe(row, names) for row in records], rows.index)

    if rows.setting.nunique() == 1:
        yield functools.partial(plot, "agents", rows, [], [])
    together: dict[tuple, list[str]] = {}
    for name in swept:  # parameters that split the runs alike move together
        together.setdefault(tuple(pd.factorize(spelled([name]))[0]), []).append(name)
    for moving in together.values():
        others = [name for name in swept if name not in moving]
        if spelled(moving).nunique() == rows.setting.nunique():  # the others follow from these
            moving, others = moving + others, []
        for rest, own in rows.groupby(spelled(others), sort=False):
            if own.setting.nunique() > 1:
                yield functools.partial(plot, f"by-{moving[0]}-{rest}", own, moving, others)
