import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest

import netduel

NOISY = {"steps": 300, "jammer": "random", "layout": "field", "fading_m": 1}


def episode(env, seed, options=None):
    seen = [env.reset(seed=seed, options=options)[0]]
    for slot in range(300):
        observation, _, terminated, truncated, _ = env.step([1 + slot % 6, 3])
        assert (terminated, truncated) == (False, slot == 299)
        seen.append(observation)
    return np.array(seen)


def test_eight_environments_at_once_match_their_solo_runs():
    with gymnasium.make("netduel/jamming", **NOISY) as env:
        solo = [episode(env, seed) for seed in range(8)]
    envs = [gymnasium.make("netduel/jamming", **NOISY) for _ in solo]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(episode, envs, range(8)))
    for env in envs:
        env.close()
    assert np.array_equal(solo, together)
    assert len({run.tobytes() for run in solo}) == 8


def test_a_reset_without_a_seed_continues_the_sequence():
    with gymnasium.make("netduel/jamming", **NOISY) as env:
        first, second, again, next_again = (episode(env, seed) for seed in (5, None, 5, None))
    assert np.array_equal([first, second], [again, next_again])
    assert not np.array_equal(first, second)


def test_it_works_in_vector_workers():
    envs = gymnasium.make_vec("netduel/jamming", 2, "async", {"context": "spawn"}, jammed=0)
    envs.reset(seed=1)
    assert envs.step(np.array([[1, 2], [3, 3]]))[1].tolist() == [1, 0]
    envs.close()


@pytest.mark.parametrize(
    ("action", "message"),
    [([1], "shape"), ([1, 7], "outside"), ([-1, 1], "outside"), ([1, np.nan], "whole numbers")],
)
def test_a_bad_action_never_reaches_the_simulator(action, message):
    with gymnasium.make("netduel/jamming", disable_env_checker=True, jammed=0) as env:
        env.reset()
        with pytest.raises(netduel.UserError, match=message):
            env.step(action)
        assert env.step([1, 2])[1] == 1


def test_a_bad_action_names_the_node_and_the_step():
    env = netduel.parallel_env("jamming")
    env.reset()
    env.step({"defender_0": 1, "defender_1": 2})
    for action in (7, np.nan, [1, 2]):
        with pytest.raises(netduel.UserError, match="Agent 'defender_1', step 1 of the episode"):
            env.step({"defender_0": 1, "defender_1": action})
    with pytest.raises(netduel.UserError, match=r"Step 1 .* defender_1 has no action"):
        env.step({"defender_0": 1})
    env.close()


def test_a_named_attacker_plays_as_the_caller_would():
    def rewards(attacker, action):
        env = netduel.parallel_env("intrusion", 500, attacker)
        env.reset(seed=1)
        ones = {agent: np.ones(env.action_space(agent).shape, np.int8) for agent in env.agents}
        actions = ones | {agent: ones[agent] * action for agent in ones if "attacker" in agent}
        earned = [env.step(actions)[1]["defender_0"] for _ in iter(lambda: env.agents, [])]
        env.close()
        return earned

    assert rewards("always", None) == rewards(True, 1) != rewards(True, 0) == rewards("never", None)


def test_options_of_a_reset_are_parameters_for_that_episode():
    with gymnasium.make("netduel/jamming", **NOISY) as env:
        expected = episode(env, 3)
    with gymnasium.make("netduel/jamming", **NOISY | {"jammer": "sweep"}) as env:
        usual = episode(env, 3)
        assert np.array_equal(episode(env, 3, {"jammer": "random"}), expected)
        assert np.array_equal(episode(env, 3), usual) and not np.array_equal(usual, expected)
    env = netduel.parallel_env("jamming")
    for options, message in [
        ({"jamer": "random"}, "Did you mean 'jammer'"),
        ({"users": 3}, "the spaces would change"),
        ({"field_m": 3}, "has no effect"),
        ({"ns3::SpectrumChannel::MaxLossDb": 3}, "cannot change ns-3's attributes"),
    ]:
        with pytest.raises(netduel.UserError, match=message):
            env.reset(options=options)
    env.reset(options={"jammed": 6})
    assert set(env.step({"defender_0": 1, "defender_1": 2})[1].values()) == {0}
    env.close()


FORKED = """
import multiprocessing, gymnasium, netduel

env = gymnasium.make("netduel/jamming", jammer="random", steps=300)

def play(seed):
    env.reset(seed=seed)
    return sum(env.step([1, 2])[1] for _ in range(300))

serial = [play(seed) for seed in (1, 2, 3, 4)]
env.reset(seed=1)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(play, (1, 2, 3, 4)) == serial and len(set(serial)) > 1
assert sum(env.step([1, 2])[1] for _ in range(300)) == serial[0]
"""


def test_forks_of_a_used_environment_give_the_serial_numbers():
    subprocess.run([sys.executable, "-c", FORKED], check=True, timeout=120)


def test_a_python_without_linuxs_newer_calls_will_do():
    lacking = "import os\nfor name in ('memfd_create', 'pidfd_open'): vars(os).pop(name, None)\n"
    subprocess.run([sys.executable, "-c", lacking + FORKED], check=True, timeout=120)


def test_a_length_is_a_whole_number_of_any_type():
    with gymnasium.make("netduel/jamming", steps=2e0) as env:
        env.reset(seed=1)
        assert [env.step([1, 2])[3] for _ in range(2)] == [False, True]
    for steps in (1.5, "9", float("inf"), float("nan")):
        with pytest.raises(netduel.UserError, match="steps must be a whole number"):
            gymnasium.make("netduel/jamming", steps=steps)
