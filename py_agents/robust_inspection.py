"""Our defender in the inspection game: it commits to a rate at which attacking does not pay."""

import math

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import MODEL, Ask, Outcome
from netduel.py_agents.agent import Agent

NOTICEABLE = 0.03
"""The rise in the share of failed inspections that the test looks for."""
EVIDENCE = 8.0
"""The log-likelihood ratio at which the test finds an attack."""


class RobustInspection(Agent):
    """Inspects slightly more than the equilibrium's rate, so that a rational attacker gives up.

    After a long time without a sign of attack, it only samples. A cumulative-sum test on its own
    inspections tells attacks from the detector's false alarms.
    """

    given = (MODEL,)

    class Settings(netduel.settings.Settings):
        margin: float = Field(0.12, ge=0, le=10)
        """By how much it exceeds the equilibrium's rate of inspection, as a share of that rate."""
        calm_probability: float = Field(0.15, gt=0, le=1)
        """The probability of inspecting while there is no sign of attack."""
        calm_after: int = Field(5_000, ge=1, le=10**8)
        """The number of packets without a sign of attack after which it inspects less."""

    settings: Settings

    def reset(self) -> None:
        self._evidence, self._quiet_packets = 0.0, 0

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        s = self.settings
        deterrent = min(1, (1 + s.margin) * self.role.facts["equilibrium"])
        is_calm = self._quiet_packets >= s.calm_after
        return np.array([[min(s.calm_probability, deterrent) if is_calm else deterrent]])

    def observe(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        records, usual = outcome.feedback, max(self.role.facts["false_alarm_rate"], 1e-6)
        weights = (math.log(1 - NOTICEABLE / (1 - usual)), math.log(1 + NOTICEABLE / usual))
        self._quiet_packets += records["acted"].size
        for found in records["opponent"][records["acted"]].tolist():
            self._evidence = max(0, self._evidence + weights[found])
            if self._evidence >= EVIDENCE:
                self._evidence, self._quiet_packets = 0.0, 0
