"""Loads the class of a scenario or an agent, built in or the user's, and starts its record."""

import pkgutil
from dataclasses import dataclass
from pathlib import Path

from netduel import registry
from netduel.experiments import installed_code
from netduel.external import agents, programs, scenarios
from netduel.external.paths import DESCRIPTION, Locate, from_here, names_a_scenario_path
from netduel.external.usage import Usage
from netduel.interface import UserError
from netduel.ns3_scenarios.runtime.scenario import BaseScenario
from netduel.ns3_scenarios.runtime.simulation import Options, Simulation
from netduel.py_agents.agent import Agent
from netduel.py_agents.preset import Preset
from netduel.py_agents.presets import general
from netduel.py_agents.presets.titles import titled
from netduel.store.spec import file_of


@dataclass(frozen=True)
class LoadedScenario:
    """A scenario's class, with a record of the files that loading it has used."""

    use: str
    """A name, or a user's `/path/file.py:name`."""
    kind: type[BaseScenario]
    usage: Usage

    @property
    def user_file(self) -> Path | None:
        """The file that describes a user's scenario. None for a built-in one."""
        return file_of(self.use)

    def presets(self) -> dict[str, Preset]:
        """The agents that can be chosen by name."""
        if self.user_file:
            return titled(general.PRESETS) | dict(self.kind.presets)
        return registry.presets(self.use)

    def simulation(self, options: Options | None = None) -> Simulation:
        """A new simulation of this scenario. The caller closes it."""
        return programs.open_simulation(self.kind, options or Options(), self.user_file, self.usage)


def find_scenario(written: str, locate: Locate = from_here) -> LoadedScenario:
    """Loads a scenario by its name or by its path, such as `./mine` or `file.py:name`."""
    if names_a_scenario_path(written):
        return load_scenario(scenarios.locate_scenario(written, locate))
    if written not in registry.SCENARIOS and locate(f"{written}/{DESCRIPTION}").is_file():
        raise UserError(f"Unknown scenario '{written}'. For the folder, write ./{written}")
    return load_scenario(written)


def load_scenario(use: str) -> LoadedScenario:
    """Loads a scenario by its name, or by an absolute `/path/file.py:name`."""
    if file_of(use):
        return LoadedScenario(use, *scenarios.load_scenario(use))
    kind = registry.scenario(use)
    return LoadedScenario(use, kind, _usage_of(kind))


def load_algorithm(algorithm: str) -> tuple[type[Agent], Usage]:
    """Loads an agent's class from `module:Class` in py_agents, or from `/path/file.py:Class`."""
    if file_of(algorithm):
        return agents.load_agent(algorithm)
    kind = pkgutil.resolve_name(f"netduel.py_agents.{algorithm}")
    return kind, _usage_of(kind)


def _usage_of(built_in: type) -> Usage:
    """In a researcher's clone, built-in code may read the user's files too."""
    return Usage(installed_code.files_of_classes(built_in))
