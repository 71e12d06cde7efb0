"""Episodes of a scenario program: start, exchange, end, and never hang."""

import contextlib
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from netduel import _bridge
from netduel.bridge import segment, server
from netduel.bridge.message import Message
from netduel.bridge.wait_timer import WaitTimer
from netduel.interface import DEFAULT_TIMEOUT_S, SimulatorError, UserError

_PROGRESS = "episode.progress"
_SLICE_S = 0.05


def _as_text(value: object) -> str:
    if isinstance(value, (list, tuple, np.ndarray)):
        return " ".join(map(_as_text, value))
    return str(int(value) if isinstance(value, (bool, np.bool_)) else value)


class Simulator:
    """Runs one episode at a time. Any number of simulators can live in one process."""

    observation: Message
    action: Message

    def __init__(
        self,
        command: Sequence[str],
        timeout_s: float = DEFAULT_TIMEOUT_S,
        wrapper: Sequence[str] = (),
        log: Path | None = None,
        advanced: Callable[[float], None] = lambda share: None,
    ) -> None:
        self._command, self._wrapper, self._log = command, wrapper, log
        self.is_wrapped = bool(wrapper)
        self._timeout_s = float("inf") if wrapper else timeout_s
        self._server: server.Server | None = None
        self._channel: _bridge.Channel | None = None
        self.pid: int | None = None  # of the running episode
        self._advanced, self._share = advanced, 0.0
        self._progress: np.ndarray | None = None
        server.close_in_forks(self)

    @property
    def is_loaded(self) -> bool:
        """Whether a program is running, which the next episode forks from."""
        return self._server is not None

    def start(self, settings: Mapping[str, object]) -> bool:
        """Begin an episode and wait for its first observation. False if that is its last."""
        with server.on_failure(self.close):
            self._abandon()
            self._server = self._server or server.Server(self._command, self._wrapper, self._log)
            with os.fdopen(_bridge.memfd_create("netduel-settings"), "wb") as file:
                for name, value in settings.items():
                    if value is not None:
                        file.write(os.fsencode(f"{name}\0{_as_text(value)}\0"))
                file.flush()
                self._server.send(server.EPISODE, file.fileno())
            self.pid = int(self._expect(server.STARTED))
            return self._settle(self._open(self._expect(server.DECLARED)).wait())

    def exchange(self) -> bool:
        """Send the action and wait for the next observation. False if that is the last."""
        if self._channel is None:
            raise UserError("No episode is running. Reset the environment first.")
        try:
            status = self._channel.exchange()
            if self._progress is not None:
                self._has_advanced()
            return status == _bridge.READY or self._settle(status)
        except BaseException:  # as on_failure, which is too slow for this path
            self.close()
            raise

    def close(self) -> None:
        """Ends the episode and the program. A later `start` loads the program again."""
        if self._server:
            self._server.close()
        self._server = self._channel = self.pid = None

    def _abandon(self) -> None:
        if self._wrapper:  # a debugger follows only one fork
            self.close()
        elif self.pid and self._server:
            if not self._server.receive(0):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self.pid, signal.SIGKILL)
                self._expect(server.ENDED)
            self._channel = self.pid = None

    def _open(self, declaration: str) -> _bridge.Channel:
        assert self._server
        (observed, *observation), (acted, *action) = map(str.splitlines, declaration.split("\n\n"))
        shared = segment.Segment(int(observed), int(acted))
        self._server.send(server.SEGMENT, shared.fd)
        os.close(shared.fd)
        memory, at = shared.bytes, shared.offsets
        self.observation = Message(observation, memory[at[segment.OBSERVATION] :][: int(observed)])
        self.action = Message(action, memory[at[segment.ACTION] :][: int(acted)])
        self._progress = self.observation.get(_PROGRESS)
        self._channel = _bridge.Channel(memory, at[segment.SYNC])
        return self._channel

    def _settle(self, status: int) -> bool:
        assert self._server and self._channel
        packet = None
        timer = WaitTimer(self._timeout_s, _SLICE_S)
        while status == _bridge.WAITING:
            if packet:  # seen before the last wait, so the episode did not finish first
                raise self._failure(*packet)
            if self._has_advanced():
                timer.restart()
            self._check(timer)
            packet = self._server.receive(0)
            status = self._channel.wait()
        if status == _bridge.READY and not packet:
            return True
        tag, text = packet or self._receive()
        if (status, tag, text) != (_bridge.FINISHED, server.ENDED, "0"):
            raise self._failure(tag, text)
        self._channel = self.pid = None
        return False

    def _has_advanced(self) -> bool:
        """Passes on the progress that the program writes, even in mid-step, if it writes any."""
        if self._progress is None or (share := float(self._progress)) == self._share:
            return False
        self._share = share
        self._advanced(share)
        return True

    def _receive(self) -> tuple[str, str]:
        assert self._server
        timer = WaitTimer(self._timeout_s, _SLICE_S)
        while not (packet := self._server.receive(_SLICE_S)):
            self._check(timer)
        return packet

    def _expect(self, wanted: str) -> str:
        tag, text = self._receive()
        if tag != wanted:
            raise self._failure(tag, text)
        return text

    def _failure(self, tag: str, text: str) -> UserError | SimulatorError:
        assert self._server
        if tag == server.REFUSED:
            return UserError(text)
        code = os.waitstatus_to_exitcode(int(text))
        return self._server.error(server.describe_exit(code) if code else "ended without Finish()")

    def _check(self, timer: WaitTimer) -> None:
        assert self._server
        if timer.is_over(self.pid):
            what = f"did not answer within {self._timeout_s:g} s (see --timeout)"
            raise self._server.error(what)
