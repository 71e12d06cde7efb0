import contextlib
import itertools
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netduel
from netduel import registry
from netduel.experiments.loading import find_scenario
from netduel.interface import AtLeast, Phase, UserError
from netduel.ns3_scenarios.jamming import slots_to_reach


def slots(count, choose=None, **params):
    """Plays random actions, silence included. Yields them with what each user saw and earned."""
    rng = np.random.default_rng(0)
    with contextlib.closing(netduel.parallel_env("jamming", steps=count, **params)) as env:
        env.reset(seed=1)
        users, channels = env.possible_agents, env.action_space("defender_0").n - 1
        for slot in range(count):
            action = (
                np.array(choose(slot)) if choose else rng.integers(channels + 1, size=len(users))
            )
            seen, reward, *_ = env.step(dict(zip(users, action, strict=True)))
            seen = np.array([seen[user] for user in users])
            assert (seen[:, : channels + 1].argmax(axis=1) == action).all()
            yield action, seen[:, channels + 1 : -1] == 0, np.array([reward[u] for u in users])


def within_four_errors(measured, expected, trials):
    return abs(measured - expected) < 4 * np.sqrt(expected * (1 - expected) / trials)


@pytest.mark.parametrize(
    ("users", "channels", "jammed", "jammer"),
    [(2, 6, 2, "sweep"), (2, 6, 3, "random"), (10, 20, 2, "sweep"), (3, 8, 1, "reactive")],
)
def test_the_random_agent_matches_the_closed_form(play, users, channels, jammed, jammer):
    count = 8000 // users
    params = {"users": users, "channels": channels, "jammed": jammed, "jammer": jammer}
    metrics = play("jamming", "random", eval_steps=count, **params)[1]["metrics"]["eval"]
    clear, alone = 1 - jammed / channels, (1 - 1 / channels) ** (users - 1)
    # A collision fails two sends at once, which about halves the independent trials.
    assert within_four_errors(metrics["success_rate"], clear * alone, 4000)
    assert within_four_errors(metrics["jammed_share"], 1 - clear, 4000)
    assert within_four_errors(metrics["collision_share"], clear * (1 - alone), 4000)
    assert metrics["faded_share"] == metrics["silent_share"] == 0


