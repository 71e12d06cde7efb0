"""netduel dataset: its parts, its transitions, its refusals, and the examples that use it."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from netduel.analysis import stats
from netduel.analysis.datasets.sources import part_by_seed
from netduel.experiments.dataset import DatasetRequest, make_dataset
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.runner import run_plan
from netduel.external.paths import from_here
from netduel.interface import UserError

EXAMPLES = Path(__file__).parents[2] / "examples"
SWARM = {"nodes": 14, "area_m": 800, "flows": 10, "warm_up_s": 2}
JAMMERS = """
scenario = "jamming"
agents = ["random"]
seeds = 3
steps = 0
eval_steps = 300
sweep.jammer = ["sweep", "reactive"]
sweep.jammed = [0, 2]
evaluate.jammer_power_dbm = [-10]
"""


@pytest.fixture
def make(tmp_path):
    def make(*folders, **options):
        out = tmp_path / f"data-{len([*tmp_path.glob('data-*')])}"
        make_dataset(DatasetRequest(folders, **options), out)
        return out

    return make


@pytest.fixture
def campaign(tmp_path):
    def campaign(text, name="runs"):
        assert not run_plan(Campaign(text, from_here), tmp_path / name).failures
        return tmp_path / name

    return campaign


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(("seeds", "sizes"), [(3, [1, 1, 1]), (10, [6, 2, 2]), (27, [17, 5, 5])])
def test_a_fifth_of_the_seeds_is_held_out_twice(seeds, sizes):
    expected = np.repeat(["train", "validation", "test"], sizes).tolist()
    assert part_by_seed([*range(seeds, 0, -1)] * 2) == dict(enumerate(expected, 1))


def test_a_campaign_becomes_parts_by_seed_whether_it_was_recorded_or_not(campaign, make, cli):
    plain = campaign(JAMMERS)
    before = contents(plain)
    done = cli("dataset", plain, "--out=data", "--csv")
    assert done.returncode == 0 and "reactive" in done.stdout, done.stderr
    data = plain.with_name("data")
    assert (
        contents(data) == contents(make(plain, csv=True, at_once=1)) and contents(plain) == before
    )
    recorded = campaign("pcap = true" + JAMMERS, "recorded")
    assert len([*recorded.rglob("*.pcap")]) == 24
    again, readme = make(recorded), (data / "README.md").read_text()
    for seed, part in enumerate(["train", "validation", "test"], 1):
        features, labels = (
            pd.read_parquet(data / part / f"{n}.parquet") for n in ("features", "labels")
        )
        assert features.equals(pd.read_parquet(again / part / "features.parquet"))
        pd.testing.assert_frame_equal(
            pd.read_csv(data / part / "features.csv"), features, check_dtype=False
        )
        assert {*labels.seed} == {seed} and not {*features} & {*labels}
        assert labels.label.value_counts().to_dict() == {"normal": 48, "sweep": 24, "reactive": 24}
        assert ((labels.label == "normal") == labels.setting.str.contains("jammed=0")).all()
        assert all(f"| {name} |" in readme for name in [*features, *labels])
    assert "| normal | 48 | 48 | 48 |" in readme and JAMMERS.strip() in readme
    assert f"netduel dataset {plain} --out NEW --csv" in readme

    example = runpy.run_path(str(EXAMPLES / "detect_attacks.py"))
    table = example["evaluate"](data, example["DETECTORS"]["random forest"])
    assert table.loc["held-out seeds"].to_numpy().tolist() == [[1, 1, 0]] * 2 and len(table) == 6

    resumed = run_plan(Campaign("pcap = true" + JAMMERS, from_here), plain)
    assert resumed.reused == resumed.unrecorded == 12


def test_with_too_few_seeds_nothing_is_split_and_repeats_are_left_out(play, make, tmp_path):
    first, second = (play("jamming", "random", 0, 50, seed)[0] for seed in (1, 2))
    data = make(first, second, shutil.copytree(first, tmp_path / "copy"))
    assert [path.name for path in data.iterdir() if path.is_dir()] == ["all"]
    described = json.loads((data / "dataset.json").read_text())
    assert described["classes"] == {"sweep": {"all": 4}}
    assert "It repeats" in described["notes"][0] and "at least 3 seeds" in described["notes"][1]


@pytest.mark.parametrize(
    ("scenario", "agent", "attacker", "steps", "length", "values"),
    [
        ("jamming", "dqn", "dqn", 300, 60, {}),
        ("routing", "trust-greedy", "ppo", 4, 8, SWARM | {"attacker.rollout": 2}),
        ("spoofing", "gap", "random", 10, 20, {"export": "distances"}),
        ("intrusion", "wpl", "ga-q", 300, 500, {"nodes": 12, "malicious": 4, "head_share": 0.25}),
        ("deception", "random", "bandit", 5, 6, {"stage_s": 20, "pool": 8, "chains": [1]}),
        ("leach", "ppo", None, 6, 8, {"nodes": 12, "head_share": 0.25, "agent.rollout": 2}),
        ("wifi", "robust", "ppo", 4, 10, {"attacker.rollout": 2}),
    ],
)
def test_the_rewards_are_those_of_the_steps(
    play, make, scenario, agent, attacker, steps, length, values
):
    out, _ = play(scenario, agent, steps, length, attacker=attacker, **values)
    data, recorded = make(out, transitions=True), pd.read_parquet(out / "steps.parquet")
    recorded = recorded[recorded.phase == "eval"].reset_index()
    for role in ["defender", *["attacker"] * bool(attacker)]:
        rows = pd.read_parquet(data / "all" / f"transitions-{role}.parquet")
        expected = recorded[f"{role}.reward"].dropna()
        means = rows.groupby("step").reward.mean().dropna()
        assert means.to_dict() == approx(expected.to_dict()) and len(means) > 3
        assert (rows.reward.isna() == rows.ending.isin(["void", "unfinished"])).all()
        assert not rows.duplicated(["decision", "node"]).any()
    assert (data / "all" / "features.parquet").exists() == (
        scenario not in ("intrusion", "deception")
    )


DIARIST = """
import json, netduel

