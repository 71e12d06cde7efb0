"""The deception study's figures, but for the map."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, PercentFormatter

from netduel.analysis import stats
from netduel.analysis.names import Names
from netduel.ns3_scenarios.deception.game import PERIODS_S, Game
from netduel.ns3_scenarios.deception.params import DeceptionParams
from netduel.studies.claims import MissingRuns, Results
from netduel.studies.deception import measures

TITLES = {"paper": "A: the paper's transitions", "coupled": "B: coupled transitions"}
RATE = "Attack rate (1/s)"
BLUE, ORANGE, GREEN, GREY = "#0173b2", "#d55e00", "#029e73", "#777777"
LEARNERS: dict[str, dict[str, Any]] = {
    "ddpg": {"color": BLUE},
    "ddpg-linear": {"color": ORANGE, "linestyle": "--"},
    "q-learning": {"color": GREEN, "linestyle": "-."},
}
RULES: dict[str, dict[str, Any]] = {
    "best-fixed": {"color": GREY, "linewidth": 0.8},
    "myopic": {"color": "black", "linestyle": ":", "linewidth": 1},
    "scaled": {"color": GREY, "linestyle": "--", "linewidth": 0.8},
}


def _compared(results: Results, transitions: str) -> pd.DataFrame:
    rows = results.rows
    return rows[
        rows.campaign.isin(["main", "more-seeds"])
        & (rows.transitions == transitions)
        & (rows.status == "ok")
    ]


def _panels(results: Results, axes: Any) -> list[tuple[Axes, pd.DataFrame]]:
    """A preview has runs for only one of the two."""
    panels = []
    for ax, (transitions, title) in zip(axes, TITLES.items(), strict=True):
        ax.set_title(title)
        if len(rows := _compared(results, transitions)):
            panels.append((ax, rows))
    if not panels:
        raise MissingRuns
    return panels


def _legend(ax: Axes, results: Results) -> None:
    handles, labels = ax.get_legend_handles_labels()
    named = dict(zip(map(Names.of(results.rows).title, labels), handles, strict=True))
    ax.figure.legend(
        named.values(), named, loc="outside upper center", ncols=len(named), frameon=False
    )


def _log_periods(ax: Axes) -> None:
    ax.set(yscale="log", ylim=(4, 110), xlabel=RATE, ylabel="Period (s)")
    ax.set_yticks([5, 10, 20, 50, 100], ["5", "10", "20", "50", "100"])
    ax.locator_params(axis="x", nbins=5)
    ax.yaxis.set_minor_formatter(NullFormatter())


def learning(results: Results, axes: Any) -> None:
    """Draws each learner's gap to the oracle over its training, beside the rules' gaps."""
    for ax, rows in _panels(results, axes):
        for agent, style in (LEARNERS | RULES).items():
            own = rows[rows.agent == agent]
            if len(own) and agent in RULES:
                ax.axhline(own.oracle_gap.mean(), label=agent, **style)
            elif len(own):
                curves = pd.concat(map(measures.learning_curve, results.runs(own)))
                gaps = curves.groupby("clock").oracle_gap.agg(["mean", "min", "max"])
                ax.plot(gaps["mean"], label=agent, **style)
                ax.fill_between(
                    gaps.index, gaps["min"], gaps["max"], color=style["color"], alpha=0.15, lw=0
                )
        ax.set_yscale("symlog", linthresh=0.01, linscale=0.4)
        ax.set(ylim=(-0.001, 2), xlim=(0, None), xlabel="Stages of training")
        ax.set_ylabel("Gap to the oracle\n(from the model)")
        ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    _legend(ax, results)


def _learned(ax: Axes, results: Results, rows: pd.DataFrame, column: str) -> None:
    for run in results.runs(rows[rows.agent == "ddpg"]):
        chosen = measures.policy(run)[column]
        rates = measures.game(run).rates[chosen.index.astype(int) - 1]
        ax.plot(rates, chosen, "o-", color=BLUE, alpha=0.6, lw=0.7, markersize=2.5, label="ddpg")


def periods(results: Results, axes: Any) -> None:
    """Draws the period that DDPG learned for each attack rate, beside the best one."""
    for ax, rows in _panels(results, axes):
        game = measures.game(results.runs(rows)[0])
        _learned(ax, results, rows, "period_s")
        ax.plot(game.rates, game.optimal[:, 0], "s-", color="black", markersize=3, label="oracle")
        ax.plot(game.rates, game.myopic[:, 0], label="myopic", **RULES["myopic"])
        _log_periods(ax)
    _legend(ax, results)


def both_choices(results: Results, axes: Any) -> None:
    """Draws the learned period and number of decoys, beside the best ones."""
    rows = results.select("spatial")
    game = measures.game(results.runs(rows)[0])
    for ax, column, best in zip(axes, ("period_s", "decoys"), game.optimal.T, strict=True):
        _learned(ax, results, rows, column)
        ax.plot(game.rates, best, "s-", color="black", markersize=3, label="oracle")
    _log_periods(axes[0])
    axes[1].set(xlabel=RATE, ylabel="Decoys", yticks=range(0, game.params.decoys + 1, 5))
    axes[1].locator_params(axis="x", nbins=5)
    _legend(axes[0], results)


def _best_utilities(params: DeceptionParams, **changes: Any) -> np.ndarray:
    """By stage and number of decoys, each at its best period."""
    game = Game(params.model_copy(update=changes))
    counts = np.arange(game.params.decoys + 1)
    return np.array(
        [
            game.utility(stage, PERIODS_S[::20, None], counts).max(axis=0)
            for stage in range(game.rates.size)
        ]
    )


def when_decoys_pay(results: Results, axes: Any) -> None:
    """Draws utility by the number of decoys, and the region in which decoys raise it."""
    rows = results.select("decoys")
    rows = rows[rows.examine_s > 0]
    params = measures.game(results.runs(rows[rows.decoys == rows.decoys.max()])[0]).params
    by_rate = rows.groupby(rows.attack_rates.str[0])
    for (rate, own), colour, marker in zip(by_rate, (GREEN, BLUE, ORANGE), "os^", strict=True):
        line = _best_utilities(params, attack_rates=(rate,))[0]
        axes[0].plot(line, color=colour)
        axes[0].plot([], marker=marker, markersize=3.5, color=colour, label=f"{rate:g}")
        for count, cell in own.groupby("decoys"):
            found = stats.mean_of(cell, "utility")
            axes[0].errorbar(
                count, found.mean, found.high - found.mean, fmt=marker, color=colour, ms=3.5, lw=0.8
            )
    axes[0].legend(
        title=RATE, title_fontsize=7, ncols=3, loc="lower right", frameon=False, columnspacing=1
    )
    axes[0].set_ylim(bottom=0.2)
    axes[0].set(
        xlabel="Decoys", ylabel="Utility at the best period", xticks=sorted(set(rows.decoys))
    )
    axes[0].set_title(f"{params.examine_s:g} s to examine an answer")

    rates, times = np.linspace(0.01, 0.2, 20), np.linspace(0.25, 6, 24)
    tables = (_best_utilities(params, attack_rates=tuple(rates), examine_s=time) for time in times)
    gains = np.array([table[:, -1] - table[:, 0] for table in tables])
    filled = axes[1].contourf(
        rates, times, gains, np.linspace(-0.2, 0.2, 17), cmap="RdBu", extend="both"
    )
    axes[1].contour(rates, times, gains, [0], colors="black", linewidths=1)
    axes[1].set(
        xlabel=RATE, ylabel="Time to examine an answer (s)", title="Decoys pay right of the line"
    )
    axes[1].locator_params(axis="x", nbins=5)
    label = f"Utility with {params.decoys} decoys, less with none"
    axes[1].figure.colorbar(filled, ax=axes[1], label=label, ticks=np.linspace(-0.2, 0.2, 5))
