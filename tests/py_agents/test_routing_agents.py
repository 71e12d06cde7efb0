import numpy as np
import pytest
import torch

from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import DEFENDER, Ask, Outcome
from netduel.ns3_scenarios.routing import COLUMNS, ROWS, Routing

SCENARIO = Routing(Routing.Params())


def make(name, seed=1, **settings):
    values = {f"agent.{key}": value for key, value in settings.items()}
    agent = (
        LoadedRun(resolve("routing", Request({DEFENDER: name}, values, seed)))
        .players()[DEFENDER]
        .agent
    )
    agent.reset()
    return agent


def ask(**columns):
    count = max(np.size(values) for values in columns.values())
    rows = np.zeros((1, ROWS, len(COLUMNS)), np.float32)
    for name, values in ({"neighbour": np.arange(count) + 1} | columns).items():
        rows[0, :count, COLUMNS.index(name)] = values
    return Ask(1, rows, np.arange(ROWS)[None] < count)


def outcome(ending, trust=1.0, following=None, elapsed=0.002):
    feedback = {"ending": ending, "elapsed_s": elapsed, "expected_hop_s": 0.003}
    seen = (following.observation, following.mask) if following else (None, None)
    return Outcome(1, SCENARIO.reward(ending, trust), *seen, not following, feedback)


@pytest.mark.parametrize(
    ("ending", "discount", "target"),
    [
        ("onward", 0.99, -5.96),
        ("handed_over", 0.99, -2.99),
        ("timeout", 0.99, -22),
        ("dead_end", 0.99, -22),
        ("handed_over", 0.5, -2.5),
    ],
)
def test_dtgr_learns_the_target_of_each_ending(ending, discount, target):
    # The best allowed next hop ends with a reward of -4; a masked one would earn 0.
    agent = make(
        "dtgr",
        warm_up=1,
        update_every=1,
        target_every=20,
        averaging=1,
        learning_rate=0.005,
        discount=discount,
    )
    first, second = ask(trust=0.8), ask(progress=[1, 0, -1], distance=1)
    second.mask[0, 2] = False
    for _ in range(100):
        for row, reward in enumerate((-8.0, -4.0, 0.0)):
            last = Outcome(1, np.array([reward]), terminal=True, feedback={"ending": "dead_end"})
            agent.learn(second.observation, np.array([row]), last)
        following = second if ending == "onward" else None
        agent.learn(first.observation, np.array([0]), outcome(ending, 0.8, following))
    assert agent.values(first.observation[0, :1]) == pytest.approx([target], abs=0.02)


def train(agent, decisions):
    """Untrusted neighbours lose every packet, although they are nearer the destination."""
    rng = np.random.default_rng(1)
    for _ in range(decisions):
        trust = rng.permutation([1, 1, 0.4, 0.4])
        seen = ask(trust=trust, progress=1 - trust + rng.uniform(0, 0.2, 4))
        action = agent.act(seen, True)
        ending = "handed_over" if trust[action[0]] == 1 else "timeout"
        agent.learn(seen.observation, action, outcome(ending, trust[action[0]]))
    return agent


def test_dtgr_learns_to_avoid_the_untrusted_and_survives_saving():
    agent, fresh = train(make("dtgr", epsilon=0.5), 1000), make("dtgr", seed=2)
    fresh.load_state_dict(agent.state_dict())
    seen = ask(trust=[0.4, 1, 0.4], progress=[0.7, 0.1, 0.6])
    assert agent.act(seen, False) == [1]
    rows = seen.observation[0, :3]
    assert np.array_equal(fresh.values(rows), agent.values(rows))


def test_dtgr_repeats_under_a_seed():
    first, same, other = (
        train(make("dtgr", seed), 240).state_dict()["average"]["0.weight"] for seed in (1, 1, 2)
    )
    assert torch.equal(first, same) and not torch.equal(first, other)


def test_qngpsr_knows_nothing_of_trust_or_timeouts():
    agent = make("qngpsr", warm_up=1, update_every=1)
    seen = ask(trust=[0.1, 1], progress=0.5)
    low, high = agent.values(seen.observation[0, :2])
    assert low == pytest.approx(high, abs=1e-6)
    for ending in ("timeout", "dead_end"):
        agent.learn(seen.observation, np.array([0]), outcome(ending))
    assert agent.state_dict()["updates"] == 1
    assert resolve("routing", Request({DEFENDER: "qngpsr"})).params["trust_weight"] == 0


@pytest.mark.parametrize("name", ["dtgr", "qngpsr", "qgeo", "trust-greedy", "trust-score"])
def test_the_order_of_rows_and_the_masked_ones_change_nothing(name):
    agent, rng = make(name), np.random.default_rng(1)
    for _ in range(100):
        seen = ask(**{column: rng.uniform(-1, 1, ROWS) for column in COLUMNS[:5]})
        seen.mask = rng.random((1, ROWS)) < 0.3
        (row,) = agent.act(seen, False)
        order = rng.permutation(ROWS)
        noisy = np.where(seen.mask[..., None], seen.observation, np.float32(9))
        assert seen.mask[0, row]
        assert order[agent.act(Ask(1, noisy[:, order], seen.mask[:, order]), False)] == row


def test_exploration_stays_inside_the_mask():
    agent, seen = make("dtgr", epsilon=1), ask(trust=[1] * 5)
    seen.mask[0, 1] = False
    assert {agent.act(seen, True)[0] for _ in range(100)} == {0, 2, 3, 4}


@pytest.mark.parametrize(("trust", "row"), [([0.6, 0.7, 1], 1), ([0.1, 0.6, 0.5], 0)])
def test_trust_greedy(trust, row):
    assert make("trust-greedy").act(ask(trust=trust, distance=[0.1, 0.2, 0.3]), False) == [row]


def test_trust_score():
    seen = ask(trust=[1, 0.5, 0.9], progress=[1, 1, 0], two_hop_progress=[0.2, 0.6, 0.55])
    assert make("trust-score").act(seen, False) == [2]  # 1.4, 1.3 and 1.45


@pytest.mark.parametrize(
    ("lifetime", "result", "target"),
    [
        (9, outcome("onward", following=ask(progress=[0.8, 0.1], node=1)), 0.5 + 0.6 * 0.8),
        (0.2, outcome("onward", following=ask(progress=0.8, node=1)), 0.5 + 0.4 * 0.8),
        (9, outcome("onward", 1, ask(progress=0.8, node=1), 0.012), 0.5 / 4 + 0.6 * 0.8),
        (9, outcome("onward", following=ask(progress=-0.1, node=1)), -10),
        (9, outcome("link_failed"), -10),
        (9, outcome("handed_over"), 10),
        (9, outcome("timeout"), 0.5),
    ],
)
def test_qgeo_moves_one_entry_towards_its_target_for_ten_seconds(lifetime, result, target):
    agent, seen = make("qgeo"), ask(progress=[0.5, 0.4], link_lifetime_s=lifetime)
    agent.observe(seen.observation, agent.act(seen, False), result)
    assert agent.values(seen.observation[0, :2]) == pytest.approx([0.2 + 0.6 * target, 0.4])
    for elsewhere in ({"time_s": 10}, {"node": 5}, {"destination": 5}):
        assert agent.values(ask(progress=0.5, **elsewhere).observation[0, :1]) == [0.5]
