"""Which of netduel's own files and which libraries some code uses, and their present state.

Installed modules are loaded once for all agents, so loading cannot tell whose they are. Their
import statements can, since netduel imports nothing that computes results by any other means.
"""

import ast
import functools
import importlib.machinery
import importlib.util
import itertools
import json
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from netduel import installed
from netduel.external.paths import is_in_site_packages
from netduel.store.digests import digest_of, digest_of_value

_OURS = "netduel/"
_COMPUTING = ("netduel.ns3_scenarios.", "netduel.py_agents.", "netduel.external.gymnasium_")
"""The modules whose edits can change results. The loop's are counted apart."""
_LOOP = (
    "experiments/loop.py",
    "experiments/player.py",
    "experiments/recorder.py",
    "experiments/variation.py",
)
_NUMERICAL = ("numpy", "torch")
"""The libraries that count for netduel's own modules. For a user's, all do."""


def files_of_classes(*kinds: type) -> list[Path]:
    """netduel's files that define these classes and their bases."""
    names = {base.__module__ for kind in kinds for base in kind.__mro__}
    return [file for name in sorted(names) if (file := _module_file(name))]


def used_by(ours: Iterable[Path], users: Iterable[Path]) -> dict[str, str]:
    """What these Python files of netduel's and of the user's reach by their imports."""
    files, libraries, own = [*ours], set(), [*users]
    for file in itertools.chain(own, files):  # `files` grows on the way
        for name in _imports(file, digest_of(file)):
            if (found := _module_file(name)) and found not in files:
                files.append(found)
            if (top := name.partition(".")[0]) in _NUMERICAL or file in own:
                libraries.add(top)
    names = [_OURS + str(file.relative_to(installed.PACKAGE)) for file in files]
    return states([*names, *(libraries - {"netduel"})])


def of_the_loop() -> dict[str, str]:
    """The state of the files that join every scenario to its agents."""
    return states(_OURS + name for name in _LOOP)


def of_program(name: str) -> dict[str, str]:
    """The sources that a built-in program was built from, and its ns-3."""
    return states(["ns3", *(_OURS + source for source in _built_sources()[name])])


def of_headers() -> dict[str, str]:
    """The state of the headers that a user's program is compiled with."""
    return of_files(installed.INCLUDE.glob("*/*.h"))


def of_files(compiled: Iterable[Path]) -> dict[str, str]:
    """The state of these installed programs, libraries or headers."""
    return states(_OURS + str(file.relative_to(installed.ROOT)) for file in compiled)


def states(names: Iterable[str]) -> dict[str, str]:
    """Each file's digest and each library's version, if it exists."""
    return {name: found for name in sorted(names) if (found := _state(name))}


def _state(name: str) -> str | None:
    if not name.startswith(_OURS):
        return _version(name)
    name = name.removeprefix(_OURS)
    built = (sources[name] for sources in _built_sources().values() if name in sources)
    root = installed.PACKAGE if name.endswith(".py") else installed.ROOT
    digest = next(built, None) or digest_of(root / name)
    return digest and digest[:12]


@functools.cache
def _version(library: str) -> str | None:
    """None for the standard library, and for a module of the user's."""
    spec = None if library in sys.stdlib_module_names else _find(library)
    places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
    if not any(map(is_in_site_packages, places)):
        return None
    names = [library] if library in (*_NUMERICAL, "ns3") else _distributions().get(library, [])
    versions = []
    for package in map(metadata.distribution, sorted({*names})):
        # One that was installed from a folder keeps its version number through every edit.
        is_local = "dir_info" in json.loads(package.read_text("direct_url.json") or "{}")
        contents = (
            sorted(str(file.hash.value) for file in package.files or () if file.hash)
            if is_local
            else []
        )
        versions.append(package.version + (f" {digest_of_value(contents)[:8]}" if is_local else ""))
    return ", ".join(versions) or None


_distributions = functools.cache(metadata.packages_distributions)


def _find(library: str) -> importlib.machinery.ModuleSpec | None:
    try:
        return importlib.util.find_spec(library)
    except ValueError:  # such as __main__
        return None


@functools.cache
def _built_sources() -> dict[str, dict[str, str]]:
    return json.loads((installed.PROGRAMS / "sources.json").read_bytes())


@functools.cache
def _module_file(name: str) -> Path | None:
    if not name.startswith(_COMPUTING):
        return None
    place = installed.PACKAGE.joinpath(*name.split(".")[1:])
    return next((f for f in (place.with_suffix(".py"), place / "__init__.py") if f.is_file()), None)


@functools.cache
def _imports(file: Path, _digest: str | None) -> list[str]:
    """The modules that it names. Of `from a import b`, both a and a.b may be one."""
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):  # data that is named like a module
        return []
    ours = file.is_relative_to(installed.PACKAGE)
    package = ".".join(file.relative_to(installed.PACKAGE.parent).parts[:-1]) if ours else None
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return names
