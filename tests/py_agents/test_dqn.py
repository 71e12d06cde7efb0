import numpy as np
import pytest
import torch
from gymnasium import spaces
from numpy.random import default_rng

from netduel.interface import Ask, Outcome, Role, UserError
from netduel.py_agents.dqn import Dqn
from netduel.py_agents.lstm import Lstm
from netduel.py_agents.mjada import Mjada
from netduel.py_agents.network import Network, dense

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
    values = agent._online(np.ones((2, 1, 2), np.float32))[:, 0]
    assert values == pytest.approx(np.array([[2, 2], [1, 1]]), abs=0.05)


@pytest.mark.parametrize("memory", [1, 4])
def test_values_and_gradients_are_those_of_torchs_layers_for_each_node(memory):
    network, rng = Network(Lstm(3, 5, 8), *dense(3, 8, 6, 2)), default_rng(0)
    network.draw_weights(rng)
    x, slope = (rng.normal(size=s).astype(np.float32) for s in [(3, 7, memory, 5), (3, 7, 2)])
    values = network(x)
    network.gradient(slope)
    order = np.arange(32).reshape(4, 8)[[0, 1, 3, 2]].ravel()
    for node in range(3):
        lstm = torch.nn.LSTM(5, 8, batch_first=True)
        head = torch.nn.Sequential(torch.nn.Linear(8, 6), torch.nn.ReLU(), torch.nn.Linear(6, 2))
        theirs = [*list(lstm.parameters())[:3], *head.parameters()]

        def ours(kind, node=node):
            arrays = [a[node].T for layer in network.layers for a in getattr(layer, kind).values()]
            return [torch.tensor(a[order] if i < 3 else a) for i, a in enumerate(arrays)]

        lstm.bias_hh_l0.data.zero_()
        for parameter, weights in zip(theirs, ours("weights"), strict=True):
            parameter.data[:] = weights.view_as(parameter)
        expected = head(lstm(torch.tensor(x[node]))[0][:, -1])
        expected.backward(torch.tensor(slope[node]))
        torch.testing.assert_close(torch.tensor(values[node]), expected)
        for parameter, gradient in zip(theirs, ours("gradients"), strict=True):
            torch.testing.assert_close(gradient.view_as(parameter), parameter.grad)


def test_a_replay_that_would_exhaust_memory_is_refused():
    role = Role(100, spaces.Box(0, 1, (66,)), spaces.Discrete(2))
    agent, seen = Dqn(role, Dqn.Settings(replay=10**6), default_rng(0)), np.zeros((100, 66))
    with pytest.raises(UserError, match="would take 51 GB"):
        agent.learn(seen, agent.act(Ask(0, seen), True), Outcome(0, np.zeros(100), seen))
