"""Training that is watched, varied, or built upon a trained agent."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import netduel
from netduel import registry
from netduel.analysis.report.results import sections_for
from netduel.analysis.runs import collect
from netduel.experiments import variation
from netduel.experiments.execution import RunOptions, execute
from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.rerun import compare, plan_rerun
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.experiments.runner import run_plan
from netduel.external.paths import beside
from netduel.interface import UserError

EXAMPLES = Path(__file__).parents[2] / "examples"
HEAD = 'scenario = "jamming"\nsteps = 100\neval_steps = 20\n'


def curves(folder):
    reader = EventAccumulator(str(folder), {"scalars": 0}).Reload()
    return {tag: {e.step: e.value for e in reader.Scalars(tag)} for tag in reader.Tags()["scalars"]}


def test_tensorboard_finds_the_curves_of_a_run_that_is_still_going(tmp_path, processes):
    words = ["run", "jamming", "--agent=dqn", "--steps=200000", "--tensorboard", "--out=runs/d"]
    with (tmp_path / "log").open("w") as log:
        run = subprocess.Popen([sys.executable, "-m", "netduel", *words], cwd=tmp_path, stderr=log)
    try:
        folder = tmp_path / "runs/tensorboard/d"
        processes.wait_until(
            lambda: folder.exists() and len(curves(folder).get("train/success", ())) > 2
        )
        assert run.poll() is None and "train/defender.loss" in curves(folder)
    finally:
        run.kill()
        run.wait()


def test_a_campaign_has_a_tensorboard_run_for_each_of_its_own(tmp_path):
    text = HEAD + 'agents = ["random"]\nseeds = 2\ntensorboard = true'
    run_plan(Campaign(text, beside(tmp_path)), tmp_path / "out")
    for seed in (1, 2):
        found = curves(tmp_path / f"out/tensorboard/random/seed-{seed}")
        steps = pd.read_parquet(tmp_path / f"out/random/seed-{seed}/steps.parquet")
        assert found["train/success"] | found["eval/success"] == dict(enumerate(steps.success, 1))


@pytest.mark.parametrize("name", registry.SCENARIOS)
def test_progress_shows_the_running_reward_and_the_headline(name, tmp_path):
    agent = {
        "jamming": "random",
        "spoofing": "gap",
        "routing": "trust-greedy",
        "deception": "fixed",
        "wifi": "fixed",
    }
    small = {"routing": {"nodes": 10, "area_m": 600, "warm_up_s": 1}, "deception": {"stage_s": 10}}
    request = Request(
        {"defender": agent.get(name)}, small.get(name, {}), 1, 0, 300 if name == "intrusion" else 3
    )
    said = []
    run = execute(resolve(name, request), tmp_path / "out", lambda *told: said.append(told[2]))
    figures = {key: float(value) for key, value in map(str.split, said[-1].split(", ")[1:])}
    if name == "leach":  # no agent plays, and no node has died yet
        assert figures == {"alive": 100}
    else:
        headline = run.spec.display.headline[0]
        assert figures.keys() == {"reward", headline}
        last = run.metrics[run.spec.phases[-1].name]
        assert figures[headline] == pytest.approx(last[headline], abs=0.1)


def test_a_log_file_gets_the_running_figures_too(cli):
    done = cli("run", "jamming", "--agent=dqn", "--steps=9000", "--eval-steps=1", "--out=out")
    assert " slots, reward 0." in done.stderr and ", success_rate 0." in done.stderr


def test_a_run_starts_from_a_trained_agent_and_records_that(play, cli, table, tmp_path):
    source, record = play("jamming", "dqn", 3000, 100, seed=4, **{"agent.hidden": 16})
    assert record["metrics"]["eval"]["success_rate"] > 0.98
    words = ["run", "jamming", "--init-from", source, "--steps=150", "--eval-steps=100"]
    for seed in (1, 2):
        assert cli(*words, f"--seed={seed}", f"--out=tuned/{seed}").returncode == 0
    runs = netduel.load_runs(tmp_path / "tuned")
    assert runs["train.success_rate"].min() > 0.8  # an untrained agent has about a half
    assert (
        runs[["agent", "steps", "replication", "agent.hidden"]].to_numpy().tolist()
        == [["dqn", 3150, 4, 16]] * 2
    )
    assert table(tmp_path / "tuned")[0]["replications"] == 1
    for more, message in [
        (["--set=users=3"], "has 2 nodes"),
        (["--agent=mjada"], "does not fit this agent"),
        (["--agent=random"], "has no state_dict"),
    ]:
        assert message in cli(*words, *more, "--out=refused").stderr


def test_in_a_campaign_each_seed_starts_from_its_own_and_a_rerun_needs_no_source(tmp_path):
    def campaign(text, out):
        return run_plan(Campaign(HEAD + text, beside(tmp_path / "c.toml")), tmp_path / out)

    def weights(run):
        return torch.load(tmp_path / run / "defender.pt")["network"]["0.weight"]

    campaign('agents = ["dqn", "mjada"]\nseeds = 2', "base")
    text = 'agents = ["dqn", "random"]\nseeds = 2\ninit_from = "base"\nset.jammer = "reactive"'
    assert not campaign(text, "tuned").failures and campaign(text, "tuned").reused == 4
    for seed, other in ((1, 2), (2, 1)):
        own, its, others = (
            weights(f"{out}/dqn/seed-{n}")
            for out, n in (("tuned", seed), ("base", seed), ("base", other))
        )
        assert 0 < (own - its).abs().max() < 0.01 < (own - others).abs().max()
    with pytest.raises(UserError, match="no trained agent with the seed 3"):
        campaign(text.replace("seeds = 2", "seeds = 3"), "tuned")
    with pytest.raises(UserError, match="no longer starts from a trained agent"):
        campaign(text.replace('init_from = "base"', ""), "tuned")
    shutil.rmtree(tmp_path / "base")
    run_plan(plan_rerun(tmp_path / "tuned", tmp_path / "again"), tmp_path / "again")
    assert compare(tmp_path / "tuned", tmp_path / "again") == (4, {}, [])


def test_each_training_episode_plays_what_is_recorded_and_evaluation_is_not_varied(cli, tmp_path):
    words = ["run", "jamming", "--agent=oracle", "--steps=300", "--eval-steps=30"]
    assert cli(*words, "--vary=jammed=4..6", "--episode-steps=10", "--out=out").returncode == 0
    steps, draws = (
        pd.read_parquet(tmp_path / f"out/{name}.parquet") for name in ("steps", "draws")
    )
    rates = steps[steps.phase == "train"].groupby("episode").success.mean()
    assert set(draws.jammed) == {4, 5, 6} and rates.tolist() == ((6 - draws.jammed) / 2).tolist()
    assert steps[steps.phase == "eval"].success.mean() == 1
    command = sections_for(collect([tmp_path / "out"]))[-1].commands[0]
    assert cli(*shlex.split(command)[1:]).returncode == 0
    assert pd.read_parquet(tmp_path / "NEW/steps.parquet").equals(steps)


def test_draws_follow_from_the_seed_and_are_uniform():
    vary = {"jammer": ["sweep", "reactive"], "jammer_power_dbm": "-10..5.5"}
    train = resolve("jamming", Request(episode_steps=5, vary=vary)).phases[0]
    first, same, other = (
        pd.DataFrame(variation.draw(train, seed, n) for n in range(500)) for seed in (1, 1, 2)
    )
    assert first.equals(same) and not first.equals(other)
    assert stats.kstest(first.jammer_power_dbm, stats.uniform(-10, 15.5).cdf).pvalue > 0.01
    assert stats.chisquare(first.jammer.value_counts()).pvalue > 0.01


def test_a_phases_own_settings_follow_the_draws():
    request = Request({}, {"lean_training": True}, vary={"notice_delay_s": [0.2, 0.5]})
    spec = resolve("deception", request)
    drawn = [LoadedRun(spec).params(spec.phases[0], episode) for episode in range(9)]
    assert {round(p.loss_weight * p.notice_delay_s, 9) for p in drawn} == {2, 5}


def test_a_layout_is_drawn_anew_only_on_request(tmp_path):
    def places(vary_layout):
        request = Request(
            {"defender": "random"},
            {"layout": "field"},
            1,
            6,
            2,
            episode_steps=2,
            vary_layout=vary_layout,
        )
        out = execute(
            resolve("jamming", request), tmp_path / str(vary_layout), options=RunOptions(True)
        ).folder
        events = pd.read_parquet(out / "events.parquet").query("node == 0").dropna(subset="x_m")
        return events.groupby(["phase", "episode"], observed=True).x_m.first()

    fixed, varied = places(False), places(True)
    assert (fixed.nunique(), varied.nunique()) == (1, 4) and varied["eval"].equals(fixed["eval"])


def test_an_environment_is_made_anew_for_its_draws_and_cut_at_the_episodes_length(tmp_path):
    source = """
