"""LEACH in ns-3, against the frames in its capture and a round model that has no radio."""

import struct
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import netduel
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.ns3_scenarios.leach.params import PRESETS

EXAMPLE = f"{Path(__file__).parents[2]}/examples/energy_aware_heads.py:EnergyAware"
ADVERTISE, JOIN, SCHEDULE, STATUS, ASSIGNMENT, DATA, AGGREGATE = range(0x10, 0x17)
BASE, EVERYONE = -1, 0xFFFE
Y2000_BASE = np.array([0, -100])


def nodes_of(out):
    return pd.read_csv(out / "eval-nodes.csv")


def round_cost(xy, heads):
    """Each node's joules for one y2000 round with free set-up and no loss."""
    bits = 2000

    def send(squared):
        return bits * (50e-9 + 100e-12 * squared)

    cost = send(((xy - Y2000_BASE) ** 2).sum(axis=1))
    if heads.any():
        squared = ((xy[~heads, None] - xy[heads]) ** 2).sum(axis=2)
        members = np.bincount(squared.argmin(axis=1), minlength=heads.sum())
        cost[~heads] = send(squared.min(axis=1))
        cost[heads] += bits * (50e-9 * members + 5e-9 * (members + 1))
    return cost


def round_model(xy, battery, rng):
    """The round of each node's death under LEACH."""
    energy, deaths = np.full(len(xy), battery), np.zeros(len(xy), int)
    for r in range(10**6):
        alive = deaths == 0
        if not alive.any():
            return deaths
        if r % 20 == 0:
            eligible = np.ones(len(xy), bool)
        heads = eligible & (rng.random(len(xy)) < 0.05 / (1 - 0.05 * (r % 20)) + 1e-12)
        eligible &= ~heads
        energy[alive] -= round_cost(xy[alive], heads[alive])
        deaths[alive & (energy <= 0)] = r + 1


def test_the_round_model_gives_the_papers_lifetimes():
    rng = np.random.default_rng(1001)
    deaths = [round_model(rng.uniform((-25, 0), (25, 50), (100, 2)), 0.5, rng) for _ in range(5)]
    assert np.median([(d.min(), d.max()) for d in deaths], axis=0) == approx((932, 1312), rel=0.1)


def test_the_2002_formula_for_the_best_number_of_heads():
    field = PRESETS["y2002"]
    crossover = np.sqrt(field.free_space / field.multipath)
    best = np.sqrt(100 / (2 * np.pi)) * crossover * field.side_m / np.array([75, 185]) ** 2
    assert crossover == approx(87.7058) and best == approx([6.22, 1.02], abs=0.005)


def test_direct_nodes_die_exactly_when_the_first_order_model_says(play):
    out, record = play("leach", "direct", seed=1001)
    nodes, metrics = nodes_of(out), record["metrics"]["eval"]
    deaths = np.ceil(0.5 / round_cost(nodes[["x", "y"]].to_numpy(), np.zeros(100, bool)))
    assert nodes.death_round.tolist() == deaths.tolist()
    names = ("first_death_round", "half_death_round", "last_death_round")
    assert [metrics[name] for name in names] == np.sort(deaths)[[0, 49, 99]].tolist()
    assert (deaths.min(), deaths.max()) == approx((109, 234), rel=0.03)
    assert record["at_least"]["eval"] == [] and metrics["energy_j"] == approx(50)


def test_leach_lives_as_long_as_the_round_model(play):
    out, record = play("leach", "leach", seed=1001, nodes=40, battery_j=0.1)
    xy, rng = nodes_of(out)[["x", "y"]].to_numpy(), np.random.default_rng(1001)
    expected = np.mean([round_model(xy, 0.1, rng).mean() for _ in range(5)])
    assert nodes_of(out).death_round.mean() == approx(expected, rel=0.06)
    assert record["metrics"]["eval"]["delivery_ratio"] > 0.95


@pytest.fixture
def epoch(play):
    return play("leach", "leach", eval_steps=20, seed=1001, pcap=True)


