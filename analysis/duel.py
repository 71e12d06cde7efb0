"""What a report says about a duel, from what duel.json holds."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from netduel.analysis import figures, stats, tables
from netduel.analysis.marks import marked
from netduel.analysis.sections import Plot, Section, Table

Results = Mapping[str, Any]
NOTES = [
    "A learned attacker bounds the worst case from one side only. A gap proves a weakness, but a "
    "small gap means only that these attackers found none.",
    "a/b is the agent a, trained against b while b stood still. a+b is a, trained while b learned "
    "too. A defender's own attacker was trained against it, frozen. Its worst attacker is the one "
    "with the worst mean in the cross-play, and is then scored on new random streams.",
]
PREVIEW = "This is a preview, with fewer seeds and shorter runs. Do not cite it."
_PARTS = {"scripted": "against scripted", "own": "against own", "worst": "against worst"}


def spread(values: Sequence[float]) -> dict[str, Any]:
    """A mean with its 95% interval, and each seed's value."""
    found = stats.estimate(values)
    numbers = {"mean": found.mean, "low": found.low, "high": found.high}
    return {k: v if math.isfinite(v) else None for k, v in numbers.items()} | {"seeds": [*values]}


def scores_table(results: Results) -> pd.DataFrame:
    def row(entry: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "defender": marked(
                entry["defender"], entry.get("upper_bound", False), entry.get("given", ())
            ),
            "runs": len(entry["gap"]["seeds"]),
            **{name: stats.estimate(entry[part]["seeds"]) for part, name in _PARTS.items()},
            "gap": stats.estimate(entry["gap"]["seeds"]),
            "worst attacker": entry["worst"]["attacker"],
        }

    return pd.DataFrame(map(row, results["defenders"]))


def scores_markdown(results: Results) -> str:
    table = scores_table(results)
    return tables.to_markdown(table.columns, tables.as_text(table))


def _cross_play(results: Results) -> pd.DataFrame:
    rows = results["cross_play"].items()
    return pd.DataFrame(
        {"defender": defender, "attacker": attacker, "runs": len(cell["seeds"])}
        | {results["score"]["metric"]: stats.estimate(cell["seeds"])}
        for defender, cells in rows
        for attacker, cell in cells.items()
    )


def _score_label(results: Results) -> str:
    better = "lower" if results["score"]["lower_is_better"] else "higher"
    return figures.as_text(f"{results['score']['label']};\n{better} is better for the defender")


def plot_cross_play(results: Results, ax: Axes) -> Axes:
    rows = results["cross_play"].items()
    means = pd.DataFrame({d: {a: cell["mean"] for a, cell in cells.items()} for d, cells in rows}).T
    means = means.rename(index=figures.as_text, columns=figures.as_text)
    colours = "viridis_r" if results["score"]["lower_is_better"] else "viridis"
    bar = {"label": _score_label(results), "pad": 0.02}
    labels = {"xticklabels": True, "yticklabels": True, "annot_kws": {"size": 6}}
    sns.heatmap(means, ax=ax, annot=True, fmt=".2f", cmap=colours, cbar_kws=bar, **labels)
    if (known := results["reference"]) and (scale := ax.collections[0].colorbar):
        scale.ax.axhline(known["value"], color="r", lw=1.2, ls="--")
    ax.set_xticks(ax.get_xticks(), means.columns, rotation=45, ha="right", rotation_mode="anchor")
    ax.set(xlabel="Attacker", ylabel="Defender")
    ax.tick_params(length=0)
    ax.tick_params(axis="y", labelrotation=0)
    return ax


def plot_gaps(results: Results, ax: Axes) -> Axes:
    entries, styles = results["defenders"], dict[str, dict[str, Any]]()
    parts = pd.DataFrame({"agent": pd.Categorical(["scripted", "worst"])})
    for part, shift in (("scripted", -0.12), ("worst", 0.12)):
        style = styles[_PARTS[part]] = figures.style_of(parts, part) | {"linestyle": "none"}
        found = [stats.estimate(entry[part]["seeds"]) for entry in entries]
        places = [place + shift for place in range(len(entries))]
        ax.plot([estimate.mean for estimate in found], places, **style)
        figures.draw_estimates(ax, places, found, style["color"], upright=False)
    if known := results["reference"]:
        style = styles[figures.as_text(known["name"])] = {"color": "k", "lw": 0.8, "ls": "--"}
        ax.axvline(known["value"], **style)
    ax.set_yticks(range(len(entries)), [figures.as_text(entry["defender"]) for entry in entries])
    ax.set(ylim=(len(entries) - 0.5, -0.5), xlabel=_score_label(results))
    ax.grid(axis="y", color="0.92")
    figures.add_legend(ax, styles)
    return ax


def section(results: Results) -> Section:
    score, known = results["score"], results["reference"]
    notes = [PREVIEW] if results["request"]["preview"] else []
    notes += [f"The score is {score['metric']}. The gap is what the defender loses.", *NOTES]
    if known:
        notes.append(f"The dashed line is {known['name']}: {known['value']:.4g}.")
    rows, columns = len(results["cross_play"]), len(next(iter(results["cross_play"].values())))
    return Section(
        "Duel",
        notes,
        [Table("scores", "Means with 95% t intervals, paired by seed.", scores_table(results))],
        [
            Plot(
                "cross-play",
                "Every defender against every attacker, both frozen: means over seeds.",
                functools.partial(plot_cross_play, results),
                inches=(2.4 + 0.3 * columns, max(3.4, 1.5 + 0.24 * rows)),
            ),
            Plot(
                "gaps",
                "Each defender against its scripted attacker and the worst one found.",
                functools.partial(plot_gaps, results),
                inches=(4.2, 1.3 + 0.2 * rows),
            ),
        ],
    )


def details(results: Results) -> Section:
    caption = "Means with 95% t intervals."
    return Section("Cross-play", [], [Table("cross-play", caption, _cross_play(results))])
