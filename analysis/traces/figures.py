"""Figures of a trace: traffic over time, each flow's delivery and delay, and the delays' spread."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import seaborn as sns
from matplotlib.axes import Axes

from netduel.analysis import canvas
from netduel.analysis.traces.result import Trace
from netduel.analysis.traces.totals import APPLICATION, flow_name, measured_prefix

_BINS = 80
_SERIES = 5
_FLOWS = 12


class Timeline:
    """Counts over time. The bins double in width as the trace goes on, so they stay few."""

    def __init__(self) -> None:
        self.width_s = 2.0**-20
        self.of_events = False
        self.counts = pd.DataFrame({"bin": [], "series": [], "count": []})

    def add(self, batch: pa.Table) -> None:
        """Counts a batch of events or packets into the bins."""
        if not len(batch):
            return
        self.of_events = "kind" in batch.column_names
        new = {
            "bin": np.floor(batch["time_s"].to_numpy() / self.width_s),
            "series": batch["kind" if self.of_events else "protocol"].to_pandas(),
            "count": 1,
        }
        counts = pd.concat([own for own in (self.counts, pd.DataFrame(new)) if len(own)])
        while counts.bin.max() - counts.bin.min() >= _BINS:
            counts["bin"] //= 2
            self.width_s *= 2
        self.counts = counts.groupby(["bin", "series"], as_index=False).sum()


def _plot_timeline(timeline: Timeline, ax: Axes) -> None:
    counts = timeline.counts
    largest = counts.groupby("series")["count"].sum().nlargest(_SERIES, keep="first").index
    if counts.series.nunique() > _SERIES:
        largest = [*largest[:-1], "the rest"]
        counts = counts.assign(series=counts.series.where(counts.series.isin(largest), "the rest"))
    first = counts.bin.min()
    place = (counts.bin - first).astype(int)
    edges = (first + np.arange(place.max() + 2)) * timeline.width_s
    styles, below = {}, np.zeros(len(edges) - 1)
    for name, colour in zip(largest, sns.color_palette("colorblind"), strict=False):
        own = counts.series == name
        top = below + np.bincount(place[own], counts["count"][own], len(below)) / timeline.width_s
        ax.stairs(top, edges, baseline=below, fill=True, color=colour, linewidth=0)
        styles[name], below = {"color": colour, "marker": "s", "linestyle": "none"}, top
    ax.set(xlabel="Time (s)", ylabel=f"{'Events' if timeline.of_events else 'Packets'} per second")
    ax.set_ylim(bottom=0)
    canvas.add_legend(ax, styles)


def _plot_flows(flows: pd.DataFrame, axes: Any) -> None:
    shown = flows.nlargest(_FLOWS, "tx_packets")
    places = np.arange(len(shown))
    axes[0].figure.set_figheight(0.9 + 0.2 * len(shown))
    colour = sns.color_palette("colorblind")[0]
    prefix = measured_prefix(flows)
    start = "\nfrom the first device" if prefix else ""
    panels = (
        (f"{prefix}delivery_ratio", 100, f"Delivered (%){start}"),
        (f"{prefix}mean_delay_s", 1e3, f"Mean delay (ms){start}"),
    )
    for ax, (column, scale, label) in zip(axes, panels, strict=True):
        values = scale * shown[column].to_numpy(float)
        bars = ax.barh(places, np.nan_to_num(values), 0.6, color=colour)
        texts = ["undefined" if np.isnan(value) else f"{value:.4g}" for value in values]
        ax.bar_label(bars, texts, padding=2, fontsize=7)
        ax.set(xlabel=label, yticks=[], ylim=(len(shown) - 0.4, -0.6))
        ax.set_xlim(0, 1.2 * (np.nan_to_num(values).max() or 1))
    axes[0].set(xlim=(0, 120), xticks=range(0, 101, 25))
    axes[0].set_yticks(places, [flow_name(flow) for _, flow in shown.iterrows()])
    if len(flows) > _FLOWS:
        axes[0].set_title(f"The {_FLOWS} largest of {len(flows):,} flows", loc="left")


def _plot_delays(bins: pd.DataFrame, ax: Axes) -> None:
    """A bin says only that its packets took less than its end, so each step stands there."""
    counts = bins["count"].astype(float).groupby(1e3 * (bins.start + bins.width)).sum()
    share = 100 * counts.cumsum() / counts.sum()
    ax.step([0, *counts.index], [0, *share], where="post", color=sns.color_palette("colorblind")[0])
    ax.set(xlabel="Delay (ms)", ylabel="Received within the delay (%)", ylim=(0, 102))
    ax.set_xlim(left=0)


def save_figures(trace: Trace, timeline: Timeline, out: Path) -> None:
    """Each figure for which the trace has data."""

    def save(name: str, draw: Callable[..., None], data: object, panels: int = 1) -> None:
        with canvas.paper_style():
            figure, axes = canvas.new_figure(panels)
            draw(data, axes)
            canvas.save(figure, out / name)

    if len(timeline.counts):
        save("timeline", _plot_timeline, timeline)
    flows = trace.tables["flows"]
    if "traffic" not in flows:
        return
    flows = flows[flows.traffic == APPLICATION]
    if flows[f"{measured_prefix(flows)}delivery_ratio"].notna().any():
        save("flows", _plot_flows, flows, panels=2)
    if (bins := trace.tables.get("histograms")) is not None:
        bins = bins[(bins.quantity == "delay_s") & bins.flow_id.isin(flows.flow_id)]
        if bins["count"].any():
            save("delays", _plot_delays, bins)
