"""A user's own files: where they are, what they hold, and the Python modules among them."""

import ast
import functools
import hashlib
import importlib.util
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType, TracebackType

from netduel.interface import UserError

Locate = Callable[[str], Path]
"""From a path as the user wrote it to the file."""

USER_MODULE = "netduel_user_"
"""Starts the name under which a file is loaded."""
_local_modules: set[str] = set()


def from_here(written: str) -> Path:
    return Path(written).expanduser().resolve()


def fingerprint(path: Path) -> tuple[str, str]:
    status = path.stat()
    return str(path), _digest(path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)


@functools.cache
def _digest(path: Path, *_version: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def load_module(path: Path) -> ModuleType:
    """Runs the file, which can import the modules beside it."""
    # Another file's helper of the same name must not stand in for this one's.
    for loaded in [key for key in sys.modules if key.partition(".")[0] in _local_modules]:
        del sys.modules[loaded]
    tops = {
        file.relative_to(path.parent).parts[0].removesuffix(".py") for file in local_files(path)
    }
    _local_modules.update(tops - sys.modules.keys())
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True  # a cache can outlive an edit made within the same second
    spec = importlib.util.spec_from_file_location(USER_MODULE + path.stem, path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def own_frames(error: BaseException) -> TracebackType | None:
    """Its traceback from the first frame of a user's file on, if there is one."""
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_globals.get("__name__", "").startswith(USER_MODULE):
        frames = frames.tb_next
    return frames


def local_files(path: Path) -> list[Path]:
    """The file, and every module in or below its folder that an import statement reaches."""
    found = [path]
    for file in found:
        for parts, level in _imports(file, fingerprint(file)):
            folder = file.parents[level - 1] if level else path.parent
            for part in parts:
                for module in (folder / "__init__.py", folder / f"{part}.py"):
                    if module.is_file() and module not in found and path.parent in module.parents:
                        found.append(module)
                folder /= part
    return found


@functools.cache
def _imports(file: Path, _version: object) -> list[tuple[list[str], int]]:
    try:
        return list(_walk_imports(ast.parse(file.read_bytes(), file)))
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{file} is not valid Python: {error}") from None


def _walk_imports(tree: ast.AST) -> Iterator[tuple[list[str], int]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (([*alias.name.split("."), "__init__"], 0) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            yield from (([*package, alias.name, "__init__"], node.level) for alias in node.names)
