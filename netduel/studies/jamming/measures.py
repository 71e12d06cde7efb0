"""The paper's means over the last 10,000 slots of training, which no metric of a run holds."""

import pandas as pd

from netduel.store.steps import read_steps
from netduel.studies.claims import Results

CONVERGED, LATE_LOSS = "converged.success_rate", "converged.loss"
WINDOW_SLOTS = 10_000


def with_late_means(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, with the columns CONVERGED and LATE_LOSS."""
    means = []
    for run in results.runs(rows):
        steps = read_steps(run).query("phase == 'train'").tail(WINDOW_SLOTS)
        means.append(steps.reindex(columns=["success", "defender.loss"]).mean())
    late = pd.DataFrame(means, rows.index)
    return rows.assign(**{CONVERGED: late.success, LATE_LOSS: late["defender.loss"]})
