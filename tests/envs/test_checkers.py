"""The libraries' own checks on every scenario's views, and Stable-Baselines3 on one."""

import contextlib
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import netduel
from netduel import registry

EXAMPLES = Path(__file__).parents[2] / "examples"
KINDS = {name: registry.scenario(name) for name in registry.SCENARIOS}
WITH_VIEWS = [name for name, kind in KINDS.items() if kind.has_views]
WITH_ATTACKER = [
    name
    for name in WITH_VIEWS
    if "attacker" in KINDS[name].handover or "attacker" in KINDS[name](KINDS[name].Params()).roles()
]


def short(name):
    """A small episode of a few decisions. One of intrusion's covers many packets."""
    special = {"intrusion": {"steps": 500}, "leach": {"nodes": 20}}
    return {"steps": 3} | special.get(name, {})


@pytest.mark.parametrize("name", WITH_VIEWS)
def test_the_gymnasium_view_passes_both_checkers(name):
    from stable_baselines3.common import env_checker

    with gymnasium.make(f"netduel/{name}", **short(name)) as env:
        check_env(env.unwrapped, skip_render_check=True)
        env_checker.check_env(env.unwrapped, warn=False)


@pytest.mark.parametrize(
    ("name", "attacker"), [(n, False) for n in WITH_VIEWS] + [(n, True) for n in WITH_ATTACKER]
)
def test_the_pettingzoo_view_passes_the_api_and_seed_tests(name, attacker):
    with contextlib.closing(netduel.parallel_env(name, attacker=attacker, **short(name))) as env:
        sides = {agent.rpartition("_")[0] for agent in env.possible_agents}
        assert sides == ({"defender", "attacker"} if attacker else {"defender"})
        parallel_api_test(env, 20)
        observations, _ = env.reset(seed=1)
        while env.agents:
            assert all(env.observation_space(a).contains(seen) for a, seen in observations.items())
            observations = env.step({a: env.action_space(a).sample() for a in env.agents})[0]
    parallel_seed_test(lambda: netduel.parallel_env(name, attacker=attacker, **short(name)), 3)


def test_the_example_trains_ppo_in_subprocesses_and_it_beats_random(tmp_path, play):
    for name in ("train_ppo.py", "ppo.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
    subprocess.run([sys.executable, tmp_path / "train_ppo.py", "2000"], check=True)
    model = {"agent.model": str(tmp_path / "ppo.zip")}
    _, ppo = play("jamming", f"{tmp_path}/ppo.py:TrainedPpo", 0, 500, **model)
    _, chance = play("jamming", "random", 0, 500)
    rates = [record["metrics"]["eval"]["success_rate"] for record in (ppo, chance)]
    assert rates[0] > rates[1] + 0.1  # the random agent's standard error is under 0.02
