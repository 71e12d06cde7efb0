"""What --pcap keeps, against run.json, FlowMonitor and tshark."""

import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from netduel.experiments.execution import RunOptions, execute
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.store import packet_logs

SWARM = {"nodes": 25, "area_m": 1100, "flows": 8, "warm_up_s": 3, "abnormal_share": 0.3}
WEAK = {"alice_power_dbm": -2.5, "k_factor_db": -10, "alice_speed_mps": 5}
CASES = {
    "jamming": ("jamming", "random", 20, 300, {"users": 3, "fading_m": 1}),
    "moving": ("jamming", "random", 0, 300, {"layout": "field", "speed_mps": 40}),
    "leach": ("leach", "leach", 0, 1000, {"nodes": 20, "head_share": 0.2, "battery_j": 0.01}),
    "jammed": ("leach", "leach", 0, 8, {"nodes": 20, "head_share": 0.2, "jammers": 2}),
    "intrusion": ("intrusion", None, 0, 1200, {"nodes": 20, "malicious": 8, "head_share": 0.2}),
    "spoofing": ("spoofing", "fixed", 0, 20, WEAK),
    "gpsr": ("routing", "gpsr", 0, 6, SWARM),
    "aodv": ("routing", "aodv", 0, 6, SWARM | {"mobility": "gauss-markov"}),
}


class Recorded:
    def __init__(self, out, case, pcap=True):
        scenario, agent, steps, eval_steps, values = CASES[case]
        spec = resolve(scenario, Request({"defender": agent}, values, 1001, steps, eval_steps))
        execute(spec, out, options=RunOptions(pcap=pcap))
        self.out = out
        self.metrics = json.loads((out / "run.json").read_text())["metrics"]["eval"]

    def table(self, name):
        return pd.read_parquet(self.out / f"{name}.parquet").query("phase == 'eval'")

    @property
    def packets(self):
        return self.table("packets").astype({"fate": str, "kind": str}).sort_values("packet")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    class Runs(dict):
        def __missing__(self, case):
            return self.setdefault(case, Recorded(tmp_path_factory.mktemp(case), case))

    return Runs()


@pytest.mark.parametrize("case", CASES)
def test_recording_changes_no_result_and_happens_only_on_request(runs, tmp_path, case):
    plain = Recorded(tmp_path / "plain", case, pcap=False)
    assert plain.metrics == runs[case].metrics
    assert plain.table("steps").equals(runs[case].table("steps"))
    added = {path.name for path in runs[case].out.iterdir() if not (plain.out / path.name).exists()}
    own = {
        "jamming": {"features.parquet"},
        "leach": {"features.parquet"},
        "routing": {"features.parquet", "flowmon.xml"},
    }.get(CASES[case][0], set())
    assert added - {"train.pcap"} == {"eval.pcap", "packets.parquet", "events.parquet"} | own


@pytest.mark.parametrize("case", CASES)
def test_every_packet_has_one_row_and_a_path_in_time(runs, case):
    packets = runs[case].packets
    assert packets.packet.tolist() == list(range(len(packets))) and len(packets) > 40
    assert packets.sent_s.is_monotonic_increasing
    for row in packets.itertuples():
        assert (row.path[0], row.path_s[0]) == (row.source, row.sent_s)
        assert (np.diff([*row.path_s, row.ended_s]) >= 0).all() and len(row.path) == len(row.path_s)
        assert row.path[-1] == row.destination or row.fate != "delivered"


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
@pytest.mark.parametrize("case", ["jammed", "intrusion", "spoofing", "gpsr", "aodv"])
def test_wireshark_reads_the_link_layer_of_every_frame(runs, case):
    fields = ["-T", "fields", "-e", "frame.protocols", "-e", "wpan.fcs_ok", "-e", "_ws.malformed"]
    command = ["tshark", "-r", runs[case].out / "eval.pcap", *fields]
    rows = [line.split("\t") for line in subprocess.check_output(command, text=True).splitlines()]
    assert len({protocols.split(":")[0] for protocols, _, _ in rows}) == 1
    assert len(rows) >= len(runs[case].packets) / 2
    assert {ok for _, ok, _ in rows} <= {"", "1", "True"}
    assert [row for row in rows if row[2]] == []


