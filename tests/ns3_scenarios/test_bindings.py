"""Scripts on ns-3's bindings. They are slow to load, so one process serves all of these tests."""

import contextlib
import importlib.util
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from netduel import registry
from netduel.experiments.loading import find_scenario
from netduel.interface import Phase, SimulatorError, UserError
from netduel.ns3_scenarios.bindings.repairs import CHARACTER_ENUMS

EXAMPLE = Path(__file__).parents[2] / "examples" / "jamming_in_python"
MAIN = """
from netduel.ns3_scenarios.bindings import Episode
if Episode().params.probe == "models":
    import models
elif Episode().params.probe:
    import probe
else:
    import jamming
"""
PROBE = """
import random
from ns import ns
import counter
from netduel.ns3_scenarios.bindings import Episode, schedule

episode = Episode()
episode.add_observation("seen", (2, 14))
episode.add_series("success")
episode.add_list("rows", 3, (2,), "int16")
for name in ("runs", "node", "default", "draw", "python_draw", "from_cpp"):
    episode.add_total(name)
episode.open()
ns.cppyy.cppdef("int Seven() { return 7; }")

counter.runs += 1
episode.totals["runs"] = counter.runs
episode.totals["node"] = (node := ns.CreateObject[ns.Node]()).GetId()
ns.Names.Add("only", node)
episode.totals["default"] = ns.CreateObject[ns.ConstantRandomVariable]().GetValue()
ns.Config.SetDefault("ns3::ConstantRandomVariable::Constant", ns.DoubleValue(5))
episode.totals["draw"] = ns.CreateObject[ns.UniformRandomVariable]().GetValue()
episode.totals["python_draw"] = random.random()
episode.totals["from_cpp"] = ns.cppyy.gbl.Seven()
for row in ([1, 2], [3, -4]):
    schedule(ns.Seconds(row[0]), episode.push, "rows", row)
if episode.params.probe == "fixed seed":
    ns.RngSeedManager.SetRun(1)
if episode.params.probe == "fault":
    schedule(ns.Seconds(1), lambda: counter.missing)
ns.Simulator.Run()
episode.finish(1)
"""
MODELS = """
from ns import ns
from netduel.ns3_scenarios.bindings import Episode, callback, schedule

episode = Episode()
episode.add_observation("seen", (2, 14))
episode.add_series("success")
for name in ("bytes", "readings", "field", "equal"):
    episode.add_total(name)
episode.open()

attributes = ns.Create[ns.lrwpan.PhyPibAttributes]()
attributes.phyCCAMode = 2
episode.totals["field"] = attributes.__deref__().phyCCAMode
result, status = ns.lrwpan.McpsDataConfirmParams(), ns.lrwpan.MacStatus
result.m_status = status.NO_ACK
episode.totals["equal"] = (
    result.m_status == status.NO_ACK == ord(result.m_status)
    and result.m_status != status.SUCCESS
    and not result.m_status != status.NO_ACK
    and {status.NO_ACK: 1}[ord(result.m_status)]
)

def line(count, gap):
    nodes = ns.NodeContainer()
    nodes.Create(count)
    ns.MobilityHelper().Install(nodes)
    for i in range(count):
        nodes.Get(i).GetObject[ns.MobilityModel]().SetPosition(ns.Vector(gap * i, 0, 0))
    return nodes

def add(name, value):
    episode.totals[name] += value

leach = ns.LeachHelper().Install(line(5, 3), line(1, 0).Get(0))
count = callback(lambda *_: add("readings", 1), "LeachId", "LeachFate", "bool")
assert leach.TraceConnectWithoutContext("ReadingFate", count)

nodes = line(4, 40)
stack = ns.InternetStackHelper()
stack.SetRoutingHelper(ns.GeoRoutingHelper())
stack.Install(nodes)
phy, mac, wifi = ns.YansWifiPhyHelper(), ns.WifiMacHelper(), ns.WifiHelper()
phy.SetChannel(ns.YansWifiChannelHelper.Default().Create())
mac.SetType("ns3::AdhocWifiMac")
wifi.SetStandard(ns.WIFI_STANDARD_80211b)
addresses = ns.Ipv4AddressHelper(ns.Ipv4Address("10.1.0.0"), ns.Ipv4Mask("255.255.0.0"))
to = ns.InetSocketAddress(addresses.Assign(wifi.Install(phy, mac, nodes)).GetAddress(3), 9)
udp = ns.UdpSocketFactory.GetTypeId()
source, sink = (ns.Socket.CreateSocket(nodes.Get(i), udp) for i in (0, 3))
sink.Bind(to.ConvertTo())
sink.SetRecvCallback(callback(lambda s: add("bytes", s.Recv().GetSize()), "Ptr<Socket>"))
for second in range(5, 10):
    schedule(ns.Seconds(second), source.SendTo, ns.Create[ns.Packet](100), 0, to.ConvertTo())
ns.Simulator.Stop(ns.Seconds(10.5))
ns.Simulator.Run()
episode.finish(1)
"""
DESCRIPTION = """
import scenario

class Both(scenario.Jamming):
    program = "main.py"

    class Params(scenario.Params):
        probe: str = ""
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("bindings") / "both")
    (folder / "main.py").rename(folder / "jamming.py")
    files = {"main": MAIN, "probe": PROBE, "counter": "runs = 0", "both": DESCRIPTION}
    for name, text in (files | {"models": MODELS}).items():
        (folder / f"{name}.py").write_text(text)
    return folder


@pytest.fixture(scope="module")
def script(folder):
    scenario = find_scenario(f"{folder}/both.py:Both")
    with contextlib.closing(scenario.simulation()) as simulation:
        yield scenario.kind, simulation, scenario.usage


def probe(script, seed, mode="state"):
    kind, simulation, _ = script
    return simulation.reset(kind.Params(probe=mode), seed, Phase("eval", False, 1))


def test_nothing_of_the_rehearsal_or_of_an_edit_reaches_an_episode(script, folder):
    first = probe(script, 1)
    assert script[1].simulator.observation["rows"].tolist() == [[1, 2], [3, -4]]
    assert first.time_s == 3
    fresh = {"runs": 1, "node": 0, "default": 0, "from_cpp": 7}
    assert fresh.items() <= first.totals.items()
    (folder / "counter.py").write_text("runs = 100")
    other = probe(script, 2).totals
    assert probe(script, 1).totals == first.totals
    assert {name for name in other if other[name] != first.totals[name]} == {"draw", "python_draw"}


def test_a_script_can_use_leach_and_geographic_routing(script):
    totals = probe(script, 1, "models").totals
    assert totals["bytes"] == 5 * 100
    assert totals["readings"] >= 5 * 9  # five sensors, each with one or more in a round of 1 s


def test_a_field_behind_a_ptr_and_a_one_byte_enum_have_their_values(script):
    totals = probe(script, 1, "models").totals
    assert (totals["field"], totals["equal"]) == (2, 1)


def test_every_enum_that_arrives_as_a_character_is_mended():
    include = Path(importlib.util.find_spec("ns3").submodule_search_locations[0], "include/ns3")
    pattern = r"enum (?:class )?(\w+) *: *(?:std::u?int8_t|(?:un)?signed char|char)\b"
    found = {name for own in include.glob("*.h") for name in re.findall(pattern, own.read_text())}
    assert found == {name.partition(".")[2] for name in CHARACTER_ENUMS}


def trajectory(kind, simulation, values):
    rng, seen, success = np.random.default_rng(1001), [], []
    step = simulation.reset(kind.Params(**values), 1001, Phase("eval", False, 200))
    role = simulation.roles["defender"]
    while step.totals is None:
        step = simulation.step({"defender": rng.integers(role.action_space.n, size=role.nodes)})
        seen.append(step.outcomes["defender"][0].next_observation)
        success.append(step.series["success"])
    return np.array(seen), success


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"jammer": "reactive", "users": 3, "channels": 8},
        {"jammer": "random", "jammer_power_dbm": -10, "fading_m": 1},
    ],
)
def test_the_example_matches_the_cpp_scenario_in_every_slot(script, values):
    kind = registry.scenario("jamming")
    with contextlib.closing(find_scenario("jamming").simulation()) as simulation:
        expected_seen, expected_success = trajectory(kind, simulation, values)
    seen, success = trajectory(*script[:2], values)
    assert 0.1 < np.mean(success) < 0.9
    assert success == expected_success
    assert np.array_equal(seen, expected_seen)


def test_what_the_script_imported_is_recorded_and_a_fixed_seed_refused(script, folder):
    probe(script, 1)
    with pytest.raises(UserError, match="Remove its call of RngSeedManager::SetRun"):
        probe(script, 1, "fixed seed")
    script[1].close()
    used = {Path(path).name: use.module for path, use in script[2].files.items()}
    assert used.items() >= {("main.py", None), ("probe.py", "probe"), ("counter.py", "counter")}


def test_an_exception_in_a_callback_shows_the_users_line(script):
    with pytest.raises(SimulatorError, match="has no attribute 'missing'") as caught:
        probe(script, 1, "fault")
    assert "lambda: counter.missing" in str(caught.value)
    assert "materialize" not in str(caught.value)
