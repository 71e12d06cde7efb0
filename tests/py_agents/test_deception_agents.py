"""The deception agents, in stages drawn from the game's model."""

import numpy as np
import pytest

from netduel.experiments import saved_agents
from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import Ask, Outcome, UserError

SPATIAL = {"examine_s": 3, "decoy_delay_s": 0.05, "decoys": 15, "choose_decoys": True}


def make(name, **values):
    loaded = LoadedRun(resolve("deception", Request({"defender": name}, values, 1001)))
    agent = loaded.players()["defender"].agent
    agent.judged_by = loaded.roles()["defender"].withheld["model"]["game"]
    return agent


def ask(agent, stage):
    return Ask(0, np.float32([[agent.role.facts["attack_rates"][stage]]]), truth=stage)


def policy(agent):
    actions = np.concatenate([agent.act(ask(agent, stage), False) for stage in range(8)])
    assert all(agent.role.action_space.contains(row) for row in actions.astype(np.float32))
    return actions


def gap(agent):
    game = agent.judged_by
    return game.gap(game.score(np.column_stack([policy(agent), [3] * 8])))


def train_coupled(agent, steps):
    game, rng, stage = agent.judged_by, np.random.default_rng(0), 0
    for step in range(steps):
        stage = step // 20 % 8 if step % 20 == 0 else stage
        asked = ask(agent, stage)
        action = agent.act(asked, True)
        reward = game.utility(stage, action[0], 3)
        hit = rng.random() > game.share(stage, action[0, 0], 3)
        stage = min(stage + 1, 7) if hit else max(stage - 1, 0)
        agent.learn(asked.observation, action, Outcome(0, reward, ask(agent, stage).observation))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("oracle", 0), ("myopic", 0.163), ("best-fixed", 0.179), ("scaled", 0.030)],
)
def test_the_rules_gaps(name, expected):
    assert gap(make(name, transitions="coupled")) == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(("name", "steps"), [("ddpg", 2000), ("q-learning", 5000)])
def test_a_learner_looks_further_than_myopic_and_survives_saving(name, steps, tmp_path):
    agent, fresh = (make(name, transitions="coupled") for _ in range(2))
    train_coupled(agent, steps)
    assert gap(agent) < 0.08 < gap(fresh)
    (tmp_path / "agent.pt").write_bytes(saved_agents.pack(agent))
    saved_agents.restore(fresh, tmp_path / "agent.pt")
    assert (policy(fresh) == policy(agent)).all()


@pytest.mark.parametrize("name", ["ddpg", "q-learning"])
def test_a_learner_records_the_action_behind_its_exploration(name):
    agent = make(name, **SPATIAL)
    best = policy(agent)[2].tolist()
    assert agent.act(ask(agent, 2), True)[0].tolist() != best
    assert agent.series() == {"greedy_period_s": best[0], "greedy_decoys": best[1]}


@pytest.mark.parametrize(
    ("name", "period_s"), [("ddpg", 10), ("ddpg-linear", 50.5), ("random", 10)]
)
def test_the_middle_of_each_scale(name, period_s):
    agent = make(name, **SPATIAL)
    actions = np.concatenate([agent.act(ask(agent, 0), True) for _ in range(2000)])
    assert np.median(actions[:, 0]) == pytest.approx(period_s, rel=0.15)
    assert actions[:, 1].mean() == pytest.approx(7.5, abs=0.4)


def test_the_oracle_takes_decoys_only_against_a_fast_attacker():
    assert policy(make("oracle", **SPATIAL))[:, 1].tolist() == [0] * 3 + [15] * 5
    assert not policy(make("oracle", **SPATIAL | {"examine_s": 0}))[:, 1].any()


def test_a_rule_says_when_it_has_no_model():
    with pytest.raises(UserError, match="needs the game's model"):
        make("myopic", scanner="sweep", examine_s=1)
