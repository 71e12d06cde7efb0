import contextlib
import struct
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from netduel import registry
from netduel.experiments.loading import find_scenario
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import DEFENDER, Phase, UserError
from netduel.ns3_scenarios.routing import COLUMNS, Routing
from netduel.ns3_scenarios.routing.metrics import CAUSES

SMALL = {"nodes": 25, "area_m": 1200, "warm_up_s": 3}
AGENTS = [name for name, preset in registry.presets("routing").items() if preset.playing(DEFENDER)]


@pytest.fixture
def layout(tmp_path):
    """Parameters for honest nodes that start at the points."""

    def layout(points, moves=""):
        path = tmp_path / f"layout-{len(list(tmp_path.glob('layout-*')))}.tcl"
        lines = [
            f"$node_({node}) set {axis}_ {value}\n"
            for node, point in enumerate(points)
            for axis, value in zip("XY", point, strict=True)
        ]
        path.write_text("".join(lines) + moves)
        return {"movement_file": path, "nodes": len(points), "abnormal_share": 0, "warm_up_s": 2}

    return layout


@pytest.fixture
def measure(play):
    def measure(agent, seconds, **values):
        return play("routing", agent, eval_steps=seconds, **values)[1]["metrics"]["eval"]

    return measure


def packets(out):
    steps = pd.read_parquet(out / "steps.parquet")
    return steps.dropna(subset="packet").set_index("packet").sort_index()


def frames(path):
    data, offset, found = path.read_bytes(), 24, []
    while offset < len(data):
        (size,) = struct.unpack_from("<I", data, offset + 8)
        found.append(data[offset + 16 : offset + 16 + size])
        offset += 16 + size
    return found


def decide(choose, seconds, **values):
    """Every step of an episode, with the row that was chosen in it."""
    with contextlib.closing(find_scenario("routing").simulation()) as simulation:
        step = simulation.reset(Routing.Params(**values), 1, Phase("eval", False, seconds))
        while step.totals is None:
            ask = step.asks.get(DEFENDER)
            row = choose(ask.observation[0], ask.mask[0]) if ask else None
            yield step, ask and dict(zip(COLUMNS, ask.observation[0, row].tolist(), strict=True))
            step = simulation.step({DEFENDER: [row]})


def nearest(rows, mask):
    return np.where(mask, rows[:, COLUMNS.index("distance")], np.inf).argmin()


@pytest.mark.parametrize(("distance", "delivery"), [(350, 1), (351, 0)])
def test_the_range_is_350_m(measure, layout, distance, delivery):
    m = measure("gpsr", 2, **layout([(0, 0), (distance, 0)]))
    assert m["delivery_ratio"] == m["connected_share"] == m["delivery_bound"] == delivery
    assert m["lost_dead_end_share"] == 1 - delivery


def test_an_idle_hop_takes_2139_us_for_a_frame_of_237_bytes(play, layout):
    out, record = play("routing", "gpsr", 0, 20, pcap=True, flows=1, **layout([(0, 0), (300, 0)]))
    m = record["metrics"]["eval"]
    assert m["median_delay_s"] == pytest.approx(2139e-6, abs=1e-8) and m["mean_hops"] == 1
    sizes = Counter(len(frame) + 4 for frame in frames(out / "eval.pcap"))  # with the checksum
    assert sizes.keys() == {237, 14, 24 + 64} and sizes[237] == sizes[14] == 22
    assert m["control_bytes_per_node_s"] == pytest.approx(2 * (24 + 8 + 20), rel=0.05)


def test_gpsr_delivers_exactly_the_connected_pairs(play, layout):
    points = np.random.default_rng(3).uniform(0, 1900, (45, 2)).round()
    out, record = play("routing", "gpsr", 0, 12, hop_limit=1000, flows=8, **layout(points))
    sent = packets(out)
    assert 0.3 < record["metrics"]["eval"]["connected_share"] < 0.95
    assert sent["delivered"].equals(sent["best_chance"])


def test_the_hop_limit_counts_links(play, layout):
    line = layout([(300 * i, 0) for i in range(6)])
    free, limited = (packets(play("routing", "gpsr", 0, 2, hop_limit=n, **line)[0]) for n in (9, 3))
    assert (limited["delivered"] == (free["hops"] <= 3)).all() and free["hops"].max() > 3


