import copy

import numpy as np
import pytest
import torch
from gymnasium import spaces
from torch import nn

from netduel.interface import Ask, Outcome, Role, UserError
from netduel.py_agents.ddpg import Ddpg, DdpgSettings

CUES = spaces.Box(-1, 1, (2,))
WIDE = spaces.Box(np.float32([0, -10]), np.float32([1, 30]))


def make(actions=WIDE, nodes=1, seed=0, **settings):
    quick = {"hidden": (32, 32), "warm_up": 50, "random_steps": 50, "learning_rate": 0.003}
    chosen = DdpgSettings(**quick | settings)
    return Ddpg(Role(nodes, CUES, actions), chosen, np.random.default_rng(seed))


def aim(agent, steps, learn, place=lambda action: (action - [0.5, 10]) / [0.5, 20]):
    """The action, placed in [-1, 1], should be 0.8 times the cue. Gives the errors."""
    cues = np.random.default_rng(steps).uniform(-1, 1, (steps + 1, agent.role.nodes, 2))
    errors = []
    for t in range(steps):
        action = agent.act(Ask(t, cues[t]), learn)
        assert all(agent.role.action_space.contains(row) for row in action.astype(np.float32))
        errors.append(np.abs(place(action) - 0.8 * cues[t]).mean(axis=1))
        if learn:
            agent.learn(cues[t], action, Outcome(t, -errors[-1], cues[t + 1]))
    return np.array(errors)


@pytest.mark.parametrize("nodes", [1, 3])
def test_it_learns_to_aim_and_survives_saving(nodes, tmp_path):
    agent, fresh = make(nodes=nodes, discount=0.5), make(nodes=nodes, seed=1)
    aim(agent, 1000, True)
    assert aim(agent, 100, False).mean() < 0.1 and aim(fresh, 100, False).mean() > 0.3
    torch.save(agent.state_dict(), tmp_path / "agent.pt")
    fresh.load_state_dict(torch.load(tmp_path / "agent.pt", weights_only=True))
    assert (aim(fresh, 100, False) == aim(agent, 100, False)).all()
    with pytest.raises(RuntimeError, match="size mismatch"):
        make(hidden=(8,)).load_state_dict(agent.state_dict())


def test_it_learns_on_a_log_scale():
    agent = make(spaces.Box(1, 100, (2,)), action_scale="log", discount=0)
    aim(agent, 1000, True, lambda action: np.log10(action) - 1)
    assert aim(agent, 100, False, lambda action: np.log10(action) - 1).mean() < 0.1


def test_a_seed_fixes_what_it_does():
    first, same, other = (aim(make(seed=seed), 120, True) for seed in (1, 1, 2))
    assert (first == same).all() and (first != other).any()


@pytest.mark.parametrize(
    ("discount", "terminal", "sign"), [(0.9, False, 1), (0, False, -1), (0.9, True, -1)]
)
def test_it_pays_now_for_a_later_reward_only_if_it_looks_ahead(discount, terminal, sign):
    agent, seen = make(spaces.Box(-1, 1, (1,)), discount=discount, tau=0.05), np.zeros((1, 2))
    for t in range(500):
        action = agent.act(Ask(t, seen), True)
        following = np.array([[action[0, 0], 0]])
        reward = seen[:, 0] - 0.3 * action[0]
        agent.learn(seen, action, Outcome(t, reward, following, terminal=terminal))
        seen = following
    assert sign * agent.act(Ask(0, seen), False)[0, 0] > 0.9


def as_torch(network):
    layers = []
    for layer in list(network)[::2]:
        weight, bias = layer.weight[0].detach(), layer.bias[0, 0].detach()
        layers += [nn.Linear(*weight.shape), nn.ReLU()]
        layers[-2].load_state_dict({"weight": weight.T, "bias": bias})
    return nn.Sequential(*layers[:-1])


def test_updates_are_those_of_the_papers_algorithm():
    agent = make(warm_up=10**6, tau=0.2)
    aim(agent, 100, True)
    actor, critic = as_torch(agent.actor).append(nn.Tanh()), as_torch(agent.critic)
    old_actor, old_critic = copy.deepcopy(actor), copy.deepcopy(critic)
    adams = {net: torch.optim.Adam(net.parameters(), 0.003) for net in (actor, critic)}

    def gradient_step(net, loss):
        net.zero_grad()
        loss.backward()
        adams[net].step()

    for _ in range(10):
        batch = agent._replay.sample(copy.deepcopy(agent.rng), 32)
        state, action, reward, following, _ = (torch.tensor(column[0]) for column in batch)
        later = old_critic(torch.cat([following, old_actor(following)], 1)).detach()[:, 0]
        value = critic(torch.cat([state, action], 1))[:, 0]
        gradient_step(critic, nn.functional.mse_loss(value, reward + 0.9 * later))
        gradient_step(actor, -critic(torch.cat([state, actor(state)], 1)).mean())
        for old, new in ((old_actor, actor), (old_critic, critic)):
            for target, online in zip(old.parameters(), new.parameters(), strict=True):
                target.data.lerp_(online.data, 0.2)
        agent.update()

    ours = agent.actor, agent.critic, agent.target_actor, agent.target_critic
    for mine, theirs in zip(ours, (actor, critic, old_actor, old_critic), strict=True):
        torch.testing.assert_close(as_torch(mine).state_dict(), theirs.state_dict())


def test_noise_decays_with_updates_to_its_floor():
    agent = make(random_steps=0, noise=0.2, noise_decay=0.5, noise_floor=0.02, learning_rate=1e-9)
    crowd = Ask(0, np.zeros((4000, 2)))
    for steps, deviation in ((49, 0.2), (2, 0.05), (20, 0.02)):
        aim(agent, steps, True)
        assert agent.act(crowd, True)[:, 1].std() == pytest.approx(20 * deviation, rel=0.05)


def test_inputs_can_be_scaled_clipped_and_sorted():
    agent = make(input_centre=0.1, input_scale=0.1, input_limit=1, sort_inputs=True)
    assert agent._state(np.array([[0.5, 0.05]])) == pytest.approx(np.array([[-0.5, 1]]))


@pytest.mark.parametrize(
    ("actions", "settings"),
    [(spaces.Discrete(3), {}), (spaces.Box(0, np.inf, (1,)), {}), (WIDE, {"action_scale": "log"})],
)
def test_actions_that_it_cannot_take_are_refused(actions, settings):
    with pytest.raises(UserError, match="needs"):
        make(actions, **settings)
