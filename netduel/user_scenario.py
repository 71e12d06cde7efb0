"""A user's own scenario: a folder with a scenario.py, or `file.py:name`."""

import inspect
import os
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from netduel.interface import UserError, unknown
from netduel.user_files import Locate, fingerprint, load_module, local_files

if TYPE_CHECKING:
    from netduel.ns3_scenarios.scenario import Scenario

DESCRIPTION, DEFAULT_NAME = "scenario.py", "SCENARIO"


@dataclass(frozen=True)
class _Loaded:
    kind: "type[Scenario]"
    modules: list[tuple[str, str]]


_loaded: dict[str, _Loaded] = {}


def is_path(written: str) -> bool:
    return "/" in written or written in (".", "..") or _names_a_file(written)


def _names_a_file(written: str) -> bool:
    return written.endswith(".py") or written.rpartition(":")[0].endswith(".py")


def resolve(written: str, locate: Locate) -> str:
    """As `/path/file.py:name`. A description that was edited since it was loaded is forgotten."""
    if not _names_a_file(written):
        file, name = f"{written.rstrip('/')}/{DESCRIPTION}", DEFAULT_NAME
    elif written.endswith(".py"):
        file, name = written, DEFAULT_NAME
    else:
        file, _, name = written.rpartition(":")
    path = locate(file)
    if not path.is_file():
        raise UserError(f"The scenario's file {path} does not exist.")
    use = f"{path}:{name}"
    if use in _loaded and _loaded[use].modules != _modules(path):
        del _loaded[use]
    return use


def _modules(path: Path) -> list[tuple[str, str]]:
    return [fingerprint(file) for file in local_files(path)]


def is_loaded(use: str) -> bool:
    return use in _loaded


def load(use: str) -> "type[Scenario]":
    """`use` is as `resolve` gave it."""
    if use not in _loaded:
        file, _, name = use.rpartition(":")
        modules = _modules(Path(file))
        _loaded[use] = _Loaded(_find(Path(file), name), modules)
    return _loaded[use].kind


def files(use: str) -> dict[str, tuple[str, str]]:
    """The path and SHA-256 of each file that the results depend on, by its relative path."""
    found = [*map(fingerprint, load(use).sources()), *_loaded[use].modules]
    folder = Path(use.rpartition(":")[0]).parent
    return {os.path.relpath(path, folder): (path, digest) for path, digest in sorted(found)}


def _find(path: Path, name: str) -> "type[Scenario]":
    from netduel.ns3_scenarios.scenario import Scenario

    module = load_module(path)
    found = getattr(module, name, None)
    if found is None and name == DEFAULT_NAME:
        raise UserError(f"{path} sets no {name}. Set it, or write {path.name}:NAME.")
    if found is None:
        own = [k for k, v in vars(module).items() if getattr(v, "__module__", 0) == module.__name__]
        raise unknown(f"class or function in {path.name}", name, own)
    if isinstance(found, type) and issubclass(found, Scenario):
        _check(found, f"{found.__name__} in {path.name}")
        return found
    if not callable(found):
        raise UserError(
            f"{name} in {path.name} must be a subclass of netduel.Scenario, "
            "or a function that makes a Gymnasium environment."
        )
    return pkgutil.resolve_name("netduel.ns3_scenarios.gymnasium_env:as_scenario")(found, name)


def _check(kind: "type[Scenario]", title: str) -> None:
    """Finds now what would otherwise fail after the training, or in the report."""
    from netduel.analysis.record import COLUMNS
    from netduel.settings import Settings

    wanted = ("name", "version", "Params", "unit", "steps", "eval_steps", "labels")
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
        if unlabelled := [name for name in names if name not in kind.labels]:
            raise UserError(f"{title}: labels lacks '{unlabelled[0]}', which {member} names.")
