"""The process of a program built with upstream ns3-ai: its arguments, its start and its end."""

import json
import os
import sys
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from netduel import _bridge
from netduel.bridge.ns3ai import launcher
from netduel.bridge.server import Server, describe_exit
from netduel.bridge.wait_timer import WaitTimer
from netduel.interface import DEFAULT_TIMEOUT_S, SimulatorError, UserError

_SHORTEST_NAP_S, _LONGEST_NAP_S = 10e-6, 0.01


class Process:
    """Starts `command` once for each episode, with `--key=value` for each setting."""

    def __init__(
        self,
        command: Sequence[str | os.PathLike],
        settings: Mapping[str, object] | None = None,
        *,
        cwd: str | os.PathLike | None = None,
        seed_setting: str | None = None,
        segment_setting: str | None = None,
        segment: str = "My Seg",
        timeout_s: float = DEFAULT_TIMEOUT_S,
        log: str | os.PathLike | None = None,
    ) -> None:
        if isinstance(command, (str, os.PathLike)) or not command:
            raise UserError(
                f"The command must be a list of arguments, as in ['./program'], not {command!r}."
            )
        self._command, self._settings = [*map(str, command)], dict(settings or {})
        for name in self._settings.keys() & {seed_setting, segment_setting}:
            raise UserError(f"netduel gives '{name}' a value in each episode; leave it unset.")
        if "/" in segment or not 0 < len(os.fsencode(segment)) < 256:
            raise UserError(
                f"A segment's name has 1 to 255 bytes and no slash, unlike {segment!r}."
            )
        if not timeout_s > 0:
            raise UserError(f"timeout_s must be above 0, not {timeout_s}.")
        self._cwd, self._log = Path(cwd or ".").resolve(), Path(log).resolve() if log else None
        self._seed_setting, self._segment_setting = seed_setting, segment_setting
        self._segment, self._timeout_s = segment, timeout_s
        self._server: Server | None = None
        self.pid: int | None = None  # while it runs
        self.has_mapped = False
        """Whether it has been seen to open the segment."""

    def start(self, segment_fd: int, seed: int) -> None:
        """Returns when the program has begun, with the segment under the name that it expects."""
        script = [sys.executable, "-I", "-S", launcher.__file__, str(os.getpid()), _bridge.__file__]
        self._server = self._server or Server(script, (), self._log)
        name = f"netduel-{uuid.uuid4().hex}" if self._segment_setting else self._segment
        chosen = {self._seed_setting: seed, self._segment_setting: name}
        request = {
            "command": self._arguments(self._settings | {k: v for k, v in chosen.items() if k}),
            "cwd": str(self._cwd),
            # ns-3 reads this before `main`, so it reaches programs that take no arguments too.
            "environment": {"NS_GLOBAL_VALUE": f"RngRun={seed}"},
            "segment": name,
        }
        self._server.send(launcher.SEGMENT, segment_fd)
        self._send(launcher.EPISODE, json.dumps(request))
        if not (packet := self._server.receive(min(self._timeout_s, 10**6))):
            raise SimulatorError(
                f"Another run has held the segment's name '{name}' for {self._timeout_s:g} s "
                "without reaching its first decision. See segment_setting."
            )
        if packet[0] == launcher.REFUSED:
            raise UserError(packet[1])
        self.pid, self.has_mapped = int(packet[1]), False

    def _arguments(self, settings: Mapping[str, object]) -> list[str]:
        words = [f"--{key}={value}" for key, value in settings.items()]
        command = self._command
        through_ns3 = "run" in command[1:] and Path(command[command.index("run") - 1]).name == "ns3"
        return [*command, *["--"] * (through_ns3 and bool(words) and "--" not in command), *words]

    def _send(self, tag: str, text: str = "") -> None:
        assert self._server
        with os.fdopen(_bridge.memfd_create("netduel-request"), "w+b") as file:
            file.write(text.encode())
            file.seek(0)
            self._server.send(tag, file.fileno())

    def release_name(self) -> None:
        """The program has mapped its segment, so the next run may have the name."""
        self._send(launcher.OPENED)

    def wait_until(self, condition: Callable[[], object]) -> bool:
        """False if the program ends well first. An upstream peer wakes nobody, so this polls."""
        assert self._server
        timer = WaitTimer(self._timeout_s, 5 * _LONGEST_NAP_S)
        while self.pid and not condition():
            if packet := self._ending(0):
                self.pid = None
                if packet[0] == launcher.REFUSED:
                    raise UserError(packet[1])
                if code := int(packet[1]):
                    raise self.error(describe_exit(code))
                break
            time.sleep(min(max(timer.waited_s / 8, _SHORTEST_NAP_S), _LONGEST_NAP_S))
            if timer.is_over(self.pid):
                raise self.error(f"did not answer within {self._timeout_s:g} s (see timeout_s)")
        return bool(condition())

    def _ending(self, timeout_s: float) -> tuple[str, str] | None:
        assert self._server
        while (packet := self._server.receive(timeout_s)) and packet[0] == launcher.MAPPED:
            self.has_mapped = True
        return packet

    def stop(self, grace_s: float = 0) -> None:
        """Returns once the program is gone. It is killed unless it ends within the grace."""
        if self.pid and self._server and not self._ending(grace_s):
            self._send(launcher.KILL)
            while not self._ending(1):
                pass
        self.pid = None

    def error(self, what: str) -> SimulatorError:
        """The error that says what the program did, with the end of its output."""
        assert self._server
        return self._server.error(what)

    def close(self) -> None:
        """Ends the program and its launcher."""
        if self._server:
            self._server.close()
        self._server = self.pid = None
