"""The true network beside the map that the attacker drew."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from netduel.studies.claims import Results
from netduel.studies.deception.figures import BLUE, GREY, ORANGE

MEMORY_S = 60
Point = tuple[float, float]


def _node(ax: Axes, at: Point, text: str, colour: str = "black", filled: bool = False) -> None:
    box = {
        "boxstyle": "round,pad=0.2",
        "fc": colour if filled else "white",
        "ec": colour,
        "lw": 0.7,
    }
    ax.text(
        *at, text, bbox=box, color="white" if filled else colour, ha="center", va="center", size=6
    )


def _line(ax: Axes, points: list[Point], colour: str = "black", width: float = 0.7) -> None:
    ax.plot(*zip(*points, strict=True), color=colour, linewidth=width)


def _host(address: str) -> str:
    return "." + address.rpartition(".")[2]


def _routers(ax: Axes, paths: list[str], rows: dict[str, float]) -> dict[str, Point]:
    """Draws the paths from the attacker on, and gives where each ends."""
    ends = {}
    for path in paths:
        hops = path.split()[1:]
        points = [(1.0, 0.0), *((2 + 0.95 * i, rows[path]) for i in range(len(hops)))]
        for link in pairwise(points):
            _line(ax, [*link])
        for at in points[1:]:
            _node(ax, at, "router")
        ends[path] = points[-1]
    _line(ax, [(0, 0.6), (1, 0)])
    _node(ax, (0, 0.6), "attacker")
    _node(ax, (1, 0), "gateway")
    ax.set(xlim=(-0.6, 7), ylim=(-1.6, 1.6))
    ax.set_axis_off()
    return ends


def _truth(ax: Axes, layout: pd.DataFrame, rows: dict[str, float]) -> None:
    ends = _routers(ax, list(rows), rows)
    _line(ax, [(0, -0.6), (1, 0)])
    _node(ax, (0, -0.6), "client")
    for event, name, y, colour in (
        ("service", "server", 0.6, ORANGE),
        ("decoy", "decoy host", -0.6, BLUE),
    ):
        own = layout[layout.event == event]
        for path, end in ends.items():
            used = path in set(own.routers)
            _line(
                ax, [end, (4.5, end[1]), (5.8, y)], colour if used else GREY, 1.3 if used else 0.4
            )
        _node(
            ax, (5.8, y), f"{name}\n{' '.join(map(_host, own.address))}", colour, event == "service"
        )
    ax.set_title("The network: two hosts")


def _belief(ax: Axes, events: pd.DataFrame, layout: pd.DataFrame, rows: dict[str, float]) -> None:
    traced = events[(events.event == "traced") & events.routers.isin(list(rows))]
    traced = traced.drop_duplicates("address", keep="last")
    ends = _routers(ax, list(traced.routers.unique()), rows)
    latest = events[events.event.isin(["traced", "token"])].groupby("address").event.last()
    current = dict(zip(zip(layout.address, layout.routers, strict=True), layout.event, strict=True))
    traced = traced.iloc[np.argsort(-traced.routers.map(rows).to_numpy(), kind="stable")]
    for y, host in zip(np.linspace(1.5, -1.5, len(traced)), traced.itertuples(), strict=True):
        truth = current.get((host.address, host.routers))
        colour = {"service": ORANGE, "decoy": BLUE, None: GREY}[truth]
        _line(
            ax,
            [ends[host.routers], (4.5, rows[host.routers]), (5.4, y)],
            colour,
            1 if truth else 0.4,
        )
        _node(ax, (5.4, y), _host(host.address), colour, truth == "service")
        notes = ["gave a token"] * (latest[host.address] == "token") + ["gone"] * (truth is None)
        ax.text(5.7, y, ", ".join(notes), color=colour, size=6, va="center")
    ax.set_title(f"The attacker's map of the last {MEMORY_S} s: {len(traced)} hosts")


def draw(results: Results, axes: Any) -> None:
    """Draws the network on the first axis, and the attacker's map of it on the second."""
    run = results.runs(results.select("map"))[0]
    assert run.folder
    events = pd.read_csv(run.folder / "eval-map.csv")
    layouts = events[events.event.isin(["service", "decoy"])]
    layout = layouts[layouts.time_s == layouts.time_s.max()]
    paths = sorted(layouts.routers.unique(), key=len)
    rows = dict(zip(paths, np.linspace(1, -1, len(paths)), strict=True))
    _truth(axes[0], layout, rows)
    _belief(axes[1], events[events.time_s > events.time_s.max() - MEMORY_S], layout, rows)
