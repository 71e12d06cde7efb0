"""A Gymnasium environment over a program that uses upstream ns3-ai's Gym interface."""

import contextlib
import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from google.protobuf.message import DecodeError

from netduel.bridge.ns3ai import messages
from netduel.bridge.ns3ai.info import read_info
from netduel.bridge.ns3ai.program import Program
from netduel.interface import SimulatorError, UserError

_GRACE_S = 1.0


class Ns3AiEnv(gymnasium.Env):
    """Each episode is a new process on a new segment. Making one starts it once, for its spaces."""

    def __init__(
        self,
        command: Sequence[str | os.PathLike],
        settings: Mapping[str, object] | None = None,
        *,
        buffer_size: int = 1024,
        **options: Any,
    ) -> None:
        message = [("buffer", "u1", (buffer_size,)), ("size", "u4")]
        self._program = Program(command, settings, observation=message, action=message, **options)
        self._limit = buffer_size
        self._steps: int | None = None  # while an episode runs
        self._has_warned = False
        self._seen: Any = None
        self._declared = self._start(1)
        self.observation_space, self.action_space = self._declared
        self._program.process.stop()

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict]:
        """The seed is ns-3's run number. Without one, the last seed's generator draws it."""
        if options:
            raise UserError(
                f"reset() takes no options, but got {', '.join(map(str, options))}. Give the "
                "program's settings to ns3ai_env."
            )
        super().reset(seed=seed)
        self._abandon()
        declared = self._start(int(self.np_random.integers(1, 2**31)) if seed is None else seed)
        if declared != self._declared:
            raise self._failure(f"changed its spaces from {self._declared} to {declared}")
        self._send(messages.build("SimInitAck", done=True))
        state = self._receive("EnvStateMsg")
        if state.over or not state.observation.kind:
            raise self._failure("had no observation, or was over, at its first decision")
        self._steps = 0
        return self._observe(state, 0), read_info(state.info)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        if (steps := self._steps) is None:
            raise UserError("No episode is running. Reset the environment first.")
        node = messages.write_value(action, self.action_space, f"The action at step {steps}")
        self._send(messages.build("EnvActMsg", action=node))
        self._steps = None
        state = self._receive("EnvStateMsg")
        observation = self._observe(state, steps + 1)
        if state.over:
            self._send(messages.build("EnvActMsg", stop=True))
            self._program.wait_for_exit()
        else:
            self._steps = steps + 1
        terminated = state.over and state.ended_by_program
        truncated = state.over and not terminated
        return observation, state.reward, terminated, truncated, read_info(state.info)

    def close(self) -> None:
        self._abandon()
        self._program.close()

    def _start(self, run: int) -> tuple[gymnasium.Space, gymnasium.Space]:
        self._program.start(run)
        declaration = self._receive("SimInitMsg")
        try:
            return (
                messages.read_space(declaration.observations),
                messages.read_space(declaration.actions),
            )
        except SimulatorError:
            self._program.close()
            raise

    def _abandon(self) -> None:
        """Asks first, so that the program's own files are flushed."""
        if self._steps is not None:
            self._steps = None
            with contextlib.suppress(SimulatorError, UserError):
                self._send(messages.build("EnvActMsg", stop=True))
                self._program.process.stop(_GRACE_S)

    def _observe(self, state: Any, step: int) -> Any:
        space = self.observation_space
        try:
            observation = messages.read_value(state.observation, space)
        except messages.Misfit as misfit:
            if state.over:  # a program may have nothing left to observe in its last state
                return messages.read_value(self._seen, space)
            raise self._failure(f"sent {misfit} at step {step}") from None
        self._seen = state.observation
        if not self._has_warned and not messages.is_within(observation, space):
            self._has_warned = True
            logging.getLogger("netduel").warning(
                "The program sends observations outside the bounds of its %s. They are passed on "
                "as they are.",
                space,
            )
        return observation

    def _send(self, data: bytes) -> None:
        if len(data) > self._limit:
            raise UserError(
                f"The action takes {len(data)} bytes, over ns3-ai's limit of {self._limit}. Raise "
                "MSG_BUFFER_SIZE in ns3-ai, and buffer_size here."
            )
        message = self._program.action
        message["buffer"][: len(data)] = np.frombuffer(data, np.uint8)
        message["size"] = len(data)
        self._program.send()

    def _receive(self, expected: str) -> Any:
        if not self._program.receive():
            raise self._failure("exited with status 0, but without NotifySimulationEnd()")
        message = self._program.observation
        if (size := int(message["size"])) > self._limit:
            raise self._failure(f"sent a message of {size} bytes, over the limit of {self._limit}")
        try:
            return messages.parse(expected, message["buffer"][:size].tobytes())
        except DecodeError:
            raise self._failure(
                f"sent something other than the Gym interface's {expected}"
            ) from None

    def _failure(self, what: str) -> SimulatorError:
        error = self._program.process.error(what)
        self._program.close()
        return error


ns3ai_env = Ns3AiEnv
