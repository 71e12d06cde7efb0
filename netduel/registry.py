"""Names to scenarios, agents and studies. Nothing is imported until it is used."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from netduel import user_scenario
from netduel.interface import ATTACKER, DEFENDER, Role, UserError, unknown
from netduel.user_files import Locate, from_here

if TYPE_CHECKING:
    from netduel.ns3_scenarios.scenario import Scenario

# Each has ns3_scenarios/NAME:SCENARIO, studies/NAME/presets:PRESETS and studies/NAME/study:STUDY.
SCENARIOS = {
    "jamming": "Users hop between 802.15.4 channels to dodge a jammer and each other.",
    "leach": "Battery-powered sensors report to a base station, through cluster heads or directly.",
    "intrusion": "Malicious sensors corrupt readings, and heads spend energy to inspect them.",
    "spoofing": "Bob tells Alice's frames from Eve's forgeries by their channel responses.",
    "routing": "UAVs forward packets by position, past relays that drop and delay them.",
    "deception": "A defender moves a service among decoys while an attacker scans for it.",
}


@dataclass(frozen=True)
class Needs:
    """What an algorithm asks of a role's spaces."""

    text: str
    met_by: Callable[[Role], bool]


@dataclass(frozen=True)
class Preset:
    """An agent's name in one scenario: an algorithm and its settings."""

    summary: str
    algorithm: str | None
    """`module:Class` in py_agents, or None for a protocol that lives in the simulator."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    """Scenario parameters that choosing this agent fixes."""
    roles: tuple[str, ...] = (DEFENDER,)
    default_for: tuple[str, ...] = ()
    """The roles that it plays unless the user names another agent."""
    steps: int | None = None
    """Its own default length of training."""
    trains: bool = True
    """If not, its runs skip training."""
    needs: Needs | None = None
    as_attacker: Preset | None = None
    """What the name means for the attacker, where that needs other settings."""

    def playing(self, role: str) -> Preset | None:
        if role == ATTACKER and self.as_attacker:
            return self.as_attacker
        return self if role in self.roles else None


def _resolve(name: str, target: str) -> Any:
    if name not in SCENARIOS:
        raise unknown("scenario", name, SCENARIOS)
    return pkgutil.resolve_name(target)


def located(name: str, locate: Locate = from_here) -> str:
    """A scenario's name as it is, or its path as `/path/file.py:name`."""
    if user_scenario.is_path(name):
        return user_scenario.resolve(name, locate)
    if name not in SCENARIOS and locate(f"{name}/{user_scenario.DESCRIPTION}").is_file():
        raise UserError(f"Unknown scenario '{name}'. For the folder, write ./{name}")
    return name


def scenario(name: str) -> type[Scenario]:
    """By name, or by path: a folder such as `./mine`, or `file.py:name`."""
    if user_scenario.is_path(name):
        return user_scenario.load(name if user_scenario.is_loaded(name) else located(name))
    return _resolve(name, f"netduel.ns3_scenarios.{name}:SCENARIO")


def presets(name: str) -> dict[str, Preset]:
    if user_scenario.is_path(name):
        general = pkgutil.resolve_name("netduel.general_presets:PRESETS")
        return general | dict(scenario(name).presets)
    return _resolve(name, f"netduel.studies.{name}.presets:PRESETS")


def study(name: str) -> Any:
    return _resolve(name, f"netduel.studies.{name}.study:STUDY")
