"""From a saved run to the run that evaluates its agents."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from netduel.experiments.parameters import spaces_of
from netduel.experiments.request import SETTING_PREFIXES, Request
from netduel.experiments.resolver import Resolver, same_agent
from netduel.interface import ROLES, UserError
from netduel.py_agents.agent import Agent
from netduel.store.identity import differences, settings_of
from netduel.store.record import Run
from netduel.store.spec import RunSpec


def plan_evaluation(
    source: Run,
    agents: Mapping[str, str | None] | None = None,
    values: Mapping[str, Any] | None = None,
    seed: int | None = None,
    eval_steps: int | None = None,
    scenario: str | None = None,
) -> RunSpec:
    """A saved run's `eval` phase with its trained agents, and with the given changes."""
    saved = source.spec
    try:
        resolver = Resolver(scenario or saved.scenario_use)
    except UserError as error:
        raise UserError(f"{error} If it has moved, pass --scenario.") from None
    if (name := resolver.scenario.kind.name) != saved.scenario.name:
        raise UserError(f"{source.name} is a run of {saved.scenario.name}, not of {name}.")
    request = Request(
        agents or {},
        values or {},
        saved.seed if seed is None else seed,
        eval_steps=eval_steps,
        frozen=ROLES,
        base=saved,
    )
    spec = resolver.resolve(request)
    resolver.unread.refuse()
    spec = dataclasses.replace(spec, phases=[spec.phase("eval")])
    before, after = (spaces_of(resolver.scenario.kind, own.params) for own in (saved, spec))
    for role, agent in spec.agents.items():
        kind = resolver.agent(role, agent.use).kind
        if not same_agent(saved, role, agent.use):
            if kind.is_learner() and not spec.phases[0].learn:
                raise UserError(
                    f"'{agent.label}' must be trained, and {source.name} does not hold it. Use "
                    "'netduel run', or 'netduel duel' to train an attacker against a frozen "
                    "defender."
                )
            continue
        trained = source.training(role)
        if kind.is_learner() and not trained.saved and saved.training_steps(role):
            raise UserError(
                f"{source.name} holds nothing of what '{agent.label}' learned. Give it state_dict "
                "and load_state_dict, and train it again."
            )
        if trained.saved and before[role] != after.get(role):
            changed = [
                name for name in request.params if saved.params.get(name) != spec.params[name]
            ]
            raise UserError(
                f"The trained agent does not fit: {', '.join(changed)} would change its number of "
                "nodes, its observations or its actions. Train a new one with 'netduel run'."
            )
        if kind.is_learner() and not spec.phases[0].learn:
            _refuse_training_settings(kind, role, saved, spec, request)
        spec = spec.with_training(role, trained)
    return spec


def _refuse_training_settings(
    kind: type[Agent], role: str, saved: RunSpec, spec: RunSpec, request: Request
) -> None:
    """A result would carry the name of a setting that the agent was never trained with."""
    for key in differences(settings_of(saved, role), settings_of(spec, role)):
        name = key.partition(".")[0]
        if name in request.settings(role) and name not in (
            *kind.acting_settings,
            *kind.machine_settings,
        ):
            raise UserError(
                f"evaluate trains nothing, so it cannot change {SETTING_PREFIXES[role]}{name}. "
                "Train a new agent with 'netduel run'. If your own agent reads this setting when "
                "it is frozen, list it in the class's acting_settings."
            )
