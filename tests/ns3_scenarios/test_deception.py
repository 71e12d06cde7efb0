import shutil
import subprocess

import gymnasium
import numpy as np
import pandas as pd
import pytest

import netduel
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.ns3_scenarios.deception.game import Game
from netduel.ns3_scenarios.deception.params import DeceptionParams

LEAN = DeceptionParams().lean()
SPATIAL = {"examine_s": 3, "decoy_delay_s": 0.05}


@pytest.fixture
def stages(play):
    def stages(count, period_s=15, **values):
        out, _ = play("deception", "fixed", 0, count, **values, **{"agent.period_s": period_s})
        return pd.read_parquet(out / "steps.parquet")

    return stages


def assert_within_four_errors(sample, expected):
    assert abs(sample.mean() - expected) < 4 * sample.std() / np.sqrt(len(sample))


def test_golden_result(play):
    _, record = play("deception", "myopic", 0, 3, transitions="coupled")
    found = record["metrics"]["eval"]
    assert record["scenario"]["version"] == 1
    assert (found["probes"], found["mapped_paths"], found["decoy_hits"]) == (3367, 431, 318)
    assert found["utility"] == pytest.approx(0.0636496165, abs=1e-9)


@pytest.mark.parametrize(
    ("rate", "period_s", "count", "values", "share"),
    [
        (0.01, 31.36, 20, {}, 0.858447),
        (0.2, 14.97, 20, {}, 0.317272),
        (0.1, 100, 20, {"request_interval_s": 0.4}, 0.099995),
        (0.1, 1, 10, {"stage_s": 50}, 0.951626),
        (0.05, 12.65, 20, {"scanner": "sweep"}, 0.68375),
        (0.05, 16.49, 100, LEAN, 0.681075),
        (0.1, 1, 10, LEAN, 0.951626),
    ],
)
def test_the_network_plays_flipit(stages, rate, period_s, count, values, share):
    steps = stages(count, period_s, attack_rates=[rate], **values)
    assert_within_four_errors(steps["defender.reward"], share - 4 / period_s)
    cost = 1 - steps.held_s / steps.duration_s - steps["defender.reward"]
    assert cost.mean() == pytest.approx(4 / period_s, rel=0.01)
    landed = steps.strike_landed.mean()
    assert abs(landed - (1 - share)) < 4 * np.sqrt(share * (1 - share) / count)


@pytest.mark.parametrize(("decoys", "period_s"), [(0, 9.4), (15, 44.9)])
def test_decoys_slow_an_attacker_that_examines_them_in_turn(stages, decoys, period_s):
    values = {"attack_rates": [0.2], "decoys": decoys, **SPATIAL}
    model = Game(DeceptionParams(**values))
    steps = stages(40, period_s, **values | model.params.lean())
    assert_within_four_errors(1 - steps.held_s / steps.duration_s, model.share(0, period_s, decoys))
    lost = 1 - steps.responses.sum() / steps.requests.sum()
    notice_s = max(
        1 if decoys == 0 else 0, 0.4 + 0.05 * decoys
    )  # lean training stretches it to 1 s
    assert lost == pytest.approx(notice_s / period_s, rel=0.05)
    assert (steps.mapped_paths <= steps.duration_s / 3 + 1).all()


def test_the_attackers_map_is_true_until_the_next_flip(play):
    values = {"attack_rates": [0.2], "chains": [4, 0, 2], "pool": 12, "decoys": 5}
    out, record = play("deception", "fixed", 0, 1, export_map=True, **values)
    events = pd.read_csv(out / "eval-map.csv")
    truth = events[events.event.isin(["service", "decoy"])]
    assert (truth.groupby("time_s").address.nunique() == 6).all()
    assert set(truth.address) == {f"10.9.0.{host}" for host in range(1, 13)}
    assert set(truth.routers.str.split().str.len()) == {5, 1, 3}
    service = truth.address[truth.event == "service"]
    assert (service != service.shift()).all()

    learned = events[events.event.isin(["traced", "token"]) & (events.time_s % 15 > 0.01)]
    both = learned.assign(time_s=learned.time_s // 15 * 15).merge(
        truth, "left", ["time_s", "address"], suffixes=("", "_true")
    )
    traced, tokens = both[both.event == "traced"], both[both.event == "token"]
    assert len(tokens) > 20 and (tokens.event_true == "service").all()
    assert (traced.routers == traced.routers_true).all()
    assert len(traced) == pytest.approx(record["metrics"]["eval"]["probes"] / 2, rel=0.2)


def test_the_wire_gives_the_results_of_point_to_point_devices(stages):
    values = {"attack_rates": [3], "stage_s": 10, "request_interval_s": 0.01}  # so packets queue
    wire, usual = (stages(2, 1.3, links=links, **values) for links in ("wire", "point-to-point"))
    assert wire.held_s.min() > 0 and wire.equals(usual)


def test_coupled_stages_follow_the_strike_and_episodes_begin_in_each(stages):
    steps = stages(48, 10, transitions="coupled", episode_stages=6, stage_s=10)
    assert set(steps.strike_landed) == {0, 1}
    assert steps.next_stage.equals((steps.stage + 2 * steps.strike_landed - 1).clip(1, 8))
    episodes = steps.groupby("episode")
    assert sorted(episodes.stage.first()) == [*range(1, 9)]
    assert (episodes.stage.shift(-1).fillna(steps.next_stage) == steps.next_stage).all()


