"""A benchmark task's table: the entries' scores, ranked by their positions."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from netduel.analysis import stats
from netduel.analysis.names import with_minus
from netduel.analysis.report.parts import Table

Score = Mapping[str, Any]
"""One agent's result in one task, as bench.json holds it."""


def task_table(name: str, scores: Sequence[Score]) -> Table:
    """The ranked scores of a task. Previews and upper bounds get no rank, and ties share one."""

    def position(score: Score) -> float:
        return score["position"] or 0

    ranked = [position(own) for own in scores if not own["preview"] and not own["upper_bound"]]
    rows = []
    for own in sorted(scores, key=lambda own: (own["preview"], -position(own))):
        rank = str(1 + sum(other > position(own) for other in ranked))
        found = stats.estimate(own["score"]["seeds"], own["bound"], stats.limits_of(own["range"]))
        rows.append(
            {"rank": "preview" if own["preview"] else "" if own["upper_bound"] else rank}
            | {"agent": own["title"], "seeds": found.n, "score": found}
            | {"position": "" if own["position"] is None else with_minus(f"{position(own):.3f}")}
            | {"CPU time (s)": f"{own['cpu_s']:.1f}"}
            | {"given": ", ".join(["ground truth"] * own["upper_bound"] + own["given"])}
            | {"computed by": own["computed_by"]}
        )
    caption = (
        f"The score is {scores[0]['metric']}, as a mean with its 95% t interval. The position is 0 "
        "at the task's floor and 1 at its ceiling. The CPU time is that of one seed."
    )
    return Table(name, caption, pd.DataFrame(rows))
