"""The spoofing study's figures."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from netduel.analysis import figures
from netduel.analysis.names import Names
from netduel.studies.claims import MissingRuns, Results
from netduel.studies.spoofing import measures

PAPER_THRESHOLD = 0.07
TITLES = {"best-fixed": "Best fixed", "window-short": "Window, short steps"}
"""For the agents that only the campaigns name."""


def _pooled_distances(results: Results, phase: str) -> list[np.ndarray]:
    parts = [measures.distances(run, phase) for run in measures.runs_of(results, "paper", "fixed")]
    return [np.concatenate(own) for own in zip(*parts, strict=True)]


def distributions(results: Results, axes: Any) -> None:
    """Draws the distances of Alice's and Eve's frames, before and after the change."""
    titles = {"eval": "Before the change (fitted)", "changed": "After the change (fitted)"}
    for ax, (phase, title) in zip(axes, titles.items(), strict=True):
        alice, eve = _pooled_distances(results, phase)
        shape = {"bins": np.linspace(0, 0.35, 141), "density": True, "histtype": "stepfilled"}
        ax.hist(alice, label="Alice", color="#0173b2", alpha=0.6, **shape)
        ax.hist(eve, label="Eve", fill=False, edgecolor="#d55e00", hatch="/////", **shape)
        ax.axvline(PAPER_THRESHOLD, color="black", linestyle=":", label="Threshold 0.07")
        ax.set(title=title, xlabel="Distance from the reference", ylabel="Density", xlim=(0, 0.35))
    axes[1].legend(frameon=False)


def through_the_change(campaign: str, results: Results, axes: Any) -> None:
    """Learners as they train. An agent that does not is drawn at its two evaluations' levels."""
    rows = results.select(campaign, phase="eval")
    rows = rows[~rows.upper_bound]
    if not rows.steps.any():
        raise MissingRuns
    change = rows.change_at.iloc[0] // measures.ITERATION_STEPS
    clock = np.arange(1, rows.steps.max() // measures.ITERATION_STEPS + 1)
    labels = {
        "mean_threshold": "Threshold",
        "utility": "Utility",
        "false_alarm_rate": "False-alarm rate",
        "miss_rate": "Miss rate",
    }
    parts = []
    for row, run in zip(rows.itertuples(), results.runs(rows), strict=True):
        if row.steps:
            table = measures.iterations(run)[list(labels)]
        else:
            before, after = (run.metrics[phase] for phase in ("eval", "changed"))
            table = pd.DataFrame([before if at <= change else after for at in clock])[list(labels)]
        parts.append(table.assign(clock=clock, agent=row.agent, seed=row.seed, upper_bound=False))
    curves = pd.concat(parts, ignore_index=True).astype({"agent": rows.agent.dtype})
    curves.attrs = rows.attrs  # the agents' colours and titles
    for ax, (name, label) in zip(axes, labels.items(), strict=True):
        figures.plot_curves(curves, name, ax, legend=False)
        ax.axvline(change + 0.5, color="black", linewidth=0.6)
        ax.set(xlabel=f"Iteration ({measures.ITERATION_STEPS} steps)", ylabel=label)
        if name.endswith("rate"):
            ax.set_ylim(bottom=0)
    figures.add_shared_legend(axes[0].figure, curves)


def operating_points(results: Results, ax: Axes) -> None:
    """Draws each agent's error rates on the ROC curve of a constant threshold."""
    own, others = (results.select(campaign, phase="eval") for campaign in ("paper", "steady"))
    rows = pd.concat([own[own.agent == "ddpg"], others[others.seed.isin(own.seed)]])
    alice, eve = _pooled_distances(results, "eval")
    false_alarms, misses = measures.error_rates(alice, eve, np.linspace(0, 0.15, 601))
    curve: dict[str, Any] = {"color": "black", "linewidth": 0.8}
    ax.plot(false_alarms, 1 - misses, **curve)
    styles = {"Any constant": curve}
    for agent, runs in rows.groupby("agent", observed=True):
        style = figures.style_of(others, agent)
        style.update(linestyle="none", markersize=5)
        ax.plot(runs.false_alarm_rate.mean(), 1 - runs.miss_rate.mean(), **style)
        title = TITLES.get(agent) or Names.of(others).title(agent)
        styles[title + (" (given the labels)" if runs.upper_bound.any() else "")] = style
    ax.set(xlim=(-0.003, 0.1), ylim=(0.95, 1.002))
    ax.set(xlabel="False-alarm rate", ylabel="Spoofs detected")
    figures.add_legend(ax, styles)


def sweeps(results: Results, axes: Any) -> None:
    """Draws how frozen detectors fare at other attack rates, speeds and channels."""
    frozen = results.select("sweeps")
    rows = pd.concat([frozen, results.select("short-steps", agent="window-short")])
    rows["agent"] = rows.agent.cat.rename_categories(TITLES)
    panels = [
        ("attack_rate", "false_alarm_rate"),
        ("alice_speed_mps", "utility"),
        ("channel", "utility"),
    ]
    for ax, (parameter, metric) in zip(axes, panels, strict=True):
        varied = (rows.phase == "eval") | rows.phase.str.startswith(f"eval[{parameter}=")
        figures.plot_sweep(rows[varied], parameter, metric, ax, legend=False)
    axes[0].set(ylim=(0, None), ylabel="False-alarm rate")
    axes[2].set(xlabel="Channel")
    figures.add_shared_legend(axes[0].figure, rows)
