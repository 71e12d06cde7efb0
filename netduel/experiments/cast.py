"""From agents' names to their presets and classes, and whether they can play their roles."""

import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from netduel import registry
from netduel.experiments import user_agent
from netduel.interface import DEFENDER, ROLES, UserError, unknown
from netduel.ns3_scenarios.scenario import Scenario
from netduel.py_agents.agent import Agent
from netduel.registry import Preset

OUTSIDE = "(the caller)"
"""Stands for an agent whose actions come through a Gymnasium or PettingZoo view."""


def find_preset(scenario: str, role: str, use: str) -> Preset:
    presets = registry.presets(scenario).items()
    fitting = {name: fit for name, preset in presets if (fit := preset.playing(role))}
    if user_agent.is_user_agent(use):
        return Preset(use, use)
    if use == OUTSIDE:
        return Preset(use, "agent:Agent")
    if use not in fitting:
        name = registry.scenario(scenario).name
        raise unknown(f"{name} {'agent' if role == DEFENDER else role}", use, fitting)
    return fitting[use]


def agent_class(preset: Preset) -> type[Agent] | None:
    if preset.algorithm is None:
        return None
    if user_agent.is_user_agent(preset.algorithm):
        return user_agent.load_class(*user_agent.split(preset.algorithm, Path))
    return pkgutil.resolve_name(f"netduel.py_agents.{preset.algorithm}")


def learns(preset: Preset) -> bool:
    return (agent_class(preset) or Agent).learn is not Agent.learn


def saves(preset: Preset) -> bool:
    return (agent_class(preset) or Agent).state_dict is not Agent.state_dict


def fixed_params(kind: type[Scenario], role: str, preset: Preset) -> dict[str, Any]:
    """The parameters that choosing this agent sets."""
    return {**(kind.handover.get(role, {}) if preset.algorithm else {}), **preset.params}


def default_agents(scenario: str) -> dict[str, str]:
    return {role: name for name, p in registry.presets(scenario).items() for role in p.default_for}


def check_cast(described: Scenario, presets: Mapping[str, Preset], uses: Mapping[str, str]) -> None:
    roles = described.roles()
    if strangers := roles.keys() - set(ROLES):
        raise unknown(f"role in {described.name}", min(strangers), ROLES)
    playing = {name for name, preset in presets.items() if preset.algorithm}
    if vacant := min(roles.keys() - playing, default=None):
        raise UserError(
            f"These parameters hand the {vacant} to an agent. Name one with --{vacant}."
        )
    if idle := min(playing - roles.keys(), default=None):
        raise UserError(f"No agent can play the {idle} in {described.name} with these parameters.")
    for name, preset in presets.items():
        if preset.needs and not preset.needs.met_by(role := roles[name]):
            raise UserError(
                f"The agent '{uses[name]}' needs {preset.needs.text}. The {name} in "
                f"{described.name} observes {role.observation_space} and acts in "
                f"{role.action_space}."
            )