def test_stages_follow_a_users_matrix(stages):
    matrix = [[0.2, 0.8, 0], [0, 0, 1], [0.5, 0.5, 0]]
    values = {"attack_rates": [0.01, 0.02, 0.03], "transition_matrix": matrix, "stage_s": 10}
    steps = stages(600, 10, **LEAN | values, episode_stages=600)
    found = pd.crosstab(steps.stage, steps.next_stage, normalize="index").to_numpy()
    assert found == pytest.approx(np.array(matrix), abs=0.13)
    assert ((found == 0) == (np.array(matrix) == 0)).all()


@pytest.mark.parametrize("observation", ["told", "measured"])
def test_what_the_defender_sees(observation):
    rates, values = DeceptionParams().attack_rates, {"stage_s": 50, "request_interval_s": 5}
    with gymnasium.make("netduel/deception", observation=observation, decoys=0, **values) as env:
        env.reset(seed=1)
        for step in range(20):
            seen, _, terminated, truncated, info = env.step([10.0])
            assert (terminated, truncated) == (False, step == 19)
            if observation == "told":
                assert seen == pytest.approx([rates[int(info["next_stage"]) - 1]])
            else:
                rate = rates[int(info["stage"]) - 1]
                assert seen[0] == pytest.approx(rate, abs=4 * np.sqrt(rate / (32 * 50)))
                assert seen[1] == info["strike_landed"]


def test_the_action_can_choose_the_decoys():
    values = {"choose_decoys": True, "decoys": 8, "attack_rates": [0.2], "decoy_delay_s": 0.2}
    with gymnasium.make("netduel/deception", stage_s=40, **values) as env:
        env.reset(seed=1)
        none, some = (env.step([20.0, decoys])[4] for decoys in (0.4, 6.6))
    assert (none["decoys"], none["decoy_hits"], none["requests"] - none["responses"]) == (0, 0, 4)
    assert (some["decoys"], some["requests"] - some["responses"]) == (7, 18)
    assert some["decoy_hits"] == pytest.approx(7 * 0.2 * 40, abs=30)


def test_the_packet_trace_gives_the_metrics_and_recording_changes_none(play):
    values = {"stage_s": 45, "attack_rates": [0.2]}
    (out, record), (_, plain) = (
        play("deception", "fixed", 0, 2, pcap=on, **values) for on in (True, False)
    )
    assert record["metrics"] == plain["metrics"]
    found, packets = record["metrics"]["eval"], pd.read_parquet(out / "packets.parquet")
    requests = packets[packets.kind == "request"]
    assert (requests.fate != "delivered").mean() == pytest.approx(found["request_loss_fraction"])
    assert set(packets.fate) - {"unfinished"} == {"delivered", "no_route", "decoy", "hop_limit"}
    assert (packets.kind == "time_exceeded").sum() == (packets.fate == "hop_limit").sum()

    flips = packets.sent_s[packets.kind == "notice"].to_numpy() - 0.4
    tokens = packets[(packets.kind == "token") & (packets.fate == "delivered")]
    arrivals = tokens.ended_s.groupby(flips.searchsorted(tokens.sent_s)).min()
    held = (np.append(flips, 90)[arrivals.index] - arrivals).clip(lower=0).sum() / 90
    assert held == pytest.approx(found["attacker_hold_fraction"]) and held > 0
    assert (out / "flowmon.xml").exists()
    if shutil.which("tshark"):
        command = ["tshark", "-r", out / "eval.pcap", "-Y", "icmp.type == 11"]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert len(lines.splitlines()) == (packets.fate == "hop_limit").sum()


@pytest.mark.parametrize(
    "values",
    [
        {"pool": 2, "decoys": 1, "notice_delay_s": 0, "chains": [16] * 16, "discount": 0},
        {"pool": 1024, "decoys": 31, "attack_rates": [1e-4], "request_interval_s": 5},
        {"examine_s": 60, "notice_delay_s": 10, "decoy_delay_s": 10, "choose_decoys": True},
        {"examine_s": 0.1, "scanner": "sweep", "attack_rates": [10], "observation": "measured"},
        {"notice_delay_s": 0, "decoy_delay_s": 1e-9, "loss_weight": 0},
    ],
)
def test_the_extremes_run(play, values):
    _, record = play("deception", "q-learning", 1, 1, stage_s=10, lean_training=True, **values)
    assert 0 <= record["metrics"]["eval"]["attacker_hold_fraction"] <= 1


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"pool": 4, "decoys": 4}, "room for 3 decoys"),
        ({"choose_decoys": True, "decoys": 0}, "1 or more"),
        ({"examine_s": 0.01}, "examine_s must be 0, or"),
        ({"attack_rates": [0.1, 0.2]}, "give a transition_matrix"),
        ({"transition_matrix": [[1]]}, "must be 8 by 8"),
        ({"transition_matrix": [[1]], "transitions": "coupled"}, "uses no transition_matrix"),
        ({"attack_rates": [1, 2], "transition_matrix": [[1, 0], [0.9, 0.8]]}, "row 2 .* to 1.7"),
        ({"chains": [2, -1]}, "chains"),
    ],
)
def test_parameters_that_do_not_fit_are_refused(values, message):
    with pytest.raises(netduel.UserError, match=message):
        resolve("deception", Request({}, values))
