"""What holds for every PyTorch learner, on a toy task: name the cue that the observation shows."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from numpy.random import default_rng
from scipy import stats

from netduel.experiments import saved_agents
from netduel.interface import Ask, Outcome, Role
from netduel.py_agents.ddpg import Ddpg
from netduel.py_agents.dqn import Dqn
from netduel.py_agents.dtgr import Dtgr
from netduel.py_agents.mjada import Mjada
from netduel.py_agents.networks import Standardiser
from netduel.py_agents.policies import policy_for
from netduel.py_agents.ppo import Ppo
from netduel.py_agents.rollout import Transition, advantages, successors

CUES, TABLE = spaces.Box(0, 1, (3,)), spaces.Box(0, 1, (3, 2))
ROWS = {"features": slice(2), "columns": {"trust": 1}}
Q = {"learning_rate": 0.01, "warm_up": 32, "update_every": 2, "epsilon_steps": 100}
ON_POLICY = {"learning_rate": 0.01, "rollout": 64, "epochs": 4, "discount": 0.5, "hidden": (16,)}
CASES = {
    "dqn": (Dqn, Role(2, CUES, spaces.Discrete(3)), Q),
    "mjada": (Mjada, Role(2, CUES, spaces.Discrete(3)), Q | {"hidden": 16}),
    "ddpg": (
        Ddpg,
        Role(2, CUES, spaces.Box(-1, 3, (1,))),
        {
            "learning_rate": 0.005,
            "warm_up": 32,
            "random_steps": 99,
            "discount": 0.1,
            "hidden": (32,),
        },
    ),
    "dtgr": (
        Dtgr,
        Role(1, TABLE, spaces.Discrete(3), ROWS),
        {"warm_up": 32, "epsilon": 0.5, "discount": 0.5, "learning_rate": 0.01, "averaging": 0.1},
    ),
    "ppo": (Ppo, Role(2, CUES, spaces.Discrete(3)), ON_POLICY),
    "ppo-masked": (Ppo, Role(1, TABLE, spaces.Discrete(3), ROWS), ON_POLICY),
    "ppo-real": (
        Ppo,
        Role(2, CUES, spaces.Box(-1, 3, (1,))),
        ON_POLICY | {"shared": True, "deviation": 0.3, "discount": 0.1, "learning_rate": 0.005},
    ),
    "ppo-several": (Ppo, Role(1, CUES, spaces.MultiDiscrete([3, 3])), ON_POLICY),
}


def make(name, seed=0, device=None):
    algorithm, role, settings = CASES[name]
    agent = algorithm(role, algorithm.Settings(**settings, device=device), default_rng(seed))
    agent.reset()
    return agent


def play(agent, steps, learn, late=0):
    """The share of right answers. An outcome comes `late` steps after the next observation."""
    rng, role, asks, due, right = default_rng(steps), agent.role, [], [], []
    cues = rng.integers(3, size=(steps + 1, role.nodes))
    for number, own in enumerate(cues):
        seen, mask = np.eye(3, dtype=np.float32)[own], None
        if role.facts:  # a row for each action, one of which is ruled out
            seen, mask = (
                np.stack([seen, np.ones_like(seen)], 2),
                np.arange(3)[None] != (own + 1) % 3,
            )
        asks.append(Ask(number, seen, mask))
    for ask, following, own in zip(asks, asks[1:], cues, strict=False):
        action = agent.act(ask, learn)
        assert ask.mask is None or ask.mask[0, action[0]]
        errors = np.abs(action.reshape(role.nodes, -1) - own[:, None]).max(axis=1)
        right.append(errors < 0.5)
        outcome = Outcome(ask.id, 1.0 - errors, following.observation, following.mask)
        due.append((ask.observation, action, outcome))
        if len(due) > late and learn:
            agent.learn(*due.pop(0))
    return np.mean(right)


@pytest.mark.parametrize("late", [0, 3])
@pytest.mark.parametrize("name", CASES)
def test_it_learns_also_from_late_rewards_and_survives_saving(name, late, tmp_path):
    agent, fresh = make(name), make(name, seed=1)
    play(agent, 700, True, late)
    assert agent.has_learned() and not fresh.has_learned()
    (tmp_path / "agent.pt").write_bytes(saved_agents.pack(agent))
    saved_agents.restore(fresh, tmp_path / "agent.pt")
    agent.reset()
    assert play(fresh, 100, False) == play(agent, 100, False) > 0.97


def fingerprint(name, seed, device=None):
    """The summed sizes of the weights' changes in a short training."""

    def weights(state):
        if isinstance(state, dict):
            return [own for part in state.values() for own in weights(part)]
        return [state.flatten().cpu().clone()] if torch.is_tensor(state) else []

    agent = make(name, seed, device)
    before = torch.cat(weights(agent.state_dict()))
    play(agent, 70, True)
    return (torch.cat(weights(agent.state_dict())) - before).abs().sum().item()


