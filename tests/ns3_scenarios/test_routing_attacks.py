"""The routing scenario's attacks, its watchdogs, its fading radios and its further metrics."""

import contextlib
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from lxml import etree
from scipy import stats

from netduel.experiments.loading import find_scenario
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import Phase, UserError
from netduel.ns3_scenarios.routing import COLUMNS, WATCHDOG_COLUMNS, Routing
from netduel.ns3_scenarios.routing.metrics import CAUSES

SWARM = {"nodes": 14, "area_m": 900, "flows": 10, "warm_up_s": 7, "malicious": 4}
EVERYWHERE = ["grey-hole", "black-hole", "on-off", "wormhole"]
CASES = [
    *((p, attack) for p in ("gpsr", "aodv", "olsr", "dsdv", "dsr") for attack in EVERYWHERE),
    *[("gpsr", "false-position"), ("aodv", "flooding"), ("dsr", "flooding")],
]


@pytest.fixture
def fly(play):
    def fly(agent, attack=None, seconds=8, seed=1, pcap=False, **values):
        out, record = play("routing", agent, 0, seconds, seed, attack, pcap, **SWARM | values)
        return out, record["metrics"]["eval"]

    return fly


@pytest.fixture
def line(tmp_path):
    def line(*places):
        text = "".join(
            f"$node_({i}) set X_ {x}\n$node_({i}) set Y_ 0\n" for i, x in enumerate(places)
        )
        (tmp_path / "line.tcl").write_text(text)
        return {
            "movement_file": tmp_path / "line.tcl",
            "nodes": len(places),
            "malicious": 0,
            "area_m": 2000,
        }

    return line


def steps(out):
    return pd.read_parquet(out / "steps.parquet")


@pytest.mark.parametrize(("protocol", "attack"), CASES)
def test_an_attack_changes_nothing_at_zero_and_leaves_no_packet_unaccounted(fly, protocol, attack):
    honest, idle = fly(protocol, malicious=0), fly(protocol, attack, attack_strength=0)
    assert steps(honest[0]).equals(steps(idle[0]))
    assert honest[1]["control_bytes_per_node_s"] == idle[1]["control_bytes_per_node_s"]

    own = {"on-off": {"cycle_s": 4}, "flooding": {"flood_hz": 2}}.get(attack, {})
    out, m = fly(protocol, attack, pcap=True, **own)
    assert not steps(out).equals(steps(honest[0]))
    assert m["delivery_ratio"] + sum(m[f"lost_{c}_share"] for c in CAUSES) == pytest.approx(1)
    fates = pd.read_parquet(out / "packets.parquet").fate
    assert len(fates) == 80 and (fates == "delivered").mean() == m["delivery_ratio"]
    events = pd.read_parquet(out / "events.parquet")
    assert (events.label == f"{attack} attacker").sum() == 4
    assert (events.event == "wire").sum() == 2 * (attack == "wormhole")


def test_a_packet_that_dsdv_takes_from_its_queue_without_a_next_hop_is_lost(fly):
    # At 47.3 s of this flight, ns-3's DSDV hands IP a route without a device.
    m = fly("dsdv", "black-hole", 20, 2, nodes=30, area_m=1200, warm_up_s=30)[1]
    assert m["unaccounted_packets"] == 0 and m["lost_no_route_share"] > 0
    assert m["delivery_ratio"] + sum(m[f"lost_{c}_share"] for c in CAUSES) == pytest.approx(1)


def test_an_idle_attacker_among_graded_nodes_is_one_of_them(fly):
    idle = fly("gpsr", "grey-hole", attack_strength=0, graded=True)[0]
    assert steps(idle).equals(steps(fly("gpsr", malicious=0, graded=True)[0]))


@pytest.mark.parametrize("protocol", ["aodv", "olsr", "dsdv", "dsr", "gpsr"])
def test_a_black_hole_attracts_more_than_a_node_that_only_drops(fly, protocol):
    def dropped(attack):
        values = {"nodes": 30, "area_m": 1200, "malicious": 2, "flows": 4, "drop_rate": 1}
        runs = (fly(protocol, attack, 15, seed, **values) for seed in (1, 2, 3))
        return np.mean([m["lost_misbehaviour_share"] for _, m in runs])

    assert dropped("black-hole") > dropped("grey-hole")


