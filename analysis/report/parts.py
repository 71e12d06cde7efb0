"""What a report is made of."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from netduel.analysis.names import capitalised


class NothingToDraw(Exception):
    """A plot raises this to be left out."""


@dataclass
class Table:
    """One table of a report. Its name becomes that of its files."""

    name: str
    caption: str
    frame: pd.DataFrame
    """For the CSV file, under the names that commands take. A cell may be an Estimate."""
    shown: pd.DataFrame | None = None
    """For the page and for LaTeX, if people should read something else than `frame`."""
    bold: Collection[tuple[int, str]] = ()
    """Cells of `shown`, by row and header."""
    is_folded: bool = False
    """Whether the page shows it only on a click."""

    @property
    def for_people(self) -> pd.DataFrame:
        """The table that the page and the LaTeX file show."""
        return self.frame.rename(columns=capitalised) if self.shown is None else self.shown


@dataclass
class Plot:
    """One figure of a report. Its name becomes that of its files."""

    name: str
    caption: str
    draw: Callable[[Any], object]
    """Gets an axis, or an array of them if there are several panels."""
    panels: int = 1
    inches: tuple[float, float] | None = None


@dataclass
class Section:
    """One part of a report's page, under its own heading."""

    title: str
    notes: list[str]
    tables: list[Table]
    plots: list[Plot] = field(default_factory=list)
    details: list[Table] = field(default_factory=list)
    """Tables that follow the plots."""
    commands: list[str] = field(default_factory=list)
    links: list[Path] = field(default_factory=list)
    listings: dict[str, str] = field(default_factory=dict)
    """The text of files, by their names."""
