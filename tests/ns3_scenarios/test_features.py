"""The features that the scenarios record for detectors, against pcaps, packets and steps."""

import collections
import itertools
import shutil
import subprocess
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from pytest import approx

SWARM = {"nodes": 14, "area_m": 900, "flows": 10, "warm_up_s": 7}
FIELD = {"nodes": 30, "head_share": 0.1}


@pytest.fixture
def record(play):
    def record(scenario, agent, length, attacker=None, **values):
        out, _ = play(scenario, agent, 0, length, 1, attacker, True, **values)
        return pd.read_parquet(out / "features.parquet").query("phase == 'eval'"), out

    return record


def frames_in(pcap, *fields):
    """The data frames in the windows, with their senders' numbers."""
    if not shutil.which("tshark"):
        pytest.skip("tshark is not installed")
    fields = ("frame.time_epoch", "wlan.ta", "wlan.fc.retry", "ip.src", "udp.port", *fields)
    command = ["tshark", "-r", pcap, "-Y", "wlan.fc.type == 2", "-T", "fields", "-E", "header=y"]
    text = subprocess.check_output([*command, *(f"-e{name}" for name in fields)], text=True)
    frames = pd.read_csv(StringIO(text), sep="\t", dtype=str, keep_default_na=False)
    frames["window"] = (frames["frame.time_epoch"].astype(float) - SWARM["warm_up_s"]) // 5
    frames["node"] = [int(address[-2:], 16) - 1 for address in frames["wlan.ta"]]
    frames["own"] = [f"10.0.0.{node + 1}" for node in frames.node]
    return frames[frames.window.between(0, 2)].to_dict("records")


def assert_counts(rows, counted, names):
    for name in names:
        found = {
            (row.window, row.node): n for row in rows.itertuples() if (n := getattr(row, name))
        }
        assert found == counted[name] and found, name


@pytest.mark.parametrize("attack", ["black-hole", "flooding", "wormhole"])
def test_aodvs_counts_are_those_of_tshark(record, attack):
    rate = {"flood_hz": 2} if attack == "flooding" else {}
    rows, out = record("routing", "aodv", 17, attack, malicious=2, **SWARM, **rate)
    assert len(rows) == 3 * 14  # the last two seconds make no window
    counted = collections.defaultdict(collections.Counter)
    for frame in frames_in(out / "eval.pcap", "aodv.type", "aodv.orig_ip", "aodv.dest_ip"):
        origin = frame["aodv.orig_ip"]
        names = {
            "": ["data_sent" if frame["ip.src"] == frame["own"] else "data_forwarded"],
            "1": ["requests_sent"] + ["requests_started"] * (origin == frame["own"]),
            "2": ["hellos_sent" if origin == frame["aodv.dest_ip"] else "replies_sent"],
            "3": ["errors_sent"],
            "4": [],
        }[frame["aodv.type"]]
        for name in ["retries"] if frame["wlan.fc.retry"] in ("1", "True") else names:
            counted[name][frame["window"], frame["node"]] += 1
    assert len(counted) >= 7  # a run may have no route error
    assert_counts(rows, counted, [*counted])


def test_olsrs_counts_are_those_of_tshark(record):
    rows, out = record("routing", "olsr", 15, "black-hole", malicious=2, **SWARM)
    counted = collections.defaultdict(collections.Counter)
    for frame in frames_in(out / "eval.pcap", "olsr.message_type"):
        for kind in filter(None, frame["olsr.message_type"].split(",")):
            counted[{"1": "hellos_sent", "2": "updates_sent"}[kind]][
                frame["window"], frame["node"]
            ] += 1
    assert_counts(rows, counted, ["hellos_sent", "updates_sent"])
    claimed = rows.groupby("label", observed=True).entries_claimed
    assert claimed.min()["black-hole"] == 13 > claimed.max()["normal"]


def test_on_a_line_each_node_hears_just_its_neighbours(record, tmp_path):
    places = "".join(f"$node_({n}) set X_ {300 * n}\n$node_({n}) set Y_ 0\n" for n in range(4))
    (tmp_path / "line.tcl").write_text(places)
    values = {"movement_file": tmp_path / "line.tcl", "malicious": 0, "flows": 3, "warm_up_s": 3}
    rows, out = record("routing", "gpsr", 20, **values)
    assert rows.neighbours.tolist() == [1, 2, 2, 1] * 4 and {*rows.label} == {"normal"}
    total, packets = rows.groupby("node").sum(numeric_only=True), out / "packets.parquet"
    heard = np.convolve(total.hellos_sent, [1, 0, 1], "same")
    assert total.hellos_received.to_numpy() == approx(heard, abs=1)
    paths = pd.read_parquet(packets).query("fate == 'delivered'").path
    for node, own in total.iterrows():
        hops = [pair for path in paths for pair in itertools.pairwise(path)]
        relayed = sum(node in path[1:-1] for path in paths)
        assert own.data_to_forward == own.data_forwarded == approx(relayed, abs=1)
        assert own.data_received == approx(sum(path[-1] == node for path in paths), abs=1)
        overheard = sum(abs(a - node) == 1 and b != node for a, b in hops)
        assert own.data_overheard == approx(overheard, abs=1)


@pytest.mark.parametrize(
    ("agent", "attack", "feature"),
    [
        ("aodv", "black-hole", "sequence_jump_sent"),
        ("dsdv", "black-hole", "entries_claimed"),
        ("dsr", "flooding", "requests_started"),
        ("dsr", "black-hole", "replies_sent"),
        ("gpsr", "false-position", "position_jump_m"),
        ("gpsr", "wormhole", "hellos_sent"),
    ],
)
def test_a_lie_shows_in_its_feature(record, agent, attack, feature):
    rows, _ = record("routing", agent, 15, attack, malicious=2, **SWARM)
    means = rows.groupby("label", observed=True)[feature].mean()
    assert means[attack] > 1.3 * means["normal"] > 0


