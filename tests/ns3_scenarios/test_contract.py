"""What holds for every scenario."""

from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

from netduel import registry
from netduel.cli.listing import parameter_rows
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import ROLES

DOCS = Path(__file__).parents[2] / "docs" / "scenarios"


def short(name):
    if name == "leach":  # its default length is only a cap
        return 3
    return max(3, min(registry.scenario(name).eval_steps // 200, 500))


@pytest.mark.parametrize("name", registry.SCENARIOS)
def test_a_seed_fixes_the_steps(play, at_once, name):
    runs = [play(name, None, short(name), short(name), seed, **at_once(name)) for seed in (1, 1, 2)]
    first, same, other = (pd.read_parquet(out / "steps.parquet") for out, _ in runs)
    assert first.equals(same) and not first.equals(other)
    kind = registry.scenario(name)
    headline = {metric.removeprefix("train.") for metric in kind.headline}
    assert headline <= runs[0][1]["metrics"]["eval"].keys() & kind.measures.keys()
    assert set(kind.curves) <= set(first) & kind.measures.keys()
    for name, value in runs[0][1]["metrics"]["eval"].items():
        measure = kind.measures.get(name)
        assert not measure or value is None or measure.low <= value <= measure.high, name


SWARM = {"nodes": 12, "area_m": 700, "warm_up_s": 8}
FIELD = {"nodes": 12, "head_share": 0.25}


@pytest.mark.parametrize(
    ("name", "agent", "length", "params"),
    [
        ("jamming", "random", 600, {"layout": "field", "fading_m": 1, "speed_mps": 5, "users": 4}),
        ("jamming", "follow", 200, {"jammer": "random", "sensing_error_db": 20}),
        ("leach", "leach", 5, FIELD | {"jammers": 2, "jammer": "random"}),
        ("leach", "leach-c", 3, FIELD),
        ("intrusion", None, 300, FIELD | {"malicious": 5}),
        ("spoofing", "gap", 10, {}),
        ("spoofing", "gap", 3, {"channel": "3gpp"}),
        ("routing", "gpsr", 5, SWARM),
        ("routing", "aodv", 5, SWARM | {"mobility": "gauss-markov"}),
        ("routing", "olsr", 5, SWARM | {"fast_phy": False}),
        ("routing", "dsdv", 5, SWARM | {"attack": "black-hole", "max_speed_mps": 0}),
        ("routing", "dsr", 5, SWARM | {"attack": "flooding", "flood_hz": 1, "pause_s": 2}),
        ("routing", "robust", 5, SWARM | {"attack": "mixed", "malicious": 3, "trust": "watchdog"}),
        ("routing", "gpsr", 5, SWARM | {"path_loss_exponent": 3, "fading_m": 1}),
        ("deception", "random", 3, {}),
        ("deception", "robust", 3, {"attacker": "patient"}),
        ("leach", "heed", 5, FIELD | {"attack": "grey-hole", "attack_rate": 0.5}),
        ("wifi", "thompson-hop", 20, {"change_every": 3, "load_mbps": 30}),
        ("wifi", "minstrel-hop", 20, {"layout": "field", "fading_m": 2}),
    ],
)
def test_no_result_depends_on_an_automatic_stream(play, monkeypatch, name, agent, length, params):
    first = play(name, agent, 0, length, **params)[0]
    monkeypatch.setenv("NETDUEL_SKIP_STREAMS", "37")
    second = play(name, agent, 0, length, **params)[0]
    assert pd.read_parquet(first / "steps.parquet").equals(
        pd.read_parquet(second / "steps.parquet")
    )


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "agent", "length", "params"),
    [
        ("jamming", "random", 500, {"layout": "field", "users": 10, "fading_m": 1}),
        ("leach", "leach", 1000, {"nodes": 20, "head_share": 0.2, "battery_j": 0.05}),
        ("leach", "leach-c", 1000, {"nodes": 20, "head_share": 0.2, "battery_j": 0.05}),
        ("routing", "aodv", 30, SWARM | {"packet_rate_hz": 4}),
        ("routing", "gpsr", 30, SWARM | {"packet_rate_hz": 4}),
    ],
)
def test_a_nodes_number_does_not_decide_how_it_fares(play, name, agent, length, params):
    """Positions are drawn alike for all nodes, so any trend with the number is a fault."""
    trends = []
    for seed in range(16):
        out, _ = play(name, agent, 0, length, seed, pcap=True, **params)
        packets = pd.read_parquet(out / "packets.parquet")
        delivered = (packets.fate == "delivered").groupby(packets.source).sum()
        trends.append(stats.spearmanr(delivered.index, delivered).statistic)
    assert stats.ttest_1samp(trends, 0).pvalue > 0.002


@pytest.mark.parametrize(
    ("name", "agent", "component", "said"),
    [
        ("jamming", "random", "Jammer", "Jams channel 2 in slot 1"),
        ("leach", "leach", "LeachNetwork", "Round 1 begins"),
        ("spoofing", "gap", "SpoofingDetector", "Judges the frames"),
        ("deception", "random", "DeceptionController", "Changes the layout"),
    ],
)
def test_our_models_log_as_ns3s_do(play, monkeypatch, name, agent, component, said):
    monkeypatch.setenv("NS_LOG", f"{component}=info")
    assert said in (play(name, agent, 0, 2)[0] / "simulator.log").read_text()


def test_every_model_has_a_log_component():
    for folder in (DOCS.parents[1] / "ns3_scenarios" / "models").iterdir():
        assert any("NS_LOG_COMPONENT_DEFINE" in file.read_text() for file in folder.glob("*.cc"))


@pytest.mark.parametrize("name", registry.SCENARIOS)
def test_every_preset_is_valid(name):
    for agent, preset in registry.presets(name).items():
        for role in filter(preset.playing, ROLES):
            # Only routing on demand has route requests to flood.
            target = {"defender": "aodv"} if (name, agent) == ("routing", "flooding") else {}
            assert resolve(name, Request(target | {role: agent})).agents[role].use == agent


@pytest.mark.parametrize("name", registry.SCENARIOS)
def test_every_parameter_is_explained_and_the_scenario_has_a_page(name):
    assert all(meaning for *_, meaning in parameter_rows(registry.scenario(name).Params))
    assert f"netduel list {name}" in (DOCS / f"{name}.md").read_text()
