"""From the stages of a phase to its metrics."""

import math

import numpy as np

from netduel.ns3_scenarios.deception.game import game_of
from netduel.ns3_scenarios.deception.params import DeceptionParams
from netduel.ns3_scenarios.runtime.scenario import Metrics, Series


def _episodes(series: Series) -> tuple[np.ndarray, np.ndarray]:
    """The row at which each episode begins, and each row's place in its episode."""
    _, starts, episode = np.unique(series["episode"], return_index=True, return_inverse=True)
    return starts, np.arange(episode.size) - starts[episode]


def discounted_return(params: DeceptionParams, series: Series) -> float:
    """The mean over first stages, from measured rewards alone. NaN unless each began an episode.

    Where an episode is cut off, the return of those that began in its next stage carries on.
    """
    starts, place = _episodes(series)
    ends, stages = np.append(starts[1:], place.size) - 1, len(params.attack_rates)
    first = series["stage"][starts].astype(int) - 1
    counts = np.bincount(first, minlength=stages)
    if not counts.all():
        return math.nan
    earned = np.add.reduceat(params.discount**place * series["defender.reward"], starts)
    carried = np.zeros((stages, stages))
    following = series["next_stage"][ends].astype(int) - 1
    np.add.at(carried, (first, following), params.discount ** (place[ends] + 1))
    return float(np.linalg.solve(np.diag(counts) - carried, np.bincount(first, earned)).mean())


def model_score(params: DeceptionParams, series: Series) -> Metrics:
    """What the model expects of the actions that were taken in each stage."""
    game = game_of(params)
    if game is None or params.scan_timing:
        return {"model_score": math.nan, "oracle_gap": math.nan}
    actions = np.column_stack([series["period_s"], series["decoys"]])
    # Weighted as in the return, which matters only if a stage's action varies.
    weights = np.maximum(params.discount ** _episodes(series)[1], 1e-12)
    score = float(game.values(series["stage"].astype(int) - 1, actions, weights).mean())
    return {"model_score": score, "oracle_gap": game.gap(score)}


def summarise(params: DeceptionParams, series: Series) -> Metrics:
    """The metrics of a phase, from its stages."""
    return {
        "utility": series["defender.reward"].mean(),
        "attacker_hold_fraction": series["held_s"].sum() / series["duration_s"].sum(),
        "request_loss_fraction": 1 - series["responses"].sum() / series["requests"].sum(),
        "strike_rate": series["strike_landed"].mean(),
        "discounted_return": discounted_return(params, series),
        **model_score(params, series),
        "mean_period_s": series["period_s"].mean(),
        "mean_decoys": series["decoys"].mean(),
        **{name: series[name].sum() for name in ("probes", "mapped_paths", "decoy_hits")},
    }
