import numpy as np
import pytest
import torch
from gymnasium import spaces
from numpy.random import default_rng
from torch import nn

from netduel.interface import Ask, Outcome, Role, UserError
from netduel.py_agents.dqn import Dqn
from netduel.py_agents.mjada import Mjada
from netduel.py_agents.networks import LastStep, PerNode, mlp
from netduel.py_agents.stacked import Stacked, join

ROLE = Role(2, spaces.Box(0, 1, (2,)), spaces.Discrete(2))


def make(algorithm, seed=0, **settings):
    quick = {"learning_rate": 0.01, "warm_up": 32, "update_every": 2, "epsilon_steps": 100}
    agent = algorithm(ROLE, algorithm.Settings(**quick | settings), default_rng(seed))
    agent.reset()
    return agent


def name_the_cue(agent, steps, learn, lag=0):
    """Node 0 must name the cue of `lag` steps ago, and node 1 its opposite."""
    cues = default_rng(steps).integers(2, size=steps + 2)
    seen = np.eye(2, dtype=np.float32)[cues][:, None].repeat(2, axis=1)
    rewards = []
    for t in range(1, steps + 1):
        action = agent.act(Ask(t, seen[t]), learn)
        rewards.append((action == [cues[t - lag], 1 - cues[t - lag]]).astype(float))
        if learn:
            agent.learn(seen[t], action, Outcome(t, rewards[-1], seen[t + 1]))
    return np.mean(rewards[4:])


@pytest.mark.parametrize(
    ("algorithm", "lag", "low", "high"), [(Dqn, 0, 1, 1), (Dqn, 1, 0.4, 0.6), (Mjada, 1, 1, 1)]
)
def test_it_learns_what_its_memory_allows_and_survives_saving(algorithm, lag, low, high, tmp_path):
    agent, fresh = make(algorithm), make(algorithm, seed=1)
    name_the_cue(agent, 400, True, lag)
    torch.save(agent.state_dict(), tmp_path / "agent.pt")
    fresh.load_state_dict(torch.load(tmp_path / "agent.pt", weights_only=True))
    assert low <= name_the_cue(fresh, 300, False, lag) <= high


def test_nodes_that_share_a_network_cannot_differ():
    agent = make(Dqn, shared=True)
    name_the_cue(agent, 200, True)
    assert name_the_cue(agent, 100, False) == 0.5


def test_values_converge_to_the_discounted_sum():
    agent, seen = make(Dqn, target_every=20, epsilon_end=1), np.ones((2, 2), np.float32)
    for t in range(600):
        agent.learn(seen, agent.act(Ask(t, seen), True), Outcome(t, np.array([1, 0.5]), seen))
    values = agent.online(torch.ones(2, 1, 2))[:, 0].detach().numpy()
    assert values == pytest.approx(np.array([[2, 2], [1, 1]]), abs=0.05)


class Double(Dqn):
    def loss(self, batch):
        best = self.online(batch.next_observation).argmax(2, keepdim=True)
        later = self.target(batch.next_observation).gather(2, best)[..., 0]
        value = self.online(batch.observation).gather(2, batch.action[..., None])[..., 0]
        return nn.functional.mse_loss(value, batch.reward + batch.discount * later)


class Unusual(Mjada):
    def make_network(self, features, actions):
        layers = [nn.Flatten(), nn.LazyLinear(16), nn.BatchNorm1d(16), nn.ReLU(), nn.Dropout(0.1)]
        return nn.Sequential(*layers, nn.Linear(16, actions))


@pytest.mark.parametrize(("algorithm", "lag"), [(Double, 0), (Unusual, 1)])
def test_another_loss_or_any_ordinary_network_learns(algorithm, lag):
    agent = make(algorithm)
    name_the_cue(agent, 500, True, lag)
    assert name_the_cue(agent, 200, False, lag) == 1


@pytest.mark.parametrize(
    ("member", "value", "message"),
    [
        ("make_network", lambda _, n, m: nn.GRU(n, m), "but this one gives a tuple"),
        ("make_network", lambda _, n, m: nn.Linear(n, 9), r"to \(2, 2\), but this one gives the"),
        ("make_network", lambda _, n, m: nn.Linear(9, m), r"the shape \(2, 2\) to .* fails"),
        ("loss", lambda self, batch: self.online(batch.observation), "must be one number"),
        ("loss", lambda self, batch: self.target(batch.observation).sum(), "has a gradient"),
        ("loss", lambda self, batch: self.online(batch.observation).sum() / 0, "The loss is .*inf"),
    ],
)
def test_a_mistake_in_a_variant_is_named(member, value, message):
    with pytest.raises(UserError, match=message):
        name_the_cue(make(type("Mine", (Dqn,), {member: value})), 50, True)


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("memory", [1, 4])
def test_stacked_networks_have_the_values_and_gradients_of_torchs_own(memory, copies):
    torch.manual_seed(0)
    networks = [
        nn.Sequential(LastStep(nn.LSTM(5, 8, batch_first=True)), *mlp(8, 6, 2))
        for _ in range(copies)
    ]
    stacked, plain = join(networks), PerNode(networks)
    assert isinstance(stacked, Stacked)
    inputs, weights = torch.randn(3, 7, memory, 5), torch.randn(3, 7, 2)
    torch.testing.assert_close(stacked(inputs), plain(inputs))
    for network in networks:  # a stacked LSTM has one bias for torch's two
        network[0].recurrent.bias_hh_l0.requires_grad_(False)
    for network in (stacked, plain):
        (network(inputs) * weights).sum().backward()
        torch.optim.SGD(network.parameters(), 0.1).step()
    torch.testing.assert_close(stacked(inputs), plain(inputs))


def tied():
    layer = nn.Linear(2, 2)
    return nn.Sequential(layer, layer)


def hooked():
    network = mlp(2, 2)
    network[0].register_forward_hook(lambda *passed: 2 * passed[2])
    return network


@pytest.mark.parametrize(
    "network",
    [
        tied,
        hooked,
        lambda: mlp(2, 2).requires_grad_(False),
        lambda: nn.Sequential(nn.Linear(2, 2, bias=False)),
        lambda: nn.Sequential(nn.utils.parametrizations.spectral_norm(nn.Linear(2, 2))),
        lambda: nn.Sequential(LastStep(nn.LSTM(2, 2, 2, batch_first=True))),
    ],
)
def test_a_network_that_stacking_would_change_is_left_as_it_is(network):
    assert isinstance(join([network(), network()]), PerNode)


def test_a_replay_that_would_exhaust_memory_is_refused():
    role = Role(100, spaces.Box(0, 1, (66,)), spaces.Discrete(2))
    agent, seen = Dqn(role, Dqn.Settings(replay=10**6), default_rng(0)), np.zeros((100, 66))
    with pytest.raises(UserError, match="would take 51 GB"):
        agent.learn(seen, agent.act(Ask(0, seen), True), Outcome(0, np.zeros(100), seen))