import gymnasium
def make(pay: int = 1):
    return gymnasium.wrappers.TransformReward(gymnasium.make("Acrobot-v1"), lambda _: pay)
"""
    (tmp_path / "env.py").write_text(source)
    request = Request(steps=60, eval_steps=5, episode_steps=4, vary={"pay": [2, 3]})
    run = execute(resolve(f"{tmp_path}/env.py:make", request), tmp_path / "out")
    pays = pd.read_parquet(run.folder / "draws.parquet").pay
    assert (
        run.metrics["train"]["episode_return"] == pytest.approx(4 * pays.mean()) and len(pays) == 15
    )
    assert run.metrics["eval"]["mean_reward"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": {"jamer": [1]}}, "Did you mean 'jammer'"),
        ({"vary": {"jammed": 3}}, r"a list such as \[1, 2\] or a range"),
        ({"vary": {"jammed": "3..1"}}, "must rise"),
        ({"vary": {"jammed": "1..7"}}, "from 0 to channels"),
        ({"vary": {"jammed": "1..2.5"}}, "cannot be 2.5"),
        ({"vary": {"users": [2, 3]}}, "train with users=3: its spaces would change"),
        ({"vary": {"field_m": "9..99"}}, "'field_m' has no effect"),
        ({"vary": {"jammed": [1, 2]}, "episode_steps": None}, "set --episode-steps"),
        ({"vary": {"jammer": ["random"]}, "agents": {"attacker": "sweep"}}, "leave jammer unset"),
        ({"agents": {"defender": "cycle"}}, "--episode-steps has no effect"),
    ],
)
def test_a_variation_that_cannot_work_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        resolve("jamming", Request(**{"episode_steps": 10} | options))


def test_varied_runs_have_rows_of_their_own(table, tmp_path):
    text = HEAD + 'agents = ["random"]\nseeds = 1\nepisode_steps = 50\n'
    for out, more in (("a", ""), ("b", '[vary]\njammed = "1..3"')):
        run_plan(Campaign(text + more, beside(tmp_path)), tmp_path / out)
    names = [row["agent"] for row in table(tmp_path)]
    assert names == ["random (varied jammed=none)", "random (varied jammed=1..3)"]


def test_a_view_draws_as_a_run_does():
    train = resolve("jamming", Request(episode_steps=5, vary={"jammed": [0, 6]})).phases[0]
    with gymnasium.make("netduel/jamming") as env:
        rewards = []
        for seed in (3, *[None] * 7):
            env.reset(seed=seed, options={"vary": {"jammed": [0, 6]}})
            rewards.append(env.step([1, 2])[1])
    assert rewards == [1 - variation.draw(train, 3, n)["jammed"] / 6 for n in range(8)]
    assert set(rewards) == {0, 1}


def test_a_loaded_agent_plays_in_the_users_own_loop(play):
    out, _ = play("jamming", "mjada", 3000, 1)
    before, agent, earned = torch.get_rng_state(), netduel.load_agent(out), []
    assert torch.equal(before, torch.get_rng_state())
    with gymnasium.make("netduel/jamming") as env:
        observation, _ = env.reset(seed=9)
        for step in range(100):
            observation, reward, *_ = env.step(agent.act(netduel.Ask(step, observation), False))
            earned.append(reward)
    assert np.mean(earned) > 0.95
    with pytest.raises(UserError, match="has no attacker"):
        netduel.load_agent(out, "attacker")


def test_a_campaigns_label_wins_over_the_built_in_name_and_stays_apart(play, table, tmp_path):
    text = (
        HEAD.replace("100", "256")
        + f'agents = ["ppo"]\nseeds = 1\nagent.ppo.use = "{EXAMPLES}/sticky.py:Sticky"'
    )
    run_plan(Campaign(text, beside(tmp_path)), tmp_path / "own")
    play("jamming", "ppo", 256, 20)
    assert [row["agent"] for row in table(tmp_path)] == [
        "ppo (use=sticky.py:Sticky)",
        "ppo (use=ppo)",
    ]


@pytest.mark.long
def test_the_gru_example_dodges_the_slow_sweep_beside_mjada(cli, table, tmp_path):
    assert len((EXAMPLES / "gru_mjada.py").read_text().splitlines()) < 30
    text = (EXAMPLES / "gru_mjada.toml").read_text()
    assert not run_plan(Campaign(text, beside(EXAMPLES / "c.toml")), tmp_path / "out").failures
    gru, mjada = table(tmp_path / "out")
    print(json.dumps({row["agent"]: str(row["success_rate"]) for row in (gru, mjada)}))
    assert (gru["agent"], mjada["agent"]) == ("gru", "mjada") and gru["success_rate"].mean > 0.99