GOLDEN = {
    "dqn": 123.443,
    "mjada": 236.059,
    "ddpg": 23.6158,
    "dtgr": 14.6308,
    "ppo": 143.996,
    "ppo-masked": 199.687,
    "ppo-real": 133.822,
    "ppo-several": 74.7564,
}


@pytest.mark.parametrize("name", CASES)
def test_a_seed_fixes_a_training_and_this_release_has_these_numbers(name):
    """If a change moves one on purpose, the scenarios' studies have to be run again."""
    torch.manual_seed(1)
    first = fingerprint(name, 7)
    torch.manual_seed(2)
    assert first == fingerprint(name, 7) != fingerprint(name, 8)
    assert first == pytest.approx(GOLDEN[name], rel=5e-4)


@pytest.mark.parametrize("name", CASES)
def test_on_a_gpu_it_learns_as_on_the_cpu_and_then_plays_on_either(name, gpu, tmp_path):
    assert fingerprint(name, 7, gpu) == pytest.approx(GOLDEN[name], rel=0.01)
    agent = make(name, device=gpu)
    play(agent, 700, True)
    (tmp_path / "agent.pt").write_bytes(saved_agents.pack(agent))
    for device in ("cpu", gpu):
        fresh = make(name, 1, device)
        saved_agents.restore(fresh, tmp_path / "agent.pt")
        assert play(fresh, 100, False) > 0.97


def test_advantages_are_the_discounted_sums_of_errors_along_each_packets_chain():
    def hop(order, at, to, episode=0):
        return Transition(order, episode, np.array([at]), None, None, None, np.array([to]), None)

    # Two packets, 1 -> 2 -> 3 and 7 -> 8, and then a new episode that happens to begin at 3.
    chain = successors([hop(0, 1, 2), hop(1, 7, 8), hop(2, 2, 3), hop(3, 8, 9), hop(4, 3, 4, 1)])
    assert chain == [2, 3, None, None, None]
    found = advantages(np.array([[1.0, 2, 4, 8, 16]]), np.full((1, 5), 0.5), chain)
    assert found.tolist() == [[3, 6, 4, 8, 16]]


def test_a_policy_draws_with_the_chances_that_it_reports():
    choices, rng = policy_for(spaces.Discrete(4, start=5), 1, 1, "linear"), default_rng(0)
    logits, mask = (
        np.tile([0.0, 1, 9, 2], (20_000, 1)),
        np.tile([True, True, False, True], (20_000, 1)),
    )
    counts = np.bincount(choices.action(choices.sample(logits, mask, rng)) - 5)[[0, 1, 3]]
    arguments = logits[None, :3], np.array([[[0], [1], [3]]]), mask[None, :3]
    chances, entropy = choices.log_probability_and_entropy(*map(torch.tensor, arguments))
    assert stats.chisquare(counts, 20_000 * chances.exp()[0].numpy()).pvalue > 0.01
    assert entropy[0, 0].item() == pytest.approx(stats.entropy(np.exp([0, 1, 2])))

    real = policy_for(
        spaces.Box(np.float32([0, -np.inf]), np.float32([10, np.inf])), 1, 0.1, "linear"
    )
    actions = real.action(real.sample(np.tile(np.float32([0.5, 3]), (20_000, 1)), mask, rng))
    assert [*actions.mean(0), *actions.std(0)] == pytest.approx([7.5, 3, 0.5, 0.1], rel=0.02)


def test_the_standardiser_has_the_moments_of_all_that_it_was_given():
    samples, scale = (
        5 + 3 * torch.randn(2, 90, 4, generator=torch.Generator().manual_seed(0)),
        Standardiser(4),
    )
    for part in samples.split([10, 50, 30], dim=1):
        scale.add(part)
    torch.testing.assert_close(
        scale(samples), torch.tensor(stats.zscore(samples.numpy(), axis=(0, 1)))
    )
