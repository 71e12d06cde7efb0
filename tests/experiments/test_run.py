import json

import pandas as pd
import pytest
import torch

from netduel.experiments.execution import execute
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.experiments.validation import parse_assignments
from netduel.interface import UserError
from netduel.store.record import read_run

AGENT = """
import numpy as np
import netduel
from where import CHANNEL

class Mine(netduel.Agent):
    def act(self, ask, explore):
        assert ask.truth is None
        return np.full(self.role.nodes, CHANNEL if ask.id < 3 else 99)
"""


def evaluate(source, out, **values):
    return execute(plan_evaluation(read_run(source), values=values), out)


@pytest.mark.parametrize("agent", ["mjada", "follow", "random"])
def test_evaluate_repeats_a_runs_metrics(play, tmp_path, agent):
    out, record = play("jamming", agent, 300, 300, seed=4, jammer="random")
    again = evaluate(out, tmp_path / "again")
    assert again.metrics == {"eval": record["metrics"]["eval"]}
    elsewhere = evaluate(tmp_path / "again", tmp_path / "elsewhere", jammed=6)
    assert elsewhere.metrics["eval"]["success_rate"] == 0


def test_evaluation_meets_other_draws_than_training(play):
    out, _ = play("jamming", "oracle", 100, 100, jammer="random")
    steps = pd.read_parquet(out / "steps.parquet")
    assert steps.clock.tolist() == [*range(1, 101)] * 2
    assert steps.success[:100].tolist() != steps.success[100:].tolist()


def test_a_saved_agent_that_cannot_be_used_is_refused(play, tmp_path):
    out, _ = play("jamming", "dqn", 100, 10)
    with pytest.raises(UserError, match="users would change"):
        evaluate(out, tmp_path / "a", users=3)
    torch.save({"network": {}}, out / "defender.pt")
    with pytest.raises(UserError, match="does not fit this agent"):
        evaluate(out, tmp_path / "a")
    torch.save({"network": tmp_path}, out / "defender.pt")
    with pytest.raises(UserError, match="more than tensors"):
        evaluate(out, tmp_path / "a")
    (out / "defender.pt").unlink()
    with pytest.raises(UserError, match="is missing"):
        evaluate(out, tmp_path / "a")
    (out / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="newer netduel"):
        evaluate(out, tmp_path / "a")
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("usres=2", "Unknown parameter 'usres'. Did you mean 'users'"),
        ("users=0", "must be from 1 to 100"),
        ("users=2.5", "'users' cannot be 2.5"),
        ("users=true", "'users' cannot be true"),
        ("jammed=7", r"from 0 to channels \(6\)"),
        ("jammer=swep", "one of sweep, reverse-sweep"),
        ("fading_m=NaN", "'fading_m' cannot be nan"),
        ("agent.learning_rat=1", "Did you mean 'learning_rate'"),
        ("agent.discount=1", "at least 0 and below 1"),
        ("attacker.x=1", "no agent plays it"),
        ("users", "NAME=VALUE"),
        ("ns3::Nope::X=1", "no class ns3::Nope"),
        ("ns3::SpectrumChannel::MaxLoss=1", "has: MaxLossDb"),
        ("ns3::SpectrumChannel::MaxLossDb=high", "cannot be set to 'high'"),
        ("ns3::Jammer::TxPower=3", "sets ns3::Jammer::TxPower itself"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(play, tmp_path, assignment, message):
    with pytest.raises(UserError, match=message):
        play("jamming", "mjada", 100, 5, **parse_assignments([assignment]))
    assert not list(tmp_path.iterdir())


def test_users_agents_keep_their_own_helpers_and_answer_for_bad_actions(play, tmp_path):
    for channel, silent in [(0, 1), (1, 0)]:
        folder = tmp_path / f"code-{channel}"
        folder.mkdir()
        (folder / "mine.py").write_text(AGENT)
        (folder / "where.py").write_text(f"CHANNEL = {channel}")
        _, record = play("jamming", f"{folder}/mine.py:Mine", eval_steps=3)
        assert record["metrics"]["eval"]["silent_share"] == silent
        assert [*record["config"]["code"]["defender"]["files"]] == ["mine.py", "where.py"]
    with pytest.raises(UserError, match=r"Agent 'Mine', step 3 of eval: .*\[99 99\] is outside"):
        play("jamming", f"{folder}/mine.py:Mine", eval_steps=5)


def test_a_folder_that_fills_during_the_run_loses_nothing(tmp_path):
    def occupy(phase, done, status):
        (tmp_path / "out").mkdir(exist_ok=True)
        (tmp_path / "out" / "theirs").touch()

    spec = resolve("jamming", Request({"defender": "random"}, {}, 1, 0, 5))
    with pytest.raises(UserError, match="This result is in"):
        execute(spec, tmp_path / "out", occupy)
    assert sorted(path.name for path in tmp_path.glob("out*/*")) == [
        "run.json",
        "steps.parquet",
        "theirs",
    ]


def test_an_agent_cannot_change_the_recorded_reward(play, tmp_path):
    source = """
import netduel
class Shaping(netduel.Agent):
    act = lambda *_: [1, 2]
    series = lambda self: {"reward": 99}
    def observe(self, observation, action, outcome):
        outcome.reward -= 0.5
"""
    (tmp_path / "mine.py").write_text(source)
    steps = pd.read_parquet(
        play("jamming", f"{tmp_path}/mine.py:Shaping", 9, 9)[0] / "steps.parquet"
    )
    assert steps["defender.reward"].equals(steps.success) and set(steps["defender.own_reward"]) == {
        99
    }


@pytest.mark.parametrize(
    ("scenario", "fact", "small"),
    [("deception", "game", {"stage_s": 10}), ("intrusion", "equilibrium", {"nodes": 25})],
)
def test_only_an_agent_that_says_so_is_given_the_model(
    play, table, tmp_path, scenario, fact, small
):
    source = f"""
import netduel
class Mine(netduel.Agent):
    def act(self, ask, explore):
        assert not self.role.withheld and self.role.facts["{fact}"]
        return [[1.0]]
class Honest(Mine):
    given = ("model",)
"""
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(UserError, match=rf"'{fact}'.* given = \(\"model\",\)"):
        play(scenario, f"{tmp_path}/mine.py:Mine", 0, 2, **small)
    (row,) = table(play(scenario, f"{tmp_path}/mine.py:Honest", 0, 2, **small)[0])
    assert row["agent"] == "Honest (given the model)"
