"""Notes the actions that a simulation is sent, so that sending them again can bring it back.

ns-3 cannot be saved. But an episode follows from its seed and its actions.
"""

import os
import pickle
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np

from netduel.ns3_scenarios.runtime.simulation import Step

BLOCK_ENTRIES = 4096


class NotRepeated(Exception):
    """The same actions have brought other observations."""


@dataclass(frozen=True)
class Reset:
    """The journal's entry for the start of an episode."""

    episode: int
    length: int | None


@dataclass
class Journal:
    """The actions so far.

    An entry is a `Reset`, or a checksum of the steps with the next actions.
    """

    blocks: list[tuple[int, int]] = field(default_factory=list)
    """Where the earlier entries lie in the file."""
    latest: list[Any] = field(default_factory=list)
    checksum: int = 0

    def add(self, actions: Mapping[str, np.ndarray], file: IO[bytes]) -> None:
        """Notes the next actions, and moves a full block of entries to the file."""
        # Bytes pickle several times as fast as arrays.
        packed = [(role, a.dtype.str, a.shape, a.tobytes()) for role, a in actions.items()]
        self.latest.append((self.checksum, packed))
        if len(self.latest) >= BLOCK_ENTRIES:
            start = file.seek(0, os.SEEK_END)
            self.blocks.append((start, file.write(pickle.dumps(self.latest))))
            file.flush()
            self.latest = []

    def size(self) -> int:
        """About the number of steps."""
        return len(self.blocks) * BLOCK_ENTRIES + len(self.latest)

    def entries(self, file: IO[bytes]) -> Iterator[Reset | tuple[int, dict[str, np.ndarray]]]:
        """All entries from the first on, with the actions as arrays."""

        def blocks() -> Iterator[list[Any]]:
            for start, size in self.blocks:
                yield pickle.loads(os.pread(file.fileno(), size, start))
            yield self.latest

        for entry in (entry for block in blocks() for entry in block):
            if isinstance(entry, Reset):
                yield entry
            else:
                arrays = {r: np.frombuffer(b, t).reshape(shape) for r, t, shape, b in entry[1]}
                yield entry[0], arrays


def checksum(step: Step, before: int) -> int:
    """Adds what the agents will get of a step. Take it before they can change that."""
    total = hash((before, step.clock)) & 0xFFFFFFFF
    for ask in step.asks.values():
        total = zlib.crc32(ask.observation.tobytes(), total)
    for outcomes in step.outcomes.values():
        for outcome in outcomes:
            if outcome.reward is not None:
                total = zlib.crc32(outcome.reward.tobytes(), total)
    return total
