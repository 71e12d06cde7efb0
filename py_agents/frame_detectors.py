"""The base of spoofing detectors that judge each frame by its response, and the simplest one."""

from typing import ClassVar

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import Ask
from netduel.py_agents.agent import Agent


def responses(observation: np.ndarray) -> np.ndarray:
    """Bob's observation as complex (1 + frames, antennas, subcarriers). Row 0 is the reference."""
    return observation[0].view(np.complex64)[..., 0]


class FrameDetector(Agent):
    """Base of the detectors that accept (1) or reject (0) each frame of a step."""

    scenario_params: ClassVar = {"decision": "frames"}


class Power(FrameDetector):
    """Accepts a frame that arrives about as strongly as the reference frame did."""

    class Settings(netduel.settings.Settings):
        tolerance_db: float = Field(6, ge=0, le=100)
        """The largest difference in received power at which a frame is accepted."""

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        levels = 10 * np.log10(np.mean(np.abs(responses(ask.observation)) ** 2, axis=(1, 2)))
        return np.abs(levels[None, 1:] - levels[0]) <= self.settings.tolerance_db
