"""SEP, DEEC, HEED and PEGASIS by their frames, and against a reduced model's lifetimes."""

import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from netduel.interface import UserError
from netduel.ns3_scenarios.leach.params import LeachParams

ADVERTISE, JOIN, STATUS, DATA, AGGREGATE = 0x10, 0x11, 0x13, 0x15, 0x16
BASE = -1
# A fifth of the papers' messages on a fifth of their batteries gives the same rounds.
SMALL = {"battery_j": 0.1, "message_bytes": 100}
CENTRAL = SMALL | {"preset": "y2002", "base_station": [50, 50], "periods": 1, "head_share": 0.1}
UNEQUAL = CENTRAL | {"advanced_share": 0.2, "advanced_extra": 3}


@pytest.fixture
def rounds(play, frames_of):
    """The nodes, and the frames of each round."""

    def rounds(agent, count, **values):
        out, _ = play("leach", agent, 0, count, 1001, pcap=True, **values)
        ends = pd.read_parquet(out / "steps.parquet").time_s.to_numpy()
        by_round = [[] for _ in ends]
        for frame in frames_of(out):
            by_round[np.searchsorted(ends, frame.time)].append(frame)
        return pd.read_csv(out / "eval-nodes.csv"), by_round

    return rounds


def senders(frames, kind):
    return [frame.sender for frame in frames if frame.type == kind]


def test_advanced_nodes_are_the_last_ones_in_each_seeds_own_field(play, tmp_path):
    runs = [play("leach", "sep", 0, 1, seed, nodes=10, **UNEQUAL)[0] for seed in (1, 2)]
    first, second = (pd.read_csv(out / "eval-nodes.csv") for out in runs)
    assert (first.remaining_j + first.first_order_paper_j).tolist() == approx([0.1] * 8 + [0.4] * 2)
    assert (first.x != second.x).all()
    (tmp_path / "field.csv").write_text("x,y,energy\n1,2,3\n4,5,6\n")
    with pytest.raises(UserError, match="leave advanced_share unset"):
        play("leach", "sep", positions=tmp_path / "field.csv", advanced_share=0.5)


def test_under_sep_a_node_leads_in_proportion_to_its_battery(rounds):
    _, frames = rounds("sep", 32, nodes=30, **UNEQUAL)  # epochs of 16 and of 4 rounds
    turns = Counter(sender for own in frames for sender in senders(own, ADVERTISE))
    assert [turns[node] for node in range(30)] == [2] * 24 + [8] * 6


def test_deecs_estimate_of_the_lifetime_is_the_reduced_models():
    assert LeachParams(**UNEQUAL).in_force()["expected_rounds"] == approx(2807, rel=0.02)


def test_under_deec_nodes_lead_more_often_as_the_estimated_mean_falls_below_theirs(rounds):
    _, frames = rounds("deec", 60, nodes=40, **CENTRAL, expected_rounds=80)
    heads = np.array([len(senders(own, ADVERTISE)) for own in frames])
    assert heads[40:].mean() > 2 * heads[:20].mean()


def test_heeds_heads_are_apart_and_cover_every_node(rounds):
    nodes, frames = rounds("heed", 30, **CENTRAL | {"head_share": 0.05})
    xy = nodes[["x", "y"]].to_numpy()
    near = np.linalg.norm(xy[:, None] - xy, axis=2) <= 25
    ties = by_chance = 0
    for own in frames:
        times = {f.sender: f.time for f in own if f.type == ADVERTISE}
        assert near[:, [*times]].any(axis=1).all()
        assert all(near[f.sender, f.to] for f in own if f.type == JOIN)
        pairs = [(a, b) for a in times for b in times if a < b and near[a, b]]
        # Both decided while waiting for the channel, or one's frame met another on the air.
        for pair in pairs:
            first, second = sorted(times[head] for head in pair)
            met = sum(abs(f.time - first) < 1e-3 for f in own) > 1
            assert second - first < 0.015 or met
        ties += len(pairs)
        by_chance += math.comb(len(times), 2) * near[np.triu_indices(len(xy), 1)].mean()
    assert ties < by_chance / 4


def test_pegasis_merges_along_a_nearest_neighbour_chain_to_a_leader_that_moves_on(rounds):
    nodes, frames = rounds("pegasis", 14, nodes=12, **SMALL)
    xy, left = nodes[["x", "y"]].to_numpy(), set(range(12))
    chain = [int(np.linalg.norm(xy - [0, -100], axis=1).argmax())]
    while left := left - {chain[-1]}:
        chain.append(min(left, key=lambda node: np.linalg.norm(xy[node] - xy[chain[-1]])))
    assert [len(senders(own, STATUS)) for own in frames] == [12] + [0] * 13
    for number, own in enumerate(frames):
        lead = number % 12
        expected = {chain[at]: chain[at + (1 if at < lead else -1)] for at in range(12)}
        sent = [f for f in own if f.type == AGGREGATE]
        assert {f.sender: f.to for f in sent} == expected | {chain[lead]: BASE}
        assert sent[-1].value == 12


def test_pegasis_builds_its_chain_again_after_a_death(play):
    values = {"nodes": 12, "battery_j": 0.01, "message_bytes": 100}
    out, _ = play("leach", "pegasis", seed=1001, **values)
    steps = pd.read_parquet(out / "steps.parquet")
    calm = (steps.alive == steps.alive.shift(2)) & (steps.alive < 12)
    assert calm.any() and (steps.delivered == steps.alive)[calm].all()


@pytest.mark.parametrize("energy", ["first-order-air", "cc2420"])
@pytest.mark.parametrize("agent", ["sep", "deec", "heed", "pegasis", "robust"])
def test_each_rival_runs_its_field_down_and_books_every_reading(play, agent, energy):
    values = {"nodes": 15, "energy": energy, "battery_j": 0.02, "advanced_share": 0.2, "periods": 2}
    _, record = play("leach", agent, seed=1002, **values)
    metrics = record["metrics"]["eval"]
    assert not record["at_least"]["eval"] and metrics["energy_j"] == approx(18 * 0.02)
    shares = sum(value for name, value in metrics.items() if name.endswith("_share"))
    assert shares + metrics["delivery_ratio"] == approx(1) and metrics["delivery_ratio"] > 0.5


@pytest.mark.long
@pytest.mark.parametrize(
    ("agent", "values", "expected", "first_tolerance"),
    [
        ("sep", UNEQUAL, (1224, 1488, 4497), 0.1),
        ("deec", UNEQUAL, (1337, 1602, 4800), 0.1),  # 4007 if its last nodes are told the true mean
        ("pegasis", SMALL, (632, 969, 1041), 0.25),
    ],
)
def test_lifetimes_are_those_of_a_reduced_model(play, agent, values, expected, first_tolerance):
    runs = [play("leach", agent, seed=seed, **values)[1] for seed in range(2001, 2006)]
    first, half, last = (
        np.median([run["metrics"]["eval"][f"{name}_death_round"] for run in runs])
        for name in ("first", "half", "last")
    )
    assert first == approx(expected[0], rel=first_tolerance)
    assert (half, last) == approx(expected[1:], rel=0.1)