class Diarist(netduel.Agent):
    def act(self, ask, explore):
        self.seen = getattr(self, "seen", {}) | {ask.id: ask.observation.ravel().tolist()}
        ask.observation[:] = 0
        return [self.rng.choice(ask.mask[0].nonzero()[0])]

    def observe(self, observation, action, outcome):
        reward = None if outcome.reward is None else outcome.reward[0]
        entry = [outcome.id, self.seen[outcome.id], int(action[0]), reward]
        with open(self.run_info.folder / "diary", "a") as diary:
            print(json.dumps(entry), file=diary)
"""


def test_a_late_reward_meets_the_decision_that_the_agent_was_told_of(play, make, tmp_path):
    (tmp_path / "diarist.py").write_text(DIARIST)
    busy = SWARM | {"packet_rate_hz": 8, "warm_up_s": 0}
    out, _ = play("routing", f"{tmp_path}/diarist.py:Diarist", 0, 2, **busy)
    rows = pd.read_parquet(make(out, transitions=True) / "all" / "transitions-defender.parquet")
    diary = [*map(json.loads, next(out.rglob("diary")).read_text().splitlines())]
    settled = rows[rows.ending != "unfinished"]
    assert not settled.decision.is_monotonic_increasing and len(diary) > 100
    for row, (decision, seen, action, reward) in zip(settled.itertuples(), diary, strict=True):
        assert (row.decision, row.observation.tolist(), row.action) == (decision, seen, action)
        assert row.mask[action] and row.reward == approx(reward or np.nan, nan_ok=True)
    observations = {own.tobytes() for own in rows.observation}
    assert all(
        own.tobytes() in observations for own in rows[rows.ending == "none"].next_observation
    )


def test_training_is_played_again_from_the_start(play, make):
    out, _ = play("jamming", "dqn", 300, 50, users=1)
    rows = pd.read_parquet(
        make(out, phases=["train"], transitions=True) / "all/transitions-defender.parquet"
    )
    assert (
        rows.reward.tolist()
        == pd.read_parquet(out / "steps.parquet")["defender.reward"][:300].tolist()
    )
    assert rows.ending.tolist() == ["none"] * 299 + ["truncated"]
    assert np.array_equal(np.stack(rows.next_observation[:-1]), np.stack(rows.observation[1:]))
    assert (np.stack(rows.next_observation)[:, :7].argmax(axis=1) == rows.action).all()


def test_spoofings_rows_are_its_exported_frames(play, make):
    plain, _ = play("spoofing", "fixed", 0, 3)
    frames = np.load(play("spoofing", "fixed", 0, 3, export="responses")[0] / "eval-frames.npy")
    part = make(plain, csv=True) / "all"
    features = pd.read_parquet(part / "features.parquet")
    assert [*features] == ["distance", "response"]
    assert np.array_equal(np.stack(features.response).view(np.complex64), frames["response"][:, 0])
    assert pd.read_csv(part / "features.csv").response_3.to_numpy() == approx(
        frames["response"][:, 0, 1].imag
    )
    assert ((pd.read_csv(part / "labels.csv").label == "spoofed") == frames["spoofed"]).all()
    with pytest.raises(UserError, match="differ in the column"):
        make(plain, play("spoofing", "fixed", 0, 3, seed=2, export="distances")[0])


def test_users_text_stays_text(play, make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = play("jamming", "random", 0, 50)[0].rename("=1+1")
    shutil.copytree(run, "<b>|copy")
    data = make(run, Path("<b>|copy"), csv=True)
    assert {*pd.read_csv(data / "all" / "labels.csv").run} == {"'=1+1"}
    assert r"\<b\>\|copy is left out" in (data / "README.md").read_text()


def test_a_refusal_names_its_cause_and_leaves_nothing(play, make, tmp_path):
    (tmp_path / "mine.py").write_text((EXAMPLES / "sticky.py").read_text())
    edited, _ = play("jamming", f"{tmp_path}/mine.py:Sticky", 0, 50)
    (tmp_path / "mine.py").write_text(
        (EXAMPLES / "sticky.py").read_text().replace("last +", "last -")
    )
    short, damaged = (play("jamming", "random", 0, n, pcap=True)[0] for n in (49, 50))
    (damaged / "features.parquet").write_bytes(b"PAR1")
    game, _ = play("deception", "fixed", 0, 1, stage_s=20, pool=8, chains=[1])
    field, _ = play("leach", "leach", 0, 1)
    before = contents(tmp_path)
    for folders, options, message in [
        ([edited], {}, r"did not give the run's numbers.*mine\.py"),
        ([short], {}, "shorter than one window"),
        ([short], {"phases": ["evl"]}, "Did you mean 'eval'"),
        ([damaged], {}, r"features\.parquet is damaged"),
        ([game], {}, "Add --transitions"),
        ([field], {"transitions": True}, "No agent made a decision"),
        ([game, field], {}, "one scenario.*deception, leach"),
    ]:
        with pytest.raises(UserError, match=message):
            make(*folders, **options)
    with pytest.raises(UserError, match="already holds something"):
        make_dataset(DatasetRequest([field]), short)
    assert {
        k: v for k, v in contents(tmp_path).items() if "__pycache__" not in k
    }.items() <= before.items()
    assert not [*tmp_path.glob("data-*"), *tmp_path.glob(".partial-*")]


@pytest.mark.long
def test_a_policy_cloned_from_dqns_transitions_beats_the_sweep(play, make):
    data = make(play("jamming", "dqn", None, 2000, 1001)[0], transitions=True)
    source = {"agent.transitions": data / "all" / "transitions-defender.parquet"}
    _, record = play("jamming", f"{EXAMPLES}/clone_policy.py:Clone", 0, 2000, 1002, **source)
    assert record["metrics"]["eval"]["success_rate"] > 0.95


@pytest.mark.long
@pytest.mark.parametrize(
    "text",
    [
        'scenario = "routing"\nagents = ["aodv"]\neval_steps = 20\n'
        "[set]\nnodes = 16\narea_m = 850\nflows = 8\nwarm_up_s = 3\n"
        "malicious = 4\nattack_strength = 0",
        'scenario = "leach"\nagents = ["leach"]\neval_steps = 40\n'
        "set = { nodes = 50, malicious = 10, attack_rate = 0 }",
    ],
    ids=["routing", "leach"],
)
def test_no_feature_tells_of_attackers_that_do_nothing(campaign, make, text):
    seeds = f'seeds = {[*range(1001, 1031)]}\nattackers = ["black-hole"]\npcap = true\n'
    data = make(campaign(seeds + text))

    def read(*parts):
        return (
            pd.concat(
                [pd.read_parquet(data / p / f"{n}.parquet") for p in parts], ignore_index=True
            )
            for n in ("features", "labels")
        )

    (x, truth), (test_x, test) = read("train"), read("validation", "test")

    def auc(x, test_x):
        """A node's rows are alike, so only the seeds are independent samples."""
        forest = RandomForestClassifier(50, min_samples_leaf=5, random_state=0)
        scored = test.assign(score=forest.fit(x, truth.is_attacker).predict_proba(test_x)[:, 1])
        by_seed = [roc_auc_score(own.is_attacker, own.score) for _, own in scored.groupby("seed")]
        return stats.estimate(by_seed)

    found = auc(x, test_x)
    assert found.low < 0.5 < found.high < 0.62

    def with_leak(x, truth):
        noise = np.random.default_rng(len(x)).normal(size=len(x))
        return x.assign(leak=truth.is_attacker + noise)

    assert auc(with_leak(x, truth), with_leak(test_x, test)).low > 0.62  # a leak would be seen
