"""Figures for a paper's column. Each function draws on the axis that it is given.

They take rows of `load_runs` or `load_curves` from one setting. An agent has a colour, a line style
and a marker of its own, so the figures survive greyscale.
"""

import contextlib
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from netduel.analysis import stats
from netduel.analysis.marks import marked_rows

COLUMN_INCHES = (3.5, 2.6)
_COLOURS = [sns.color_palette("colorblind")[i] for i in (0, 3, 7, 2, 4, 1, 9, 5, 6)]
_LINES = ["-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1))]
_MARKERS = "os^DvPX*"
_PRINT: Any = {
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], 8),
    **dict.fromkeys(["legend.fontsize", "xtick.labelsize", "ytick.labelsize"], 7),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right"], False),
    "font.sans-serif": "DejaVu Sans",
    "lines.linewidth": 1.2,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
}


@contextlib.contextmanager
def paper_style() -> Iterator[None]:
    """Sizes for print, and TrueType fonts in PDF. Create and save the figure inside it."""
    with sns.axes_style("ticks"), sns.plotting_context("paper"), mpl.rc_context(_PRINT):
        yield


def new_figure(panels: int = 1) -> tuple[Figure, Any]:
    """One column wide; with several panels, two columns wide and up to three in a row."""
    columns = 2 if panels == 4 else min(panels, 3)
    rows = -(-panels // columns)
    width, height = COLUMN_INCHES
    figure = Figure((width * min(panels, 2), height * rows), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False).ravel()
    for spare in axes[panels:]:
        spare.remove()
    return figure, axes[0] if panels == 1 else axes[:panels]


def save(figure: Figure, stem: Path) -> None:
    """As PNG and PDF."""
    figure.savefig(f"{stem}.png")
    figure.set_layout_engine("none")  # laid out once is enough
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})


def as_text(text: object) -> str:
    return str(text).replace("$", r"\$")


def style_of(rows: pd.DataFrame, agent: str) -> dict[str, Any]:
    index = list(rows.agent.astype("category").cat.categories).index(agent)
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "linestyle": _LINES[index % len(_LINES)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "markersize": 3.5,
    }


def _agents(rows: pd.DataFrame) -> Iterator[tuple[str, dict[str, Any], pd.DataFrame]]:
    for agent, own in rows.groupby("agent", observed=True):
        yield as_text(marked_rows(agent, own)), style_of(rows, agent), own


def axis_label(rows: pd.DataFrame, name: str, width: int = 30) -> str:
    labels = rows.attrs.get("display", {}).get("labels", {})
    label = labels.get(name) or labels.get(name.rpartition(".")[2], name)
    lines = label.replace(" (", "\n(", 1).splitlines() if len(label) > width else [label]
    return as_text("\n".join(textwrap.fill(line, width) for line in lines))


def _legend_options(styles: dict[str, dict[str, Any]], characters: int) -> dict[str, Any]:
    """As many columns as fit into a line of so many characters."""
    widths = [len(name) + 6 for name in styles]
    fitting = [
        columns
        for columns in range(1, len(widths) + 1)
        if sum(max(part) for part in np.array_split(widths, columns)) <= characters
    ]
    return {
        "handles": [Line2D([], [], **style) for style in styles.values()],
        "labels": list(styles),
        "ncols": max(fitting, default=1),
        "frameon": False,
        "columnspacing": 1,
        "handletextpad": 0.4,
    }


def add_legend(ax: Axes, styles: dict[str, dict[str, Any]]) -> None:
    """Above the axis, where it hides no data."""
    if styles:
        options = _legend_options(styles, 54)
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0.1, **options)


def add_shared_legend(figure: Figure, rows: pd.DataFrame) -> None:
    """One legend of the agents above all panels."""
    styles = {name: style for name, style, _ in _agents(rows)}
    figure.legend(loc="outside upper center", **_legend_options(styles, 120))


