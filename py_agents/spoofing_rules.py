"""Rules that choose a spoofing detector's threshold without a neural network."""

from collections import deque
from typing import Any

import numpy as np
from gymnasium import spaces
from pydantic import Field

from netduel.interface import Ask, Outcome, Role, UserError
from netduel.py_agents.agent import Agent
from netduel.settings import Settings

GRID_POINTS = 201


def _largest(role: Role) -> float:
    assert isinstance(role.action_space, spaces.Box)
    return float(role.action_space.high[0])


def _losses(
    role: Role, thresholds: np.ndarray, distances: np.ndarray, authentic: np.ndarray
) -> np.ndarray:
    """What each threshold's errors on these frames would cost."""
    alice, eve = np.sort(distances[authentic]), np.sort(distances[~authentic])
    false_alarms = alice.size - alice.searchsorted(thresholds)
    misses = eve.searchsorted(thresholds)
    return role.facts["false_alarm_cost"] * false_alarms + role.facts["miss_cost"] * misses


def _middle_best(thresholds: np.ndarray, losses: np.ndarray) -> float:
    best = thresholds[losses == losses.min()]
    return float(best[best.size // 2])


class FixedSettings(Settings):
    """The settings of the fixed threshold."""

    threshold: float = Field(0.07, ge=0, le=2)
    """Frames nearer than this to the reference are accepted."""


class Fixed(Agent):
    """Always the same threshold."""

    Settings = FixedSettings

    def __init__(self, role: Role, settings: FixedSettings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        if np.float32(settings.threshold) > _largest(role):
            raise UserError(
                f"agent.threshold is {settings.threshold:g}, above max_threshold "
                f"({_largest(role):g}). Lower the one or raise the other."
            )

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        return np.array([[self.settings.threshold]])


class WindowSettings(Settings):
    """The settings of `window`."""

    window: int = Field(50, ge=1, le=10**5)
    """The number of the latest labelled steps from which the threshold is chosen."""


class Window(Agent):
    """The threshold that would have lost least over the latest labelled steps."""

    Settings = WindowSettings

    def __init__(self, role: Role, settings: WindowSettings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        self._grid = np.linspace(0, _largest(role), GRID_POINTS)
        self._recent: deque[np.ndarray] = deque()
        self._total = np.zeros(GRID_POINTS, int)
        self._threshold = _middle_best(self._grid, self._total)

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        return np.array([[min(self._threshold, self._grid[-1])]])

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        judged = outcome.feedback
        losses = _losses(self.role, self._grid, judged["distances"], judged["authentic"])
        self._recent.append(losses)
        self._total += losses
        if len(self._recent) > self.settings.window:
            self._total -= self._recent.popleft()
        self._threshold = _middle_best(self._grid, self._total)

    def state_dict(self) -> dict[str, Any]:
        return {"threshold": self._threshold}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._threshold = state["threshold"]


class Gap(Agent):
    """The middle of the widest gap between the step's distances."""

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        distances = np.sort(ask.observation[0])
        below = np.diff(distances).argmax()
        middle = (float(distances[below]) + float(distances[below + 1])) / 2
        return np.array([[min(middle, _largest(self.role))]])


class Oracle(Agent):
    """The best threshold for this very step, from its labels."""

    oracle = True

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        # One candidate between each two neighbours, so that no threshold at all does better.
        distances, largest = ask.observation[0], _largest(self.role)
        ordered = np.sort(distances).astype(float)
        between = (ordered[:-1] + ordered[1:]) / 2
        candidates = np.concatenate([[0], between[between < largest], [largest]])
        losses = _losses(self.role, candidates, distances, ask.truth)
        return np.array([[_middle_best(candidates, losses)]])
