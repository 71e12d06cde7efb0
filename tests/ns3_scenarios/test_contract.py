"""What holds for every scenario."""

import contextlib
from pathlib import Path

import gymnasium
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import netduel
from netduel import registry
from netduel.cli.listing import parameter_rows
from netduel.experiments.config import configure
from netduel.interface import ROLES

DOCS = Path(__file__).parents[2] / "docs" / "scenarios"
WITH_VIEWS = [name for name in registry.SCENARIOS if registry.scenario(name).has_views]


def short(name):
    if name == "leach":  # its default length is only a cap
        return 3
    return max(3, min(registry.scenario(name).eval_steps // 200, 500))


@pytest.mark.parametrize("name", registry.SCENARIOS)
def test_a_seed_fixes_the_steps(play, name):
    runs = [play(name, None, short(name), short(name), seed) for seed in (1, 1, 2)]
    first, same, other = (pd.read_parquet(out / "steps.parquet") for out, _ in runs)
    assert first.equals(same) and not first.equals(other)
    kind = registry.scenario(name)
    assert set(kind.headline) <= runs[0][1]["metrics"]["eval"].keys() & kind.labels.keys()
    assert set(kind.curves) <= set(first) & kind.labels.keys()


@pytest.mark.parametrize("name", registry.SCENARIOS)
def test_every_preset_is_valid(name):
    for agent, preset in registry.presets(name).items():
        for role in filter(preset.playing, ROLES):
            assert configure(name, {role: agent}, {}).agents[role].use == agent


@pytest.mark.parametrize("name", registry.SCENARIOS)
def test_every_parameter_is_explained_and_the_scenario_has_a_page(name):
    assert all(meaning for *_, meaning in parameter_rows(registry.scenario(name).Params))
    assert f"netduel list {name}" in (DOCS / f"{name}.md").read_text()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", WITH_VIEWS)
def test_the_views_pass_their_libraries_checks(name):
    with gymnasium.make(f"netduel/{name}", steps=short(name)) as env:
        check_env(env.unwrapped)
    with contextlib.closing(netduel.parallel_env(name, steps=short(name))) as env:
        parallel_api_test(env, num_cycles=50)
    parallel_seed_test(lambda: netduel.parallel_env(name, steps=short(name)), num_cycles=3)
