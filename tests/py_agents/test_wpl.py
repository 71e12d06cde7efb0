"""The inspection game's agents, against worked updates and on the bare matrix game."""

import numpy as np
import pytest
from pytest import approx

from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import Outcome
from netduel.ns3_scenarios.intrusion import settling_time
from netduel.ns3_scenarios.intrusion.params import IntrusionParams
from netduel.ns3_scenarios.intrusion.records import DefenderView, attacker_records


def agents(attacker, defender, seed=1001, **values):
    spec = resolve("intrusion", Request({"attacker": attacker, "defender": defender}, values, seed))
    players = LoadedRun(spec).players()
    return players["attacker"].agent, players["defender"].agent


def learner(name, policy, values, **settings):
    _, agent = agents("never", name, **{f"agent.{key}": value for key, value in settings.items()})
    agent.policy, agent.values = policy, list(values)
    return agent


def feed(agent, moves, payoffs, opponent=None):
    """Move 0 is to act."""
    acted = np.array(moves) == 0
    opponent = np.full(acted.size, -1) if opponent is None else np.array(opponent)
    records = {"acted": acted, "payoff": np.array(payoffs, float), "opponent": opponent}
    agent.learn(None, None, Outcome(0, None, feedback=records))
    return agent


def matrix_game(attacker, defender, packets, seed=1001, **values):
    """The played probabilities in each batch of 100, with no network between the players."""
    sides, rng = agents(attacker, defender, seed, **values), np.random.default_rng(seed)
    params = IntrusionParams(**{key: value for key, value in values.items() if "." not in key})
    view, played = DefenderView(params), []
    for _ in range(packets // 100):
        played.append([side.act(None, True).item() for side in sides])
        attacked, inspected = (rng.random((100, 2)) < played[-1]).T.astype(int)
        verdict = inspected * (1 + attacked)
        seen = (attacker_records(params, attacked, verdict), view.records(attacked, verdict))
        for side, records in zip(sides, seen, strict=True):
            side.learn(None, None, Outcome(0, None, feedback=records))
    return np.array(played)


def late(played):
    return played[len(played) * 3 // 4 :]


def settles_at(played):
    near = (abs(played - (0.3, 0.6)) <= 0.075).all(axis=1)
    return settling_time(100 * np.arange(1, len(played) + 1), near, 100_000)


@pytest.mark.parametrize(
    ("name", "settings", "policy"),
    [
        ("wpl-app", {}, 0.200024),
        ("wpl", {}, 0.200024),
        ("ga-q", {}, 0.20003),
        ("wpl-app", {"literal": True}, 0.2000000006),
        ("wpl-app", {"projection": "normalise"}, 0.200018816325),
    ],
)
def test_one_update_after_acting(name, settings, policy):
    agent = feed(learner(name, 0.2, (40, 38), **settings), [0], [8])
    assert agent.values == approx([40.4, 38]) and agent.policy == approx(policy, abs=1e-12)


@pytest.mark.parametrize(("name", "policy"), [("wpl-app", 0.19999475), ("ga-q", 0.19997375)])
def test_one_update_after_not_acting(name, policy):
    agent = feed(learner(name, 0.2, (38, 40)), [1], [5])
    assert agent.values == approx([38, 40.1]) and agent.policy == approx(policy, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "settings", "policy"),
    [
        ("wpl-app", {}, 0.121421905),
        ("wpl", {}, 0.121421905),
        ("ga-q", {}, 0.124089669),
        ("wpl-app", {"literal": True}, 0.100000542),
    ],
)
def test_a_thousand_updates(name, settings, policy):
    agent = feed(learner(name, 0.1, (0, 0), **settings), [0, 1] * 500, [8, 1, 2, 5] * 250)
    assert agent.values == approx([49.521713, 47.773864], abs=1e-6)
    assert agent.policy == approx(policy, abs=1e-9)


def test_the_printed_prediction_term_cancels_unless_the_projection_normalises():
    rng = np.random.default_rng(1001)
    stream = rng.integers(2, size=200_000), rng.choice([8, 1, 2, 5], 200_000)

    def gap(**settings):
        app, wpl = (feed(learner(n, 0.4, (0, 0), **settings), *stream) for n in ("wpl-app", "wpl"))
        return abs(app.policy - wpl.policy)

    assert gap() < 1e-12 and gap(projection="normalise") > 1e-3


def test_lookahead_steps_against_the_opponents_trend():
    def policy(name, opponent):
        """Both moves pay the same, so only the prediction can tell these runs apart."""
        return feed(learner(name, 0.5, (50, 50)), [0, 1] * 5000, [5] * 10_000, opponent).policy

    rising = (np.random.default_rng(1001).random(10_000) < np.linspace(0.3, 0.5, 10_000)) * 1
    assert policy("wpl", rising) == policy("wpl-lookahead", np.ones(10_000, int)) == 0.5
    assert policy("wpl-lookahead", 1 - rising) < 0.49 and policy("wpl-lookahead", rising) > 0.51


def test_fixed_agents_play_their_probability_without_exploring():
    for name, played in {"always": [1, 1], "never": [0, 0], "nash": [0.3, 0.6]}.items():
        assert matrix_game(name, name, 200).tolist() == [played] * 2
    assert matrix_game("nash", "fixed", 100, u1=4, **{"agent.probability": 0.2}).tolist() == [
        [0.3, 0.2]
    ]


def test_one_step_of_the_controller():
    _, agent = agents("never", "pi")
    error = 0.002 * (1 - 0.3)
    assert feed(agent, [0], [8], [1]).act(None, True).item() == approx(0.1 + 5e-5 * error + error)


def test_learners_explore_around_their_start():
    assert matrix_game("ga-q", "wpl-app", 100)[0] == approx([0.86, 0.14])
    one, other = (matrix_game("ga-q", "wpl", 100, seed, start="random")[0] for seed in (1, 2))
    assert len({*one, *other}) == 4


def test_self_play_settles_and_gradient_ascent_circles():
    played = matrix_game("wpl-app", "wpl-app", 500_000)
    assert late(played).mean(axis=0) == approx((0.319, 0.63), abs=0.02)
    assert settles_at(played) == approx(192_000, rel=0.25)
    assert np.ptp(late(matrix_game("ga-q", "ga-q", 300_000))[:, 0]) / 2 > 0.2


@pytest.mark.parametrize(("defender", "by"), [("pi", 60_000), ("wpl-lookahead", 180_000)])
def test_heads_that_watch_the_attacker_settle_it_early(defender, by):
    assert settles_at(matrix_game("ga-q", defender, by + 100_000, feedback="inspected")) < by


@pytest.mark.parametrize("name", ["wpl-lookahead", "pi"])
def test_a_saved_agent_goes_on_where_it_stopped(name):
    rng = np.random.default_rng(1001)
    stream = rng.integers(2, size=3000), rng.choice([8, 1, 2, 5], 3000), rng.integers(2, size=3000)
    (_, first), (_, second) = agents("never", name), agents("never", name)
    second.load_state_dict(feed(first, *stream).state_dict())
    assert feed(first, *stream).act(None, True) == feed(second, *stream).act(None, True)
