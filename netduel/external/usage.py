"""Notes which of the user's files a scenario or an agent really imports and opens.

Python's audit events tell of each, and the call stack tells whose code asked for it.
"""

import contextlib
import functools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

from netduel.external.paths import is_installed
from netduel.store.digests import after_change, digest_of


@dataclass(frozen=True)
class Use:
    """One of the user's files, as it was when the code read it."""

    path: str
    digest: str
    module: str | None = None
    """The name under which it was imported."""
    as_written: str | None = None
    """The relative path by which it was opened."""


class Usage:
    """The files that one part of a run has used so far, by path."""

    def __init__(self, own_code: Iterable[Path], on_use: Callable[[Use], object] | None = None):
        self.own_code = {str(path) for path in own_code}
        """The files whose frames are this part's. Each module that it imports joins them."""
        self.files: dict[str, Use] = {}
        self._on_use = on_use

    def add(self, use: Use) -> None:
        """Notes a use. A file that was read in two states gets a digest that equals neither."""
        if earlier := self.files.get(use.path):
            module = use.module or earlier.module
            written = None if module else earlier.as_written or use.as_written
            use = Use(use.path, after_change(earlier.digest, use.digest), module, written)
        if use != earlier:
            self.files[use.path] = use
            if self._on_use:
                self._on_use(use)

    def add_file(self, path: Path) -> None:
        """Notes a file as it is now, if it exists."""
        if digest := digest_of(path):
            self.add(Use(str(path), digest))

    def copy(self) -> "Usage":
        """An independent copy, which reports to nobody."""
        other = Usage(map(Path, self.own_code))
        other.files = dict(self.files)
        return other

    def is_current(self) -> bool:
        """Whether every file still has the content that was read."""
        return all(digest_of(use.path) == use.digest for use in self.files.values())


@dataclass
class _Watch:
    usages: tuple[Usage, ...]
    began_ns: int
    folder: Path
    written: set[str]


_watches: list[_Watch] = []
_busy = threading.local()


@contextlib.contextmanager
def watching(*usages: Usage, since: float | None = None) -> Iterator[None]:
    """Adds to each usage what its code imports and opens in this block.

    `since` is the time at which the run began, if that was before.
    """
    _install()
    _watches.append(watch := _Watch(usages, int(1e9 * (since or time.time())), Path.cwd(), set()))
    try:
        yield
    finally:
        _watches[:] = [other for other in _watches if other is not watch]


@functools.cache
def _install() -> None:
    sys.addaudithook(_on_event)  # Python has no way to remove it


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _HANDLERS and _watches and not getattr(_busy, "is_set", False):
        _busy.is_set = True  # taking a digest opens the file
        try:
            with contextlib.suppress(OSError, ValueError):  # the user's own call will meet it
                for watch in _watches:
                    _HANDLERS[event](watch, *arguments)
        finally:
            _busy.is_set = False


def _on_exec(watch: _Watch, code: Any) -> None:
    """Every way of importing a Python module ends here, also from cached bytecode."""
    name = getattr(code, "co_filename", "<none>")
    if name.startswith("<") or is_installed(path := _absolute(name)) or path in watch.written:
        return
    files = {getattr(m, "__dict__", {}).get("__file__"): k for k, m in [*sys.modules.items()]}
    for usage in _add(watch, path, module=files.get(name)):
        usage.own_code.add(name)


def _on_import(watch: _Watch, module: str, file: str | None, *_: object) -> None:
    """It has a file only for a compiled module."""
    if file and not is_installed(path := _absolute(file)):
        _add(watch, path, module=module)


def _on_library(watch: _Watch, file: Any) -> None:
    if file and not is_installed(path := _absolute(file)):
        _add(watch, path)


def _on_open(watch: _Watch, file: Any, _mode: object, flags: int) -> None:
    if isinstance(file, int) or is_installed(path := _absolute(file)) or path.endswith(".pyc"):
        return
    is_read = flags & os.O_ACCMODE != os.O_WRONLY and not flags & os.O_TRUNC
    if is_read and path not in watch.written:
        # A file that is newer than the run is its output, perhaps through a program that it began.
        is_old = Path(path).stat().st_ctime_ns <= watch.began_ns
        if is_old or any(path in usage.files for usage in watch.usages):
            is_relative = not Path(os.fsdecode(file)).is_absolute() and Path.cwd() == watch.folder
            written = os.path.relpath(path) if is_relative else None
            _add(watch, path, as_written=written, is_data=True)
    if flags & os.O_ACCMODE != os.O_RDONLY:
        watch.written.add(path)


_HANDLERS: dict[str, Callable[..., None]] = {
    "exec": _on_exec,
    "import": _on_import,
    "open": _on_open,
    "ctypes.dlopen": _on_library,
}


def _absolute(file: Any) -> str:
    return os.path.abspath(os.fsdecode(file))  # noqa: PTH100 (links stay as the code sees them)


def _add(watch: _Watch, path: str, is_data: bool = False, **how: str | None) -> list[Usage]:
    users = [usage for usage in _callers(watch) if not (is_data and _is_hidden(path, usage))]
    if not users or not (digest := digest_of(path)):
        return []
    for usage in users:
        usage.add(Use(path, digest, **how))
    return users


def _callers(watch: _Watch) -> list[Usage]:
    """The parts that own every frame that has an owner, so that a shared helper misleads none."""
    owners: list[list[Usage]] = []
    frame: FrameType | None = sys._getframe()
    while frame:
        if own := [usage for usage in watch.usages if frame.f_code.co_filename in usage.own_code]:
            owners.append(own)
        frame = frame.f_back
    common = [usage for usage in watch.usages if owners and all(usage in own for own in owners)]
    return common or [usage for usage in watch.usages if any(usage in own for own in owners)]


def _is_hidden(path: str, usage: Usage) -> bool:
    """Hidden files hold caches and credentials, which must never be copied into results."""
    for place in (Path(path), *Path(path).parents):
        if place.name.startswith("."):
            return not any(Path(own).is_relative_to(place) for own in usage.files)
    return False
