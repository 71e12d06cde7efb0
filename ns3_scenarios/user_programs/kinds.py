"""The kinds of program that a user's scenario can name."""

import os
import sys
from pathlib import Path

from netduel.interface import UserError
from netduel.ns3_scenarios.user_programs.cmake_project import CMakeProject
from netduel.user_files import local_files


class Script:
    """A program on ns-3's Python bindings."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def command(self) -> list[str]:
        # Not -m, under which a file in the current folder could stand in for a library.
        start = "import sys; del sys.path[0]; "
        start += "from netduel.ns3_scenarios.bindings.server import serve; serve(sys.argv[1])"
        return [sys.executable, "-u", "-c", start, str(self._path)]

    def sources(self) -> list[Path]:
        return local_files(self._path)


class Executable:
    """A program that the user has built."""

    def __init__(self, path: Path) -> None:
        if not os.access(path, os.X_OK):
            raise UserError(
                f"The scenario's program {path} must be a CMakeLists.txt, a .py file or an "
                "executable."
            )
        self._path = path

    def command(self) -> list[str]:
        return [str(self._path)]

    def sources(self) -> list[Path]:
        return [self._path]


def program_at(path: Path) -> CMakeProject | Script | Executable:
    if not path.is_file():
        raise UserError(f"The scenario's program {path} does not exist.")
    if path.name == "CMakeLists.txt":
        return CMakeProject(path.parent)
    return Script(path) if path.suffix == ".py" else Executable(path)
