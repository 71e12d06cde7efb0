"""The figures of the intrusion study."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from netduel.analysis import figures
from netduel.ns3_scenarios.intrusion.params import IntrusionParams
from netduel.store.steps import read_steps
from netduel.studies.claims import Results

PLAYED = ["attack_probability", "inspect_probability"]
PAIRS = {
    "gradient": "GA-Q attacker, GA-Q head",
    "head": "GA-Q attacker, WPL-APP head",
    "self-play": "WPL-APP on both sides",
    "lookahead": "GA-Q attacker, lookahead head (ours)",
}
EQUILIBRIUM = IntrusionParams().equilibrium
BLUE, ORANGE, GREEN, RED, PINK, *_ = sns.color_palette("colorblind")


def _panels(results: Results, axes: Any) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """One seed, because a mean over seeds would hide the cycles."""
    for ax, (campaign, title) in zip(axes, PAIRS.items(), strict=True):
        (run,) = results.runs(results.select(campaign, seed=1))
        ax.set(title=title, ylim=(0, 1))
        yield ax, read_steps(run, ["clock", *PLAYED])[::5]


def curves(results: Results, axes: Any) -> None:
    """Draws both sides' probabilities over time, with a panel for each pair of learners."""
    for ax, steps in _panels(results, axes):
        for name, level, colour, line in zip(
            PLAYED, EQUILIBRIUM, (RED, BLUE), ("-", "--"), strict=True
        ):
            ax.axhline(level, color=colour, linewidth=0.5, linestyle=":")
            label = name.replace("_", " ").capitalize() if ax is axes[0] else None
            ax.plot(steps.clock / 1000, steps[name], line, color=colour, linewidth=1, label=label)
        ax.set(xlabel="Game packets (thousands)", ylabel="Probability")
        ax.margins(x=0)
    axes[0].figure.legend(loc="outside upper center", ncols=2, frameon=False)


def _draw_path(ax: Axes, steps: pd.DataFrame, colour: Any) -> None:
    attack, inspect = steps[PLAYED].to_numpy().T
    ax.plot(attack, inspect, color=colour, linewidth=0.6)
    ax.plot(attack[0], inspect[0], "o", color=colour, markersize=4)
    ax.plot(*EQUILIBRIUM, "+", color="k", markersize=9, markeredgewidth=1.2, zorder=3)
    ax.set(xlim=(0, 1), xlabel="Probability of attack", ylabel="Probability of inspection")


def portrait(results: Results, axes: Any) -> None:
    """Draws each pair's path in the plane of the two probabilities."""
    for ax, steps in _panels(results, axes):
        _draw_path(ax, steps, BLUE)


def starts(results: Results, axes: Any) -> None:
    """The first seed from (0.1, 0.9), and the first three from random starts."""
    for ax, campaign in zip(axes, ("head", "self-play"), strict=True):
        rows = results.select(f"{campaign}-starts")
        shown = rows[rows.seed <= rows.start.map(lambda start: 3 if start == "random" else 1)]
        for run, colour in zip(results.runs(shown), (BLUE, ORANGE, GREEN, PINK), strict=False):
            _draw_path(ax, read_steps(run, PLAYED)[::5], colour)
        ax.set(title=PAIRS[campaign], ylim=(0, 1))


def lifetime(results: Results, axes: Any) -> None:
    """Draws each defender's missed attacks, and the round in which half of its nodes are dead."""
    rows = results.select("lifetime")
    rows = rows.assign(missed=rows.missed_attacks / rows.game_packets)
    missed = figures.plot_comparison(rows, "missed", axes[0])
    missed.set(xlabel="Missed attacks per game packet", xticks=[0, 0.25, 0.5, 0.75, 1])
    deaths = figures.plot_comparison(rows, "half_death_round", axes[1])
    deaths.set(xlabel="Half of the honest nodes dead (round)", yticklabels=[])
