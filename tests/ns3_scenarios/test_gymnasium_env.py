"""A user's Gymnasium environment in the place of a scenario."""

import numpy as np
import pandas as pd
import pytest
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st

import netduel
from netduel.analysis.report.results import sections_for
from netduel.analysis.runs import collect
from netduel.experiments.execution import execute
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.experiments.runner import run_plan
from netduel.external.gymnasium_spaces import Translation
from netduel.external.paths import beside
from netduel.store.record import read_run

ENVS = """
import gymnasium, netduel, numpy as np
from gymnasium import spaces

FIXED = np.random.default_rng(0)

class Countdown(gymnasium.Env):
    observation_space = spaces.Dict(left=spaces.Discrete(9), noise=spaces.Box(0, 1, (1,), float))
    action_space = spaces.Tuple([spaces.Discrete(2, start=5), spaces.Box(-1, 1, (2,))])

    def __init__(self, length=4, rng="seeded", fault=None, helper=print):
        self.length, self.rng, self.fault = length, rng, fault

    def observe(self):
        draws = {"seeded": self.np_random, "fixed": FIXED, "global": np.random}[self.rng]
        return {"left": self.left, "noise": draws.random(1)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left = self.length
        return self.observe() if self.fault == "old" else (self.observe(), {})

    def step(self, action):
        assert self.action_space.contains(action)
        self.left -= 1
        if self.fault == "raise":
            raise ZeroDivisionError("the user's own")
        seen = {"left": 99, "noise": [0]} if self.fault == "outside" else self.observe()
        info = {"left": self.left, "name": "text", "clock": 7, "link": {"noise": seen["noise"]}}
        return seen, np.nan if self.fault == "nan" else 2, self.left == 0, False, info

class Meant(Countdown):
    deterministic = True

class Typo(Countdown):
    headline = "mean_lefd"

class Curved(Countdown):
    curves = ["left", "rewad"]

def make(name="CartPole-v1"):
    return gymnasium.make(name)

def clashing(seed=7, episode_length=9, mean_reward=0):
    return Countdown(3)

class Watcher(netduel.Agent):
    class Settings(netduel.Settings):
        answer: str = "np.zeros((1, 3))"
    resets = ends = 0
    def reset(self):
        self.resets += 1
    def observe(self, observation, action, outcome):
        self.ends += outcome.terminal
    def series(self):
        return {"resets": self.resets, "ends": self.ends}
    def act(self, ask, explore):
        return eval(self.settings.answer) if self.resets == 2 else [[5, 0, 0]]
"""


@pytest.fixture
def envs(tmp_path):
    (tmp_path / "envs.py").write_text(ENVS)
    return tmp_path / "envs.py"


def test_episodes_fill_the_phase_and_info_becomes_metrics(play, envs):
    out, record = play(
        f"{envs}:Countdown", f"{envs}:Watcher", 0, 10, **{"agent.answer": "[[6,1,1]]"}
    )
    steps = pd.read_parquet(out / "steps.parquet")
    assert steps.episode.tolist() == [0] * 4 + [1] * 4 + [2] * 2
    assert steps.clock.tolist() == [*range(1, 11)]
    assert steps[["defender.resets", "defender.ends"]].iloc[-1].tolist() == [3, 2]
    metrics = record["metrics"]["eval"]
    expected = {"episode_return": 8, "episode_length": 4, "episodes": 2, "mean_reward": 2}
    expected |= {"mean_left": 1.7, "final_left": 0, "mean_info_clock": 7}
    assert {name: metrics[name] for name in expected} == expected
    assert metrics["final_link_noise"] == steps.link_noise[[3, 7]].mean()
    assert record["config"]["params"] == {"length": 4, "rng": "seeded", "fault": None}


@pytest.mark.parametrize("rng", ["seeded", "global"])
def test_a_seed_fixes_a_run_and_its_evaluation(play, envs, tmp_path, rng):
    values = {"rng": rng, "agent.warm_up": 1}
    (out, first), (_, other) = (
        play(f"{envs}:Countdown", "ddpg", 9, 9, s, **values) for s in (1, 2)
    )
    spec = plan_evaluation(read_run(out))
    again = execute(spec, tmp_path / "again")
    assert first["metrics"]["eval"] == again.metrics["eval"] != other["metrics"]["eval"]
    assert first["metrics"]["eval"] != first["metrics"]["train"]


