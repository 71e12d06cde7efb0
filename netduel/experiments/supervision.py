"""Turns Ctrl-C into a stop at a point where the run can be saved, and stops a run that hangs."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from types import FrameType

from netduel.bridge.wait_timer import WaitTimer
from netduel.external import processes

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR2)
"""Slurm sends the last one shortly before a job's time limit."""
GRACE_S = 5
"""How long a step may go on after an interrupt, and the clean-up after a hang."""

_TICK_S = 0.25
_WAKE = signal.SIGRTMIN + 1
_PAUSING = ("bdb", "pdb", "pydevd", "_pydevd_bundle", "debugpy", "importlib")


class Stuck(BaseException):
    """Ends code that hangs.

    It is not an Exception, so that this code cannot catch it by mistake.
    """


class Supervision:
    """Handles a run's signals and its time limit. Enter it in the main thread."""

    def __init__(self, timeout_s: float, has_own_clock: bool) -> None:
        """`has_own_clock` says that the simulator keeps its own time limit, as programs do."""
        self._timeout_s, self._has_own_clock = timeout_s, has_own_clock
        self.steps = 0
        self.is_simulating = self.is_interrupted = False
        self._is_resetting = False
        self.can_save = False
        """If not, an interrupt stops the run at once."""
        self._is_timed = self._is_undisturbed = False
        self._interrupted_at = 0.0
        self._error: BaseException | None = None

    def __enter__(self) -> "Supervision":
        self._pid, self._others = os.getpid(), processes.descendants()
        heard = [s for s in STOP_SIGNALS if signal.getsignal(s) != signal.SIG_IGN]
        self._usual = {number: signal.signal(number, self._on_signal) for number in heard}
        self._usual[_WAKE] = signal.signal(_WAKE, self._on_wake)  # type: ignore[index]
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_undisturbed = True
        self._ended.set()
        self._thread.join()
        for number, handler in self._usual.items():
            signal.signal(number, handler)

    def started(self) -> set[int]:
        """The processes that the run has started."""
        return processes.descendants() - self._others

    @contextlib.contextmanager
    def timed(self) -> Iterator[None]:
        """Marks the code in which each step must come within the time limit."""
        self._is_timed = True
        try:
            yield
        finally:
            self._is_timed = False

    @contextlib.contextmanager
    def simulating(self) -> Iterator[None]:
        """Marks a call to the simulator during which the run cannot be saved."""
        self.is_simulating = self._is_resetting = True
        try:
            yield
        finally:
            self.is_simulating = self._is_resetting = False

    @contextlib.contextmanager
    def undisturbed(self) -> Iterator[None]:
        """Marks code, such as saving, that no signal and no time limit interrupts."""
        self._is_undisturbed = True
        try:
            yield
        finally:
            self._is_undisturbed = False

    def _on_signal(self, number: int, _frame: FrameType | None) -> None:
        if os.getpid() != self._pid:  # a fork that the user's code made
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)
        is_repeated = self.is_interrupted
        if not is_repeated:
            self.is_interrupted, self._interrupted_at = True, time.monotonic()
        # One Ctrl-C can arrive twice, directly and through the process group.
        insists = number == signal.SIGINT and time.monotonic() > self._interrupted_at + 1
        only_waits = self.is_simulating and self._has_own_clock and not self._is_resetting
        if not self._is_undisturbed and (
            insists or (not is_repeated and (only_waits or not self.can_save))
        ):
            raise KeyboardInterrupt

    def _on_wake(self, *_: object) -> None:
        error, self._error = self._error, None
        if error and not self._is_undisturbed:
            raise error

    def _watch(self) -> None:
        timer, steps = WaitTimer(self._timeout_s + 2 * _TICK_S, _TICK_S), self.steps
        while not self._ended.wait(_TICK_S):
            is_excused = self._is_undisturbed or (self.is_simulating and self._has_own_clock)
            if self.steps != steps or is_excused or not self._is_timed or _is_paused():
                timer.restart()
                steps = self.steps
            is_overdue = self.is_interrupted and time.monotonic() > self._interrupted_at + GRACE_S
            if is_overdue and self._is_timed and not self._is_undisturbed:
                self._stop(KeyboardInterrupt())
            elif timer.is_over(self._pid):
                side = "The environment" if self.is_simulating else "An agent"
                self._stop(Stuck(f"{side} made no step for {self._timeout_s:g} s (see --timeout)."))

    def _stop(self, error: BaseException) -> None:
        """The main thread may be in compiled code that never returns. Then the process ends."""
        self._error, family = error, self.started()
        signal.pthread_kill(threading.main_thread().ident or 0, _WAKE)
        processes.end(family)
        while not self._ended.wait(GRACE_S):
            if not self._is_undisturbed:
                print(f"error: {error or 'The run did not stop.'}", file=sys.stderr, flush=True)
                os._exit(1)


def _is_paused() -> bool:
    """Whether the main thread is in a Python debugger, or is importing a library."""
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] not in _PAUSING:
        frame = frame.f_back
    return frame is not None
