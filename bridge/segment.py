"""A shared-memory segment in ns3-ai's layout (a Boost.Interprocess managed segment).

Boost changed its name tree in 1.87. The segment holds one tree of each kind over the same three
values, under a root that sends each kind of reader to its own.
"""

import mmap
import os
import struct

import numpy as np

from netduel import _bridge

OBSERVATION = b"My Cpp to Python Msg"
ACTION = b"My Python to Cpp Msg"
SYNC = b"My Lockable"
NAMES = (OBSERVATION, ACTION, SYNC)

_STATE_READY = 2
_ALLOCATOR, _TREE_COUNT, _TREE_ROOT, _SIGNPOST = 16, 152, 160, 240
_NEW_NODE, _OLD_NODE = 32, 88  # how far each kind of node starts before its value
_WAIT_HINTS = 128  # at the end; see sync.h


def _round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def _old_size(name: bytes, size: int) -> int:
    """The size that an old node claims, so that its name lies behind the new node's name."""
    return _round_up(_round_up(size, 2) + len(name) + 3, size)


class Segment:
    """Holds the two messages and the sync object. Only those given `fd` can reach it.

    `spare` bytes follow them at `spare_offset`. Without an empty file's `fd`, it lives in a memfd.
    """

    def __init__(
        self,
        observation_size: int,
        action_size: int,
        names: tuple[bytes, bytes, bytes] = NAMES,
        spare: int = 0,
        fd: int | None = None,
    ) -> None:
        sizes = dict(zip(names, (observation_size, action_size, 5), strict=True))
        self.offsets: dict[bytes, int] = {}
        end = _SIGNPOST + 48
        for name in sorted(names, key=lambda name: (len(name), name)):  # the trees' order
            self.offsets[name] = _round_up(end + 96, 64)
            end = self.offsets[name] + _old_size(name, sizes[name]) + len(name) + 1
        self.spare_offset = _round_up(end, 64)
        length = _round_up(self.spare_offset + spare + _WAIT_HINTS, mmap.PAGESIZE)

        self.fd = _bridge.memfd_create("netduel") if fd is None else fd
        os.fchmod(self.fd, 0o600)
        os.ftruncate(self.fd, length)
        self._memory = mmap.mmap(self.fd, length)
        self.bytes = np.frombuffer(self._memory, np.uint8)

        for name, size in sizes.items():
            self._describe(name, size)
        self._link_trees()
        self._put(self.offsets[names[2]], "4B", 1, 0, 1, 0)
        self._put(0, "I", _STATE_READY)

    def place_vector(self, name: bytes, elements: int, count: int, capacity: int) -> None:
        """Make a 32-byte value a Boost vector whose elements start at that offset."""
        self._point(self.offsets[name], _ALLOCATOR, elements)
        self._put(self.offsets[name] + 16, "QQ", count, capacity)

    def find_vector(self, name: bytes) -> tuple[int, int, int]:
        """Where its elements start, their count and its capacity, as the peer has left them."""
        pointer = self.offsets[name] + 8
        distance, count, capacity = struct.unpack_from("<qQQ", self._memory, pointer)
        return pointer + distance, count, capacity

    def _put(self, offset: int, layout: str, *values: int | bytes) -> None:
        struct.pack_into("<" + layout, self._memory, offset, *values)

    def _point(self, offset: int, *targets: int | None) -> None:
        for target in targets:
            self._put(offset, "q", 1 if target is None else target - offset)
            offset += 8

    def _describe(self, name: bytes, size: int) -> None:
        value, text = self.offsets[name], f"{len(name)}s"
        self._put(value - _NEW_NODE + 24, "Q", 4 * size + 1)
        self._put(value + _round_up(size, 2), "H" + text, len(name), name)
        self._put(value - _OLD_NODE + 24, "QHBB", _old_size(name, size), len(name), 64, 0x21)
        self._put(value + _old_size(name, size), text, name)

    def _link_trees(self) -> None:
        new = [value - _NEW_NODE for value in self.offsets.values()]
        old = [value - _OLD_NODE for value in self.offsets.values()]
        for first, middle, last in (new, old):
            self._point(middle, _SIGNPOST, first, last)
            self._point(first, middle, None, None)
            self._point(last, middle, None, None)
        # A new Boost reads a very long name here and goes left; an old one reads an empty name.
        self._point(_SIGNPOST, _TREE_ROOT, new[1], old[1])
        self._put(_SIGNPOST + 24, "QHH", 9, 0, 0xFFFF)
        self._put(_TREE_COUNT, "Q", 7)
        self._point(_TREE_ROOT, _SIGNPOST, new[0], old[2])
