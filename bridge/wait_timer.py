"""The clock behind every time limit."""

import time
from pathlib import Path


class WaitTimer:
    """Counts how long a process has kept us waiting.

    Time in which we were suspended, or in which the process was in a debugger, does not count.
    """

    def __init__(self, limit_s: float, longest_wait_s: float) -> None:
        """`longest_wait_s` is the most that passes between two calls of `is_over`."""
        self._limit_s, self._longest_wait_s = limit_s, longest_wait_s
        self.restart()

    def restart(self) -> None:
        """Starts the wait again from zero."""
        self.waited_s, self._before = 0.0, time.monotonic()

    def is_over(self, pid: int | None) -> bool:
        """Adds the time since the last call, and says whether the limit has passed."""
        now = time.monotonic()
        # Reading /proc would slow the many short waits down.
        if self.waited_s < min(1, self._limit_s / 2) or not is_debugged(pid):
            self.waited_s += min(now - self._before, 2 * self._longest_wait_s)
        self._before = now
        return self.waited_s > self._limit_s


def is_debugged(pid: int | None) -> bool:
    """Whether a debugger is attached to the process."""
    try:
        return b"TracerPid:\t0\n" not in Path(f"/proc/{pid}/status").read_bytes()
    except OSError:
        return False
