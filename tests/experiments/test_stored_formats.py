"""What a release stored must open in every later one. Never regenerate the folders in data/."""

import shutil
from pathlib import Path

import pytest

import netduel
from netduel.experiments.campaign.rerun import kept_campaign
from netduel.experiments.run import execute, plan_evaluation


@pytest.mark.parametrize("name", ["format-1"])
def test_a_stored_campaign_loads_and_its_agent_plays(name, tmp_path):
    stored = shutil.copytree(Path(__file__).parents[1] / "data" / name, tmp_path / name)
    (before,) = netduel.load_runs(stored).success_rate
    assert len(netduel.load_steps(stored)) == 200
    assert kept_campaign(stored).run(stored).reused == 1
    config, saved = plan_evaluation(stored / "mjada" / "seed-1", {}, {}, None, None)
    assert execute(config, tmp_path / "again", **saved)["metrics"]["eval"]["success_rate"] == before
