"""The agent's handle on a scenario program's fork server (see fork-server.h)."""

import contextlib
import os
import select
import signal
import socket
import subprocess
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from netduel.interface import SimulatorError

EPISODE, SEGMENT, STARTED, DECLARED, REFUSED, ENDED = "ESPDRX"

# With these set, ns-3 would compute results that the recorded configuration does not explain.
_HIDDEN_SETTINGS = ("NS_ATTRIBUTE_DEFAULT", "NS_GLOBAL_VALUE")


def describe_exit(code: int) -> str:
    """How a process ended, in words that can follow its name."""
    if code < 0:
        return f"was killed by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with status {code}"


@contextlib.contextmanager
def on_failure(close: Callable[[], None]) -> Iterator[None]:
    """Calls `close` after an error or Ctrl-C, which leave the protocol in the middle of a step."""
    try:
        yield
    except BaseException:
        close()
        raise


_close_in_forks: "weakref.WeakSet[Any]" = weakref.WeakSet()


def close_in_forks(owner: Any) -> None:
    """Makes every fork of this process call `owner.close`, and so start its own simulator."""
    _close_in_forks.add(owner)


def _after_fork() -> None:
    for owner in _close_in_forks:
        owner.close()


os.register_at_fork(after_in_child=_after_fork)


class Server:
    """A loaded program that forks once for each episode.

    Under a `wrapper` such as gdb it keeps the terminal. Otherwise its output goes to a file, which
    never blocks it.
    """

    def __init__(self, command: Sequence[str], wrapper: Sequence[str], log: Path | None) -> None:
        self._log = log.open("a+b") if log else tempfile.TemporaryFile()  # noqa: SIM115
        self._socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        env = {key: value for key, value in os.environ.items() if key not in _HIDDEN_SETTINGS}
        with theirs:
            self._process = subprocess.Popen(
                [*wrapper, *command],
                env=env | {"NETDUEL_CONTROL_FD": str(theirs.fileno())},
                pass_fds=[theirs.fileno()],
                stdin=None if wrapper else subprocess.DEVNULL,
                stdout=None if wrapper else self._log,
                stderr=None if wrapper else self._log,
            )
        self._poll = select.poll()
        self._poll.register(self._socket, select.POLLIN)
        self.close = weakref.finalize(
            self, _stop, os.getpid(), self._process, self._socket, self._log, bool(wrapper)
        )

    def send(self, tag: str, fd: int) -> None:
        """Sends a tag and a file descriptor to the program."""
        # If the server has died, the next receive says how.
        with contextlib.suppress(ConnectionError):
            socket.send_fds(self._socket, [tag.encode()], [fd], socket.MSG_NOSIGNAL)

    def receive(self, timeout_s: float) -> tuple[str, str] | None:
        """The next packet's tag and text, or None if none comes in time."""
        if not self._poll.poll(timeout_s * 1000):
            return None
        try:
            packet = self._socket.recv(1 << 17).decode(errors="replace")
        except ConnectionError:
            packet = ""
        if not packet:
            raise self.error(describe_exit(self._process.wait()))
        return packet[0], packet[1:]

    def error(self, what: str) -> SimulatorError:
        """The error that says what the simulator did, with the end of its output."""
        end = os.fstat(self._log.fileno()).st_size
        tail = os.pread(self._log.fileno(), 4000, max(0, end - 4000)).decode(errors="replace")
        lines = tail.strip().splitlines()[-20:]
        heading = f"The simulator {what}." + (" The end of its output:" if lines else "")
        return SimulatorError("\n".join([heading, *lines]))


def _stop(
    owner: int, process: subprocess.Popen, control: socket.socket, log: IO[bytes], wrapped: bool
) -> None:
    if os.getpid() != owner:  # a fork of the agent must leave its parent's simulator alone
        return
    control.shutdown(socket.SHUT_RDWR)  # on this the server kills its episode and reaps it
    try:
        process.wait(None if wrapped else 1)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    control.close()
    log.close()
