"""Says how a run is going, to the progress bars and to TensorBoard."""

import contextlib
import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from netduel.interface import DEFENDER, Phase, UserError
from netduel.ns3_scenarios.runtime.scenario import BaseScenario

Progress = Callable[[Phase, float, str], None]
"""Told now and then how much of the phase's length is done, and the running figures in words."""
Row = Mapping[str, float]

WINDOW_STEPS = 500
_ALMOST = 0.999
POINTS = 1000
"""The most points that a phase gives each curve in TensorBoard."""


def require_tensorboard() -> None:
    """Refuses unless TensorBoard is installed."""
    if not find_spec("tensorboard"):
        raise UserError("--tensorboard needs TensorBoard. Install it with: pip install tensorboard")


def means(rows: Iterable[Row]) -> dict[str, float]:
    """The mean of each series, over the steps at which it has a value."""
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            if value == value:
                columns[name].append(value)
    return {name: sum(values) / len(values) for name, values in columns.items()}


class Monitor:
    """Turns a run's steps into progress and into TensorBoard's curves."""

    def __init__(self, phases: list[Phase], progress: Progress, tensorboard: Path | None) -> None:
        self.rows: list[Row] = []
        """The loop adds each step's row, and `report` takes them."""
        self._phases, self._progress, self._tensorboard = phases, progress, tensorboard
        self._recent: deque[Row] = deque(maxlen=WINDOW_STEPS)
        self._unwritten: list[Row] = []
        self._status, self._next_status, self._written_at = "", 0.0, 0.0
        self._writer: Any = None
        self._done: float | None = None
        """Of the phase's length. It is None until a phase begins."""
        self._shown_at = 0.0

    def begin(self, phase: Phase, clock: float = 0) -> None:
        """Starts a phase.

        TensorBoard counts on through the phases, and forgets what it holds from here on.
        """
        self._phase, self._written_at, self._status = phase, clock, ""
        self._start = sum(other.length for other in self._phases[: self._phases.index(phase)])
        self._recent.clear()
        self._done = clock
        if self._tensorboard and not self._writer:
            from torch.utils.tensorboard import SummaryWriter

            step = int(self._start + clock) + bool(self._start + clock)
            self._writer = SummaryWriter(self._tensorboard, purge_step=step, flush_secs=2)

    def report(self, scenario: BaseScenario, clock: float) -> None:
        """Takes the rows that have come since the last call, and shows the running figures."""
        rows, self.rows[:] = [*self.rows], []
        self._recent.extend(rows)
        is_over = clock >= self._phase.length
        if self._writer:
            self._write(rows, is_over)
        if self._recent and (is_over or time.monotonic() > self._next_status):
            self._next_status, running = time.monotonic() + 1, means(self._recent)
            figures = {"reward": running.get(f"{DEFENDER}.reward", math.nan)}
            with contextlib.suppress(KeyError):  # a series that has had no value yet
                figures |= scenario.running_metric(running)
            shown = (f"{name} {value:.4g}" for name, value in figures.items() if value == value)
            self._status = ", ".join([f"{self._recent[-1]['clock']:,.0f} {scenario.unit}", *shown])
        self._done, self._shown_at = max(self._done or 0, clock), time.monotonic()
        self._progress(self._phase, self._done, self._status)

    def advance(self, elapsed: int, share: float) -> None:
        """Shows that the program has done this share of the episode that follows `elapsed`."""
        if self._done is None:
            return
        length = min(self._phase.longest_episode, self._phase.length - elapsed)
        self._done = max(self._done, elapsed + min(share, _ALMOST) * length)
        if (now := time.monotonic()) > self._shown_at + 0.1:
            self._shown_at = now
            self._progress(self._phase, self._done, self._status)

    def _write(self, rows: list[Row], is_over: bool) -> None:
        spacing = max(1, self._phase.length / POINTS)
        for row in rows:
            self._unwritten.append(row)
            if row["clock"] >= self._written_at + spacing:
                self._write_point()
        if is_over and self._unwritten:
            self._write_point()

    def _write_point(self) -> None:
        self._written_at = self._unwritten[-1]["clock"]
        step = self._start + math.ceil(self._written_at)
        for name, value in means(self._unwritten).items():
            if name not in ("clock", "episode", "time_s"):
                self._writer.add_scalar(f"{self._phase.name}/{name}", value, step)
        self._unwritten = []

    def close(self) -> None:
        """Completes TensorBoard's file."""
        if self._writer:
            self._writer.close()
