"""The wifi scenario, against Bianchi's model, a stand-alone ns-3 program and tshark."""

import shutil
import subprocess

import gymnasium
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize

import netduel
from netduel.interface import UserError

STRONG_MW = 10**2.5
"""The power of a burst at 25 dBm."""


@pytest.fixture
def cell(play):
    def cell(agent, attacker, steps=40, seed=1001, **values):
        out, record = play("wifi", agent, 0, steps, seed, attacker, **values)
        steps = pd.read_parquet(out / "steps.parquet")
        return record["metrics"]["eval"], steps[steps.phase == "eval"], out

    return cell


def bianchi_mbps(stations):
    """802.11a at 54 Mb/s with ACKs at 24, and windows from 16 to 1,024 (IEEE JSAC 18(3), 2000)."""

    def attempt(collision):
        return 2 / (17 + 16 * collision * sum((2 * collision) ** k for k in range(6)))

    sends = attempt(optimize.brentq(lambda p: p - 1 + (1 - attempt(p)) ** (stations - 1), 0, 1))
    idle, success = (1 - sends) ** stations, stations * sends * (1 - sends) ** (stations - 1)
    frame_us = 20 + 4 * np.ceil((22 + 8 * 1536) / 216)
    slot_us = (
        9 * idle + success * (frame_us + 16 + 28 + 34) + (1 - idle - success) * (frame_us + 34)
    )
    return success * 8 * 1500 / slot_us


@pytest.mark.parametrize(("stations", "published"), [(1, 30.50), (4, 30.63), (10, 28.30)])
def test_saturation_throughput_is_bianchis(cell, stations, published):
    assert bianchi_mbps(stations) == approx(published, abs=0.01)
    metrics, *_ = cell("fixed", "none", standard="802.11a", stations=stations)
    assert metrics["goodput_mbps"] == approx(bianchi_mbps(stations), rel=0.03)
    assert metrics["fairness"] > 0.95


WEAK = {"jammer_power_dbm": 10}
PROTOTYPE = [  # MCS 0, 3 and 7, Minstrel-HT and Thompson sampling
    ("none", {}, (5.0, 20.9, 51.4, 47.7, 50.3)),
    ("constant", {}, (5.0, 19.7, 0, 16.9, 18.0)),
    ("pulsed", WEAK | {"jammer_budget_mw": 3}, (5.0, 20.6, 6.4, 16.1, 18.7)),
    ("pulsed", {"jammer_budget_mw": 0.1 * STRONG_MW}, (0, 8.0, 35.4, 29.3, 32.8)),
    ("pulsed", {"jammer_budget_mw": 0.2 * STRONG_MW}, (0, 0, 19.1, 11.8, 17.8)),
    ("pulsed", {"jammer_budget_mw": 0.3 * STRONG_MW}, (0, 0, 5.3, 0.1, 4.4)),
    ("pulsed", WEAK | {"jammer_budget_mw": 5, "burst_us": 250_000}, (5.0, 20.2, 25.7, 18.8, 24.5)),
    ("reactive", WEAK | {"jammer_budget_mw": 1}, (5.0, 20.3, 16.7, 44.7, 17.5)),
    ("reactive", {"jammer_budget_mw": 0.02 * STRONG_MW}, (4.3, 17.7, 43.7, 12.1, 41.5)),
]


@pytest.mark.long
@pytest.mark.parametrize(("jammer", "values", "expected"), PROTOTYPE)
def test_goodput_on_one_channel_is_a_stand_alone_programs(cell, jammer, values, expected):
    """As there: three seeds of 5 s, after a warm-up. Minstrel-HT varies most, and gets ten."""
    agents = [
        *(("fixed", {"agent.rate": n}) for n in (0, 3, 7)),
        ("minstrel", {}),
        ("thompson", {}),
    ]
    found = [
        np.mean(
            [
                cell(agent, jammer, 140, seed, channels=1, **values | own)[1].delivered[40:].mean()
                * 0.24
                for seed in range(1001, 1011 if agent == "minstrel" else 1004)
            ]
        )
        for agent, own in agents
    ]
    assert found == approx(expected, rel=0.15, abs=2)


@pytest.mark.parametrize(
    ("attacker", "values"),
    [
        ("constant", {"jammed": 3}),
        ("pulsed", {}),
        ("pulsed", {"burst_us": 170_000, "jammer_power_dbm": 13, "jammed": 2}),
        ("reactive", {"jammer_budget_mw": 2}),
        ("changing", {"change_every": 1}),
    ],
)
def test_no_script_exceeds_its_budget(cell, attacker, values):
    _, steps, out = cell("fixed", attacker, 30, pcap=True, **values)
    allowed = values.get("jammer_budget_mw", 10) * 1e-3 * 0.05 * steps.clock
    assert (steps.jammer_j.cumsum() <= allowed * (1 + 1e-9)).all()
    assert steps.jammer_j.sum() > 0.5 * allowed.iloc[-1]
    if attacker in ("pulsed", "reactive"):  # the bursts that were really sent
        bursts = pd.read_parquet(out / "events.parquet").query("event == 'jam' and phase == 'eval'")
        watts = 10 ** (values.get("jammer_power_dbm", 25) / 10 - 3)
        assert bursts.duration_s.sum() * watts == approx(steps.jammer_j.sum())