@pytest.mark.long
def test_aodv_under_black_holes_matches_the_prototypes_figures(fly):
    for malicious, expected in ((0, 0.94), (1, 0.56), (3, 0.42)):
        values = {"nodes": 30, "area_m": 1200, "warm_up_s": 30, "malicious": malicious}
        runs = [fly("aodv", "black-hole", 100, seed, **values)[1] for seed in range(10)]
        assert np.mean([m["delivery_ratio"] for m in runs]) == pytest.approx(expected, abs=0.1)


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
@pytest.mark.parametrize(
    ("protocol", "attack", "forged"),
    [
        ("aodv", "black-hole", "aodv.type == 2 && aodv.dest_seqno >= 1000 && aodv.hopcount == 1"),
        (
            "aodv",
            "flooding",
            "aodv.type == 1 && aodv.dest_ip == 10.0.255.254 && aodv.hopcount == 0",
        ),
        ("olsr", "black-hole", "olsr.willingness == 7 && olsr.message_seq_num >= 32768"),
    ],
)
def test_tshark_finds_the_forged_messages_at_the_attackers_alone(fly, protocol, attack, forged):
    out, _ = fly(protocol, attack, pcap=True, malicious=1)
    command = ["tshark", "-r", out / "eval.pcap", "-Y", forged, "-T", "fields", "-e", "ip.src"]
    senders = subprocess.check_output(command, text=True).split()
    (node,) = pd.read_parquet(out / "events.parquet").query("look == 'attacker'").node
    assert set(senders) == {f"10.0.0.{node + 1:.0f}"}
    if attack == "flooding":
        assert len(senders) == pytest.approx(10 * steps(out).time_s.max(), rel=0.1)


def test_a_grey_hole_drops_and_holds_as_it_is_told(fly, line):
    three = line(0, 300, 600) | {"malicious": 3, "flows": 30, "drop_rate": 0.4, "hold_s": 0.2}
    out, _ = fly("gpsr", "grey-hole", 40, **three)
    relayed = steps(out).query("best_chance < 1")
    assert relayed.delivered.mean() == pytest.approx(0.6, abs=0.08) and len(relayed) > 300
    assert relayed.delay_s.median() == pytest.approx(0.2 + 2 * 0.0023, abs=0.002)


