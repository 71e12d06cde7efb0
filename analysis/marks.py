"""What stands beside an agent's name wherever a result of it is shown."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from netduel.store.spec import RunSpec

if TYPE_CHECKING:
    import pandas as pd

MARKS = ("upper_bound", "given", "published")
"""The columns of `load_runs` that hold them."""


def marked(name: str, upper_bound: bool, given: Sequence[str] = (), published: str = "") -> str:
    """An agent's name, followed by what it was given and by who published its result."""
    marks = ["upper bound"] if upper_bound else [f"given the {word}" for word in given]
    if published and f"published {published}" not in name:
        marks.append(f"published {published}")
    return f"{name} ({', '.join(marks)})" if marks else name


def marked_rows(name: str, rows: "pd.DataFrame") -> str:
    """An agent's name with the marks that its rows of `load_runs` call for."""

    def words(column: str) -> list[str]:
        return [word for word in rows[column].dropna().unique() if word] if column in rows else []

    return marked(name, bool(words("upper_bound")), words("given"), ", ".join(words("published")))


def title_of(spec: RunSpec) -> str:
    """A run's scenario, its marked agents and its seed, in one line."""
    agents = (marked(a.label, a.upper_bound, a.given) for a in spec.agents.values())
    return f"{spec.scenario.name}, {' against '.join(agents)}, seed {spec.seed}"
