"""How a scenario describes a metric or a series to the reports."""

import math
from dataclasses import dataclass
from typing import Literal

Better = Literal["higher", "lower"] | None


@dataclass(frozen=True)
class Measure:
    """The name and the range of a metric or a series. Intervals and axes keep to that range."""

    label: str
    """Its name for people, with any unit in brackets, as in `Mean delay (s)`."""
    low: float = -math.inf
    high: float = math.inf
    better: Better = None
    """For the defender. Without it, no value is marked as the best."""


def share(label: str, better: Better = None) -> Measure:
    """A measure from 0 to 1."""
    return Measure(label, 0, 1, better)


def amount(label: str, better: Better = None) -> Measure:
    """A measure that is never negative."""
    return Measure(label, 0, math.inf, better)
