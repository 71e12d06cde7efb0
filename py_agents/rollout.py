"""The transitions that an on-policy learner collects between two updates."""

from typing import NamedTuple

import numpy as np


class Transition(NamedTuple):
    """One decision and its outcome. The arrays have a row for each node."""

    order: int
    """The place of its decision among all decisions. Outcomes may arrive in another order."""
    episode: int
    observation: np.ndarray
    sample: np.ndarray
    mask: np.ndarray
    reward: np.ndarray
    next_observation: np.ndarray
    discount: np.ndarray


def successors(rollout: list[Transition]) -> list[int | None]:
    """The place of the transition that continues each one, if any does.

    That is the next decision of the episode that was made on its next observation. So the hops of
    one packet form a chain, even if other packets' hops lie between them. The rollout must be in
    the order of its decisions.
    """
    following: dict[tuple[int, bytes], int] = {}
    found: list[int | None] = [None] * len(rollout)
    for place, step in reversed([*enumerate(rollout)]):
        found[place] = following.get((step.episode, step.next_observation.tobytes()))
        following[step.episode, step.observation.tobytes()] = place
    return found


def advantages(errors: np.ndarray, decay: np.ndarray, chain: list[int | None]) -> np.ndarray:
    """Generalised advantage estimation: A = error + decay A', where A' is the successor's.

    The arrays have the shape (nodes, transitions).
    """
    estimates = errors.copy()
    for place, successor in reversed([*enumerate(chain)]):
        if successor is not None:
            estimates[:, place] += decay[:, place] * estimates[:, successor]
    return estimates
