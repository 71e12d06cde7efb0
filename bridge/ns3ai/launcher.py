"""Stands between the agent and a program built with upstream ns3-ai, as a fork server would.

Such a program opens its segment by name and spins until it is killed. So this process owns both the
name and the program's process group, and removes them when the agent goes, however that happens.
It runs as a script, on the standard library and netduel's extension alone, to start quickly.
"""

import contextlib
import ctypes
import errno
import functools
import importlib.util
import json
import os
import select
import signal
import socket
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

EPISODE, SEGMENT, OPENED, KILL, STARTED, REFUSED, ENDED, MAPPED = "ESOKPRXM"
SHARED_MEMORY = Path("/dev/shm")
_PR_SET_PDEATHSIG, _IPC_RMID = 1, 0
_LOOK_EVERY_S = 0.1


class _Refusal(Exception):
    pass


@functools.cache
def _extension() -> Any:
    spec = importlib.util.spec_from_file_location("_bridge", sys.argv[2])
    assert spec and spec.loader
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def _pidfd_open(pid: int) -> int:
    return _extension().pidfd_open(pid)


class _Agent:
    """Every wait here ends the process once the agent has gone."""

    def __init__(self, pid: int) -> None:
        self._socket = socket.socket(fileno=int(os.environ.pop("NETDUEL_CONTROL_FD")))
        self._death = _pidfd_open(pid)

    def listen(self, *others: int, timeout_s: float | None = None) -> tuple[str, int] | None:
        """Its next packet's tag and file. None at the limit, or if one of `others` comes first."""
        poll = select.poll()
        for fd in (self._death, self._socket.fileno(), *others):
            poll.register(fd, select.POLLIN)
        ready = dict(poll.poll(timeout_s and timeout_s * 1000))
        if self._death in ready:
            sys.exit()
        if self._socket.fileno() not in ready:
            return None
        tag, files, *_ = socket.recv_fds(self._socket, 1, 1)
        return (tag.decode(), files[0]) if tag else sys.exit()

    def expect(self, tag: str) -> int:
        while (packet := self.listen()) and packet[0] != tag:
            os.close(packet[1])  # about an episode that has ended meanwhile
        assert packet
        return packet[1]

    def tell(self, tag: str, text: object) -> None:
        self._socket.send(f"{tag}{text}".encode(errors="replace"))


@contextlib.contextmanager
def _named(agent: _Agent, segment: int, name: str) -> Iterator[None]:
    """Gives the segment a name, once no other run is using it."""
    path = SHARED_MEMORY / name
    with socket.socket(socket.AF_UNIX) as lock:
        while True:
            try:  # an abstract address is a lock that has no file and ends with its process
                lock.bind(f"\0netduel-segment-{zlib.crc32(os.fsencode(name))}")
                break
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
                agent.listen(timeout_s=0.005)
        try:
            # Naming a directory makes Python call linkat, which follows the link in /proc.
            os.link(f"/proc/self/fd/{segment}", path, src_dir_fd=segment)
        except FileExistsError:
            raise _Refusal(
                f"'{path}' exists. An ns3-ai agent is using it, or was killed and left it behind. "
                "Let that agent end, or remove the file."
            ) from None
        try:
            yield
        finally:
            with contextlib.suppress(FileNotFoundError):
                if os.path.samestat(path.stat(), os.fstat(segment)):
                    path.unlink()


def _start(request: dict[str, Any]) -> subprocess.Popen:
    def prepare() -> None:
        os.setpgid(0, 0)  # `./ns3 run` and shell scripts have the simulator as their child
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    environment = os.environ | request["environment"]
    try:
        return subprocess.Popen(
            request["command"], cwd=request["cwd"], env=environment, preexec_fn=prepare
        )
    except OSError as error:
        raise _Refusal(f"Cannot start the program: {error.filename}: {error.strerror}.") from None


def _shared_mappings(group: int) -> Iterator[tuple[int, str]]:
    """The inode and the path of all that the processes of this group share."""
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # it has ended
            if os.getpgid(int(folder.name)) == group:
                for line in os.fsdecode((folder / "maps").read_bytes()).splitlines():
                    _, permissions, _, _, inode, *path = line.split(maxsplit=5)
                    if permissions.endswith("s") and path:
                        yield int(inode), path[0]


def _has_mapped(group: int, segment: int, name: str) -> bool:
    """Refuses a program that has made shared memory of its own, where it would wait for ever."""
    for inode, path in _shared_mappings(group):
        if path.startswith(f"{SHARED_MEMORY.resolve()}/") and inode == os.fstat(segment).st_ino:
            return True
        if path == str(SHARED_MEMORY.resolve() / name):
            Path(path).unlink(missing_ok=True)
            raise _Refusal(
                "The program creates the shared memory itself, and netduel must be the side that "
                "does. Call SetIsMemoryCreator(false) in the program."
            )
        if path.startswith("/SYSV") and not path.startswith("/SYSV00000000"):
            if _is_made_by(group, inode):
                ctypes.CDLL(None).shmctl(inode, _IPC_RMID, None)
            raise _Refusal(
                "The program uses shmget, as ns3-ai's older branch master (up to v1.2.0) does. "
                "netduel speaks only the protocol of ns3-ai's branch main."
            )
    return False


def _is_made_by(group: int, memory: int) -> bool:
    rows = map(str.split, Path("/proc/sysvipc/shm").read_text().splitlines()[1:])
    with contextlib.suppress(ProcessLookupError):
        return any(int(row[1]) == memory and os.getpgid(int(row[4])) == group for row in rows)
    return False


def _play(agent: _Agent, segment: int, request: dict[str, Any]) -> int:
    with contextlib.ExitStack() as name:
        name.enter_context(_named(agent, segment, request["segment"]))
        program = _start(request)
        ended = _pidfd_open(program.pid)
        try:
            agent.tell(STARTED, program.pid)
            is_open = False
            while not select.select([ended], [], [], 0)[0]:
                if packet := agent.listen(ended, timeout_s=None if is_open else _LOOK_EVERY_S):
                    os.close(packet[1])
                    if packet[0] == KILL:
                        break
                elif is_open or not _has_mapped(program.pid, segment, request["segment"]):
                    continue
                else:
                    agent.tell(MAPPED, "")
                is_open = True
                name.close()
        finally:
            os.close(ended)
            os.killpg(program.pid, signal.SIGKILL)  # not yet reaped, so the number is still its own
            program.wait()
    return program.returncode


def main() -> None:
    """Starts one program for each request of the agent, until the agent has gone."""
    os.setpgid(0, 0)  # Ctrl-C, or a signal to the agent's whole group, must leave us to clean up
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    agent = _Agent(int(sys.argv[1]))
    while True:
        segment = agent.expect(SEGMENT)
        with os.fdopen(agent.expect(EPISODE), "rb") as file:
            request = json.load(file)
        try:
            agent.tell(ENDED, _play(agent, segment, request))
        except _Refusal as refusal:
            agent.tell(REFUSED, refusal)
        os.close(segment)


if __name__ == "__main__":
    main()