@pytest.mark.parametrize(
    ("first_jammed", "params"),
    [
        (lambda t: 2 * t, {}),
        (lambda t: 2 * t, {"sensing": "all", "users": 4}),
        (lambda t: 2 * t, {"users": 10, "channels": 20}),
        (lambda t: 2 * t, {"users": 10, "channels": 20, "sensing": "all"}),
        (lambda t: 2 * (t // 2), {"jammer": "slow-sweep"}),
        (
            lambda t: -2 * t if t // 50 % 2 else 2 * t,
            {"second_jammer": "reverse-sweep", "change_every": 50},
        ),
    ],
)
def test_ns3_agrees_with_the_slot_rule_send_for_send(first_jammed, params):
    for slot, (action, busy, reward) in enumerate(slots(500, **params)):
        channels = busy.shape[1]
        jammed = (np.arange(channels) - first_jammed(slot)) % channels < 2
        senders = np.bincount(action, minlength=channels + 1)[1:]
        clear = np.concatenate([[False], (senders == 1) & ~jammed])
        assert (reward == clear[action]).all()
        assert (busy == (jammed | (senders > 0) if "sensing" in params else jammed)).all()


def test_the_reactive_jammer_goes_where_it_last_heard_traffic():
    heard = None
    for action, busy, _ in slots(200, users=1, jammed=1, jammer="reactive"):
        assert heard is None or np.flatnonzero(busy[0]).tolist() == [heard]
        heard = action[0] - 1 if action[0] else heard


def test_sensing_errors_are_gaussian_in_decibels():
    runs = slots(2000, jammed=6, sensing_threshold_dbm=-65, sensing_error_db=5)
    busy = np.array([busy for _, busy, _ in runs])
    assert within_four_errors(busy.mean(), stats.norm.cdf(1), busy.size)  # it arrives at -60 dBm


def test_path_loss_and_rayleigh_fading_set_what_is_sensed():
    # 100 m at exponent 2 is 80.2 dB, so the jammer's mean power is 3 dB above the threshold.
    field = {"layout": "field", "positions": [[0, 0], [1, 0], [100, 0]], "path_loss_exponent": 2}
    runs = slots(2000, users=1, jammed=6, fading_m=1, sensing_threshold_dbm=-83.3, **field)
    busy = np.array([busy for _, busy, _ in runs])
    assert within_four_errors(busy.mean(), np.exp(-0.5), busy.size)


@pytest.mark.parametrize(("margin_db", "low", "high"), [(-10, 1, 1), (1, 0.3, 0.8), (6, 0, 0)])
def test_the_phy_decides_whether_a_jammed_frame_survives(margin_db, low, high):
    runs = slots(400, lambda t: [1], users=1, jammed=6, jammer_power_dbm=margin_db - 10)
    assert low <= np.mean([reward for *_, reward in runs]) <= high


def on_one_channel(count, pairs, **params):
    """Each user's share of ACKs, with the jammer far away."""
    field = {"layout": "field", "positions": [*itertools.chain(*pairs), [9000, 9000]]}
    runs = slots(count, lambda t: [1] * len(pairs), users=len(pairs), **field, **params)
    return np.mean([reward for *_, reward in runs], axis=0)


def test_distant_pairs_share_a_channel():
    assert on_one_channel(200, [([0, 0], [-1, 0]), ([200, 0], [201, 0])]).tolist() == [1, 1]


@pytest.mark.parametrize("order", [1, -1])
def test_the_stronger_frame_wins_whatever_its_users_number(order):
    near, far = ([0, 2], [0, 0]), ([20, 0], [1, 0])
    assert on_one_channel(50, [near, far][::order])[::order].tolist() == [1, 0]


def test_nobody_counts_the_ack_of_another_pair():
    pairs = {"layout": "field", "positions": [[20, 0], [21, 0], [0, 0], [5000, 0], [9000, 9000]]}
    # The second user's pauses bring every difference between two counters about.
    runs = slots(800, lambda t: [1, t % 3 > 0], **pairs)
    assert np.sum([reward for *_, reward in runs], axis=0).tolist() == [800, 0]


@pytest.mark.parametrize("fading", [{}, {"fading_m": 1}])
def test_the_users_of_a_symmetric_layout_fare_alike(fading):
    turns = np.exp(2j * np.pi * np.arange(3) / 3)
    # Without fading, all receivers stand in the middle, so that every contest is a tie.
    ends = [(20 * turn, 5 * turn * bool(fading)) for turn in turns]
    pairs = [[[point.real, point.imag] for point in pair] for pair in ends[: 3 if fading else 2]]
    shares = on_one_channel(1500, pairs, **fading)
    assert shares.min() > 0.1
    assert all(within_four_errors(share, shares.mean(), 1500) for share in shares)


def test_a_radio_that_hears_one_channel_learns_nothing_of_the_others():
    for slot, (action, busy, _) in enumerate(slots(200, sensing="one")):
        free = (np.arange(6) - 2 * slot) % 6 >= 2
        assert (~busy == (free & (np.arange(1, 7) == action[:, None]))).all()


def test_runs_keep_the_earlier_version_only_where_its_results_hold(play):
    versions = [
        play("jamming", "random", 0, 5, **params)[1]["scenario"]["version"]
        for params in ({"users": 3}, {"fading_m": 1}, {"cross_loss_db": 70})
    ]
    assert versions == [1, 2, 2]


def test_only_a_change_of_channel_costs():
    actions = [3, 3, 0, 3, 4, 0, 5]
    runs = slots(7, lambda t: [actions[t]], users=1, jammed=0, switch_cost=0.25)
    assert [reward[0] for *_, reward in runs] == [1, 1, 0, 1, 0.75, 0, 0.75]


def test_slots_to_target():
    assert slots_to_reach(np.r_[np.zeros(1000), np.ones(500)], 0.9) == 1180
    assert slots_to_reach(np.r_[np.zeros(99_900), np.ones(500)], 0.9) == 100_080
    never = slots_to_reach(np.full(300, 0.5), 0.9)
    assert isinstance(never, AtLeast) and never == 300


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_tshark_finds_a_frame_for_each_send_and_an_ack_for_each_success(play):
    out, record = play("jamming", "random", eval_steps=300, pcap=True)
    command = ["tshark", "-r", out / "eval.pcap", "-T", "fields"]
    fields = ["-e", "wpan.frame_type", "-e", "wpan.fcs_ok", "-e", "_ws.malformed"]
    lines = subprocess.check_output(command + fields, text=True).splitlines()
    frames = [
        (int(kind, 0), ok in ("1", "True"), bad) for kind, ok, bad in (x.split("\t") for x in lines)
    ]
    acks = round(600 * record["metrics"]["eval"]["success_rate"])
    assert sorted(frames) == [(1, True, "")] * 600 + [(2, True, "")] * acks
    plain, _ = play("jamming", "random", eval_steps=300)
    assert pd.read_parquet(plain / "steps.parquet").equals(pd.read_parquet(out / "steps.parquet"))


def test_an_ns3_attribute_reaches_the_simulator(play):
    deaf = {"ns3::SingleModelSpectrumChannel::MaxLossDb": 65}
    with pytest.raises(UserError, match="Unknown ns-3 attribute"):
        play("jamming", "oracle", eval_steps=20, **deaf)
    _, record = play("jamming", "oracle", eval_steps=20, **{"ns3::SpectrumChannel::MaxLossDb": 65})
    assert record["metrics"]["eval"]["faded_share"] == 1


def test_golden_result(play):
    """If this changes, raise the scenario's version."""
    hard = {"layout": "field", "fading_m": 1, "sensing_error_db": 10, "second_jammer": "reactive"}
    _, record = play("jamming", "follow", eval_steps=1000, users=3, change_every=300, **hard)
    metrics = record["metrics"]["eval"]
    counts = [round(3000 * metrics[name]) for name in ("success_rate", "jammed_share")]
    assert (record["scenario"]["version"], counts) == (2, [1868, 1027])


def test_a_jamming_agent_jams_what_it_names_and_is_paid_for_what_it_hears():
    rng, scenario = np.random.default_rng(0), registry.scenario("jamming")
    with contextlib.closing(find_scenario("jamming").simulation()) as simulation:
        step = simulation.reset(scenario.Params(jammer="agent"), 1, Phase("eval", False, 300))
        while step.totals is None:
            users, units = rng.integers(7, size=2), rng.integers(6, size=2)
            step = simulation.step({"defender": users, "attacker": units})
            (defence,), (attack,) = step.outcomes["defender"], step.outcomes["attacker"]
            alone = (users > 0) & (users[0] != users[1])
            assert (defence.reward == alone & ~np.isin(users - 1, units)).all()
            assert attack.reward.sum() == len({*units} & {*(users - 1)})
            own, jammed, energy = np.split(attack.next_observation, 3, axis=1)
            assert (own.argmax(axis=1) == units).all()
            assert (jammed == np.isin(range(6), units)).all()
            assert ((energy > 0) == np.isin(range(1, 7), users)).all()


def test_moving_pairs_keep_their_link_and_meet_the_jammer_at_changing_distances():
    field = {"layout": "field", "field_m": 200, "users": 1, "pair_distance_m": 30}
    still, moving = (
        np.array(
            [reward[0] for *_, reward in slots(1500, lambda t: [1], jammed=6, **field, **more)]
        )
        for more in ({}, {"speed_mps": 50})
    )
    by_second = [rewards.reshape(-1, 100).mean(axis=1) for rewards in (still, moving)]
    assert np.ptp(by_second[0]) < 0.2 and np.ptp(by_second[1]) > 0.5
    unjammed = slots(500, lambda t: [1], jammed=0, speed_mps=50, **field)
    assert all(reward[0] for *_, reward in unjammed)
