"""Eve as an agent, and jammers on the sensor field."""

import contextlib

import numpy as np
import pandas as pd
import pytest

from netduel import registry
from netduel.experiments.loading import find_scenario
from netduel.interface import Phase, UserError


def spoof(shares, threshold):
    """Yields each step after Eve's first."""
    scenario = registry.scenario("spoofing")
    params = scenario.Params(eve="agent", max_threshold=2)
    with contextlib.closing(find_scenario("spoofing").simulation()) as simulation:
        simulation.reset(params, 1, Phase("eval", False, len(shares)))
        for share in shares:
            yield simulation.step({"defender": [[threshold]], "attacker": [[share]]})


def test_eve_is_paid_for_the_frames_of_her_own_choice():
    shares = [0, 0.8] * 20
    steps = list(spoof(shares, threshold=2))[1:]  # Bob accepts everything
    for step in steps:
        (outcome,), sent = step.outcomes["attacker"], step.series["eve_frames"]
        assert (sent > 0) == (shares[outcome.id] > 0)
        assert outcome.reward == pytest.approx(15 * sent / 30)
    assert [s.asks["attacker"].observation[0, 0] for s in steps[:-1]] == [
        s.series["misses"] for s in steps[:-1]
    ]


def test_eve_cannot_outspend_the_attack_rate():
    sent = np.array([step.series["eve_frames"] for step in spoof([0] * 50 + [0.8] * 150, 0)]) / 30
    assert sent[1:51].sum() == 0
    assert sent[51:101].mean() == pytest.approx(0.8, abs=0.04)  # what she saved
    assert sent[101:].mean() == pytest.approx(0.4, abs=0.04)


def test_an_attacker_trains_even_if_the_defender_does_not(play):
    _, record = play("spoofing", "gap", 5, 5, attacker="ddpg", **{"attacker.warm_up": 1})
    assert [*record["metrics"]] == ["train", "eval"] and record["saved_agents"] == ["attacker"]
    for scripted in (None, "steady"):
        with pytest.raises(UserError, match="Name one with --attacker"):
            play("spoofing", "gap", attacker=scripted, eve="agent")


def test_jammers_silence_a_leach_field_as_far_as_they_cover_it(play):
    def delivery(**jamming):
        _, record = play("leach", "direct", eval_steps=6, nodes=40, message_bytes=32, **jamming)
        return record["metrics"]["eval"]["delivery_ratio"]

    assert delivery() == delivery(jammers=1, jammed=16, jammer_power_dbm=-60) == 1
    assert delivery(jammers=1, jammed=16, jammer_power_dbm=20) == 0
    # A sweep over 4 of 16 channels is on the common one a quarter of the time. A frame and its
    # channel check last a fifth of a 10 ms burst, and fail if they touch one.
    assert delivery(jammers=1, jammed=4, jammer_power_dbm=20) == pytest.approx(0.70, abs=0.05)
    assert delivery(jammers=1, jammer="reactive", jammer_power_dbm=20) == 0


def test_jammers_leave_the_field_itself_as_it_was(play):
    runs = [play("leach", "leach", eval_steps=2, nodes=20, **more) for more in ({}, {"jammers": 3})]
    plain, jammed = (pd.read_csv(out / "eval-nodes.csv")[["x", "y"]] for out, _ in runs)
    assert plain.equals(jammed)
