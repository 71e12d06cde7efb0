"""Runs that start from a trained agent."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from netduel.experiments.parameters import spaces_of
from netduel.experiments.request import SETTING_PREFIXES, Request
from netduel.experiments.resolver import Resolver, same_agent
from netduel.interface import DEFENDER, UserError
from netduel.store.record import Run
from netduel.store.spec import RunSpec, Training, file_of


def resolve_from(resolver: Resolver, request: Request, source: Run) -> RunSpec:
    """The request's run, for a defender that is the source's unless the request names another.

    The same agent, or a user's variant of it, takes the source's settings as its defaults.
    """
    earlier = source.spec.agents[DEFENDER]
    use = request.agents.get(DEFENDER) or earlier.use
    found, inherited = resolver.agent(DEFENDER, use), {}
    if same_agent(source.spec, DEFENDER, found.use) or file_of(found.use):
        names = found.kind.Settings.model_fields.keys() - {*found.kind.machine_settings}
        inherited = {
            SETTING_PREFIXES[DEFENDER] + k: v for k, v in earlier.settings.items() if k in names
        }
    if not found.kind.is_saved():
        raise UserError(f"'{found.name}' has no state_dict, so it cannot start from {source.name}.")
    spec = resolver.resolve(
        dataclasses.replace(
            request,
            agents={**request.agents, DEFENDER: use},
            values=inherited | dict(request.values),
            frozen=(DEFENDER,) if request.steps == 0 else (),
        )
    )
    kind = resolver.scenario.kind
    if source.spec.scenario.name == kind.name:  # another scenario's agent fits if it loads
        before, after = (spaces_of(kind, own.params)[DEFENDER] for own in (source.spec, spec))
        if before != after:
            raise UserError(
                f"The agent of {source.name} has {before[0]} nodes that observe {before[1]} and "
                f"act in {before[2]}. Set the parameters that give it those."
            )
    return spec


def training_of(source: Run) -> Training:
    """The trained defender that a run holds. A run without one is refused."""
    if not (trained := source.training(DEFENDER)).saved:
        raise UserError(f"{source.name} holds no trained defender to start from.")
    return trained


def source_for(runs: Sequence[Run], seed: int, label: str, cell: Mapping[str, Any]) -> Run:
    """The run that an agent starts from.

    It has this seed and, among several, this label and these swept values.
    """
    left = [run for run in runs if run.spec.seed == seed and DEFENDER in run.saved_agents]
    if not left:
        raise UserError(f"init_from holds no trained agent with the seed {seed}.")
    left = [run for run in left if run.spec.label == label] or left
    for name, value in cell.items():
        left = [run for run in left if run.spec.cell.get(name, value) == value] or left
    if len(left) > 1:
        raise UserError(
            f"init_from holds several agents with the seed {seed}, such as {left[0].name} and "
            f"{left[1].name}. Name the folder of one agent."
        )
    return left[0]
