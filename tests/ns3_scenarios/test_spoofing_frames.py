"""A capable Eve, a real receiver, few labels, and the detectors that see each frame."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from scipy import stats

import netduel
from netduel.ns3_scenarios.spoofing.tasks import TASKS

CLASSIFIER = f"{Path(__file__).parents[2]}/examples/spoofing_classifier.py:Classifier"


def errors(record):
    metrics = record["metrics"]["eval"]
    return metrics["false_alarm_rate"] + metrics["miss_rate"]


@pytest.fixture
def frames(play):
    def frames(steps=20, **values):
        out, _ = play("spoofing", "fixed", eval_steps=steps, export="responses", **values)
        return np.load(out / "eval-frames.npy")

    return frames


def powers(frames):
    return np.mean(np.abs(frames["response"].astype(complex)) ** 2, axis=(1, 2))


def test_power_stops_the_papers_eve_but_not_one_who_matches_alice(play):
    assert errors(play("spoofing", "power", eval_steps=200)[1]) < 0.01
    assert errors(play("spoofing", "power", eval_steps=200, attacker="matched")[1]) > 0.8


@pytest.mark.parametrize("distance", [0.5, 100])
def test_bob_receives_a_matched_eve_as_he_does_alice(frames, distance):
    own = frames(attacker="matched", eve_distance_m=distance, scatterers=(), alice_power_dbm=20)
    alice, eve = (powers(own[own["spoofed"] == who]).mean() for who in (False, True))
    assert eve / alice == pytest.approx(1, abs=0.01)


def test_an_eve_in_alices_place_has_her_channel(frames):
    own = frames(200, attacker="matched", eve_distance_m=0)
    alice, eve = (own["distance"][own["spoofed"] == who] for who in (False, True))
    assert eve.mean() == pytest.approx(alice.mean(), rel=0.03)


def test_an_agent_that_matches_alice_chooses_her_power():
    values = {"eve_matches": True, "decision": "frames", "scatterers": (), "alice_power_dbm": 40}
    env = netduel.parallel_env("spoofing", attacker=True, **values)
    env.reset(seed=1)
    bob, eve = env.agents
    for change_db in (-10, 3):
        seen = env.step({bob: np.ones(30, int), eve: np.array([0.4, change_db])})[0][bob]
        levels = np.round(10 * np.log10(2 * np.mean(seen[1:] ** 2, axis=(1, 2, 3))))
        assert set(levels) == {0, change_db}
    env.close()


def test_a_real_receiver_turns_each_response_by_a_phase_and_a_delay(frames):
    clean, real = frames(), frames(random_phase=True, timing_offset_ns=100)
    turns = real["response"][:, 0] / clean["response"][:, 0]
    assert np.abs(turns) == pytest.approx(1, abs=1e-4)
    offsets_hz = (np.arange(512) - 255.5) * 1e7 / 512
    slopes, phases = np.polyfit(offsets_hz, np.unwrap(np.angle(turns)).T, 1)
    assert stats.kstest(slopes / (2 * np.pi) * 1e9, "uniform", (-100, 200)).pvalue > 0.01
    assert stats.kstest(phases % (2 * np.pi), "uniform", (0, 2 * np.pi)).pvalue > 0.01
    assert real["distance"] == pytest.approx(clean["distance"])


def test_gain_control_hides_the_power(frames, play):
    assert powers(frames(gain_control=True)) == pytest.approx(1)
    assert errors(play("spoofing", "power", eval_steps=20, gain_control=True)[1]) == 1


@pytest.mark.parametrize("share", [0, 0.2])
def test_bob_learns_only_of_the_frames_that_he_checks(share):
    checked = []
    with gymnasium.make("netduel/spoofing", decision="frames", checked_share=share) as env:
        seen, _ = env.reset(seed=1)
        for step in range(60):
            accept = np.arange(30) % 3 == step % 3
            following, earned, _, _, info = env.step(accept)
            mask, labels = info["feedback"]["checked"], info["feedback"]["authentic"]
            is_alices = np.mean(seen[1:] ** 2, axis=(1, 2, 3)) < 3  # Eve arrives 13 dB above her
            assert (labels == is_alices[mask]).all() and info["feedback"]["distances"].size == sum(
                mask
            )
            assert info["false_alarms"] == sum(is_alices & ~accept)
            paid = np.where(is_alices, np.where(accept, 6, -4), np.where(accept, -6, 9))[mask]
            assert earned == pytest.approx(paid.mean() if mask.any() else 0)
            assert (following[0] == seen[np.r_[True, mask & is_alices]][-1]).all()
            seen = following
            checked += mask.tolist()
    assert np.mean(checked) == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize("rate", [0.01, 0.1])
@pytest.mark.parametrize("attack_rate", [0, 0.4])
def test_robust_holds_its_false_alarm_rate_with_and_without_eve(play, rate, attack_rate):
    values = {"agent.false_alarm_rate": rate, "attack_rate": attack_rate}
    metrics = play("spoofing", "robust", 100, 800, **values)[1]["metrics"]["eval"]
    assert metrics["false_alarm_rate"] == pytest.approx(rate, rel=0.4)
    assert not metrics["miss_rate"]


def test_robust_needs_no_label_after_enrolment(play):
    assert errors(play("spoofing", "robust", 5, 200, checked_share=0, attacker="matched")[1]) < 0.03


def test_robust_follows_alice_where_the_papers_distance_fails(play):
    values = TASKS["hard"].params | {"max_threshold": 0.1, "attacker": "matched"}
    robust, fixed = (errors(play("spoofing", a, 50, 300, **values)[1]) for a in ("robust", "fixed"))
    assert robust < 0.15 and fixed > 0.6


def test_a_saved_robust_acts_as_the_trained_one_did(play, cli):
    out, record = play("spoofing", "robust", 20, 30, attack_rate=0)
    assert cli("evaluate", out, "--out", out.parent / "again").returncode == 0
    again = netduel.load_runs(out.parent / "again").false_alarm_rate.item()
    assert again == record["metrics"]["eval"]["false_alarm_rate"]


def test_the_example_classifier_learns(play):
    assert errors(play("spoofing", CLASSIFIER, 400, 200)[1]) < 0.25
