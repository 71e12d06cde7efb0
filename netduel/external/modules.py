"""Loads a user's Python file, and loads it again once anything that it used has changed."""

import contextlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType, TracebackType

from netduel.external.usage import Usage, watching
from netduel.interface import UserError
from netduel.store.files import INPUTS
from netduel.store.inputs import read_imports

USER_MODULE = "netduel_user_"
"""Starts the name under which a file is loaded."""


@dataclass
class Loaded:
    """A user's file that has been run as a module."""

    module: ModuleType
    usage: Usage
    """What it imported and opened while it was loaded."""
    helpers: dict[str, ModuleType]
    search_path: list[str]
    """`sys.path` as it left it."""


_loaded: dict[Path, Loaded] = {}
_own_packages: set[str] = set()
"""The top-level names in `sys.modules` that users' files have put there."""
_added_paths: set[str] = set()


class _Copies:
    """Finds the modules of a campaign's copied file among the copies, whatever `sys.path` says."""

    def __init__(self) -> None:
        self.folders: dict[str, Path] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        folder = self.folders.get(name)
        return PathFinder.find_spec(name, [str(folder)]) if folder else None


_copies = _Copies()


def prefer_copies(path: Path) -> None:
    """If the file is a campaign's copy, its imports go to that campaign's other copies."""
    homes = {folder for folder in path.parents if folder.name == INPUTS}
    ours = {k: f for k, f in _copies.folders.items() if homes & {f, *f.parents}}
    _copies.folders = ours | read_imports(path)
    if _copies.folders and _copies not in sys.meta_path:
        sys.meta_path.insert(0, _copies)


def original_search_path() -> list[str]:
    """`sys.path` without what users' files have added."""
    return [entry for entry in sys.path if entry not in _added_paths]


def load(path: Path) -> Loaded:
    """Runs the file, unless it has run as it now is. It can import the modules beside it."""
    # Another file's helper of the same name must not stand in for this one's.
    for name in _users_modules():
        del sys.modules[name]
    earlier, original = [*sys.path], original_search_path()
    prefer_copies(path)
    try:
        if path in _loaded and _loaded[path].usage.is_current():
            sys.modules.update(_loaded[path].helpers)
            sys.path[:] = _loaded[path].search_path
        else:
            sys.path[:] = [str(path.parent), *original]
            _loaded[path] = _run(path)
    finally:
        _added_paths.update({*sys.path} - {*original})
        sys.path += [entry for entry in earlier if entry not in sys.path]
    return _loaded[path]


def modules_of(path: Path | None) -> dict[str, ModuleType]:
    """A loaded file's module, and the user's modules that it imported. None has none."""
    return _loaded[path].helpers if path else {}


def _users_modules() -> list[str]:
    return [name for name in sys.modules if name.partition(".")[0] in _own_packages]


def _run(path: Path) -> Loaded:
    sys.dont_write_bytecode = True  # a cache can outlive an edit made within the same second
    importlib.invalidate_caches()
    spec = importlib.util.spec_from_file_location(USER_MODULE + path.stem, path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    usage = Usage([path])
    usage.add_file(path)
    try:
        with recording(usage), exits_refused():
            spec.loader.exec_module(module)
    except SyntaxError as error:
        raise UserError(f"{error.filename} is not valid Python: {error}") from None
    helpers = {name: sys.modules[name] for name in (*_users_modules(), spec.name)}
    return Loaded(module, usage, helpers, [*sys.path])


@contextlib.contextmanager
def recording(*usages: Usage, since: float | None = None) -> Iterator[None]:
    """Watches users' code, and lets the next `load` forget the modules that it imports."""
    present = {*sys.modules}
    try:
        with watching(*usages, since=since):
            yield
    finally:
        modules = [use for usage in usages for use in usage.files.values() if use.module]
        tops = {use: str(use.module).partition(".")[0] for use in modules}
        # A compiled module cannot be loaded twice.
        compiled = {top for use, top in tops.items() if use.path.endswith((*EXTENSION_SUFFIXES,))}
        _own_packages.update({*tops.values()} - present - compiled)


@contextlib.contextmanager
def exits_refused() -> Iterator[None]:
    """Turns `sys.exit` in users' code into an error, since it would look like success."""
    try:
        yield
    except SystemExit as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        raise UserError(
            f"{last.filename}, line {last.lineno}, called sys.exit({error.code!r}) before the run "
            "was over. Its output may say why."
        ) from None


def own_frames(error: BaseException) -> TracebackType | None:
    """An error's traceback from the first frame of a user's file on, if it has one."""
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_globals.get("__name__", "").startswith(USER_MODULE):
        frames = frames.tb_next
    return frames
