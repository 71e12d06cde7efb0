import math
import struct

import gymnasium
import numpy as np
import pandas as pd
import pytest

from netduel.experiments.execution import execute
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import UserError
from netduel.ns3_scenarios.spoofing import payoff
from netduel.ns3_scenarios.spoofing.params import SpoofingParams


@pytest.mark.parametrize(
    ("false_alarms", "misses", "utility"),
    [(0, 0, 7.2), (0.05, 0.017, 6.798), (0, 1, 1.2), (1, 0, 1.2)],
)
def test_utility(false_alarms, misses, utility):
    assert payoff.utility(false_alarms, misses, 0.4) == pytest.approx(utility)


def test_a_silent_sender_adds_nothing_to_the_utility():
    assert payoff.utility(0.1, math.nan, 0) == pytest.approx(5)
    assert payoff.utility(math.nan, 0.2, 1) == pytest.approx(6)


def test_a_steps_payoff():
    assert payoff.mean_payoff(18, 1, 12, 1) == pytest.approx(191 / 30)


def test_signal_to_noise_ratios():
    p = SpoofingParams()
    ratios = [p.mean_snr_db(position, 12) for position in (p.alice_position, p.eve_position)]
    assert ratios == pytest.approx([14.6, 27.8], abs=0.05)


def test_the_papers_threshold_has_the_fitted_error_rates(play):
    _, record = play("spoofing", "fixed", eval_steps=6000)
    m = record["metrics"]["eval"]
    assert 0.04 < m["false_alarm_rate"] < 0.065 and 0.01 < m["miss_rate"] < 0.025
    assert m["utility"] == pytest.approx(7.2 - 6 * (m["false_alarm_rate"] + m["miss_rate"]))
    assert m["lost_share"] == 0 and m["spoofed_share"] == pytest.approx(0.4, abs=0.005)


