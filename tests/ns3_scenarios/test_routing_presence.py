"""Movement files whose vehicles enter and leave, and those whose nodes only pause."""

from pathlib import Path

import pandas as pd
import pytest

from netduel import read_trace
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import UserError
from netduel.ns3_scenarios.routing.movement import read_movement
from netduel.ns3_scenarios.routing.presence import NEVER_S, Presence

SAMPLES = Path(__file__).parent / "samples"
HONEST = {"abnormal_share": 0, "warm_up_s": 2}


def start(node, x):
    return [f"$node_({node}) set X_ {x}", f"$node_({node}) set Y_ 0"]


def move(time, node, x):
    return f'$ns_ at {time} "$node_({node}) setdest {x} 0 0.00"'


def sumo(*cars, steps=40):
    """Each car is its x, and the seconds in which it stands there."""
    lines = []
    for time in range(steps):
        for node, (x, seconds) in enumerate(cars):
            if time in seconds:
                lines += [*(start(node, x) if time == min(seconds) else []), move(time, node, x)]
    return lines


@pytest.fixture
def saved(tmp_path):
    def saved(lines, end="\n"):
        (path := tmp_path / "road.tcl").write_bytes(end.join(lines).encode())
        return path

    return saved


ALWAYS = range(40)
PASSING = sumo((0, ALWAYS), (600, ALWAYS), (300, range(10, 20)))


@pytest.mark.parametrize(
    ("agent", "values"),
    [
        ("gpsr", {}),
        ("gpsr", {"fast_phy": False}),
        ("trust-score", {"ideal_beacons": True}),
        ("aodv", {}),
        ("olsr", {}),
    ],
)
def test_a_vehicle_is_on_the_air_only_while_it_is_on_the_road(play, saved, agent, values):
    values = values | HONEST | {"movement_file": saved(PASSING)}
    out, run = play("routing", agent, 0, 30, pcap=True, **values)
    packets = pd.read_parquet(out / "packets.parquet")
    touched = packets[(packets.destination == 2) | packets.path.map(lambda path: 2 in path)]
    assert touched.sent_s.max() < 20 and touched.ended_s.min() >= 10
    delivered = packets.query("fate == 'delivered'")
    assert delivered.ended_s.between(10, 20.02).all()
    assert (delivered.path.map(len) == 3).any()  # it did relay
    frames = read_trace(out / "eval.pcap").query("mac_source == '00:00:00:00:00:03'")
    assert len(frames) and frames.time_s.between(10, 20).all()
    metrics = run["metrics"]["eval"]
    assert metrics["mean_nodes_present"] == pytest.approx(2 + 10 / 30)
    assert metrics["connected_share"] == pytest.approx(10 / 30)
    assert metrics["unaccounted_packets"] == 0


def test_vehicles_that_come_and_go_under_load_lose_no_packet_unaccounted(play, saved):
    cars = [(120 * (n % 7), {*range(n, n + 9), *range(n + 10, n + 30)}) for n in range(14)]
    for agent in ("gpsr", "aodv"):
        values = {"movement_file": saved(sumo(*cars)), "packet_rate_hz": 8, "warm_up_s": 0}
        metrics = play("routing", agent, 0, 40, **values)[1]["metrics"]["eval"]
        lost = sum(value for name, value in metrics.items() if name.startswith("lost_"))
        assert metrics["lost_departed_share"] > 0
        assert metrics["delivery_ratio"] + lost == pytest.approx(1)


@pytest.mark.parametrize(("kind", "delivery"), [(None, 0), ("always-on", 1)])
def test_a_car_that_enters_late_relays_nothing(play, kind, delivery):
    values = {"movement_file": SAMPLES / "late-car.tcl", "nodes": 3, "movement_kind": kind}
    _, run = play("routing", "gpsr", 0, 10, **values, **HONEST)
    assert run["metrics"]["eval"]["delivery_ratio"] == delivery


BY_NODE = [
    *start(0, 0),
    move(0, 0, 5),
    move(31.7, 0, 9),
    *start(1, 9),
    move(0, 1, 0),
    move(4.2, 1, 3),
]
TOP = [*start(0, 0), *start(1, 9), *start(2, 5)]


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        (PASSING, "sumo"),
        ([*start(3, 50), *PASSING], "sumo"),
        (sumo((0, ALWAYS), (600, ALWAYS)), "always-on"),
        (BY_NODE, "always-on"),
        (
            [*TOP, move(2, 0, 1), move(2, 1, 1), move(2, 2, 1), move(7.3, 1, 2), move(9.1, 0, 2)],
            "always-on",
        ),
        ([*TOP, "$god_ set-dist 0 1 1", move(2, 0, 1), move(2, 1, 1), move(7, 1, 2)], "always-on"),
        ([*TOP, *(line for line in PASSING if "setdest" in line)], None),
        (sorted(PASSING, key=lambda line: line.partition("(")[2][0]), None),
    ],
)
def test_the_kind_of_a_file(saved, lines, kind):
    path = saved(lines)
    assert Presence(read_movement(path, 10)).kind() == kind
    if kind is None:
        with pytest.raises(UserError, match="movement_kind=sumo"):
            resolve("routing", Request({}, {"movement_file": path}))
        resolve("routing", Request({}, {"movement_file": path, "movement_kind": "sumo"}))


def test_a_teleported_vehicle_is_away_and_a_roadside_unit_never(saved):
    lines = [*start(2, 50), *sumo((0, ALWAYS), (9, {*range(3, 20), *range(22, 30)}))]
    absences = Presence(read_movement(saved(lines), 10)).absences()
    assert absences == [(1, 0, 3), (1, 20, 22), (1, 30, NEVER_S)]


def test_an_empty_road_is_refused_with_the_time_when_it_fills(saved):
    path = saved(sumo((0, range(90, 99)), (9, range(95, 99)), steps=99))
    with pytest.raises(UserError, match=r"from 30 to 60 s.*warm_up_s=95"):
        resolve("routing", Request({}, {"movement_file": path}))


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
def test_setdests_header_and_any_line_end_and_the_count_from_the_file(play, saved, end):
    path = saved((SAMPLES / "god-header.tcl").read_text().splitlines(), end)
    _, run = play("routing", "gpsr", 0, 2, movement_file=path, **HONEST)
    assert run["config"]["params"]["nodes"] == run["metrics"]["eval"]["mean_nodes_present"] == 2
    assert run["metrics"]["eval"]["delivery_ratio"] == 1


def test_nodes_in_one_spot_find_a_dead_end_as_others_do(play):
    def fates(name):
        _, run = play("routing", "gpsr", 0, 10, movement_file=SAMPLES / name, **HONEST)
        return [run["metrics"]["eval"][f"lost_{own}_share"] for own in ("dead_end", "hop_limit")]

    assert fates("twins.tcl") == fates("twins-apart.tcl") == [0.335, 0]