def test_an_epoch_by_its_frames(frames_of, epoch):
    out, record = epoch
    frames, nodes = frames_of(out), nodes_of(out)
    assert Counter(f.sender for f in frames if f.type == ADVERTISE) == dict.fromkeys(range(100), 1)
    assert record["metrics"]["eval"]["mean_heads"] == 5
    assert record["at_least"]["eval"] == [f"{n}_death_round" for n in ("first", "half", "last")]
    assert {len(f.body) for f in frames if f.type in (DATA, AGGREGATE)} == {84, 83}

    ends = pd.read_parquet(out / "steps.parquet").time_s.to_numpy()
    heads = np.zeros((20, 100), bool)
    for f in frames:
        heads[np.searchsorted(ends, f.time), f.sender] |= f.type == ADVERTISE
    xy = nodes[["x", "y"]].to_numpy()
    expected = sum(round_cost(xy, row) for row in heads)
    assert nodes.first_order_paper_j.sum() == approx(expected.sum(), rel=0.02)
    assert np.median(abs(nodes.first_order_paper_j / expected - 1)) < 0.01

    merged = sum(f.value for f in frames if f.type == AGGREGATE and f.index == 2)
    assert nodes.merge_j.sum() == approx(merged * 2000 * 5e-9, rel=0.02)  # 20 readings: 0.2 mJ
    assert nodes.delivered.sum() == record["metrics"]["eval"]["readings_delivered"] > 1950


@pytest.mark.parametrize("energy", ["first-order-paper", "first-order-air", "cc2420"])
@pytest.mark.parametrize("agent", ["leach", "leach-c"])
def test_each_nodes_energy_balances_under_each_account(play, agent, energy):
    battery = 0.1 if energy == "cc2420" else 0.01
    out, record = play("leach", agent, seed=1002, nodes=30, energy=energy, battery_j=battery)
    nodes, metrics = nodes_of(out), record["metrics"]["eval"]
    for account in ("first_order_paper", "first_order_air", "cc2420"):
        spent = nodes[f"{account}_radio_j"] + nodes.merge_j
        assert spent.to_numpy() == approx(nodes[f"{account}_j"].to_numpy(), rel=1e-9)
    assert (nodes[f"{energy.replace('-', '_')}_j"] >= battery).all()
    assert (nodes.remaining_j == 0).all() and metrics["energy_j"] == approx(30 * battery)
    shares = sum(value for name, value in metrics.items() if name.endswith("_share"))
    assert shares + metrics["delivery_ratio"] == approx(1)
    assert (nodes.death_round - nodes.readings).isin([0, 1]).all()


def test_the_three_accounts_of_a_direct_sender_in_closed_form(play):
    out, _ = play("leach", "direct", eval_steps=10, nodes=5, base_station=[0, -150])
    nodes = nodes_of(out)
    per_bit = 50e-9 + 100e-12 * (nodes.x**2 + (nodes.y + 150) ** 2).to_numpy()
    on_air = 250 + 3 * (4 + 11 + 6)
    assert nodes.first_order_paper_j.to_numpy() == approx(10 * 8 * 250 * per_bit)
    assert nodes.first_order_air_j.to_numpy() == approx(10 * 8 * on_air * per_bit)
    listening, sending, period = 3 * 320e-6, on_air * 32e-6, (6 * 3 + 2) * 4560e-6
    far = nodes[np.hypot(nodes.x, nodes.y + 150) > 155]  # these need the full 0 dBm
    asleep = period - listening - sending
    pauses = 2 * 4560e-6 - (listening + sending) * 2 / 3 + 32e-6 / 3  # between its three fragments
    waking = 3 * 192e-6 * 18.78e-3 + (1e-3 + pauses - 2 * 192e-6) * 0.406e-3
    joules = 10 * 3 * (18.8e-3 * listening + 17.4e-3 * sending + 0.02e-3 * asleep + waking)
    assert len(far) and far.cc2420_j.to_numpy() == approx(joules, rel=1e-4)


def test_leach_c_picks_heads_that_no_single_swap_improves(frames_of, play):
    out, record = play("leach", "leach-c", eval_steps=6, seed=1001, pcap=True)
    frames = frames_of(out)
    status = np.array([struct.unpack("<3f", f.body) for f in frames if f.type == STATUS])[-100:]
    head_of = np.array(list([f.body for f in frames if f.type == ASSIGNMENT][-1]))
    squared = ((status[:, None, :2] - status[:, :2]) ** 2).sum(axis=2)
    heads, rich = np.unique(head_of), np.flatnonzero(status[:, 2] >= status[:, 2].mean())
    assert len(heads) == 5 and set(heads) <= set(rich) and len(rich) < 90
    assert (head_of == heads[squared[:, heads].argmin(axis=1)]).all()
    swaps = [[*np.delete(heads, place), other] for place in range(5) for other in rich]
    best = min(squared[:, swap].min(axis=1).sum() for swap in swaps)
    assert squared[range(100), head_of].sum() == approx(best)
    assert record["metrics"]["eval"]["delivery_ratio"] == 1


