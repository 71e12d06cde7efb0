"""When the nodes of a movement file are on the road.

SUMO writes a line for each present vehicle at every step, so no line means no vehicle. BonnMotion
and setdest write a line only when a node changes its course, so there no line means a pause.
"""

import itertools
from collections import Counter
from typing import Literal, NamedTuple

from netduel.ns3_scenarios.routing.movement import MAX_SECONDS, Movement

Kind = Literal["sumo", "always-on"]
NEVER_S = 10 * MAX_SECONDS
_FILLED_SHARE = 0.9
"""Of the steps between a vehicle's first and last lines. SUMO skips one that it teleports."""


class Absence(NamedTuple):
    """A time in which a node is not on the road."""

    node: int
    from_s: float
    until_s: float


class Presence:
    """Tells from a movement file's times which nodes enter and leave."""

    def __init__(self, movement: Movement) -> None:
        self._movement = movement
        # A node that never moves, such as a roadside unit, is always there.
        self._moving = {node: own for node, own in movement.times.items() if own}
        self._lines_at = Counter(time for own in self._moving.values() for time in set(own))
        self._steps = {time: step for step, time in enumerate(sorted(self._lines_at))}
        gaps = (later - time for time, later in itertools.pairwise(self._steps))
        self._step_s = min(gaps, default=NEVER_S)

    def kind(self) -> Kind | None:
        """Whether the file's nodes enter and leave, or only pause. None if it could be either."""
        movement, counts = self._movement, [len(set(own)) for own in self._moving.values()]
        if (
            movement.is_from_setdest
            or max(counts, default=0) < 2
            or max(self._lines_at.values()) < 2
            or min(counts) == len(self._steps)  # nobody enters or leaves, so the kinds agree
        ):
            return "always-on"
        if movement.is_in_order and movement.places_on_entry:
            return "sumo"
        return None if self._has_steps() else "always-on"

    def _has_steps(self) -> bool:
        first = min(self._steps)
        multiples = ((time - first) / self._step_s for time in self._steps)
        spans = sum(self._steps[own[-1]] - self._steps[own[0]] + 1 for own in self._moving.values())
        is_regular = all(abs(multiple - round(multiple)) < 1e-3 for multiple in multiples)
        return is_regular and self._lines_at.total() >= _FILLED_SHARE * spans

    def absences(self) -> list[Absence]:
        """The absences that a SUMO export means. A node that is present at the last step stays."""
        found, has_gaps = [], bool(self._moving) and self._has_steps()
        for node, times in self._moving.items():
            found.append(Absence(node, 0, times[0]))
            for time, later in itertools.pairwise(times):
                if has_gaps and self._steps[later] > self._steps[time] + 1:
                    found.append(Absence(node, time + self._step_s, later))
            if self._steps[times[-1]] < len(self._steps) - 1:
                found.append(Absence(node, times[-1] + self._step_s, NEVER_S))
        return [absence for absence in found if absence.from_s < absence.until_s]


def first_pair_s(nodes: int, absences: list[Absence], from_s: float) -> float | None:
    """The first time from `from_s` on at which two nodes are present."""
    for time in sorted({from_s, *(a.until_s for a in absences if from_s < a.until_s < NEVER_S)}):
        if nodes - sum(a.from_s <= time < a.until_s for a in absences) >= 2:
            return time
    return None
