"""The figures of the anti-jamming study."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from netduel.analysis import figures
from netduel.analysis.runs import curves_of
from netduel.studies.claims import Results
from netduel.studies.jamming.measures import CONVERGED, with_late_means

PAPERS_AGENTS = ["mjada", "dqn", "random"]
SMOOTH_SLOTS = 300


def learning(titles: dict[str, str], results: Results, axes: Any) -> None:
    """A panel for each campaign that `titles` names."""
    drawn = []
    for ax, (campaign, title) in zip(axes, titles.items(), strict=True):
        rows = results.select(campaign)
        drawn.append(curves := results.curves(rows[rows.agent.isin(PAPERS_AGENTS)]))
        figures.plot_curves(curves, "success", ax, legend=False, smooth=SMOOTH_SLOTS)
        ax.set(title=title, ylim=(0, 1), ylabel=ax.get_ylabel() if ax is axes[0] else "")
        ax.locator_params(axis="x", nbins=4)
    figures.add_shared_legend(axes[0].figure, pd.concat(drawn))


def hard(results: Results, ax: Axes) -> None:
    """Draws the learning curves of the task `hard`."""
    figures.plot_curves(results.curves(results.select("hard")), "success", ax, smooth=800)


def loss(results: Results, ax: Axes) -> None:
    """Draws the loss of MJADA and DQN while they learn against the sweep."""
    rows = results.select("sweep")
    rows = rows[rows.agent.isin(["mjada", "dqn"])]
    curves = curves_of(results.runs(rows), rows, ["defender.loss"])
    figures.plot_curves(curves, "defender.loss", ax).set_ylabel("Squared TD error")


def by_users(results: Results, ax: Axes) -> None:
    """Draws the late success rate against the number of users."""
    rows = with_late_means(results, results.select("users"))
    figures.plot_sweep(rows, "users", CONVERGED, ax).set_ylabel("Success rate, last 10,000 slots")
