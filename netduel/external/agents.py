"""A user's own agent: `path/to/file.py:ClassName`."""

import inspect
from pathlib import Path

import pydantic

from netduel.external import modules
from netduel.external.paths import Locate
from netduel.external.usage import Usage
from netduel.interface import UserError, unknown
from netduel.py_agents.agent import Agent

_SIGNATURES = {
    "__init__": ("role", "settings", "rng"),
    "act": ("ask", "explore"),
    "learn": ("observation", "action", "outcome"),
    "observe": ("observation", "action", "outcome"),
    "reset": (),
    "series": (),
    "state_dict": (),
    "load_state_dict": ("state",),
    "run_ended": ("metrics",),
}


def locate_agent(written: str, locate: Locate) -> str:
    """Checks `file.py:Class` as the user wrote it, and makes its path absolute."""
    file, colon, name = written.rpartition(":")
    if not colon:
        raise UserError(f"Name the class too: {written}:ClassName.")
    path = locate(file)
    if not path.is_file():
        raise UserError(f"The agent's file {path} does not exist.")
    return f"{path}:{name}"


def load_agent(use: str) -> tuple[type[Agent], Usage]:
    """Loads and checks a user's agent. It also gives the files that loading it has used."""
    file, _, name = use.rpartition(":")
    path = Path(file)
    loaded = modules.load(path)
    found = getattr(loaded.module, name, None)
    if found is None:
        classes = [key for key, value in vars(loaded.module).items() if isinstance(value, type)]
        raise unknown(f"class in {path.name}", name, classes)
    if not (isinstance(found, type) and issubclass(found, Agent)):
        raise UserError(f"{name} in {path.name} must be a subclass of netduel.Agent.")
    _check(found, f"{name} in {path.name}")
    return found, loaded.usage.copy()


def _check(kind: type[Agent], title: str) -> None:
    if kind.__abstractmethods__:
        raise UserError(
            f"{title} lacks {', '.join(f'{n}()' for n in sorted(kind.__abstractmethods__))}."
        )
    if not (isinstance(kind.Settings, type) and issubclass(kind.Settings, pydantic.BaseModel)):
        raise UserError(f"{title}: Settings needs a base, as in class Settings(netduel.Settings).")
    for method, arguments in _SIGNATURES.items():
        if inspect.isfunction(function := inspect.getattr_static(kind, method)):
            try:
                inspect.signature(function).bind("self", *arguments)
            except TypeError:
                wanted = ", ".join(["self", *arguments])
                raise UserError(f"{title}: {method} must take ({wanted}).") from None
    for member in ("given", "acting_settings"):
        if isinstance(words := getattr(kind, member), str):
            raise UserError(f'{title}: {member} must be a tuple, as in ("{words}",).')