def test_the_bound_takes_the_best_path(play, layout):
    # Every node forwards with a chance between sqrt(0.3) and sqrt(0.6), and none is needed for
    # a neighbour. In a line, the best path is the only one.
    line = layout([(300 * i, 0) for i in range(5)]) | {"abnormal_share": 1, "flows": 40}
    out, record = play("routing", "gpsr", 0, 40, **line)
    m, delivered = record["metrics"]["eval"], packets(out).query("delivered == 1")
    relays = delivered["hops"] - 1
    assert delivered["best_chance"].between(0.3 ** (relays / 2), 0.6 ** (relays / 2)).all()
    assert m["delivery_ratio"] == pytest.approx(m["delivery_bound"], abs=0.03)


@pytest.mark.parametrize("agent", AGENTS)
def test_every_packet_has_one_fate_in_a_fast_and_crowded_swarm(play, at_once, agent):
    harsh = {"min_speed_mps": 40, "max_speed_mps": 60, "packet_rate_hz": 4, "payload_bytes": 1000}
    learning = at_once("routing", agent)
    values = SMALL | harsh | learning | {"warm_up_s": 6, "nodes": 16}
    out, record = play("routing", agent, int(bool(learning)), 3, **values)
    m = record["metrics"]["eval"]
    numbers = packets(out).query("phase == 'eval'").index.tolist()
    assert numbers == list(range(240)) and m["packets_sent"] == 240
    losses = [m[f"lost_{cause}_share"] for cause in CAUSES]
    assert m["delivery_ratio"] + sum(losses) == pytest.approx(1)
    assert np.count_nonzero(losses) >= 2 and m["unaccounted_packets"] == 0


def test_all_agents_meet_the_same_flights_traffic_and_faults(play):
    chances = [
        packets(play("routing", agent, 0, 3, abnormal_share=0.5, **SMALL)[0])["best_chance"]
        for agent in ("gpsr", "trust-score", "aodv", "olsr")
    ]
    assert all(chances[0].equals(other) for other in chances) and chances[0].nunique() > 3


@pytest.mark.parametrize("agent", ["gpsr", "aodv"])
def test_the_fast_radio_sends_the_same_frames_at_the_same_times_as_ns3s_own(play, agent):
    runs = [play("routing", agent, 0, 3, pcap=True, fast_phy=f, **SMALL) for f in (True, False)]
    fast, stock = ((out / "eval.pcap").read_bytes() for out, _ in runs)
    retries = sum(bool(frame[1] & 8) for frame in frames(runs[0][0] / "eval.pcap"))
    assert fast == stock and retries > 10


def test_trust_finds_the_abnormal_nodes(measure):
    m = measure("gpsr", 40, abnormal_share=0.3, ideal_beacons=True, **SMALL)
    assert 0.3 < m["abnormal_mean_trust"] < 0.6 and m["honest_mean_trust"] > 0.95
    assert m["abnormal_caught_share"] >= 0.5 and m["honest_accused_share"] == 0
    assert m["control_bytes_per_node_s"] == 0


def test_graded_nodes_are_all_imperfect(measure):
    m = measure("gpsr", 20, abnormal_share=0, graded=True, ideal_beacons=True, **SMALL)
    assert 0.7 < m["honest_mean_trust"] < 0.95 and m["lost_misbehaviour_share"] > 0.05


def test_a_broken_link_is_routed_round_and_prediction_avoids_it(measure):
    fast = SMALL | {"nodes": 40, "abnormal_share": 0, "min_speed_mps": 20, "max_speed_mps": 20}
    stale, predicted = (measure("gpsr", 6, predict=p, **fast) for p in (False, True))
    assert stale["link_failures_per_packet"] > 0.1 > 4 * predicted["link_failures_per_packet"]
    assert stale["delivery_ratio"] > stale["connected_share"] - 0.03


def test_each_outcome_belongs_to_its_own_packets_decision():
    chosen, endings = {}, Counter()
    values = SMALL | {"abnormal_share": 0.3, "min_speed_mps": 20, "max_speed_mps": 20}
    for step, row in decide(nearest, 15, **values):
        for outcome in step.outcomes.get(DEFENDER, []):
            earlier, ending = chosen.pop(outcome.id), outcome.feedback["ending"]
            endings[ending] += 1
            assert outcome.feedback["elapsed_s"] == pytest.approx(
                step.time_s - earlier["time_s"], abs=1e-5
            )
            assert outcome.feedback["expected_hop_s"] == pytest.approx(3088e-6)
            assert outcome.terminal == (ending != "onward")
            if ending == "link_failed":
                assert outcome.reward is None
                continue
            extra = {"onward": 0, "handed_over": 0.99, "dead_end": 20, "timeout": 20}[ending]
            assert outcome.reward == pytest.approx(-1 - 5 * (1 - earlier["trust"]) - extra)
            if ending == "onward":
                assert (row["node"], row["destination"]) == (
                    earlier["neighbour"],
                    earlier["destination"],
                )
                back = outcome.next_observation[..., COLUMNS.index("neighbour")] == earlier["node"]
                assert not outcome.next_mask[back].any()
        if row:
            assert row["neighbour"] != row["destination"]
            chosen[step.asks[DEFENDER].id] = row
    assert endings.keys() == {"onward", "handed_over", "dead_end", "timeout", "link_failed"}
    assert all(row["time_s"] > 16.9 for row in chosen.values())


