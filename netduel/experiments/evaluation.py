"""From a saved run to the run that evaluates its agents."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from netduel import registry
from netduel.analysis.record import read_record, scenario_of, training_steps
from netduel.experiments.cast import find_preset, fixed_params, learns
from netduel.experiments.config import SETTING_PREFIXES, RunConfig, configure, spaces_of
from netduel.experiments.validation import validate
from netduel.interface import UserError


def plan_evaluation(
    source: Path,
    agents: Mapping[str, str | None],
    values: Mapping[str, Any],
    seed: int | None,
    eval_steps: int | None,
    scenario: str | None = None,
) -> tuple[RunConfig, dict[str, Any]]:
    """A saved run's `eval` phase, with changes, and the options for `execute` that go with it."""
    record = read_record(source)
    saved = record["config"]
    try:
        scenario = registry.located(scenario or scenario_of(record))
    except UserError as error:
        raise UserError(f"{error} If it has moved, pass --scenario.") from None
    kind = registry.scenario(scenario)
    if kind.name != (name := record["scenario"]["name"]):
        raise UserError(f"{source} is a run of {name}, not of {kind.name}.")
    uses = {role: agent["use"] for role, agent in saved["agents"].items()}
    uses |= {role: use for role, use in agents.items() if use}
    # A user's file may have moved: the class's name says that it is the same agent.
    kept = {
        role: agent
        for role, agent in saved["agents"].items()
        if agent["use"].rpartition(":")[2] == uses[role].rpartition(":")[2]
    }
    settings = {
        prefix + name: value
        for prefix, role in SETTING_PREFIXES.items()
        if role in kept
        for name, value in kept[role]["settings"].items()
    }
    fixed = {name for agent in saved["agents"].values() for name in agent["fixes"]}
    for role in uses.keys() - kept.keys():  # a newcomer replaces what the run's parameters chose
        fixed |= fixed_params(kind, role, find_preset(scenario, role, uses[role])).keys()
    params = {name: value for name, value in saved["params"].items() if name not in fixed}
    headline = next(phase for phase in saved["phases"] if phase["name"] == "eval")
    config = configure(
        scenario,
        uses,
        params | saved["attributes"] | settings | dict(values),
        record["seed"] if seed is None else seed,
        eval_steps=headline["length"] if eval_steps is None else eval_steps,
        labels={role: agent["label"] for role, agent in kept.items()},
    )
    trained = {role: source / f"{role}.pt" for role in record["saved_agents"] if role in kept}
    phases = [phase for phase in config.phases if phase.name == "eval"]
    for role, agent in config.agents.items():
        if role in trained or not learns(find_preset(scenario, role, agent.use)):
            continue
        if role in kept and training_steps(record):
            raise UserError(
                f"{source} holds nothing of what '{agent.label}' learned. Give it state_dict and "
                "load_state_dict, and train it again."
            )
        if role not in kept and not phases[0].learn:
            raise UserError(
                f"'{agent.label}' must be trained, and {source} does not hold it. Use 'netduel "
                "run', or 'netduel duel' to train an attacker against a frozen defender."
            )
    before, after = (
        spaces_of(kind(validate(kind.Params, p, "parameter")))
        for p in (saved["params"], config.params)
    )
    if any(before[role] != after.get(role) for role in trained):
        changed = [name for name in values if saved["params"].get(name) != config.params.get(name)]
        raise UserError(
            f"The trained agent does not fit: {', '.join(changed)} would change its number of "
            "nodes, its observations or its actions. Train a new one with 'netduel run'."
        )
    origin = record.get("trained_in") or {
        "seed": record["seed"],
        "steps": training_steps(record),
        "params": saved["params"],
    }
    options = {"trained": trained, "notes": {"trained_in": origin}}
    return dataclasses.replace(config, phases=phases), options