def test_a_node_is_labelled_just_in_the_windows_in_which_it_drops(record):
    rows, out = record("routing", "gpsr", 40, "on-off", malicious=5, **SWARM)
    dropped = pd.read_parquet(out / "packets.parquet").query("fate == 'misbehaviour'")
    truth = {((row.ended_s - 7) // 5, row.path[-1]) for row in dropped.itertuples()}
    labelled = rows[rows.label == "on-off"]
    assert {*zip(labelled.window, labelled.node, strict=True)} == {k for k in truth if k[0] < 8}
    assert (rows.data_kept == rows.data_to_forward - rows.data_forwarded).all()
    assert 0 < len(labelled) < rows.is_attacker.sum() == 5 * 8


@pytest.mark.parametrize(
    ("scenario", "agent", "attack", "values", "off"),
    [
        ("routing", "aodv", "black-hole", SWARM, "attack_strength"),
        ("routing", "gpsr", "false-position", SWARM | {"graded": True}, "attack_strength"),
        ("leach", "leach", "flooding", FIELD, "attack_rate"),
    ],
)
def test_attackers_of_no_strength_leave_no_trace(record, scenario, agent, attack, values, off):
    idle, _ = record(scenario, agent, 10, attack, malicious=4, **values, **{off: 0})
    honest, _ = record(
        scenario, agent, 10, **values | {"malicious": 0} if agent != "leach" else values
    )
    assert idle.is_attacker.any() and {*idle.label} == {"normal"}
    pd.testing.assert_frame_equal(*(rows.drop(columns="is_attacker") for rows in (idle, honest)))


def test_leachs_rows_add_up_to_the_rounds(record):
    rows, out = record("leach", "leach", 400, battery_j=0.02, **FIELD)
    steps, rounds = pd.read_parquet(out / "steps.parquet"), rows.groupby("window")
    assert rounds.size().tolist() == [30, *steps.alive[:-1]] and steps.alive.iloc[-1] == 0
    assert rounds.energy_j.sum().to_numpy() == approx(steps.spent_j)
    early, xy = rows[rows.window < 10], pd.read_csv(out / "eval-nodes.csv")[["x", "y"]].to_numpy()
    total = early.groupby("window").sum(numeric_only=True)
    assert total.is_head.tolist() == total.advertisements_sent.tolist() == [*steps.heads[:10]]
    assert total.readings_sent_to_base.tolist() == [*steps.delivered[:10]]
    assert total.data_sent.tolist() == total.data_received.tolist()
    members = early[(early.is_head == 0) & early["head"].notna()]
    metres = np.linalg.norm(xy[members.node] - xy[members["head"].astype(int)], axis=1)
    assert members.distance_to_head_m.to_numpy() == approx(metres) and len(members) > 200


@pytest.mark.parametrize(
    ("attack", "sign"),
    [
        ("black-hole", "is_head == 1 and data_sent_to_base == 0"),
        ("grey-hole", "is_head == 1 and readings_sent_to_base <= data_received"),
        ("flooding", "advertisements_sent == 10"),
        (
            "scheduling",
            "is_attacker == 1 and schedules_sent > 0 and data_received < joins_received",
        ),
    ],
)
def test_a_malicious_head_is_labelled_in_the_rounds_in_which_it_acts(record, attack, sign):
    rows, _ = record("leach", "leach", 30, attack, malicious=3, attack_rate=0.3, **FIELD)
    labelled, seen = rows[rows.label == attack], rows.query(sign)
    if attack == "scheduling":  # a single member, or the loudest, may still get through
        labelled = labelled[labelled.data_received < labelled.joins_received]
    assert labelled.index.equals(seen.index) and 10 < len(seen) < 45


def test_jammings_rows_follow_the_steps_and_the_pattern(record):
    values = {"jammer": "sweep", "second_jammer": "reactive", "change_every": 100, "users": 1}
    rows, out = record("jamming", "random", 420, **values)
    steps = pd.read_parquet(out / "steps.parquet")[:400].groupby(np.arange(400) // 50).sum(True)
    assert rows.frames_lost.tolist() == steps.jammed.tolist()
    assert (rows.frames_sent - rows.frames_lost).tolist() == steps.success.tolist()
    assert rows.label.tolist() == ["sweep", "sweep", "reactive", "reactive"] * 2
    assert rows.busy_share.to_numpy() == approx(2 / 6)
    assert ((rows.last_channel_busy > 0.9) == (rows.label == "reactive")).all()
    assert (rows.rssi_dbm > rows.noise_dbm + 10).all()
    assert {*record("jamming", "random", 50, jammed=0)[0].label} == {"normal"}


def test_wifis_rows_follow_the_steps_and_the_kind_of_jamming(record):
    rows, out = record("wifi", "fixed-hop", 30, "changing", change_every=5, stations=2)
    steps = pd.read_parquet(out / "steps.parquet").query("phase == 'eval'")
    assert rows.groupby("window").frames_sent.sum().tolist() == steps.sent.tolist()
    access_point = rows[rows.node == 0]
    assert access_point.busy_share.to_numpy() == approx(steps.busy)
    kinds = np.array(["constant", "pulsed", "reactive"])[steps.jammer_kind.astype(int)]
    assert access_point.label.tolist() == np.where(steps.jammed, kinds, "normal").tolist()
    assert len(rows) == 90 and rows.label.nunique() > 2
