"""What the claims and figures take from a run's steps."""

import numpy as np
import pandas as pd

from netduel.ns3_scenarios.deception.game import Game, game_of
from netduel.ns3_scenarios.deception.params import DeceptionParams
from netduel.store.record import Run
from netduel.store.steps import read_steps


def game(run: Run) -> Game:
    """The model of the game that a run played."""
    found = game_of(DeceptionParams(**run.spec.params))
    assert found
    return found


def phase_steps(run: Run, phase: str) -> pd.DataFrame:
    """A run's steps in one phase."""
    steps = read_steps(run)
    return steps[steps.phase == phase]


def policy(run: Run) -> pd.DataFrame:
    """The mean action in each stage of the evaluation."""
    return phase_steps(run, "eval").groupby("stage")[["period_s", "decoys"]].mean()


def learning_curve(run: Run) -> pd.DataFrame:
    """The gap of the actions that a learner held best, over stretches that visit every stage."""
    model, steps = game(run), phase_steps(run, "train")
    if "defender.greedy_decoys" not in steps:
        steps = steps.assign(**{"defender.greedy_decoys": model.params.decoys})
    points = []
    for _, part in steps.groupby(steps.episode // model.rates.size):
        actions = part[["defender.greedy_period_s", "defender.greedy_decoys"]].to_numpy(
            float, copy=True
        )
        actions[:, 1] = actions[:, 1].round()
        score = model.values(part.stage.to_numpy(int) - 1, actions).mean()
        points.append((part.clock.mean(), model.gap(score)))
    return pd.DataFrame(points, columns=["clock", "oracle_gap"])


def surprises(run: Run) -> np.ndarray:
    """Each evaluated stage's reward, less what the model expects of it."""
    steps = phase_steps(run, "eval")
    expected = game(run).utility(steps.stage.to_numpy(int) - 1, steps.period_s, steps.decoys)
    return steps["defender.reward"].to_numpy() - expected


def standard_errors(differences: np.ndarray) -> float:
    """How many of them lie between the mean of independent differences and 0."""
    return float(abs(differences.mean()) / differences.std(ddof=1) * np.sqrt(differences.size))