@pytest.mark.parametrize("rule", ["audited", "accepted", "verified"])
def test_verdicts_follow_from_the_exported_responses(play, rule):
    values = {"reference": rule, "export": "responses", "attack_rate": 0.7, "frames_per_step": 4}
    out, record = play("spoofing", "fixed", eval_steps=300, **values | {"agent.threshold": 0.09})
    frames = np.load(out / "eval-frames.npy")
    signatures = np.abs(frames["response"][:, 0]).astype(float)
    signatures /= np.linalg.norm(signatures, axis=1, keepdims=True)
    accepted, authentic = frames["accepted"], ~frames["spoofed"]
    usable = {"audited": authentic, "accepted": accepted, "verified": accepted & authentic}[rule]
    for i in range(100, len(frames)):  # the enrolment frame is not in the file
        reference = np.flatnonzero(usable[: i - i % 4 if rule == "audited" else i])[-1]
        distance = np.sum((signatures[i] - signatures[reference]) ** 2)
        assert frames["distance"][i] == pytest.approx(distance, abs=1e-6)
    assert (accepted == (frames["distance"] < 0.09)).all()
    assert (frames["step"] == np.arange(1200) // 4).all()
    assert np.diff(frames["time_s"]) == pytest.approx(0.001, abs=2e-6)
    m = record["metrics"]["eval"]
    assert m["false_alarm_rate"] == pytest.approx(1 - accepted[authentic].mean())
    assert m["miss_rate"] == pytest.approx(accepted[~authentic].mean())
    assert (accepted & ~authentic).any()


@pytest.mark.parametrize("rule", ["audited", "verified"])
@pytest.mark.parametrize("reward", ["payoff", "loss"])
def test_what_an_agent_sees_and_earns(rule, reward):
    with gymnasium.make("netduel/spoofing", reference=rule, reward=reward) as env:
        seen, _ = env.reset(seed=1)
        for threshold in np.linspace(0.03, 0.1, 8, dtype=np.float32):
            following, earned, _, _, info = env.step(np.array([threshold]))
            distances, authentic = (info["feedback"][key] for key in ("distances", "authentic"))
            assert (distances == (seen if rule == "audited" else following)).all()
            right, wrong = np.where(authentic, 6, 9), np.where(authentic, -4, -6)
            paid = np.where((distances < threshold) == authentic, right, wrong)
            assert earned == pytest.approx(np.mean(paid - (reward == "loss") * right))
            seen = following


def test_agents_with_one_seed_meet_the_same_frames(play):
    outs = [play("spoofing", a, eval_steps=10, export="distances")[0] for a in ("fixed", "gap")]
    fixed, gap = (np.load(out / "eval-frames.npy") for out in outs)
    assert (fixed["distance"] == gap["distance"]).all() and "response" not in gap.dtype.names


def test_every_frame_in_the_capture_bears_alices_address(play):
    out, record = play("spoofing", "fixed", eval_steps=2, pcap=True)
    capture = (out / "eval.pcap").read_bytes()[24:]
    packets = list(struct.iter_unpack("<16x6s6s2s100x", capture))
    assert len(packets) == 1 + 3 * 30 and record["metrics"]["eval"]["spoofed_share"] > 0.2
    assert {source.hex() for _, source, _ in packets} == {"000000000001"}


def test_the_change_splits_training_and_extra_evaluations_come_before_it(tmp_path):
    values = {"change_at": 100, "export": "distances"}
    spec = resolve(
        "spoofing", Request({"defender": "window"}, values, 1, 160, 50, [{"attack_rate": 0}])
    )
    m = execute(spec, tmp_path / "run").metrics
    lengths = pd.read_parquet(tmp_path / "run" / "steps.parquet").phase.value_counts()
    assert (lengths["train"], lengths["adapt"]) == (100, 60)
    assert m["eval"]["mean_threshold"] == m["eval[attack_rate=0]"]["mean_threshold"]
    assert m["changed"]["mean_threshold"] < m["eval"]["mean_threshold"] - 0.01
    assert m["changed"]["utility"] > 7.1
    assert len(list((tmp_path / "run").glob("*.npy"))) == 3  # none from learning phases


def test_training_may_draw_its_attack_rates(play):
    out, _ = play("spoofing", "window", 40, 20, train_attack_rates=(0, 1))
    steps = pd.read_parquet(out / "steps.parquet")
    assert set(steps.eve_frames[steps.phase == "train"]) == {0, 30}
    assert steps.eve_frames[steps.phase == "eval"].between(1, 29).all()


def test_frames_that_fade_are_lost_and_the_step_waits_for_others(play):
    weak = {"alice_power_dbm": -2.5, "k_factor_db": -10, "alice_speed_mps": 5}
    out, record = play("spoofing", "fixed", eval_steps=30, **weak)
    steps = pd.read_parquet(out / "steps.parquet")
    assert (steps.alice_frames + steps.eve_frames == 30).all()
    assert record["metrics"]["eval"]["lost_share"] > 0.02
    slots = round(1000 * (steps.time_s.iloc[-2] - steps.time_s.iloc[0]))
    assert slots == 28 * 30 + steps.lost_frames[2:].sum()


def test_a_link_in_a_lasting_fade_is_an_error_and_not_a_hang(play):
    half_a_wave_longer = [(125, math.sqrt(125.015**2 - 125**2), 2)]
    fade = {"scatterers": half_a_wave_longer, "k_factor_db": 0, "alice_speed_mps": 0}
    with pytest.raises(UserError, match="decoded nothing"):
        play("spoofing", "fixed", eval_steps=1, bob_position=(250, 0, 2), **fade)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"antennas": 8}, "must be a square"),
        ({"eve_position": (250, 8, 30)}, "eve_position must be 5 m or more"),
        ({"alice_power_dbm": -10}, "raise alice_power_dbm"),
        ({"change_at": 5, "changed_power_dbm": -10}, "raise changed_power_dbm"),
        ({"max_threshold": 0.05}, "above max_threshold"),
        ({"decision": "frames"}, "'fixed' needs a threshold as its action"),
    ],
)
def test_impossible_settings_are_refused(play, values, reason):
    with pytest.raises(UserError, match=reason):
        play("spoofing", "fixed", eval_steps=1, **values)


@pytest.mark.parametrize(
    "values",
    [
        {"scatterers": (), "attack_rate": 1, "frames_per_step": 2},
        {"scatterers": [(250, 7, 3), (0, 0, 2)], "alice_speed_mps": 0, "antennas": 4},
        {"channel": "3gpp", "antennas": 9, "alice_position": (245, 7, -100), "eve_speed_mps": 10},
    ],
)
def test_odd_settings_run(play, values):
    out, _ = play("spoofing", "gap", eval_steps=3, export="distances", **values)
    assert (np.load(out / "eval-frames.npy")["distance"] > 0).all()


def test_golden_result(play):
    """If this changes, raise the scenario's version."""
    out, record = play("spoofing", "gap", eval_steps=200)
    counts = pd.read_parquet(out / "steps.parquet")[["eve_frames", "false_alarms", "misses"]].sum()
    assert (record["scenario"]["version"], counts.tolist()) == (1, [2452, 49, 13])
