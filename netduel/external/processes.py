"""The processes that users' code has started: what they have loaded, and how they are ended."""

import contextlib
import os
import signal
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path


def descendants(ancestor: int | None = None) -> set[int]:
    """The processes below this one, or below another."""
    children = defaultdict(list)
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            children[int(file.read_bytes().rpartition(b")")[2].split()[1])].append(file.parent.name)
    found = [ancestor or os.getpid()]
    for pid in found:
        found += map(int, children[pid])
    return set(found[1:])


def cpu_seconds() -> float:
    """The CPU time of this process and of its children that have ended."""
    return sum(os.times()[:4])


def is_running(pid: int) -> bool:
    """Whether the process exists, and is not a zombie."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] != b"Z"
    except OSError:
        return False


def end(processes: Iterable[int], grace_s: float = 0.5) -> None:
    """Asks the processes to end, so that they can clean up, and kills those that do not."""
    left, deadline = [*processes], time.monotonic() + grace_s
    for number in (signal.SIGTERM, signal.SIGKILL):
        for pid in left:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        while (left := [*filter(is_running, left)]) and time.monotonic() < deadline:
            time.sleep(0.01)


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
