"""Rules for the inspection game. An action is the probability of attacking, or of inspecting."""

from typing import Any

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import MODEL, Ask, Outcome, Role
from netduel.py_agents.agent import Agent


class Fixed(Agent):
    """Plays one probability throughout."""

    class Settings(netduel.settings.Settings):
        probability: float = Field(0.65, ge=0, le=1)
        """The probability of attacking, or of inspecting."""

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        return np.full((1, *(self.role.action_space.shape or ())), self.settings.probability)


class Nash(Agent):
    """Plays this side's probability at the equilibrium."""

    given = (MODEL,)

    class Settings(netduel.settings.Settings):
        probability: float | None = Field(None, ge=0, le=1)
        """A probability to play instead of the equilibrium's."""

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        chosen = self.settings.probability
        return np.array([[self.role.facts["equilibrium"] if chosen is None else chosen]])


class PiController(Agent):
    """Steers the attack rate that its inspections find towards the equilibrium's."""

    given = (MODEL,)

    class Settings(netduel.settings.Settings):
        smoothing: float = Field(0.002, gt=0, le=1)
        """The weight of one inspection in the estimated attack rate."""
        proportional: float = Field(1, ge=0, le=100)
        """The probability of inspection that is added for each unit of error."""
        integral: float = Field(5e-5, ge=0, le=1)
        """The probability of inspection that accumulates for each unit of error and packet."""
        margin: float = Field(0.05, ge=0, le=0.5)
        """The least distance of the probability of inspection from 0 and from 1."""

    settings: Settings

    def __init__(self, role: Role, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        start = role.facts["start"]
        self._integral = self._probability = float(rng.random() if start is None else start)
        self._estimate = self._target = role.facts["opponent_equilibrium"]

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        return np.array([[self._probability]])

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        s, records = self.settings, outcome.feedback
        low, high = s.margin, 1 - s.margin
        for inspected, found in zip(
            records["acted"].tolist(), records["opponent"].tolist(), strict=True
        ):
            if inspected:
                self._estimate += s.smoothing * (found - self._estimate)
            error = self._estimate - self._target
            self._integral = min(max(self._integral + s.integral * error, low), high)
            self._probability = min(max(self._integral + s.proportional * error, low), high)

    def state_dict(self) -> dict[str, Any]:
        return {"controller": [self._estimate, self._integral, self._probability]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._estimate, self._integral, self._probability = state["controller"]
