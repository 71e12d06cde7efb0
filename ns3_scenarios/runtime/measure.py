"""How a scenario describes a metric or a series to the reports."""

import math
from dataclasses import dataclass
from typing import Literal

Better = Literal["higher", "lower"] | None


@dataclass(frozen=True)
class Measure:
    """Intervals and axes keep to the range from `low` to `high`."""

    label: str
    """Its name for people, with any unit in brackets, as in `Mean delay (s)`."""
    low: float = -math.inf
    high: float = math.inf
    better: Better = None
    """For the defender. Without it, no value is marked as the best."""


def share(label: str, better: Better = None) -> Measure:
    return Measure(label, 0, 1, better)


def amount(label: str, better: Better = None) -> Measure:
    return Measure(label, 0, math.inf, better)
