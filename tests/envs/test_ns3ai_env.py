"""ns3-ai's Gym interface, against messages that are encoded by hand."""

import multiprocessing
import struct
import sys

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

import netduel
from netduel.analysis.runs import load_runs
from netduel.bridge.ns3ai.info import read_info

P = b"type.googleapis.com/ns3_ai_gym."
# Known answers, as upstream's own code encodes them.
ACTION_3 = bytes.fromhex("0a3e0801123a0a34") + P + b"DiscreteDataContainer\x12\x02\x08\x03"
STATE = bytes.fromhex("0a46080212420a2f") + P + b"BoxDataContainer"
STATE += bytes.fromhex("120f08031201022a080000803f00000040150000003f")
ACK, STOP, OUT_OF_TIME, GAME_OVER = b"\x08\x01", b"\x10\x01", b"\x18\x01", b"\x18\x01\x20\x01"


def field(number, data):
    size = [len(data)] if len(data) < 128 else [len(data) % 128 + 128, len(data) // 128]
    return bytes([number << 3 | 2, *size]) + data


def node(kind, message, inner, name=b""):
    number = ["Discrete", "Box", "Tuple", "Dict"].index(kind) + 1
    packed = field(1, P + (kind + message).encode()) + field(2, inner)
    return bytes([8, number]) + field(2, packed) + (field(3, name) if name else b"")


def box_space(low, high, dtype, shape, name=b""):
    inner = struct.pack("<BfBfBB", 13, low, 21, high, 24, dtype) + field(4, bytes(shape))
    return node("Box", "Space", inner, name)


def box_data(dtype, shape, data, name=b""):
    inner = bytes([8, dtype]) + field(2, bytes(shape)) + field(2 + dtype, data)
    return node("Box", "DataContainer", inner, name)


def group(kind, message, *elements):
    return node(kind, message, b"".join(field(1, element) for element in elements))


FOUR = node("Discrete", "Space", b"\x08\x04")
INIT = field(1, box_space(0, 5, 3, [2])) + field(2, FOUR)


@pytest.fixture
def replay(peer, tmp_path):
    made = []

    def replay(*messages, status=0):
        settings = {"mode": "replay", "messages": ",".join(map(bytes.hex, messages))}
        options = {"segment_setting": "segment", "log": tmp_path / "log"}
        made.append(netduel.ns3ai_env([peer], settings | {"status": status}, **options))
        return made[-1]

    replay.replies = lambda: [*map(bytes.fromhex, (tmp_path / "log").read_text().split())]
    yield replay
    for env in made:
        env.close()


@pytest.mark.parametrize(("end", "terminated"), [(OUT_OF_TIME, False), (GAME_OVER, True)])
def test_an_episode_matches_the_known_answers(replay, end, terminated):
    env = replay(INIT, STATE, STATE + end)
    assert (env.observation_space, env.action_space) == (spaces.Box(0, 5, (2,)), spaces.Discrete(4))
    assert env.reset()[0].tolist() == [1, 2]
    assert env.step(3)[1:4] == (0.5, terminated, not terminated)
    assert replay.replies() == [ACK, ACTION_3, STOP]
    with pytest.raises(netduel.UserError, match="Reset the environment"):
        env.step(3)


def test_dicts_tuples_and_every_dtype_go_both_ways(replay):
    seen = group(
        "Dict", "Space", box_space(0, 1e12, 2, [2, 2], b"n"), box_space(0, 0, 4, [1], b"x")
    )
    chosen = group("Tuple", "Space", FOUR, box_space(-3, 3, 1, [1]), box_space(0, 1, 4, [1]))
    counts, real = (
        box_data(2, [4], b"\1\2\3\4", b"n"),
        box_data(4, [1], struct.pack("d", 0.1), b"x"),
    )
    state = field(1, group("Dict", "DataContainer", counts, real))
    text = b'{"delay_s": 2.5e-1} node 7, loss=-3|ip=10.1.1.2'
    env = replay(field(1, seen) + field(2, chosen), state, OUT_OF_TIME + field(5, text))
    assert env.observation_space == spaces.Dict(
        n=spaces.Box(0, 2**32 - 1, (2, 2), np.uint32), x=spaces.Box(-np.inf, np.inf, (1,), float)
    )
    observation = env.reset()[0]
    assert (observation["n"].tolist(), observation["x"].tolist()) == ([[1, 2], [3, 4]], [0.1])
    last, *_, info = env.step((2, [-1], [0.5]))
    assert last["x"].tolist() == [0.1]  # the last state had no observation of its own
    assert info == {"delay_s": 0.25, "loss": -3, "info": text.decode()}
    parts = [
        node("Discrete", "DataContainer", b"\x08\x02"),
        box_data(1, [1], b"\xff" * 9 + b"\x01"),
        box_data(3, [1], struct.pack("f", 0.5)),  # a float, as upstream's agent sends for a double
    ]
    assert replay.replies()[1] == field(1, group("Tuple", "DataContainer", *parts))


@pytest.mark.parametrize(
    ("action", "message"), [(4, "outside"), (np.nan, "finite"), (1.5, "whole"), ([1, 2], "shape")]
)
def test_a_bad_action_names_the_step_and_is_not_sent(replay, action, message):
    env = replay(INIT, STATE, STATE, STATE + OUT_OF_TIME)
    env.reset()
    env.step(3)
    with pytest.raises(netduel.UserError, match=f"action at step 1 .*{message}"):
        env.step(action)
    env.step(3)
    assert replay.replies() == [ACK, ACTION_3, ACTION_3, STOP]


def test_an_action_over_the_limit_is_refused(replay):
    env = replay(field(1, box_space(0, 5, 3, [2])) + field(2, box_space(0, 1, 3, [100, 3])), STATE)
    env.reset()
    with pytest.raises(netduel.UserError, match="limit of 1024"):
        env.step(np.zeros((100, 3)))


@pytest.mark.parametrize(
    ("messages", "status", "cause"),
    [
        ([INIT, STATE, STATE + OUT_OF_TIME], 7, "exited with status 7"),
        ([INIT, STATE], 0, "without NotifySimulationEnd"),
        ([INIT, STATE, bytes(1025)], 0, "1025 bytes, over the limit of 1024"),
        ([INIT, b"\xff\xff"], 0, "other than the Gym interface's"),
        ([field(1, FOUR)], 0, "lacks a space"),
        ([INIT, STATE, field(5, b"busy")], 0, "sent no observation at step 1"),
        ([INIT, STATE, field(1, box_data(3, [3], bytes(12)))], 0, "3 numbers for the 2 of Box"),
        ([INIT, field(1, node("Discrete", "DataContainer", b""))], 0, "a Discrete for the space"),
    ],
)
def test_a_failure_is_an_error_with_its_cause(replay, messages, status, cause):
    with pytest.raises(netduel.SimulatorError, match=cause):
        env = replay(*messages, status=status)
        env.reset()
        env.step(0)


def test_values_outside_the_bounds_pass_and_are_reported_once(replay, caplog):
    beyond = field(1, box_data(3, [2], struct.pack("2f", 1, 99)))
    env = replay(INIT, STATE, beyond, beyond, STATE + OUT_OF_TIME)
    env.reset()
    assert not caplog.records
    assert [env.step(0)[0].tolist() for _ in range(2)] == [[1, 99]] * 2
    assert ["outside the bounds" in record.message for record in caplog.records] == [True]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ('{"a":{"sinr":3},"b":{"sinr":9}}', {"a_sinr": 3, "b_sinr": 9}),
        ('{"flows":[{"d":1},{"d":2}],"ok":true}', {"flows_0_d": 1, "flows_1_d": 2}),
        ("a.delay=1 b.delay=2", {"a_delay": 1, "b_delay": 2}),
        (
            "tx-bytes: 1, rx-bytes: 2, q[0]=3 q[1].len=4",
            {"tx_bytes": 1, "rx_bytes": 2, "q_0": 3, "q_1_len": 4},
        ),
        ("node=0 delay=5|node=1 delay=6", {"node_0": 0, "node_1": 1, "delay_0": 5, "delay_1": 6}),
        ("42", {}),
    ],
)
def test_no_number_of_the_info_replaces_another(text, numbers):
    assert read_info(text.encode()) == numbers | {"info": text}


