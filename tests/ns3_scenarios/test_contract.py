"""What holds for every scenario."""

from pathlib import Path

import pandas as pd
import pytest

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
    assert set(kind.headline) <= runs[0][1]["metrics"]["eval"].keys() & kind.labels.keys()
    assert set(kind.curves) <= set(first) & kind.labels.keys()


@pytest.mark.parametrize("name", registry.SCENARIOS)
def test_every_preset_is_valid(name):
    for agent, preset in registry.presets(name).items():
        for role in filter(preset.playing, ROLES):
            assert resolve(name, Request({role: agent})).agents[role].use == agent


@pytest.mark.parametrize("name", registry.SCENARIOS)
def test_every_parameter_is_explained_and_the_scenario_has_a_page(name):
    assert all(meaning for *_, meaning in parameter_rows(registry.scenario(name).Params))
    assert f"netduel list {name}" in (DOCS / f"{name}.md").read_text()