def test_of_too_many_neighbours_those_nearest_the_destination_stay(layout):
    crowd = layout([(x, 0) for x in range(69)] + [(2000, 0)] * 10) | {"ideal_beacons": True}
    seen = 0
    for step, row in decide(nearest, 1, **crowd | {"flows": 10, "hop_limit": 1}):
        if row and row["destination"] >= 69 and step.time_s > 1:
            ids = step.asks[DEFENDER].observation[0, :, COLUMNS.index("neighbour")]
            assert ids.tolist() == [n for n in range(69) if n != row["node"]][-64:]
            seen += 1
    assert seen


def test_gauss_markov_flies_in_three_dimensions(measure):
    low, tall = (
        measure("gpsr", 3, mobility="gauss-markov", height_m=height, **SMALL | {"area_m": 800})
        for height in (1, 3000)
    )
    assert low["connected_share"] == 1 and low["delivery_ratio"] > 0.7
    assert tall["connected_share"] < 0.5


def test_a_movement_file_moves_the_nodes(measure, layout):
    # Node 1 leaves the range 5 s into the 10 measured seconds.
    leaving = layout([(0, 0), (300, 0)], '$ns_ at 2.0 "$node_(1) setdest 900.0 0.0 10.0"\n')
    m = measure("gpsr", 10, **leaving)
    assert m["connected_share"] == m["delivery_ratio"] == 0.5


def test_a_movement_file_may_come_from_windows(play, layout):
    plain = layout([(0, 0), (300, 0)], '$ns_ at 2.0 "$node_(1) setdest 900.0 0.0 50.0"\n')
    saved = plain["movement_file"].with_suffix(".ns")
    text = plain["movement_file"].read_text().replace(" set", "\tset") + "\n# end"
    saved.write_text(text, "utf-8-sig", newline="\r\n")
    outs = [play("routing", "gpsr", 0, 2, **plain | c)[0] for c in ({}, {"movement_file": saved})]
    assert packets(outs[0]).equals(packets(outs[1]))


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("$node_(2) set X_ 1\n$node_(2) set Y_ 1", "moves 3 nodes, not 2. Leave nodes unset"),
        ("$node_(2) set X_ 1", "node 2 both a starting X_ and Y_"),
        ("$node_(1) set X_ 1", "line 5: this node's start is given twice"),
        ('$ns_ at 1 "$node_(1) setdest 1,5 2 3"', "line 5: expected"),
        ('$ns_ at 1 "$node_(1) set X_ 3"', "line 5: expected"),
        ('$ns_ at 1 "$node_(1) setdest 1 2 -3"', "line 5: the speed"),
        ('$ns_ at 2 "$node_(1) setdest 1 2 3"\n$ns_ at 1 "$node_(1) setdest 1 2 3"', "must rise"),
    ],
)
def test_a_movement_file_that_ns3_would_misread_is_refused(layout, extra, message):
    with pytest.raises(UserError, match=message):
        resolve("routing", Request({}, layout([(0, 0), (300, 0)], extra)))


def test_golden(measure):
    m = measure("trust-score", 5, **SMALL)
    assert Routing.version == 1
    assert (m["delivery_ratio"], m["mean_delay_s"]) == pytest.approx(
        (0.91, 0.00895660303), rel=1e-8
    )


def test_olsr_is_refused_where_a_second_would_take_minutes():
    for nodes, area_m in ((373, 2000), (171, 100)):
        resolve("routing", Request({"defender": "olsr"}, {"nodes": nodes, "area_m": area_m}))
        with pytest.raises(UserError, match="at most 5,000,000"):
            resolve(
                "routing", Request({"defender": "olsr"}, {"nodes": nodes + 1, "area_m": area_m})
            )
