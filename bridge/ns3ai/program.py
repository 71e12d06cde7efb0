"""The struct and vector interfaces of a program built with upstream ns3-ai, as NumPy views."""

import operator
import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from netduel.bridge import segment
from netduel.bridge.ns3ai.launcher import SHARED_MEMORY
from netduel.bridge.ns3ai.process import Process
from netduel.bridge.server import close_in_forks, on_failure
from netduel.interface import SimulatorError, UserError

# The sync object's bytes. The two sides change a semaphore strictly in turn and x86-64 keeps stores
# in order, so on this side a plain store takes or gives it.
_OBS_FREE, _OBS_READY, _ACT_FREE, _ACT_READY, _FINISHED = range(5)
_VECTOR_SIZE, _VECTOR_ROOM = 32, 2**20
_SPIN_S, _WAITS_BETWEEN_TRIES = 100e-6, 8


class Program:
    """Runs one episode at a time: `start`, then `receive` and `send` as the program expects them.

    `observation` and `action` are the two C structs, as lists of NumPy fields or as ctypes
    structures. With `vector_size`, each message is a vector of them. `names` are those of the
    observation, the action and the sync object. `options` are those of `Process`.
    """

    def __init__(
        self,
        command: Sequence[str | os.PathLike],
        settings: Mapping[str, object] | None = None,
        *,
        observation: DTypeLike,
        action: DTypeLike,
        vector_size: int | None = None,
        names: Sequence[str | bytes] = segment.NAMES,
        **options: Any,
    ) -> None:
        self.process = Process(command, settings, **options)
        if len({*map(os.fsencode, filter(None, names))}) != 3 or len(names) != 3:
            raise UserError("names takes three different names: observation, action and sync.")
        observed, acted, sync = map(os.fsencode, names)
        self._names = (observed, acted, sync)
        self._types = {observed: _struct(observation), acted: _struct(action)}
        if vector_size is not None and vector_size < 0:
            raise UserError(f"vector_size must be at least 0, not {vector_size}.")
        self._vector_size = vector_size
        self._shared: segment.Segment | None = None
        self._holds_observation = self._holds_action = False
        self._waits_without_spinning = 0
        close_in_forks(self)

    def start(self, seed: int = 1) -> None:
        """Begin an episode in a new process, whose ns-3 run number is the seed."""
        if not 0 <= operator.index(seed) < 2**64:
            raise UserError(f"The seed must be from 0 to 2**64 - 1, not {seed}.")
        with on_failure(self.close):
            self.process.stop()
            fd = os.open(SHARED_MEMORY, os.O_TMPFILE | os.O_RDWR, 0o600)
            try:
                shared = self._lay_out(fd)
                # What follows the observation is ours, so a change there shows a longer struct.
                end = shared.offsets[self._names[0]] + self._size(self._names[0])
                behind = shared.bytes[end : end + 2 + len(self._names[0])]
                self._unchecked: tuple[np.ndarray, bytes] | None = behind, behind.tobytes()
                self.process.start(fd, int(seed))
            finally:
                os.close(fd)
            # A program may wait for an action before it sends anything.
            process, sync = self.process, self._sync
            if not process.wait_until(lambda: sync[_OBS_READY] or process.has_mapped):
                raise process.error("exited with status 0 before its first message")
            process.release_name()
            if sync[_OBS_READY]:
                self._check_size()

    def _check_size(self) -> None:
        unchecked, self._unchecked = self._unchecked, None
        if unchecked and unchecked[0].tobytes() != unchecked[1]:
            self.close()
            raise SimulatorError(
                f"The program wrote past the {self._size(self._names[0])} bytes of its "
                "message. Describe every field of its struct, or raise buffer_size for Gym."
            )

    def receive(self) -> bool:
        """Wait for the next observation. False once the program has ended with status 0."""
        self._release_observation()
        if not self._take(_OBS_READY):
            return False
        if self._unchecked:
            self._check_size()
        if self._sync[_FINISHED]:  # set at any exit, so only the status says how it went
            self.wait_for_exit()
            return False
        self._holds_observation = True
        return True

    @property
    def observation(self) -> np.ndarray:
        """A view that holds until the next `send` or `receive`: copy what you keep."""
        return self._view(self._names[0])

    @property
    def action(self) -> np.ndarray:
        """The view to fill before `send`. This waits until the program has read the last action."""
        self._hold_action()
        return self._view(self._names[1])

    def resize_action(self, count: int) -> None:
        """In vector mode, set the number of elements in this and later actions."""
        if self._vector_size is None:
            raise UserError("Only a vector has a size to set. Pass vector_size.")
        self._hold_action()
        elements, _, capacity = self._running().find_vector(self._names[1])
        if not 0 <= count <= capacity:
            raise UserError(f"The action holds from 0 to {capacity} elements, not {count}.")
        self._running().place_vector(self._names[1], elements, count, capacity)

    def send(self) -> None:
        """Hands the filled `action` to the program."""
        self._hold_action()
        self._holds_action = False
        self._release_observation()
        self._sync[_ACT_READY] = 1

    def wait_for_exit(self) -> None:
        """Waits until the program has ended, and raises an error for any status but 0."""
        with on_failure(self.close):
            self.process.wait_until(lambda: False)

    def close(self) -> None:
        """Ends the program. A later `start` begins anew."""
        self.process.close()
        self._shared = None
        self._holds_observation = self._holds_action = False

    def __enter__(self) -> "Program":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _running(self) -> segment.Segment:
        if self._shared is None:
            raise UserError("No episode is running. Call start first.")
        return self._shared

    def _size(self, name: bytes) -> int:
        return self._types[name].itemsize if self._vector_size is None else _VECTOR_SIZE

    def _lay_out(self, fd: int) -> segment.Segment:
        count = self._vector_size
        longest = max(kind.itemsize for kind in self._types.values())
        # The program cannot allocate in our segment, so its vectors get their room beforehand.
        room = 0 if count is None else (count * longest // _VECTOR_ROOM + 1) * _VECTOR_ROOM
        observed, acted = map(self._size, self._types)
        shared = self._shared = segment.Segment(observed, acted, self._names, 2 * room, fd)
        self._sync = shared.bytes[shared.offsets[self._names[2]] :][:5].data
        self._holds_observation = self._holds_action = False
        self._structs: dict[bytes, np.ndarray] = {}
        for place, (name, kind) in enumerate(self._types.items()):
            if count is None:
                self._structs[name] = np.ndarray((), kind, shared.bytes, shared.offsets[name])
            else:
                elements = shared.spare_offset + place * room
                shared.place_vector(name, elements, count, room // kind.itemsize)
        return shared

    def _view(self, name: bytes) -> np.ndarray:
        shared = self._running()
        if self._vector_size is None:
            return self._structs[name]
        elements, count, _ = shared.find_vector(name)
        if not 0 < elements <= shared.bytes.size - count * self._types[name].itemsize:
            raise SimulatorError(
                "The program's vector lies outside the segment. If it sends a single struct, "
                "leave vector_size out."
            )
        return np.ndarray(count, self._types[name], shared.bytes, elements)

    def _release_observation(self) -> None:
        if self._holds_observation:
            self._holds_observation = False
            self._sync[_OBS_FREE] = 1

    def _hold_action(self) -> None:
        if not self._holds_action:
            self._take(_ACT_FREE)  # if the program has ended instead, `receive` will say so
            self._holds_action = True

    def _take(self, semaphore: int) -> bool:
        self._running()
        sync = self._sync
        if not (sync[semaphore] or self._spin(semaphore)):
            with on_failure(self.close):
                if not self.process.wait_until(lambda: sync[semaphore]):
                    return False
        sync[semaphore] = 0
        return True

    def _spin(self, semaphore: int) -> bool:
        """Pays only while a quick peer runs on another core, so a miss earns a rest."""
        if self._waits_without_spinning:
            self._waits_without_spinning -= 1
            return False
        sync, until = self._sync, time.perf_counter() + _SPIN_S
        while not sync[semaphore]:
            if time.perf_counter() > until:
                self._waits_without_spinning = _WAITS_BETWEEN_TRIES
                return False
        return True


def _struct(fields: Any) -> np.dtype:
    try:
        kind = np.dtype(fields, align=True)
    except (TypeError, ValueError) as error:
        raise UserError(f"{fields!r} does not describe a C struct: {error}.") from None
    if fields is None or kind.hasobject or not kind.itemsize:
        raise UserError(f"A message is a C struct of plain numbers, unlike {fields!r}.")
    return kind


ns3ai_program = Program