def test_no_agent_exceeds_its_budget():
    env, rng, spent = (
        netduel.parallel_env("wifi", attacker=True, stations=1),
        np.random.default_rng(0),
        [],
    )
    env.reset(seed=1)
    defender, attacker = env.agents
    for action in rng.integers(64, size=60).repeat(rng.integers(1, 4, 60)):
        spent.append(env.step({defender: 7, attacker: action})[4][attacker]["jammer_j"])
    env.close()
    allowed = 10e-3 * 0.05 * np.arange(1, len(spent) + 1)
    assert (np.cumsum(spent) <= allowed * (1 + 1e-9)).all() and sum(spent) > 0.3 * allowed[-1]


def test_a_hop_costs_its_pause(cell):
    still, hopping = (
        cell("fixed", "none", stations=1, **own)[0] for own in ({}, {"agent.hop_every": 1})
    )
    assert hopping["goodput_mbps"] / still["goodput_mbps"] == approx(0.9, abs=0.02)


@pytest.mark.long
@pytest.mark.parametrize("agent", ["fixed", "minstrel"])
def test_ten_thousand_jammed_hops(cell, agent):
    values = {
        "agent.hop_every": 1,
        "jammed": 4,
        "jammer_budget_mw": 100,
        "step_ms": 10,
        "hop_ms": 0.25,
    }
    metrics, *_ = cell(agent, "changing", 10_000, change_every=3, **values)
    assert (
        metrics["hop_share"] == 1 and metrics["jammed_share"] > 0.9 and metrics["goodput_mbps"] > 0
    )


def test_the_jammer_hurts_only_on_its_channel_and_stays_where_it_hears_traffic(cell):
    _, steps, _ = cell("fixed", "constant", 120, stations=1, **{"agent.hop_every": 4})
    hit = steps.jammed == 1
    assert steps.delivered[hit].max() < 50 and steps.delivered[~hit].min() > 150
    assert hit[hit.shift(fill_value=False) & (steps.hopped == 0)].all()
    assert steps.noise_dbm[hit].median() == approx(-70, abs=0.2)
    assert steps.noise_dbm[~hit].median() == approx(-94, abs=0.2)
    assert steps.rssi_dbm.median() == approx(-60, abs=0.2)


def test_the_state_times_add_up_and_only_strong_noise_is_busy():
    def seen(budget_mw):
        values = {"stations": 1, "channels": 1, "jammer_budget_mw": budget_mw}
        with gymnasium.make("netduel/wifi", attacker="constant", **values) as env:
            env.reset(seed=1)
            return [env.step(0)[4] for _ in range(3)][-1]

    weak, strong = seen(10), seen(1000)
    for step in (weak, strong):
        assert sum(step[name] for name in ("idle", "busy", "receiving", "sending")) == approx(1)
    assert weak["receiving"] > 0.9 and strong["busy"] == approx(1, abs=1e-3)


def test_a_light_load_arrives_whole_and_soon(cell):
    metrics, *_ = cell("fixed", "none", 100, load_mbps=6)
    assert metrics["goodput_mbps"] == approx(6, rel=0.06) and metrics["mean_delay_s"] < 1e-3


def test_what_the_jammer_destroys_for_each_joule(cell):
    jammed, free = (
        cell("fixed", own, channels=1, **{"agent.rate": 5})[0] for own in ("pulsed", "none")
    )
    lost_mbps = free["goodput_mbps"] - jammed["goodput_mbps"]
    assert lost_mbps > 1 and jammed["destroyed_mbit_per_j"] == approx(lost_mbps / 0.01, rel=0.01)


def test_the_capture_and_the_fates_agree_with_the_metrics(cell):
    metrics, steps, out = cell("fixed", "pulsed", 20, pcap=True, channels=1, jammer_budget_mw=60)
    assert cell("fixed", "pulsed", 20, channels=1, jammer_budget_mw=60)[0] == metrics
    packets = pd.read_parquet(out / "packets.parquet").query("phase == 'eval'")
    counted = packets[
        (packets.fate == "delivered") & (packets.ended_s > steps.time_s.iloc[0] - 0.05)
    ]
    assert len(counted) == approx(steps.delivered.sum(), rel=0.01) and "late" in {*packets.fate}
    assert (counted.ended_s - counted.sent_s).mean() == approx(metrics["mean_delay_s"], rel=0.02)
    if not shutil.which("tshark"):
        pytest.skip("tshark is not installed")
    fields = ["-e", "wlan.sa", "-e", "wlan.seq", "-e", "radiotap.mcs.index"]
    command = ["tshark", "-r", out / "eval.pcap", "-Y", "llc", "-T", "fields", *fields]
    rows = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    assert {row[2] for row in rows} == {"3", "7"}  # the warm-up has MCS 3
    # At the end, the access point may still hold a block of 64 for each station, to reorder it.
    held = len({(*row[:2],) for row in rows}) - (packets.fate == "delivered").sum()
    assert 0 <= held <= 4 * 64


def test_robust_flees_where_it_can_and_slows_down_where_it_cannot(cell):
    _, free, _ = cell("robust", "constant", 80)
    _, trapped, _ = cell("robust", "constant", 80, channels=1)
    assert free.rate.median() == 7 and free.jammed.mean() < 0.4
    assert trapped.delivered[20:].mean() * 0.24 > 16  # MCS 3 gives 20, and higher rates nothing


def test_what_cannot_work_is_refused(cell):
    with pytest.raises(UserError, match="at most the number of channels"):
        cell("fixed", "pulsed", jammed=5)
    with pytest.raises(UserError, match="cannot reach the access point"):
        cell("fixed", "none", layout="field", field_m=200, stations=10, speed_mps=0)


def test_golden_result(cell):
    """If this changes, raise the scenario's version."""
    _, steps, _ = cell("thompson-hop", "changing", 30, change_every=5)
    assert steps[["delivered", "sent", "hopped"]].sum().tolist() == [5257, 6634, 7]
