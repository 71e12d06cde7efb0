"""The figures of the LEACH study."""

import contextlib
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from netduel.analysis import figures
from netduel.store.steps import read_steps
from netduel.studies.claims import MissingRuns, Results
from netduel.studies.leach.measures import cost_ratios

ACCOUNTS = {
    "first-order-paper": "Paper's account",
    "first-order-air": "Every bit on air",
    "cc2420": "CC2420 currents",
}
PROTOCOLS = ["leach", "direct", "leach-c"]


def _alive_by_round(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """Every round, down to zero: the usual bins would blur the last deaths."""
    parts = []
    for _, own in rows.groupby("agent", observed=True):
        rounds = pd.RangeIndex(1, int(1.02 * own.last_death_round.max()) + 2, name="clock")
        for run in results.runs(own):
            steps = read_steps(run, ["clock", "alive"]).set_index("clock")
            parts.append(steps.reindex(rounds, fill_value=0).reset_index().assign(run=run.name))
    curves = rows[["run", "agent", "seed", "upper_bound"]].merge(pd.concat(parts), on="run")
    curves.attrs = rows.attrs  # the agents' colours and titles
    return curves


def alive(results: Results, axes: Any) -> None:
    """Draws the living nodes by round, with a panel for each energy account."""
    rows = pd.concat([results.select("lifetime"), results.select("accounts")])
    with contextlib.suppress(MissingRuns):
        rows = pd.concat([rows, results.select("lifetime-central")])
    rows["agent"] = pd.Categorical(rows.agent.astype(str), PROTOCOLS)
    for ax, (account, title) in zip(axes, ACCOUNTS.items(), strict=True):
        curves = _alive_by_round(results, rows[rows.energy == account])
        figures.plot_curves(curves, "alive", ax, legend=False)
        ax.set(title=title, xlabel="Round", ylim=(0, 103), xlim=(0, 1.03 * curves.clock.max()))
        ax.set_ylabel("Nodes alive" if ax is axes[0] else "")
        ax.locator_params(axis="x", nbins=4)
    figures.add_shared_legend(axes[0].figure, rows)


def distance(results: Results, ax: Axes) -> None:
    """Draws LEACH's cost over that of direct sending, by the distance to the base station."""
    short, long = results.select("distance"), results.select("distance-long")
    lines = {
        title: cost_ratios(short, f"{name.replace('-', '_')}_j") for name, title in ACCOUNTS.items()
    }
    lines["CC2420, long rounds"] = cost_ratios(long, "cc2420_j")
    ratios = pd.concat(lines, names=["account"]).reset_index()
    sns.lineplot(
        ratios,
        x="distance",
        y="ratio",
        hue="account",
        style="account",
        markers=True,
        palette="colorblind",
        errorbar=None,
        ax=ax,
    )
    ax.axhline(1, color="black", linewidth=0.6)
    ax.set(yscale="log", xlabel="From the field's centre to the base station (m)")
    ax.set_ylabel("Energy per delivered reading,\nLEACH over direct")
    ax.yaxis.set_major_formatter("{x:g}")
    sns.move_legend(ax, "lower left", bbox_to_anchor=(0, 1), ncols=2, title=None, frameon=False)


def heads(results: Results, axes: Any) -> None:
    """Draws the energy of a delivered reading by the number of heads, for both fields."""
    for ax, year in zip(axes, (2000, 2002), strict=True):
        rows = results.select("heads", preset=f"y{year}")
        rows = rows.assign(
            heads=(100 * rows.head_share).round(), mj=1e3 * rows.energy_per_reading_j
        )
        figures.plot_sweep(rows, "heads", "mj", ax, legend=False)
        ax.set(title=f"The {year} paper's field", xlabel="Heads per round")
        ax.set(ylabel="Energy per delivered reading (mJ)", ylim=(0, None))