def plot_curves(curves: pd.DataFrame, series: str, ax: Axes, legend: bool = True) -> Axes:
    """Each agent's mean over its runs, with a 95% band."""
    styles = {}
    for index, (name, style, own) in enumerate(_agents(curves)):
        each = own.groupby([own.clock, stats.replications(own)])[series].mean()
        summary = each.groupby("clock").agg(["mean", "std", "count"])
        x, mean = summary.index.to_numpy(), summary["mean"].to_numpy()
        width = summary["std"].to_numpy() * [stats.t_factor(n) for n in summary["count"]]
        every = max(1, len(x) // 8)
        marks = (index * 4 % every, every)
        sns.lineplot(x=x, y=mean, ax=ax, estimator=None, markevery=marks, mew=0, **style)
        ax.fill_between(x, mean - width, mean + width, color=style["color"], alpha=0.18, lw=0)
        styles[name] = style
    unit = curves.attrs.get("display", {}).get("unit", "steps")
    ax.set(xlabel=f"Time ({unit})", ylabel=axis_label(curves, series))
    ax.margins(x=0)
    ax.locator_params(axis="x", nbins=5)
    add_legend(ax, styles if legend else {})
    return ax


def draw_estimates(
    ax: Axes, at: Sequence[float], found: Sequence[stats.Estimate], colour: Any, upright: bool
) -> None:
    """Intervals, and a sign on each mean that is only a lower bound."""
    for place, estimate in zip(at, found, strict=True):
        if estimate.bound:
            tip = (place, estimate.mean) if upright else (estimate.mean, place)
            ax.annotate("≥", tip, xytext=(4, 3), textcoords="offset points", color=colour)
        elif estimate.n > 1:
            lines = ax.vlines if upright else ax.hlines
            lines(place, estimate.low, estimate.high, color=colour, linewidth=1)


def plot_sweep(
    runs: pd.DataFrame, parameter: str, metric: str, ax: Axes, legend: bool = True
) -> Axes:
    """A metric against a parameter, with 95% intervals."""
    values = runs[parameter]
    numeric = (
        pd.api.types.is_numeric_dtype(values) and values.dtype != bool and values.notna().all()
    )
    keys = values if numeric else values.map(lambda v: "none" if v is None or v != v else str(v))
    levels = sorted(set(keys)) if numeric else list(dict.fromkeys(keys))
    is_log = numeric and levels[0] > 0 and levels[-1] / levels[0] >= 50
    # Many agents' intervals would hide each other, so they stand a little apart.
    crowded = numeric and not is_log and len(levels) > 1 and runs.agent.nunique() > 4
    dodge = 0.4 * np.diff(levels).min() if crowded else 0
    styles = {}
    for index, (name, style, own) in enumerate(_agents(runs.assign(_key=keys))):
        found = {key: stats.mean_of(rows, metric) for key, rows in own.groupby("_key")}
        shift = 0.5 * ((index + 0.5) / runs.agent.nunique() - 0.5)
        at = [key + dodge * shift if numeric else levels.index(key) + shift for key in found]
        styles[name] = style if numeric else style | {"linestyle": "none"}
        means = [estimate.mean for estimate in found.values()]
        sns.lineplot(x=at, y=means, ax=ax, estimator=None, mew=0, **styles[name])
        draw_estimates(ax, at, [*found.values()], style["color"], upright=True)
    if not numeric:
        ax.set_xticks(range(len(levels)), [as_text(textwrap.shorten(v, 20)) for v in levels])
    elif is_log:
        ax.set_xscale("log")
    elif len(levels) <= 8:
        ax.set_xticks(levels, [f"{level:g}" for level in levels])
    ax.set(xlabel=axis_label(runs, parameter), ylabel=axis_label(runs, metric))
    add_legend(ax, styles if legend else {})
    return ax


def plot_comparison(runs: pd.DataFrame, metric: str, ax: Axes) -> Axes:
    """Each agent's mean and 95% interval, beside its single runs."""
    names = []
    for place, (name, style, own) in enumerate(_agents(runs)):
        found, colour = stats.mean_of(own, metric), style["color"]
        beside = np.full(len(own), place + 0.25)
        sns.scatterplot(
            x=own[metric].to_numpy(float), y=beside, ax=ax, color=colour, s=7, alpha=0.5, lw=0
        )
        ax.plot(found.mean, place, color=colour, marker=style["marker"], markersize=5)
        draw_estimates(ax, [place], [found], colour, upright=False)
        names.append(name.replace(" (", "\n("))
    ax.set_yticks(range(len(names)), names)
    ax.set(ylim=(len(names) - 0.4, -0.6), xlabel=axis_label(runs, metric, 40))
    return ax
