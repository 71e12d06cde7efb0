"""What the claims and figures take from a run's steps and exported frames."""

import numpy as np
import pandas as pd

from netduel.ns3_scenarios.spoofing import COUNTS, payoff
from netduel.store.record import Run
from netduel.store.steps import read_steps
from netduel.studies.claims import Results

ITERATION_STEPS = 200
SETTLED_WITHIN = 0.01


def runs_of(results: Results, campaign: str, agent: str) -> list[Run]:
    """One agent's runs in one campaign."""
    return results.runs(results.select(campaign, agent=agent))


def iterations(run: Run) -> pd.DataFrame:
    """The learning phases in the paper's unit of time, from 1. `phase` is where each ends."""
    steps = read_steps(run, ["phase", "threshold", *COUNTS])
    steps = steps[steps.phase.isin(["train", "adapt"])].reset_index(drop=True)
    groups = steps.groupby(steps.index // ITERATION_STEPS + 1)
    counts = groups[list(COUNTS)].sum()
    table = groups.agg(phase=("phase", "last"), mean_threshold=("threshold", "mean")).assign(
        false_alarm_rate=counts.false_alarms / counts.alice_frames,
        miss_rate=counts.misses / counts.eve_frames,
    )
    attack_rate = run.spec.params["attack_rate"]
    return table.assign(
        utility=payoff.utility(table.false_alarm_rate, table.miss_rate, attack_rate)
    )


def settled_at(thresholds: pd.Series) -> int:
    """The iteration from which a running mean of 5 stays near the mean of the last 10."""
    smooth = thresholds.rolling(5, min_periods=1).mean()
    away = (smooth - thresholds.tail(10).mean()).abs() > SETTLED_WITHIN
    return int(away.index[away][-1] + 1 if away.any() else away.index[0])


def distances(run: Run, phase: str) -> tuple[np.ndarray, np.ndarray]:
    """Alice's and Eve's."""
    assert run.folder
    frames = np.load(run.folder / f"{phase}-frames.npy")
    return frames["distance"][~frames["spoofed"]], frames["distance"][frames["spoofed"]]


def error_rates(
    alice: np.ndarray, eve: np.ndarray, thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """False alarms and misses of constant thresholds. Exact under the `audited` reference only."""
    accepted, missed = (np.sort(own).searchsorted(thresholds) / own.size for own in (alice, eve))
    return 1 - accepted, missed


def best_constant_utility(run: Run, phase: str) -> float:
    """In hindsight, on the phase's own frames."""
    params = run.spec.params
    rates = error_rates(*distances(run, phase), np.linspace(0, params["max_threshold"], 201))
    return max(payoff.utility(pf, pm, params["attack_rate"]) for pf, pm in zip(*rates, strict=True))
