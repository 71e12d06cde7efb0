"""What plays a scenario's episodes: one of netduel's programs, the user's own, or Python code."""

import os
from pathlib import Path

from netduel import installed
from netduel.external.cmake_project import CMakeProject
from netduel.external.script_simulation import ScriptSimulation
from netduel.external.usage import Usage
from netduel.interface import UserError
from netduel.ns3_scenarios.runtime.program_simulation import ProgramSimulation
from netduel.ns3_scenarios.runtime.scenario import BaseScenario, Scenario
from netduel.ns3_scenarios.runtime.simulation import Options, Simulation


def built_in_program(kind: type[BaseScenario]) -> str | None:
    """The name of netduel's own program, which also plays a user's variant of its scenario."""
    if kind.simulation_class or own_program(kind):
        return None
    first = next(base for base in reversed(kind.__mro__) if "name" in vars(base))
    if not first.__module__.startswith("netduel."):
        raise UserError(f'{kind.__name__} lacks a program, such as program = "main.py".')
    return vars(first)["name"]


def own_program(kind: type[BaseScenario]) -> Path | None:
    """The checked path of a user's own program. None if the scenario has none."""
    if not (issubclass(kind, Scenario) and kind.program):
        return None
    path = Path(kind.program)
    if not path.is_file():
        raise UserError(f"The scenario's program {path} does not exist.")
    if not (_is_project(path) or path.suffix == ".py" or os.access(path, os.X_OK)):
        raise UserError(
            f"The scenario's program {path} must be a CMakeLists.txt, a .py file or an executable."
        )
    return path


def _is_project(program: Path) -> bool:
    return program.name == "CMakeLists.txt"


def program_sources(program: Path) -> list[Path]:
    """The files of a user's program that are known before it runs. A project is built for this."""
    return CMakeProject(program.parent).sources() if _is_project(program) else [program]


def open_simulation(
    kind: type[BaseScenario], options: Options, description: Path | None, usage: Usage
) -> Simulation:
    """A new simulation of a scenario.

    `description` is the user's file that holds `kind`, and `usage` collects the files that the
    scenario uses.
    """
    if kind.simulation_class:
        return kind.simulation_class(kind, options)
    assert issubclass(kind, Scenario)
    if not (program := own_program(kind)):
        command = [str(installed.PROGRAMS / str(built_in_program(kind)))]
    elif program.suffix == ".py":
        assert description
        return ScriptSimulation(kind, program, options, description, usage)
    else:
        command = CMakeProject(program.parent).command() if _is_project(program) else [str(program)]
    return ProgramSimulation(kind, command, options)