def test_a_fork_starts_a_program_of_its_own(peer):
    env = netduel.ns3ai_env([peer], {"mode": "guess", "steps": 9}, segment_setting="segment")
    first = env.reset(seed=3)[0]
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(0 if env.reset(seed=3)[0] == first else 1)
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0 and env.step(first)[1] == 1
    env.close()


def test_seeds_and_settings_reach_every_episode(peer):
    def episode(seed):
        seen, over = [env.reset(seed=seed)[0]], False
        while not over:
            observation, reward, _, over, _ = env.step(seen[-1])
            assert reward == 1
            seen.append(observation)
        return seen

    with netduel.ns3ai_env([peer], {"mode": "guess", "steps": 12}) as env:
        check_env(env, skip_render_check=True)  # which also abandons episodes
        first, following, other, again, following_again = map(episode, (1, None, 2, 1, None))
    assert len(first) == 13
    assert (first, following) == (again, following_again)
    assert other != first != following


MAKER = """
from pathlib import Path
import netduel

def make(program: Path, fixed=False):
    settings = {"mode": "guess", "steps": 50} | ({"run": 1} if fixed else {})
    return netduel.ns3ai_env([program], settings)

make.headline = ["final_hits"]

class Copy(netduel.Agent):
    def act(self, ask, explore):
        return ask.observation.argmax(axis=1)
"""
CAMPAIGN = """
scenario = "guess.py:make"
agents = ["guess.py:Copy", "random"]
seeds = 2
steps = 0
eval_steps = 100
[set]
program = "{program}"
fixed = {fixed}
"""


def test_a_campaign_over_a_program_runs_through_to_a_report(peer, cli, tmp_path):
    (tmp_path / "guess.py").write_text(MAKER)
    (tmp_path / "c.toml").write_text(CAMPAIGN.format(program=peer, fixed="false"))
    for command in (["campaign", "c.toml", "--out", "out", "--jobs", 2], ["report", "out"]):
        done = cli(*command)
        assert done.returncode == 0, done.stdout + done.stderr
    runs = load_runs(tmp_path / "out")
    assert runs[runs.agent != "random"].final_hits.tolist() == [50, 50]
    assert runs[runs.agent == "random"].final_hits.between(4, 22).all()  # 12.5 on average
    assert "final_hits" in (tmp_path / "out/tables/guess-comparison.csv").read_text()


def test_a_campaign_over_a_program_with_its_own_seed_stops(peer, cli, tmp_path):
    (tmp_path / "guess.py").write_text(MAKER)
    (tmp_path / "c.toml").write_text(CAMPAIGN.format(program=peer, fixed="true"))
    done = cli("campaign", "c.toml", "--out", "out")
    assert done.returncode == 2
    assert "seeds 1 and 2 give identical trajectories" in done.stderr
    assert not (tmp_path / "out").exists()