def test_skipping_sleeping_radios_changes_no_result(play):
    keep = {"ns3::LrWpanSparseChannel::SkipSleeping": False}
    runs = [play("leach", "leach", 0, 12, 1003, pcap=True, **values)[0] for values in ({}, keep)]
    for name in ("eval.pcap", "eval-nodes.csv", "steps.parquet"):
        assert (runs[0] / name).read_bytes() == (runs[1] / name).read_bytes()


def test_ns3s_own_channel_gives_the_same_field(play):
    sparse, plain = (
        nodes_of(play("leach", "leach", 0, 10, 1001, nodes=30, head_share=0.1, channel=channel)[0])
        for channel in ("sparse", "plain")
    )
    pd.testing.assert_frame_equal(sparse, plain, rtol=1e-6)


@pytest.mark.parametrize(("agent", "share"), [("leach", 0.01), ("leach-c", 0.02)])
def test_a_thousand_nodes_are_scheduled_over_several_frames(frames_of, play, agent, share):
    values = {"nodes": 1000, "head_share": share, "message_bytes": 32}
    out, record = play("leach", agent, 0, 1, 1001, pcap=True, **values)
    frames = frames_of(out)
    lists = Counter(f.sender for f in frames if f.type in (SCHEDULE, ASSIGNMENT))
    assert max(lists.values()) > 1
    assert sum(f.type == DATA and f.to != BASE for f in frames) > 950
    assert record["metrics"]["eval"]["delivery_ratio"] > 0.95


def test_a_base_station_out_of_range_gets_nothing(play):
    _, record = play("leach", "leach", 0, 3, nodes=20, energy="cc2420", base_station=[0, -5000])
    metrics = record["metrics"]["eval"]
    assert metrics["lost_to_base_share"] == 1 and metrics["energy_per_reading_j"] is None


def test_an_agent_elects_the_heads_and_sees_what_it_cost():
    env = netduel.parallel_env("leach", nodes=20)
    env.reset(seed=1)
    leads = np.isin(np.arange(20), [3, 11])
    seen, rewards, *_ = env.step(dict(zip(env.agents, leads.astype(int), strict=True)))
    env.close()
    alive, energy, x, y, last_led, coming = np.array([*seen.values()]).T
    assert last_led.tolist() == leads.tolist() and alive.all() and (coming == 2).all()
    assert 0.5 - energy == approx(round_cost(np.c_[x, y].astype(float), leads), rel=1e-3)
    assert set(rewards.values()) == {1}


def test_the_example_variant_delays_the_first_death_of_an_uneven_field(play, tmp_path):
    rng = np.random.default_rng(1001)
    rows = [
        f"n{i},{rng.uniform(-25, 25)},{rng.uniform(0, 50)},{0.2 if i % 2 else 0.02}"
        for i in range(20)
    ]
    (path := tmp_path / "field.csv").write_text("\n".join(["id,x,y,energy", *rows]))
    mine, leach = (
        play("leach", agent, eval_steps=80, positions=path) for agent in (EXAMPLE, "leach")
    )
    first = [record["metrics"]["eval"]["first_death_round"] for _, record in (mine, leach)]
    assert first[0] > 1.5 * first[1]
    assert nodes_of(mine[0]).id.tolist() == [f"n{i}" for i in range(20)]


@pytest.mark.parametrize(
    "values",
    [
        {"nodes": 1},
        {"nodes": 40, "head_share": 1},
        {"nodes": 60, "head_share": 0.5, "side_m": 1e-9},
        {"nodes": 10, "side_m": 1e5, "base_station": [1e5, -1e5], "energy": "cc2420"},
        {"nodes": 10, "message_bytes": 2000, "periods": 2, "battery_j": 1e6},
        {"nodes": 10, "message_bytes": 8, "battery_j": 1e-6, "energy": "cc2420"},
    ],
)
@pytest.mark.parametrize("agent", ["leach", "leach-c"])
def test_extreme_fields_run(play, agent, values):
    out, record = play("leach", agent, eval_steps=2, **values)
    assert nodes_of(out).delivered.sum() == record["metrics"]["eval"]["readings_delivered"]


def test_a_round_too_long_to_simulate_is_refused():
    with pytest.raises(netduel.UserError, match="Lower nodes, periods"):
        resolve("leach", Request({}, {"nodes": 1000, "periods": 10_000}))


def test_golden_result(play):
    _, record = play("leach", "leach", seed=1, nodes=20, battery_j=0.02)
    metrics = record["metrics"]["eval"]
    names = ("first_death_round", "last_death_round", "readings_delivered", "frames", "cc2420_j")
    assert (record["scenario"]["version"], *map(metrics.get, names)) == approx(
        (1, 8, 16, 235, 996, 2.7095887)
    )
