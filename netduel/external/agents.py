"""A user's own agent: `path/to/file.py:ClassName`."""

from pathlib import Path

from netduel.external import modules
from netduel.external.paths import Locate
from netduel.external.usage import Usage
from netduel.interface import UserError, unknown
from netduel.py_agents.agent import Agent


def locate_agent(written: str, locate: Locate) -> str:
    """As `/path/file.py:Class`."""
    file, colon, name = written.rpartition(":")
    if not colon:
        raise UserError(f"Name the class too: {written}:ClassName.")
    path = locate(file)
    if not path.is_file():
        raise UserError(f"The agent's file {path} does not exist.")
    return f"{path}:{name}"


def load_agent(use: str) -> tuple[type[Agent], Usage]:
    """The class, and what its file has used so far. `use` is as `locate_agent` gave it."""
    file, _, name = use.rpartition(":")
    path = Path(file)
    loaded = modules.load(path)
    found = getattr(loaded.module, name, None)
    if found is None:
        classes = [key for key, value in vars(loaded.module).items() if isinstance(value, type)]
        raise unknown(f"class in {path.name}", name, classes)
    if not (isinstance(found, type) and issubclass(found, Agent)):
        raise UserError(f"{name} in {path.name} must be a subclass of netduel.Agent.")
    for member in ("given", "acting_settings"):
        if isinstance(words := getattr(found, member), str):
            raise UserError(f'{name} in {path.name}: {member} must be a tuple, as in ("{words}",).')
    return found, loaded.usage.copy()
