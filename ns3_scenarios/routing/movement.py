"""Reads an ns-2 movement file. ns-3 itself would skip in silence what it does not understand."""

import functools
import re
from dataclasses import dataclass, field
from pathlib import Path

from netduel.interface import UserError

MAX_BYTES = 200 * 2**20
MAX_METRES = 1e6
MAX_SECONDS = 1e8
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NODE = r"\$node_\((?P<node>[0-9]{1,9})\)"
_START = re.compile(rf"{_NODE} set (?P<axis>[XYZ])_ (?P<value>{_NUMBER})")
_MOVE = re.compile(
    rf'\$ns_ at (?P<time>{_NUMBER}) "{_NODE} setdest '
    rf'(?P<x>{_NUMBER}) (?P<y>{_NUMBER}) (?P<speed>{_NUMBER}) ?"'
)
_OF_SETDEST = re.compile(r'(\$ns_ at \S+ ")?\$god_ [^(]*|set god_ \[God instance\]')


@dataclass
class Movement:
    """The checked content of a movement file, with the signs of which program wrote it."""

    lines: list[str] = field(default_factory=list)
    """Those that ns-3 needs, in the one form that it reads."""
    times: dict[int, list[float]] = field(default_factory=dict)
    """By node, the times of its moves."""
    is_in_order: bool = True
    """The moves of all nodes together are in order of time."""
    places_on_entry: bool = True
    """Each node's start stands right before its first move."""
    is_from_setdest: bool = False

    @property
    def nodes(self) -> int:
        """The number of nodes that the file places."""
        return len(self.times)


def read_movement(path: Path, max_nodes: int) -> Movement:
    """Reads and checks a movement file."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a movement file.")
    return _parse(path, path.read_text("utf-8-sig", "replace"), max_nodes)


@functools.lru_cache(maxsize=2)  # every episode asks again
def _parse(path: Path, text: str, max_nodes: int) -> Movement:
    reader = _Reader()
    for number, raw in enumerate(text.split("\n"), 1):
        line = " ".join(raw.partition("#")[0].split())
        try:
            if line:
                reader.add(line)
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}: {line[:80]!r}") from None
    count = max(reader.movement.times, default=-1) + 1
    if not 2 <= count <= max_nodes:
        raise UserError(f"{path} must place from 2 to {max_nodes} nodes, not {count:,}.")
    for node in range(count):
        if not reader.axes.get(node, set()) >= {"X", "Y"}:
            raise UserError(f"{path} does not give node {node} both a starting X_ and Y_.")
    return reader.movement


class _Reader:
    def __init__(self) -> None:
        self.movement = Movement()
        self.axes: dict[int, set[str]] = {}
        self._latest_s = 0.0
        self._just_placed: int | None = None

    def add(self, line: str) -> None:
        if move := _MOVE.fullmatch(line):
            self._move(move)
            line = line.removesuffix('"').rstrip() + '"'
        elif start := _START.fullmatch(line):
            self._start(start)
        elif _OF_SETDEST.fullmatch(line):
            self.movement.is_from_setdest = True
            return
        else:
            raise ValueError(
                """expected UTF-8 text like '$node_(0) set X_ 5' or '$ns_ at 1 "$node_(0) """
                """setdest X Y SPEED"', not"""
            )
        self.movement.lines.append(line)

    def _start(self, start: re.Match[str]) -> None:
        node = self._just_placed = int(start["node"])
        self.movement.times.setdefault(node, [])
        given = self.axes.setdefault(node, set())
        if start["axis"] in given:
            raise ValueError("this node's start is given twice")
        given.add(start["axis"])
        limit = 8000 if start["axis"] == "Z" else MAX_METRES
        if abs(float(start["value"])) > limit:
            raise ValueError(f"this coordinate must be within {limit:.0f} m of 0")

    def _move(self, move: re.Match[str]) -> None:
        node, time, speed = int(move["node"]), float(move["time"]), float(move["speed"])
        times = self.movement.times.setdefault(node, [])
        if not (times[-1] if times else 0) <= time <= MAX_SECONDS:
            raise ValueError("each node's times must rise, from 0 to 1e8 s")
        if max(abs(float(move["x"])), abs(float(move["y"]))) > MAX_METRES:
            raise ValueError(f"coordinates must be within {MAX_METRES:.0f} m of 0")
        if not (speed == 0 or 1e-3 <= speed <= 1e6):
            raise ValueError("the speed must be 0, or from 0.001 to 1e6 m/s")
        self.movement.is_in_order &= time >= self._latest_s
        self.movement.places_on_entry &= bool(times) or self._just_placed == node
        self._latest_s, self._just_placed = time, None
        times.append(time)
