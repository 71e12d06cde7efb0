"""A user's own agent: `path/to/file.py:ClassName`."""

import functools
from pathlib import Path

from netduel.interface import UserError, unknown
from netduel.py_agents.agent import Agent
from netduel.user_files import Locate, load_module


def is_user_agent(use: str) -> bool:
    return use.rpartition(":")[0].endswith(".py") or use.endswith(".py")


def split(use: str, locate: Locate) -> tuple[Path, str]:
    file, colon, name = use.rpartition(":")
    if not colon:
        raise UserError(f"Name the class too: {use}:ClassName.")
    path = locate(file)
    if not path.is_file():
        raise UserError(f"The agent's file {path} does not exist.")
    return path, name


@functools.cache
def load_class(path: Path, name: str) -> type[Agent]:
    module = load_module(path)
    found = getattr(module, name, None)
    if found is None:
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise unknown(f"class in {path.name}", name, classes)
    if not (isinstance(found, type) and issubclass(found, Agent)):
        raise UserError(f"{name} in {path.name} must be a subclass of netduel.Agent.")
    return found