def test_the_random_agent_holds_cart_pole_as_long_as_it_is_known_to(play, envs):
    _, record = play(f"{envs}:make", "random", 0, 3000)
    assert record["scenario"]["name"] == "envs"
    assert record["metrics"]["eval"]["episode_return"] == pytest.approx(22.2, abs=3)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("Countdown", {"fault": "old"}, r"reset\(\) must return \(observation, info\)"),
        ("Countdown", {"fault": "nan"}, "reward nan at step 0"),
        ("Countdown", {"fault": "outside"}, "does not fit Dict"),
        ("Countdown", {"lenght": 3}, "Did you mean 'length'"),
        ("Countdown", {"ns3::A::B": 1}, "cannot reach"),
        ("Curved", {}, "Did you mean 'reward'"),
        ("Typo", {}, "Did you mean 'mean_left'"),
    ],
)
def test_a_mistake_is_named(play, envs, name, values, message):
    with pytest.raises(netduel.UserError, match=message):
        play(f"{envs}:{name}", "random", 0, 10, **values)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("[5, 0, 0]", "shape"),
        ("None", "shape"),
        ("[[5], [0, 0]]", "not an array"),
        ("[[5, np.nan, 0]]", "not finite"),
        ("[[5, 2, 0]]", "outside"),
    ],
)
def test_a_bad_action_names_the_agent_and_the_step(play, envs, answer, message):
    with pytest.raises(netduel.UserError, match=f"Agent 'Watcher', step 4 of eval: .*{message}"):
        play(f"{envs}:Countdown", f"{envs}:Watcher", 0, 10, **{"agent.answer": answer})


def campaign_over(name, setting):
    return f'scenario = "envs.py:{name}"\nagents = ["random"]\nseeds = 2\nsteps = 0\n' + (
        f"eval_steps = 8\n[set]\n{setting}"
    )


@pytest.mark.parametrize(
    "command",
    [
        ["run", "envs.py:Countdown", "--set", "fault=raise"],
        ["run", "envs.py:Countdown", "--agent", "envs.py:Watcher", "--set", "agent.answer=1/0"],
        ["campaign", "c.toml"],
    ],
)
def test_an_exception_shows_the_users_traceback(cli, envs, command):
    envs.with_name("c.toml").write_text(campaign_over("Countdown", 'fault = "raise"'))
    done = cli(*command, "--out", "out")
    assert done.returncode == 1
    assert f'File "{envs}", line' in done.stdout + done.stderr
    assert "ZeroDivisionError" in done.stdout + done.stderr


def test_keywords_named_as_metrics_or_columns_hide_neither(envs, tmp_path):
    text = campaign_over("clashing", "[sweep]\nmean_reward = [5, 6]")
    run_plan(Campaign(text, beside(envs)), out := tmp_path / "out")
    runs = netduel.load_runs(out)
    assert runs.seed.tolist() == [1, 2, 1, 2] and set(runs["params.seed"]) == {7}
    assert set(runs.episode_length) == {3} and set(runs["params.episode_length"]) == {9}
    table = sections_for(collect([out]))[0].tables[0].frame
    assert table.setting.tolist() == ["params.mean_reward=5", "params.mean_reward=6"]
    assert [(found.mean, found.n) for found in table.mean_reward] == [(2, 2), (2, 2)]


def test_a_campaign_stops_on_a_fixed_seed_unless_that_is_meant(envs, tmp_path):
    def run(name, rng):
        campaign = Campaign(campaign_over(name, f'rng = "{rng}"'), beside(envs))
        return run_plan(campaign, tmp_path / f"{name}-{rng}")

    # A module's own generator moves on within a process, but starts afresh in each run.
    with pytest.raises(netduel.UserError, match=r"(?s)identical traj.*Countdown.deterministic"):
        run("Countdown", "fixed")
    assert run("Meant", "fixed").failures == run("Countdown", "global").failures == {}


LEAVES = st.sampled_from(
    [
        spaces.Discrete(3, start=-1),
        spaces.MultiDiscrete([[2, 3]], start=[[4, 0]]),
        spaces.MultiBinary(2),
        spaces.Box(-0.1, 0.3, (2, 2)),
        spaces.Box(0, 255, (2,), np.uint8),
    ]
)
SPACES = st.recursive(
    LEAVES,
    lambda parts: (
        st.lists(parts, min_size=1, max_size=3).map(spaces.Tuple)
        | st.dictionaries(st.sampled_from("abc"), parts, min_size=1).map(spaces.Dict)
    ),
    max_leaves=4,
)


@settings(max_examples=40)
@given(SPACES)
def test_any_nesting_of_spaces_translates_as_gymnasium_has_it(space):
    translation = Translation(space, space)
    actions = translation.role.action_space
    space.seed(0), actions.seed(0)
    observation = space.sample()
    row = translation.to_row(observation)[0]
    assert np.array_equal(row, spaces.flatten(space, observation))
    assert translation.role.observation_space.contains(row)
    ends = [actions.low, actions.high] if isinstance(actions, spaces.Box) else []
    for action in [actions.sample(), *ends]:
        assert space.contains(translation.to_action(np.array([action])))


@pytest.mark.parametrize("place", ["import", "make", "step"])
def test_an_environment_that_exits_is_an_error(cli, tmp_path, place):
    (tmp_path / "quits.py").write_text(
        f"""
import sys, gymnasium
def quit_at(place):
    if place == {place!r}:
        sys.exit(0)
quit_at("import")
def make():
    quit_at("make")
    return gymnasium.wrappers.TransformReward(
        gymnasium.make("CartPole-v1"), lambda reward: quit_at("step")
    )
"""
    )
    done = cli("run", "quits.py:make", "--agent", "random", "--out", "out")
    assert done.returncode == 2 and "quits.py, line 5, called sys.exit(0)" in done.stderr
