"""netduel list"""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from netduel import registry
from netduel.external.paths import DESCRIPTION, names_a_scenario_path
from netduel.interface import ATTACKER, DEFENDER, unknown

if TYPE_CHECKING:
    from netduel.experiments.loading import LoadedScenario
    from netduel.py_agents.preset import Preset
    from netduel.settings import Settings


def show(
    name: Annotated[str | None, Argument(help="A scenario's name or path, or an agent.")] = None,
) -> None:
    """Show the scenarios, agents and studies, or the parameters of one of them."""
    from netduel.cli.display import console, print_table

    presets = {scenario: registry.presets(scenario) for scenario in registry.SCENARIOS}
    header = ["name", "default", "range", "meaning"]
    if name is None:
        rows = [(s, what, ", ".join(presets[s])) for s, what in registry.SCENARIOS.items()]
        print_table("Scenarios", ["name", "what happens", "agents"], rows)
        console.print(f"Studies for 'netduel reproduce': {', '.join(presets)}")
    elif name in presets or names_a_scenario_path(name) or Path(name, DESCRIPTION).is_file():
        from netduel.experiments.loading import find_scenario

        scenario = find_scenario(name)
        kind = scenario.kind
        print_table(f"Parameters of {kind.name}", header, parameter_rows(kind.Params))
        agents = []
        for key, preset in _fitting(scenario).items():
            agents.append((key, ", ".join(preset.roles), preset.summary))
            if preset.as_attacker:
                agents.append((key, ATTACKER, preset.as_attacker.summary))
        print_table("Agents", ["name", "plays", "what it is"], agents)
        console.print(f"--steps {kind.steps} and --eval-steps {kind.eval_steps}, in {kind.unit}")
    elif matches := {s: agents[name] for s, agents in presets.items() if name in agents}:
        from netduel.experiments.loading import load_algorithm

        for where, found in matches.items():
            for preset in filter(None, (found, found.as_attacker)):
                defends = preset is found and DEFENDER in preset.roles
                option = "agent" if defends else ATTACKER
                console.print(f"--{option} {name} in {where}: {preset.summary}")
                algorithm = load_algorithm(preset.algorithm)[0] if preset.algorithm else None
                if algorithm and algorithm.Settings.model_fields:
                    settings = parameter_rows(algorithm.Settings, preset.settings)
                    print_table(f"Settings, for --set {option}.NAME=VALUE", header, settings)
    else:
        known = dict.fromkeys([*presets, *(key for agents in presets.values() for key in agents)])
        raise unknown("scenario or agent", name, known)


def _fitting(scenario: "LoadedScenario") -> "dict[str, Preset]":
    """The scenario's agents, each in the roles that it can play under the default parameters."""
    kind, presets = scenario.kind, scenario.presets()
    if any(field.is_required() for field in kind.Params.model_fields.values()):
        return presets
    roles, fitting = kind(kind.Params()).roles(), {}
    for key, preset in presets.items():
        if needs := preset.needs:
            plays = tuple(
                role for role in preset.roles if role in roles and needs.met_by(roles[role])
            )
            preset = dataclasses.replace(preset, roles=plays)
        if preset.roles:
            fitting[key] = preset
    return fitting


def parameter_rows(
    model: "type[Settings]", chosen: Mapping[str, Any] | None = None
) -> list[tuple[str, str, str, str]]:
    """The name, default, range and meaning of each field. `chosen` replaces defaults."""
    from netduel.experiments.validation import describe_range

    rows = []
    for name, field in model.model_fields.items():
        value = (chosen or {}).get(name, field.get_default(call_default_factory=True))
        default = "none" if value is None else json.dumps(value, default=str).strip('"')
        default = "(required)" if field.is_required() and name not in (chosen or {}) else default
        meaning = " ".join((field.description or "").split())
        rows.append((name, default, describe_range(field), meaning))
    return rows
