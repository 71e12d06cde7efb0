"""Figures for a paper's column. Each function draws on the axis that it is given.

They take rows of `load_runs` or `load_curves` from one setting. With few seeds, or with outcomes
that fall into two groups, they draw the seeds themselves in place of an interval.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import Bbox, TransformedBbox

from netduel.analysis import canvas, looks, stats
from netduel.analysis.canvas import add_legend, new_figure, paper_style
from netduel.analysis.marks import marked_rows
from netduel.analysis.names import Names, with_minus

__all__ = [
    "add_legend",
    "add_shared_legend",
    "new_figure",
    "paper_style",
    "plot_comparison",
    "plot_curves",
    "plot_sweep",
    "style_of",
]

_AXIS_LETTERS = 26
"""The digits that fit along a narrow panel's axis."""


def _styles(rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
    return looks.styles([*rows.agent.astype("category").cat.categories], Names.of(rows).looks)


def style_of(rows: pd.DataFrame, agent: str) -> dict[str, Any]:
    """The agent's colour, line and marker, as keyword arguments for `plot`."""
    return _styles(rows)[agent]


def _agents(rows: pd.DataFrame) -> Iterator[tuple[str, dict[str, Any], pd.DataFrame]]:
    styles, names = _styles(rows), Names.of(rows)
    for agent, own in rows.groupby("agent", observed=True):
        yield canvas.as_text(marked_rows(names.title(agent), own)), styles[agent], own


def _axis_label(rows: pd.DataFrame, *names: str, width: int = 28) -> str:
    label = " / ".join(map(Names.of(rows).label, names))
    if (lines := -(-len(label) // width)) > 1:  # of about equal length
        width = len(label) // lines + 5
    return canvas.as_text(label, width)


def add_shared_legend(figure: Figure, rows: pd.DataFrame, lines: bool = True) -> None:
    """One legend of the agents above all panels."""
    plain = {} if lines else {"linestyle": "none"}
    styles = {name: style | plain for name, style, _ in _agents(rows)}
    figure.legend(loc="outside upper center", **canvas.legend_options(styles, 120))


def keep_to_range(ax: Axes, limits: stats.Limits, upright: bool = True) -> None:
    """Ends the axis of values where they cannot go on. Markers on that end stay whole."""
    low, high = ax.get_ylim() if upright else ax.get_xlim()
    if max(low, limits[0]) < min(high, limits[1]):
        (ax.set_ylim if upright else ax.set_xlim)(max(low, limits[0]), min(high, limits[1]))
    around = TransformedBbox(Bbox([[-0.03, -0.03], [1.03, 1.03]]), ax.transAxes)
    for artist in (*ax.lines, *ax.collections):
        artist.set(clip_box=around, in_layout=False)
    ax.spines["bottom" if upright else "left"].set_position(("outward", 4))


def plot_curves(
    curves: pd.DataFrame, series: str, ax: Axes, legend: bool = True, smooth: float = 0
) -> Axes:
    """Each agent's mean over its runs, with a 95% band or a thin line for each seed.

    `smooth` is the window of a moving mean, in the scenario's unit of time.
    """
    styles, seen = {}, (curves[series].min(), curves[series].max())
    limits = stats.limits_in(curves, series)
    for index, (name, style, own) in enumerate(_agents(curves)):
        if own[series].isna().all():
            continue
        each = own.groupby([own.clock, stats.replications(own)])[series].mean().unstack()
        x, colour = each.index.to_numpy(), style["color"]
        window = max(1, round(smooth * len(x) / (np.ptp(x) or 1)))
        each = each.rolling(window, center=True, min_periods=1).mean()
        mean, every = each.mean(axis=1), max(1, len(x) // 8)
        if stats.estimate(each.tail(every).mean(), limits=limits).shows_seeds:
            seeds = [np.column_stack([x, values]) for values in each.to_numpy().T]
            ax.add_collection(LineCollection(seeds, color=colour, lw=0.4, alpha=0.45, zorder=1))
        else:
            width = each.std(axis=1) * each.count(axis=1).map(stats.t_factor)
            band = np.clip([mean - width, mean + width], *seen)
            ax.fill_between(x, *band, color=colour, alpha=0.18, lw=0)
        ax.plot(x, mean, markevery=(index * 4 % every, every), mew=0, **style)
        styles[name] = style
    unit = curves.attrs.get("display", {}).get("unit", "steps")
    ax.set(xlabel=canvas.as_text(f"Time ({unit})"), ylabel=_axis_label(curves, series))
    ax.margins(x=0)
    ax.set_xlim(left=0)
    ax.locator_params(axis="x", nbins=4)
    keep_to_range(ax, limits)
    add_legend(ax, styles if legend else {})
    return ax


def draw_estimates(
    ax: Axes, at: Sequence[float], found: Sequence[stats.Estimate], colour: Any, upright: bool
) -> None:
    """Intervals or seeds, and a sign on each mean that is only a lower bound."""
    for place, estimate in zip(at, found, strict=True):
        if estimate.bound:
            tip = (place, estimate.mean) if upright else (estimate.mean, place)
            sign: dict[str, Any] = {"color": colour, "size": 6, "ha": "center"}
            ax.annotate("≥", tip, xytext=(0, 4), textcoords="offset points", **sign)
        if estimate.shows_seeds:
            line = (place,) * estimate.n
            x, y = (line, estimate.values) if upright else (estimate.values, line)
            ax.scatter(x, y, s=5, color=colour, alpha=0.55, lw=0)
        elif estimate.n > 1 and not estimate.bound:
            lines = ax.vlines if upright else ax.hlines
            lines(place, estimate.low, estimate.high, color=colour, linewidth=1)


def is_numeric(values: pd.Series) -> bool:
    """Whether a sweep over these values gets an axis of numbers, and lines between its points."""
    return pd.api.types.is_numeric_dtype(values) and values.dtype != bool and values.notna().all()


def plot_sweep(
    runs: pd.DataFrame,
    parameter: str,
    metric: str,
    ax: Axes,
    legend: bool = True,
    along: Sequence[str] = (),
) -> Axes:
    """A metric against a parameter, with 95% intervals. The parameters `along` change with it."""
    names, numeric = Names.of(runs), is_numeric(runs[parameter])
    ticks = [
        " / ".join(with_minus(names.value(name, value)) for name, value in row.items())
        for row in runs[[parameter, *along]].to_dict("records")
    ]
    keys = runs[parameter] if numeric else pd.Series(pd.factorize(np.array(ticks))[0], runs.index)
    labels = dict(sorted(zip(keys, ticks, strict=True)))
    is_log = numeric and _suits_a_log_axis(np.array([*labels], float))
    places = np.log([*labels]) if is_log else np.array([*labels], float)

    # The agents stand side by side, so that no interval hides another.
    count, gaps = runs.agent.nunique(), np.diff(places) if len(labels) > 1 else np.ones(1)
    step = min(0.6 * np.median(gaps) / count, 0.025 * gaps.sum() if numeric else 0.12)
    styles = {}
    for index, (name, style, own) in enumerate(_agents(runs.assign(_key=keys))):
        found = {key: stats.mean_of(rows, metric) for key, rows in own.groupby("_key")}
        shift = step * (index - (count - 1) / 2)
        at = [key * math.exp(shift) if is_log else key + shift for key in found]
        styles[name] = style if numeric else style | {"linestyle": "none"}
        ax.plot(at, [estimate.mean for estimate in found.values()], mew=0, **styles[name])
        draw_estimates(ax, at, [*found.values()], style["color"], upright=True)

    ax.set_xscale("log" if is_log else "linear")
    widest = max(map(canvas.letters, labels.values())) + 1
    width = min(0.035 * count * len(labels), 0.1 * count)
    if not numeric:
        texts = [canvas.as_text(text, 12) for text in labels.values()]
        ax.set_xticks([*labels], texts)
        ax.set_xlim(-0.5, len(labels) - 0.5)
        width = max(width, 0.062 * len(labels) * (max(map(canvas.letters, texts)) + 1))
    elif along or widest * gaps.sum() <= _AXIS_LETTERS * gaps.min():
        kept = _without_collisions(places, widest * gaps.sum() / _AXIS_LETTERS)
        ax.set_xticks(
            np.array([*labels])[kept], [canvas.as_text([*labels.values()][i]) for i in kept]
        )
        ax.xaxis.set_minor_locator(NullLocator())
    elif not is_log:
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=not (places % 1).any()))
    canvas.reserve(ax, width=width)
    ax.set(xlabel=_axis_label(runs, parameter, *along, width=34), ylabel=_axis_label(runs, metric))
    keep_to_range(ax, stats.limits_in(runs, metric))
    add_legend(ax, styles if legend else {})
    return ax


def _suits_a_log_axis(levels: np.ndarray) -> bool:
    """Whether the levels lie much more evenly on one."""
    if len(levels) < 3 or levels[0] <= 0 or levels[-1] < 10 * levels[0]:
        return False
    linear, logarithmic = (np.diff(x).min() / np.ptp(x) for x in (levels, np.log(levels)))
    return logarithmic > 2 * linear


def _without_collisions(places: np.ndarray, least_gap: float) -> list[int]:
    kept = [0]
    for index, place in enumerate(places):
        if index and place - places[kept[-1]] >= least_gap:
            kept.append(index)
    return kept


def plot_comparison(runs: pd.DataFrame, metric: str, ax: Axes) -> Axes:
    """Each agent's mean and 95% interval, with a small dot for each seed."""
    names = []
    for place, (name, style, own) in enumerate(_agents(runs)):
        found, colour = stats.mean_of(own, metric), style["color"]
        if not found.shows_seeds and found.n > 1:
            ax.scatter(found.values, [place + 0.25] * found.n, s=5, color=colour, alpha=0.55, lw=0)
        ax.plot(found.mean, place, color=colour, marker=style["marker"], markersize=4.5, mew=0)
        draw_estimates(ax, [place], [found], colour, upright=False)
        names.append(name)
    label_rows(ax, names)
    ax.set_xlabel(_axis_label(runs, metric))
    keep_to_range(ax, stats.limits_in(runs, metric), upright=False)
    return ax


def label_rows(ax: Axes, names: Sequence[str]) -> None:
    """For a figure with a row for each name, from the top down."""
    names = [name.replace(" (", "\n(", 1) if len(name) > 24 else name for name in names]
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.locator_params(axis="x", nbins=4)
    ax.grid(axis="y", color="0.93", linewidth=0.5)
    ax.set_axisbelow(True)
    canvas.reserve(ax, height=len(names) * (0.14 + 0.11 * max(n.count("\n") for n in names)))