def test_an_on_off_attacker_drops_in_its_share_of_each_cycle(fly, line):
    three = line(0, 300, 600) | {"malicious": 3, "flows": 30, "cycle_s": 10, "on_share": 0.3}
    out, _ = fly("gpsr", "on-off", 40, pcap=True, **three)
    packets = pd.read_parquet(out / "packets.parquet")
    relayed = packets[abs(packets.source - packets.destination) == 2]
    lost = (relayed.fate != "delivered").groupby(relayed.sent_s % 10 // 0.5).mean()
    assert lost.mean() == pytest.approx(0.3, abs=0.04) and lost.isin([0, 1]).sum() >= 17


def test_a_wormholes_victims_are_booked_to_it(fly):
    assert fly("olsr", "wormhole")[1]["lost_wormhole_share"] > 0.05


@pytest.mark.parametrize("protocol", ["gpsr", "aodv", "olsr", "dsdv"])
def test_throughput_and_jitter_are_flowmonitors(fly, protocol):
    out, m = fly(protocol, "grey-hole", 12, pcap=True)
    flows = etree.parse(out / "flowmon.xml")
    data = flows.xpath("//Ipv4FlowClassifier/Flow[@destinationPort='9']/@flowId")
    own = [flow.attrib for flow in flows.xpath("//FlowStats/Flow") if flow.get("flowId") in data]
    assert m["throughput_bps"] == pytest.approx(8 * sum(int(f["rxBytes"]) for f in own) / 12)
    jitter_s = sum(float(f["jitterSum"].removesuffix("ns")) for f in own) / 1e9
    gaps = sum(max(0, int(f["rxPackets"]) - 1) for f in own)
    assert m["mean_jitter_s"] == pytest.approx(jitter_s / gaps, rel=1e-4)
    control = m["control_packets_per_node_s"] * 14 * 12
    assert m["routing_load"] == pytest.approx(control / (120 * m["delivery_ratio"]))


def test_nodes_stand_still_or_pause(fly):
    def moves(**values):
        out, _ = fly("gpsr", pcap=True, **values)
        events = pd.read_parquet(out / "events.parquet").query("event == 'move'")
        return np.hypot(events.vx_mps, events.vy_mps).groupby(events.node).last() > 0

    assert moves().all() and not moves(max_speed_mps=0).any() and 0 < moves(pause_s=100).mean() < 1


@pytest.mark.parametrize("ranges", [0.8, 1.1])
def test_fading_lets_the_share_of_frames_through_that_its_law_gives(fly, line, ranges):
    """Each delivered packet took a geometric number of tries, for its frame and for the ACK."""
    radio = {"path_loss_exponent": 3, "fading_m": 2, "flows": 20}
    out, _ = fly("gpsr", None, 30, pcap=True, **line(0, 350 * ranges) | radio)
    data, frames, offset = (out / "eval.pcap").read_bytes(), [], 24
    while offset < len(data):
        frames.append(size := int.from_bytes(data[offset + 8 : offset + 12], "little"))
        offset += 16 + size
    acknowledged = frames.count(10) / frames.count(233)
    assert acknowledged == pytest.approx(stats.gamma(2, scale=1 / 2).sf(ranges**3), abs=0.05)


def watched(seconds, **values):
    """All that the nodes were shown of their neighbours, while they chose the nearest."""
    params, rows = Routing.Params(trust="watchdog", **values), []
    with contextlib.closing(find_scenario("routing").simulation()) as simulation:
        step = simulation.reset(params, 1, Phase("eval", False, seconds))
        while step.totals is None:
            choice = 0
            if ask := step.asks.get("defender"):
                rows.append(ask.observation[ask.mask])
                choice = np.where(ask.mask, ask.observation[..., 2], np.inf).argmin()
            step = simulation.step({"defender": [choice]})
    return pd.DataFrame(np.concatenate(rows), columns=[*COLUMNS, *WATCHDOG_COLUMNS])


def test_a_watchdog_sees_its_neighbours_drop_rate_and_distance(line):
    values = line(0, 300, 600) | {"malicious": 3, "attack": "grey-hole", "drop_rate": 0.3}
    last = watched(40, **values | {"flows": 30, "hold_s": 0}).groupby("node").last().sum()
    assert last.missed / (last.missed + last.forwarded) == pytest.approx(0.3, abs=0.06)
    assert [last.signal_distance, last.beacon_distance] == pytest.approx([600 / 350] * 2, rel=1e-3)


def test_a_false_position_contradicts_its_signal_and_robust_avoids_it(fly):
    seen = watched(10, **SWARM | {"attack": "false-position", "malicious": 1})
    errors = abs(seen.beacon_distance - seen.signal_distance).groupby(seen.neighbour).max()
    assert (errors > 0.3).sum() == 1
    dense = {"nodes": 30, "malicious": 6, "trust": "watchdog", "warm_up_s": 2}
    lost = [
        fly(agent, "black-hole", **dense)[1]["lost_misbehaviour_share"]
        for agent in ("robust", "trust-score")
    ]
    assert lost[0] < lost[1]


def test_an_attacking_agent_is_paid_for_what_its_own_nodes_drop():
    params = Routing.Params(
        **SWARM | {"protocol": "gpsr", "attack": "agent", "warm_up_s": 0, "malicious": 2}
    )
    earned, dropped = np.zeros(2), 0
    with contextlib.closing(find_scenario("routing").simulation()) as simulation:
        step = simulation.reset(params, 1, Phase("eval", False, 30))
        while step.totals is None:
            step = simulation.step({"attacker": [4, 0] if step.time_s < 20 else [0, 0]})
            earned += sum(outcome.reward for outcome in step.outcomes.get("attacker", []))
            dropped += step.series["fate"] == 3
    assert earned.tolist() == [dropped, 0] and dropped > 0


@pytest.mark.parametrize(
    ("agent", "attack", "values", "message"),
    [
        ("aodv", "false-position", {}, "aodv uses no positions"),
        ("olsr", "flooding", {}, "olsr has no route requests"),
        ("gpsr", "wormhole", {"malicious": 3}, "two ends"),
        ("gpsr", "wormhole", {"ideal_beacons": True}, "needs real beacons"),
        ("gpsr", "dqn", {"malicious": 0}, "at least one malicious"),
        ("aodv", "black-hole", {"flood_hz": 3}, "needs the attacker flooding"),
        ("aodv", None, {"drop_rate": 1}, "needs a scripted attacker"),
        ("aodv", None, {"fading_m": 1}, "needs a path_loss_exponent"),
        ("dsr", None, {"nodes": 300}, "at most 255"),
    ],
)
def test_a_combination_that_makes_no_sense_is_refused(agent, attack, values, message):
    with pytest.raises(UserError, match=message):
        resolve("routing", Request({"defender": agent, "attacker": attack}, values))
