"""A figure's size, fonts and legends, for a paper's column."""

import contextlib
import functools
import textwrap
import unicodedata
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

COLUMN_INCHES = (3.5, 2.6)
_LEAST_INCHES = (1.3, 1.4)
"""Of a panel, without its labels."""
_PRINT: Any = {
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], 8),
    **dict.fromkeys(["legend.fontsize", "xtick.labelsize", "ytick.labelsize"], 7),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.formatter.useoffset"], False),
    "axes.formatter.use_mathtext": True,
    "axes.formatter.limits": (-4, 6),
    "lines.linewidth": 1.2,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
}
_reserved: weakref.WeakKeyDictionary[Axes, tuple[float, float]] = weakref.WeakKeyDictionary()


@functools.cache
def _further_fonts() -> list[str]:
    """An installed font each for Chinese, Japanese and Korean, which matplotlib's own lacks.

    Matplotlib's list of fonts misses those that were installed after its first use.
    """
    families, wanted = [], {*map(ord, "们の한")}
    for file in sorted(font_manager.findSystemFonts(), key=lambda f: ("Regular" not in f, f)):
        with contextlib.suppress(OSError, RuntimeError):  # not every file is a usable font
            font = font_manager.get_font(file)
            if found := {code for code in wanted if font.get_char_index(code)}:
                font_manager.fontManager.addfont(file)
                families.append(font.family_name)
                wanted -= found
    return families


@contextlib.contextmanager
def paper_style() -> Iterator[None]:
    """Sizes for print, and TrueType fonts in PDF. Create and save the figure inside it."""
    settings = _PRINT | {"font.family": ["DejaVu Sans", *_further_fonts()]}
    with sns.axes_style("ticks"), sns.plotting_context("paper"), mpl.rc_context(settings):
        yield


def new_figure(panels: int = 1) -> tuple[Figure, Any]:
    """A figure and its axes: one column wide, or for several panels two columns wide."""
    columns = 2 if panels == 4 else min(panels, 3)
    rows = -(-panels // columns)
    width, height = COLUMN_INCHES
    height *= 1 if rows == 1 else 0.8
    figure = Figure((width * min(panels, 2), height * rows), dpi=200, layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False).ravel()
    for spare in axes[panels:]:
        spare.remove()
    return figure, axes[0] if panels == 1 else axes[:panels]


def reserve(ax: Axes, width: float = 0, height: float = 0) -> None:
    """Makes `save` enlarge the figure until this panel has so many inches."""
    _reserved[ax] = width, height


def save(figure: Figure, stem: Path) -> None:
    """Writes a figure as PNG and PDF. It first grows if its labels would squeeze its panels."""
    _make_room(figure)
    figure.align_ylabels()
    figure.savefig(f"{stem}.png")
    figure.set_layout_engine("none")  # laid out once is enough
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})


def _make_room(figure: Figure) -> None:
    cells: dict[tuple[int, int], np.ndarray] = {}
    least = np.array(_LEAST_INCHES)
    for ax in figure.axes:
        if (place := ax.get_subplotspec()) and (whole := ax.get_tightbbox(for_layout_only=True)):
            labels = np.subtract(whole.size, ax.bbox.size) / figure.dpi + 0.1
            cells[place.rowspan.start, place.colspan.start] = labels
            least = np.maximum(least, _reserved.get(ax, (0, 0)))
    needed = np.zeros(2)
    for side in (0, 1):  # all panels have one size, and each column or row its widest labels
        for line in {cell[1 - side] for cell in cells}:
            widest = max(size[side] for cell, size in cells.items() if cell[1 - side] == line)
            needed[side] += least[side] + widest
    for legend in figure.legends:
        width, height = np.array(legend.get_window_extent().size) / figure.dpi + 0.1
        needed = np.array([max(needed[0], width), needed[1] + height])
    figure.set_size_inches(*np.maximum(figure.get_size_inches(), needed))


def as_text(text: object, width: int = 40) -> str:
    """A label in lines of about `width` letters, which matplotlib never reads as mathematics."""
    lines = (
        textwrap.fill(line, max(1, width * len(line) // max(1, letters(line))))
        for line in str(text).splitlines()
    )
    return "\n".join(lines).replace("$", r"\$")


def letters(text: str) -> int:
    """The width of the longest line. A Chinese character is as wide as two letters."""
    lines = text.splitlines() or [""]
    return max(sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in own) for own in lines)


def legend_options(styles: dict[str, dict[str, Any]], line_letters: int) -> dict[str, Any]:
    """A legend's options, with as many columns as fit into a line, in equally full rows."""
    widths = [letters(name) + 7 for name in styles]
    fitting = [
        columns
        for columns in range(1, len(widths) + 1)
        if sum(max(part) for part in np.array_split(widths, columns)) <= line_letters
    ]
    rows = -(-len(widths) // max(fitting, default=1))
    return {
        "handles": [Line2D([], [], **style) for style in styles.values()],
        "labels": [f"\u200b{name}" if name.startswith("_") else name for name in styles],
        "ncols": -(-len(widths) // rows),
        "frameon": False,
        "columnspacing": 1,
        "handletextpad": 0.4,
    }


def add_legend(ax: Axes, styles: dict[str, dict[str, Any]]) -> None:
    """Puts a legend of these styles above the axis, where it hides no data."""
    if styles:
        options = legend_options(styles, 54)
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0.4, **options)
