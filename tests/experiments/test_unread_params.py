"""A parameter that the chosen mode never reads is refused, so that no sweep draws a flat line."""

import dataclasses

import gymnasium
import pytest

from netduel import registry
from netduel.experiments.execution import execute
from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.experiments.request import Request
from netduel.experiments.resolver import Resolver, resolve
from netduel.experiments.runner import run_plan
from netduel.external.paths import from_here
from netduel.interface import UserError
from netduel.store.record import read_run

SWARM = {"nodes": 8, "warm_up_s": 1, "range_m": 750}
POSITIONS = {"layout": "field", "users": 1, "positions": [[0, 0], [5, 0], [9, 9]]}
# A scenario, its agents, a mode, and values that the mode does not read, with what they need.
CASES = [
    (
        "jamming",
        {},
        {},
        {"field_m": 9, "pair_distance_m": 90, "path_loss_exponent": 6},
        "layout=field",
    ),
    ("jamming", {}, {}, {"change_every": 2}, "a second_jammer"),
    (
        "jamming",
        {},
        {"layout": "field"},
        {"pair_loss_db": 150, "cross_loss_db": 150},
        "layout=matrix",
    ),
    ("jamming", {}, POSITIONS, {"field_m": 900, "pair_distance_m": 900}, "positions unset"),
    ("jamming", {}, {"jammed": 0}, {"jammer": "random", "jammer_power_dbm": 40}, "jammed above 0"),
    ("leach", {"defender": "direct"}, {"nodes": 9}, {"head_share": 0.5}, "that has clusters"),
    ("leach", {}, {"nodes": 9}, {"episode_rounds": 1}, "an agent"),
    ("spoofing", {}, {}, {"changed_power_dbm": 30, "changed_speed_mps": 9}, "change_at"),
    (
        "spoofing",
        {},
        {"channel": "3gpp"},
        {"k_factor_db": 0, "scatterers": []},
        "channel=scatterers",
    ),
    (
        "spoofing",
        {"attacker": "random"},
        {},
        {"train_attack_rates": [1]},
        "no agent as the attacker",
    ),
    ("routing", {}, SWARM, {"height_m": 5000}, "mobility=gauss-markov"),
    ("routing", {}, SWARM | {"ideal_beacons": True}, {"train_ideal_beacons": False}, "=false"),
    ("routing", {"defender": "gpsr"}, SWARM, {"trust_weight": 0, "loss_penalty": 0}, "an agent"),
    ("routing", {"defender": "aodv"}, SWARM, {"hop_limit": 1, "predict": True}, "geographic"),
    ("deception", {}, {"decoys": 0, "stage_s": 10}, {"decoy_delay_s": 5}, "decoys above 0"),
]


@pytest.mark.parametrize(("scenario", "agents", "mode", "unread", "needs"), CASES)
def test_what_is_refused_really_has_no_effect(
    scenario, agents, mode, unread, needs, tmp_path, at_once
):
    mode = mode | at_once(scenario, agents.get("defender"))
    request = Request(agents, mode, steps=3, eval_steps=3 if scenario != "jamming" else 50)
    for name, value in unread.items():
        with pytest.raises(UserError, match=f"'{name}' has no effect here. It needs .*{needs}"):
            resolve(scenario, dataclasses.replace(request, values=mode | {name: value}))
    plain, changed = (
        execute(
            Resolver(scenario).resolve(dataclasses.replace(request, values=values)), tmp_path / out
        )
        for out, values in (("plain", mode), ("changed", mode | unread))
    )
    assert plain.metrics == changed.metrics


@pytest.mark.parametrize("scenario", registry.SCENARIOS)
def test_defaults_may_always_be_written_out(scenario):
    spec = resolve(scenario, Request())
    assert resolve(scenario, Request(values=spec.params)) == spec


def test_a_campaign_accepts_what_any_of_its_runs_reads(tmp_path):
    head = 'scenario = "jamming"\nagents = ["cycle"]\nseeds = 1\neval_steps = 5\n'
    for rest in ("sweep.field_m = [30, 60]", "evaluate.field_m = [60]"):
        with pytest.raises(UserError, match="'field_m' has no effect"):
            run_plan(Campaign(head + rest, from_here), tmp_path / "out")
    assert not (tmp_path / "out").exists()
    text = head + 'set.field_m = 60\nsweep.layout = ["matrix", "field"]'
    assert run_plan(Campaign(text, from_here), tmp_path / "out").runs == 2


def test_an_evaluation_answers_only_for_what_it_changes(play):
    run = read_run(play("jamming", "cycle", 0, 5, layout="field", field_m=60)[0])
    assert plan_evaluation(run, values={"layout": "matrix"}).params["field_m"] == 60
    with pytest.raises(UserError, match="'change_every' has no effect"):
        plan_evaluation(run, values={"change_every": 5})


def test_a_view_refuses_them_too():
    with pytest.raises(UserError, match="'field_m' has no effect"):
        gymnasium.make("netduel/jamming", field_m=60)
