"""A user's own scenario: a folder with a scenario.py, or `file.py:name`."""

import functools
import inspect
from pathlib import Path
from types import ModuleType

from netduel.external import modules
from netduel.external.gymnasium_env import as_scenario
from netduel.external.paths import DESCRIPTION, Locate, names_a_file
from netduel.external.usage import Usage
from netduel.interface import COLUMNS, UserError, unknown
from netduel.ns3_scenarios.runtime.measure import Measure
from netduel.ns3_scenarios.runtime.scenario import BaseScenario
from netduel.ns3_scenarios.runtime.task import Task
from netduel.settings import Settings

DEFAULT_NAME = "SCENARIO"


def locate_scenario(written: str, locate: Locate) -> str:
    """From a scenario's folder or file as the user wrote it, to `/path/file.py:name`."""
    if not names_a_file(written):
        file, name = f"{written.rstrip('/')}/{DESCRIPTION}", DEFAULT_NAME
    elif written.endswith(".py"):
        file, name = written, DEFAULT_NAME
    else:
        file, _, name = written.rpartition(":")
    path = locate(file)
    if not path.is_file():
        raise UserError(f"The scenario's file {path} does not exist.")
    return f"{path}:{name}"


def load_scenario(use: str) -> tuple[type[BaseScenario], Usage]:
    """Loads and checks a user's scenario. It also gives the files that loading it has used."""
    file, _, name = use.rpartition(":")
    loaded = modules.load(Path(file))
    return _find(loaded.module, Path(file), name), loaded.usage.copy()


@functools.cache
def _find(module: ModuleType, path: Path, name: str) -> type[BaseScenario]:
    found = getattr(module, name, None)
    if found is None and name == DEFAULT_NAME:
        raise UserError(f"{path} sets no {name}. Set it, or write {path.name}:NAME.")
    if found is None:
        own = [k for k, v in vars(module).items() if getattr(v, "__module__", 0) == module.__name__]
        raise unknown(f"class or function in {path.name}", name, own)
    if isinstance(found, type) and issubclass(found, BaseScenario):
        _check(found, f"{found.__name__} in {path.name}")
        return found
    if not callable(found):
        raise UserError(
            f"{name} in {path.name} must be a subclass of netduel.Scenario, "
            "or a function that makes a Gymnasium environment."
        )
    return as_scenario(found, name)


def _check(kind: type[BaseScenario], title: str) -> None:
    """Finds now what would otherwise fail after the training, or in the report."""
    wanted = ("name", "version", "Params", "unit", "steps", "eval_steps")
    missing = [name for name in wanted if not hasattr(kind, name)]
    missing += [name for name in ("headline", "curves") if not getattr(kind, name, None)]
    missing += [f"{name}()" for name in sorted(kind.__abstractmethods__)]
    if missing:
        raise UserError(f"{title} lacks {', '.join(missing)}.")
    if not (inspect.isclass(kind.Params) and issubclass(kind.Params, Settings)):
        raise UserError(f"{title}: Params must be a subclass of netduel.Settings.")
    if taken := COLUMNS & {*kind.Params.model_fields, *kind.headline}:
        raise UserError(f"{title}: netduel's own tables use the name '{min(taken)}'. Rename it.")
    for member in ("headline", "curves"):
        names = getattr(kind, member)
        if isinstance(names, str):
            raise UserError(f'{title}: {member} must be a tuple, as in ("{names}",).')
        known = {*kind.measures, *kind.labels}
        if lacking := [name for name in names if not {name, name.removeprefix("train.")} & known]:
            raise UserError(f"{title}: measures lacks '{lacking[0]}', which {member} names.")
    for member, own in (("measures", Measure), ("tasks", Task)):
        if wrong := [k for k, v in getattr(kind, member).items() if not isinstance(v, own)]:
            raise UserError(f"{title}: {member}['{wrong[0]}'] must be a netduel.{own.__name__}.")
