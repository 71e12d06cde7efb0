"""From paths as users write them to files, and which files are the user's own."""

import functools
import os
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

Locate = Callable[[str], Path]
"""From a path as the user wrote it to the file."""

DESCRIPTION = "scenario.py"
_SYSTEM = "/proc /sys /dev /run /etc /bin /sbin /lib /lib64 /var/cache /var/lib/sss"
_SYSTEM += " /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/include /usr/share"
_CACHES = ("/.cache/", "/.triton/", "/torchinductor_")  # where torch keeps the code that it makes
_METADATA = (".dist-info/", ".egg-info/")  # a search for plug-ins reads those of every package


def from_here(written: str) -> Path:
    """The absolute path of what the user wrote, seen from the working folder."""
    return Path(written).expanduser().resolve()


def beside(file: Path) -> Locate:
    """Gives a `Locate` for paths that are relative to this file."""
    return lambda written: (file.parent / Path(written).expanduser()).resolve()


def names_a_file(written: str) -> bool:
    """Whether the user wrote `file.py` or `file.py:name`, and not a built-in name."""
    return written.endswith(".py") or written.rpartition(":")[0].endswith(".py")


def names_a_scenario_path(written: str) -> bool:
    """Whether the user wrote a scenario's folder or file, and not a built-in name."""
    return "/" in written or written in (".", "..") or names_a_file(written)


def cache_folder() -> Path:
    """Where netduel builds users' projects."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "netduel"


def is_in_site_packages(path: str) -> bool:
    """Whether a path lies among Python's installed libraries."""
    return "/site-packages/" in path or "/dist-packages/" in path


def is_installed(path: str) -> bool:
    """Whether an absolute path belongs to the system, Python, a library, netduel or a cache."""
    return (
        is_in_site_packages(path)
        or path.startswith(_installed_folders())
        or any(part in path for part in (*_CACHES, *_METADATA))
    )


@functools.cache
def _installed_folders() -> tuple[str, ...]:
    package = Path(__file__).parents[1]
    folders = [package, *(path for path in package.iterdir() if path.is_symlink())]
    folders += [Path(sysconfig.get_path("stdlib")), *map(Path, _SYSTEM.split())]
    folders += [Path(sys.prefix, name) for name in ("bin", "include", "share")]
    if sys.base_prefix != "/usr/local":  # where users install their own libraries too
        folders += [Path(sys.base_prefix, name) for name in ("bin", "lib", "share")]
    return tuple(f"{each}/" for folder in folders for each in {folder, folder.resolve()})