def test_jamming_fates_give_its_rates_and_lie_under_the_bursts(runs):
    run = runs["jamming"]
    packets, m = run.packets, run.metrics
    names = {"delivered": "success_rate", "jammed": "jammed_share", "collided": "collision_share"}
    shares = packets.fate.value_counts() / (3 * 300)
    assert shares.to_dict() == approx({fate: m[name] for fate, name in names.items()})
    bursts = run.table("events").query("event == 'jam'")
    assert len(bursts) == 2 * 300
    jammed = set(zip(bursts.time_s // 0.01, bursts.channel, strict=True))
    lost = packets[packets.fate != "delivered"]
    under = [cell in jammed for cell in zip(lost.sent_s // 0.01, lost.channel, strict=True)]
    assert under == (lost.fate == "jammed").tolist()
    assert pd.read_parquet(run.out / "packets.parquet").phase.value_counts()["train"] == 3 * 20


def test_moves_join_up(runs):
    moves = runs["moving"].table("events").query("event == 'move' and node < 4")
    for _, own in moves.groupby("node"):
        for axis in "xy":
            reached = own[f"{axis}_m"] + own[f"v{axis}_mps"] * -own.time_s.diff(-1)
            assert reached.to_numpy()[:-1] == approx(own[f"{axis}_m"].to_numpy()[1:], abs=1e-6)
        assert own.time_s.nunique() > 3 and np.hypot(own.vx_mps, own.vy_mps).max() == approx(40)


def test_leach_fates_give_its_delivery_ratio_and_deaths(runs):
    run = runs["leach"]
    packets, events, m = run.packets, run.table("events"), run.metrics
    shares = packets.fate.value_counts(normalize=True)
    assert shares.pop("delivered") == approx(m["delivery_ratio"])
    assert shares.to_dict() == approx({fate: m[f"{fate}_share"] for fate in shares.index})
    assert "head_died" in shares
    nodes = pd.read_csv(run.out / "eval-nodes.csv")
    assert packets.groupby("source").size().tolist() == nodes.readings.tolist()
    assert sorted(events.node[events.look == "dead"]) == list(range(20))
    for row in packets[packets.path.map(len) == 3].itertuples():
        before = events[events.time_s <= row.sent_s]
        assert (
            before.peer[(before.event == "join") & (before.node == row.source)].iloc[-1]
            == row.path[1]
        )
        assert (
            before.look[(before.event == "role") & (before.node == row.path[1])].iloc[-1] == "head"
        )


def test_what_a_jammer_costs_the_field_is_called_jammed(runs, play):
    run = runs["jammed"]
    shares, m = run.packets.fate.value_counts(normalize=True), run.metrics
    in_the_air = sum(
        m[f"{loss}_share"] for loss in ("channel_busy", "lost_to_head", "lost_to_base")
    )
    assert shares["delivered"] == approx(m["delivery_ratio"])
    assert 0.1 < 0.9 * in_the_air < shares["jammed"] <= in_the_air + 1e-9
    # Out of range, every reading is lost, but only some meet the one burst in 16 channels.
    far = {"nodes": 20, "jammers": 1, "jammer_power_dbm": -60, "base_station": (0, 9000)}
    out, _ = play("leach", "direct", 0, 8, 1001, pcap=True, battery_j=1000, **far)
    shares = pd.read_parquet(out / "packets.parquet").fate.value_counts(normalize=True)
    assert 1 / 16 < shares["jammed"] < 4 / 16 and shares["lost_to_base"] == approx(
        1 - shares["jammed"]
    )


def test_intrusion_kinds_give_its_attack_rates(runs):
    packets, m = runs["intrusion"].packets, runs["intrusion"].metrics
    at_head = packets.path.map(lambda path: len(path) > 1 and path[1] != 20)
    game = packets[(packets.kind != "reading") & at_head]
    # Heads that hear their members in the same slot judge them in the order of the members' ids.
    game = game.assign(slot=game.path_s.str[1].round(4)).sort_values(["slot", "source"])
    late = game[900:1200]
    assert (late.kind != "watched").mean() == approx(m["attack_rate"])
    missed = (late.kind == "altered") & (late.fate != "rejected")
    assert missed.mean() == approx(
        m["missed_attack_rate"], abs=1.1 / 300
    )  # one may await its resend
    done = packets[packets.fate != "unfinished"]
    assert (done.fate == "delivered").mean() == approx(m["delivery_ratio"])
    assert 0 < m["missed_attack_rate"] < m["attack_rate"] < 1


def test_spoofing_fates_give_its_error_rates(runs):
    packets, m = runs["spoofing"].packets, runs["spoofing"].metrics
    judged = packets[packets.fate.isin(["delivered", "rejected"])]
    accepted = (judged.fate == "delivered").groupby(judged.kind).mean()
    assert 1 - accepted["authentic"] == approx(m["false_alarm_rate"])
    assert accepted["forged"] == approx(m["miss_rate"])
    assert m["false_alarm_rate"] > 0 and "faded" in set(packets.fate)
    assert (packets.fate == "unfinished").sum() == 30  # the batch that nobody judges


@pytest.mark.parametrize("case", ["gpsr", "aodv"])
def test_routing_fates_give_its_metrics_and_agree_with_flow_monitor(runs, case):
    packets, m = runs[case].packets, runs[case].metrics
    shares, arrived = (
        packets.fate.value_counts(normalize=True),
        packets[packets.fate == "delivered"],
    )
    assert len(packets) == m["packets_sent"]
    assert shares.pop("delivered") == approx(m["delivery_ratio"])
    assert shares.to_dict() == approx({fate: m[f"lost_{fate}_share"] for fate in shares.index})
    assert (arrived.ended_s - arrived.sent_s).mean() == approx(m["mean_delay_s"])
    assert arrived.path.map(len).mean() - 1 == approx(m["mean_hops"])
    attackers = set(runs[case].table("events").query("look == 'attacker'").node)
    assert set() < set(packets.path[packets.fate == "misbehaviour"].str[-1]) <= attackers

    root = ElementTree.parse(runs[case].out / "flowmon.xml").getroot()
    data = {
        f.get("flowId") for f in root.find("Ipv4FlowClassifier") if f.get("destinationPort") == "9"
    }
    flows = [flow for flow in root.find("FlowStats") if flow.get("flowId") in data]
    assert sum(int(flow.get("txPackets")) for flow in flows) == len(packets)
    received = packets.fate.isin(["delivered", "late"]).sum()
    assert sum(int(flow.get("rxPackets")) for flow in flows) == received


def test_each_episode_has_its_own_rows_whatever_the_size_of_a_block(play, monkeypatch):
    def table(out):
        return pd.read_parquet(out / "packets.parquet").astype(str)

    values = {"nodes": 5, "episode_rounds": 2, "protocol": "agent", "head_share": 0.2}
    agent = f"{Path(__file__).parents[2]}/examples/energy_aware_heads.py:EnergyAware"
    whole = table(play("leach", agent, 5, 1, pcap=True, **values)[0])
    sizes = {("train", "0"): 10, ("train", "1"): 10, ("train", "2"): 5, ("eval", "0"): 5}
    assert whole.groupby(["phase", "episode"]).size().to_dict() == sizes
    monkeypatch.setattr(packet_logs, "BLOCK_BYTES", 100)
    assert table(play("leach", agent, 5, 1, pcap=True, **values)[0]).equals(whole)


def test_episodes_that_refill_a_phase_keep_their_own_files(play, tmp_path):
    source = (
        "from netduel.ns3_scenarios.leach import Leach\nclass Refill(Leach):\n    refills = True"
    )
    (tmp_path / "refill.py").write_text(source)
    small = {
        "scenario": f"{tmp_path}/refill.py:Refill",
        "agent": "random",
        "nodes": 5,
        "pcap": True,
    }
    out, record = play(eval_steps=40, battery_j=0.002, **small)
    packets, steps = (pd.read_parquet(out / f"{name}.parquet") for name in ("packets", "steps"))
    assert len(packets) == 129 and set(packets.episode) == set(steps.episode)
    assert len(list(out.glob("eval-*.pcap"))) == record["episodes"]["eval"] > 1
    out, _ = play(eval_steps=2, **small)
    assert {"eval.pcap", "eval-nodes.csv"} < {file.name for file in out.iterdir()}


def test_an_evaluation_that_is_named_by_a_path_keeps_its_files(tmp_path):
    (field := tmp_path / "field.csv").write_text("id,x,y\n1,0,0\n2,5,5\n")
    request = Request(eval_steps=1, evaluations=[{"positions": str(field)}])
    execute(resolve("leach", request), tmp_path / "out")
    assert len(list(tmp_path.glob("out/*-nodes.csv"))) == 2
