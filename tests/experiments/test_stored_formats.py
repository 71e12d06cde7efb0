"""What a release stored must open in every later one. Never regenerate the folders in data/."""

import shutil
from pathlib import Path

import pytest
import torch

import netduel
from netduel.experiments.campaign.rerun import kept_campaign
from netduel.experiments.config import configure
from netduel.experiments.evaluation import plan_evaluation
from netduel.experiments.player import make_players
from netduel.experiments.run import execute
from netduel.experiments.run_folder import load_agent


@pytest.mark.parametrize("name", ["format-1"])
def test_a_stored_campaign_loads_and_its_agent_plays(name, tmp_path):
    stored = shutil.copytree(Path(__file__).parents[1] / "data" / name, tmp_path / name)
    (before,) = netduel.load_runs(stored).success_rate
    assert len(netduel.load_steps(stored)) == 200
    assert kept_campaign(stored).run(stored).reused == 1
    config, saved = plan_evaluation(stored / "mjada" / "seed-1", {}, {}, None, None)
    assert execute(config, tmp_path / "again", **saved)["metrics"]["eval"]["success_rate"] == before


def test_a_stored_dtgr_values_hops_as_torchs_layers_do():
    saved = load_agent(Path(__file__).parents[1] / "data" / "agents" / "dtgr.pt")
    agent = make_players(configure("routing", {}, {}))["defender"].agent
    agent.load_state_dict(saved)
    rows = torch.rand(20, 10, generator=torch.Generator().manual_seed(0))
    expected, weights = rows[:, :5], saved["average"]
    for layer in (0, 2, 4):
        expected = expected.relu() @ weights[f"{layer}.weight"][0] + weights[f"{layer}.bias"][0]
    assert agent.values(rows.numpy()) == pytest.approx(10 * expected.numpy().ravel(), abs=1e-4)
