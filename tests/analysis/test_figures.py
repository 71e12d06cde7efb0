import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PathCollection

from netduel.analysis import canvas, figures

DISPLAY = {
    "labels": {"rate": "Delivery ratio", "speed": "Maximum speed (m/s)"},
    "ranges": {"rate": [0, 1]},
    "titles": {"aodv": "AODV"},
    "looks": {"aodv": 6},
}


def runs(agents, speeds=(5,), values=(0.2, 0.5, 0.6, 0.9, 1)):
    cells = itertools.product(agents, speeds, enumerate(values))
    rows = pd.DataFrame(
        [(a, v, *seeded) for a, v, seeded in cells], columns=["agent", "speed", "seed", "rate"]
    )
    rows.attrs = {"display": DISPLAY}
    return rows


def sweep(rows):
    return figures.plot_sweep(rows, "speed", "rate", canvas.new_figure()[1])


def drawn(ax, kind):
    return [own for own in ax.collections if isinstance(own, kind)]


def test_intervals_keep_to_the_range_and_stand_side_by_side():
    ax = sweep(runs(["aodv", "mine"], [-5, 10]))
    bars = np.array([own.get_segments()[0] for own in drawn(ax, LineCollection)])
    assert len(set(bars[:, 0, 0])) == 4 and bars[..., 1].max() == ax.get_ylim()[1] == 1
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Maximum speed (m/s)", "Delivery ratio")
    assert [text.get_text() for text in ax.get_legend().texts] == ["AODV", "mine"]
    assert [text.get_text() for text in ax.get_xticklabels()] == ["−5", "10"]


@pytest.mark.parametrize("values", [(0.1, 0.5, 1), (0, 1, 0, 1, 1)])
def test_few_seeds_and_two_groups_are_drawn_as_they_are(values):
    ax = sweep(runs(["aodv"], values=values))
    (dots,) = drawn(ax, PathCollection)
    assert tuple(dots.get_offsets()[:, 1]) == values and not drawn(ax, LineCollection)
    assert 0 <= ax.get_ylim()[0] < ax.get_ylim()[1] <= 1


def test_a_band_stays_among_the_values_that_occur():
    curves = runs(["aodv"], [1, 2], [0, 2, 5, 7, 10]).rename(
        columns={"speed": "clock", "rate": "alive"}
    )
    (band,) = figures.plot_curves(curves, "alive", canvas.new_figure()[1]).collections
    assert band.get_paths()[0].vertices[:, 1].min() == 0


def test_an_agents_colour_does_not_depend_on_its_company():
    def colours(*agents):
        return {agent: figures.style_of(runs(agents), agent)["color"] for agent in agents}

    alone = colours("aodv") | colours("mine")
    assert colours("other", "mine", "aodv").items() >= alone.items()
    assert len(set(colours("aodv", *"abcdefghij").values())) == 11


@pytest.mark.parametrize(
    "speeds", [[0.001, 0.002, 0.003, 0.5], [1, 2, 4, 8, 16, 32, 64], [1000, 1001, 2000], range(30)]
)
def test_ticks_do_not_collide(speeds, tmp_path):
    with figures.paper_style():
        figure, axes = canvas.new_figure(3)
        for ax in axes:
            figures.plot_sweep(runs(["aodv"], speeds, [1]), "speed", "rate", ax, legend=False)
        figure.draw_without_rendering()
        low, high = ax.get_xlim()
        shown = [t for t in ax.get_xticklabels() if low <= t.get_position()[0] <= high]
        boxes = [text.get_window_extent() for text in shown]
    assert len(boxes) > 1 and all(a.x1 < b.x0 for a, b in itertools.pairwise(boxes))


@pytest.mark.parametrize("agents", [[f"agent {n}" for n in range(50)], ["long label " * 15, "b"]])
@pytest.mark.parametrize("as_sweep", [False, True])
@pytest.mark.filterwarnings("error")
def test_the_figure_grows_with_its_labels(agents, as_sweep, tmp_path):
    with figures.paper_style():
        if as_sweep:
            ax = sweep(runs(agents, [1, 2], [1]))
        else:
            ax = figures.plot_comparison(runs(agents, values=[1]), "rate", canvas.new_figure()[1])
        canvas.save(ax.figure, tmp_path / "figure")
        assert min(ax.bbox.size) / ax.figure.dpi > 1.2
        whole = ax.get_tightbbox()
        assert min(whole.min) >= 0 and all(whole.max <= ax.figure.bbox.max)
        boxes = [text.get_window_extent() for text in ax.get_yticklabels()]
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))
