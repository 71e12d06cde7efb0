"""Finds the executables and shared libraries behind the processes that a scenario has started."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path


def descendants() -> set[int]:
    """The processes below this one."""
    children = defaultdict(list)
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            children[int(file.read_bytes().rpartition(b")")[2].split()[1])].append(file.parent.name)
    found = [os.getpid()]
    for pid in found:
        found += map(int, children[pid])
    return set(found[1:])


def loaded_files(processes: Iterable[int]) -> set[str]:
    """The files whose code these processes can run."""
    files = set()
    for pid in processes:
        with contextlib.suppress(OSError):  # it has ended
            for line in os.fsdecode(Path(f"/proc/{pid}/maps").read_bytes()).splitlines():
                _, permissions, _, _, _, *path = line.split(maxsplit=5)
                if "x" in permissions and path and path[0].startswith("/"):
                    files.add(path[0])
    return files
