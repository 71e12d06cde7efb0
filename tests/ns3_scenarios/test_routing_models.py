"""Geographic routing, misbehaving relays and trust, without the scenario."""

import math
import subprocess

import numpy as np
import pytest
from scipy import stats
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import distance_matrix

from netduel.installed import PROGRAMS

PROMPT, LATE, LOST, DECLARED = 0.003, 0.053088, 1.5, -1


def probe(name, *numbers):
    text = " ".join(str(n) for part in numbers for n in np.ravel(part).tolist())
    command = [str(PROGRAMS / "routing_probe"), name]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return np.array(done.stdout.split(), float)


def scattered(rng):
    return rng.uniform(0, 2000, (rng.integers(20, 90), 2)).astype(np.float32)


def grid_with_holes(rng):
    """Full of collinear and cocircular points, which random layouts never have."""
    points = np.argwhere(rng.random((9, 9)) < 0.55)
    return points * rng.choice([200, 240, 350])


@pytest.mark.parametrize("draw", [scattered, grid_with_holes])
def test_gpsr_reaches_exactly_the_connected_pairs(draw):
    rng = np.random.default_rng(1)
    layouts = [draw(rng) for _ in range(25)]
    hops = probe("gpsr", *(part for points in layouts for part in (len(points), points)))
    links = [distance_matrix(points, points) <= 350 for points in layouts]
    least = np.concatenate([shortest_path(graph, unweighted=True).ravel() for graph in links])
    connected = np.isfinite(least)
    assert 0.2 < connected.mean() < 0.95
    assert (hops[connected] >= least[connected]).all()
    assert (hops[~connected] == -1).all()
    assert (hops[connected] > 2 * least[connected]).any(), "no layout needed perimeter mode"


def test_gpsr_reaches_nodes_that_share_a_spot():
    points = np.random.default_rng(1).uniform(0, 1500, (40, 2)).astype(np.float32)
    points = np.concatenate([points, points[:10]])
    connected = np.isfinite(shortest_path(distance_matrix(points, points) <= 350)).ravel()
    assert ((probe("gpsr", len(points), points) >= 0) == connected).all()


def test_gpsr_by_itself_carries_packets_round_a_void():
    # The source's only neighbour is farther from the destination than the source.
    horseshoe = [(0, 0), (-100, 300), (100, 550), (400, 600), (700, 500), (800, 250), (700, 0)]
    delays = probe("network", 1, 20, len(horseshoe), horseshoe)
    assert delays.size == 20
    assert 6 * 0.002088 < np.median(delays) < 7 * 0.002088 + 0.004


def test_features_of_a_worked_example():
    neighbour = np.array([240, 180])
    angles = np.radians([200, 190, 320])  # sectors 4, 4 and 7
    beyond = neighbour + np.c_[np.cos(angles), np.sin(angles)] * [[300], [100], [200]]
    features = probe("features", (-200, 0), (1000, 0), neighbour, (8, 6), 3, beyond)
    # It is 300 m away and leaves at 10 m/s.
    assert features == pytest.approx([0.6256, 0.2761, 0.5936, 0.8000, 5], abs=1e-4)


@pytest.mark.parametrize(
    ("packets", "trust"),
    [
        ([], 1),
        ([PROMPT] * 6 + [LATE] * 2 + [LOST] * 2, 0.7280),
        ([LOST, DECLARED, DECLARED], 2 / 3),
        ([LOST] * 30 + [PROMPT] * 49, 51 / 52),
    ],
)
def test_trust_follows_from_reception_times(packets, trust):
    assert probe("trust", packets) == pytest.approx([trust], abs=1e-4)


def test_a_relay_of_quality_049_forwards_70_percent_after_17_83_ms():
    line = [(0, 0), (300, 0), (600, 0)]
    delays = probe("network", 0.49, 1000, 3, line)
    assert stats.binomtest(delays.size, 1000, 0.7).pvalue > 0.01
    # After the hold, the second hop finds the medium as idle as the first did.
    assert np.median(delays) - 2 * 0.002139 == pytest.approx(-0.05 * math.log(0.7), abs=2e-6)
    assert probe("network", 0, 20, 3, line).size == 0


def test_a_bad_relay_still_receives_its_own_packets():
    assert probe("network", 0, 20, 2, [(0, 0), (300, 0)]).size == 20
