"""Our spoofing detector, which follows Alice's channel from frame to frame."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import Ask, Outcome, Role
from netduel.py_agents.frame_detectors import FrameDetector, responses

BANDS = 32
"""Subcarriers are averaged down to this many bands, which removes most of the noise."""
CALIBRATION_FRAMES = 2000
REPEATED = 1e-10
"""A distance this small means that a recording has come round again."""
RECENT_PREFERENCE = 10
"""A recent frame outweighs an old one that is up to this many times nearer, because Eve may pass
through a place where Alice has been."""


def signatures(observation: np.ndarray) -> np.ndarray:
    """Each response's magnitudes at unit length, which ignore gain, phase and timing."""
    powers = np.abs(responses(observation)).astype(float) ** 2
    starts = np.unique(np.linspace(0, powers.shape[2], BANDS, endpoint=False, dtype=int))
    magnitudes = np.sqrt(np.add.reduceat(powers, starts, axis=2)).reshape(len(powers), -1)
    return magnitudes / np.linalg.norm(magnitudes, axis=1, keepdims=True)


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return 2 - 2 * first @ second.T


@dataclass(frozen=True)
class Known:
    """What lasts from one episode to the next. Signatures stand in rows, with the newest last."""

    alice: np.ndarray
    """Frames whose tags were valid."""
    eve: np.ndarray
    """Frames whose tags were forged."""
    calibration: np.ndarray
    """How far each of Alice's frames was from the nearest of her earlier ones."""


@dataclass(frozen=True)
class Recent:
    """The latest frames of any sender."""

    frames: np.ndarray
    from_alice: np.ndarray
    """A belief, unless the frame was checked."""
    checked: np.ndarray


class RobustDetector(FrameDetector):
    """Takes each frame to come from the sender of the nearest earlier frame, and accepts Alice's
    if they are as near as her frames usually are. Checked tags correct these beliefs."""

    class Settings(netduel.settings.Settings):
        false_alarm_rate: float = Field(0.01, ge=0.0005, le=0.5)
        """The share of Alice's frames that the threshold is set to reject."""
        remembered: int = Field(500, ge=1, le=10_000)
        """The number of checked frames that it keeps of each sender."""
        recent: int = Field(16, ge=1, le=1000)
        """The number of latest frames that it keeps, whether checked or not."""
        slack: float = Field(4, ge=1, le=100)
        """A frame up to this many thresholds away is rejected, but still followed as Alice's."""

    settings: Settings

    def __init__(self, role: Role, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(role, settings, rng)
        self._learned: Known | None = None
        self._is_enrolled = False

    def reset(self) -> None:
        self._is_enrolled = False

    def _enrol(self, frames: np.ndarray) -> None:
        """Without training, the usual spacing of the first frames gives the first threshold."""
        spacing = np.sort(_distances(frames, frames), axis=1)[:, 1]
        usual = np.minimum(spacing, self.settings.slack * np.median(spacing))
        self._known = self._learned or Known(frames[:1], frames[:0], usual)
        self._recent = Recent(frames[:1], np.ones(1, bool), np.ones(1, bool))
        self._is_enrolled = True

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        frames = signatures(ask.observation)
        if not self._is_enrolled:
            self._enrol(frames)
        self._frames = frames = frames[1:]
        quantile = np.quantile(self._known.calibration, 1 - self.settings.false_alarm_rate)
        self._threshold = max(float(quantile), REPEATED)
        followed, distances = self._follow(np.zeros(len(frames), bool), [])
        return (followed.from_alice[-len(frames) :] & (distances <= self._threshold))[None]

    def _follow(self, checked: np.ndarray, authentic: Iterable[bool]) -> tuple[Recent, np.ndarray]:
        """The recent frames with this step's added, and the new ones' distances from Alice."""
        frames, before, labels = self._frames, self._recent, iter(authentic)
        now = Recent(
            np.concatenate([before.frames, frames]),
            np.concatenate([before.from_alice, np.zeros(len(frames), bool)]),
            np.concatenate([before.checked, checked]),
        )
        between = _distances(frames, now.frames)
        to_alice = _distances(frames, self._known.alice).min(axis=1)
        to_eve = _distances(frames, self._known.eve).min(axis=1, initial=np.inf)
        reach = self.settings.slack * self._threshold
        for i, row in enumerate(range(len(before.frames), len(now.frames))):
            earlier = slice(max(0, row - self.settings.recent), row)
            near, from_alice = between[i, earlier], now.from_alice[earlier]
            to_alice[i] = near[from_alice].min(initial=to_alice[i])
            if near.min() <= min(reach, RECENT_PREFERENCE * min(to_alice[i], to_eve[i])):
                belief = from_alice[near.argmin()]
            else:
                belief = to_alice[i] <= min(reach, to_eve[i])
            now.from_alice[row] = next(labels) if checked[i] else belief
            if now.from_alice[row] != belief:  # then the frames that led here were wrong too
                from_alice[(near <= reach) & ~now.checked[earlier]] = not belief
        return now, to_alice

    def observe(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        known, frames, checked = self._known, self._frames, outcome.feedback["checked"]
        now, distances = self._follow(checked, outcome.feedback["authentic"])
        from_alice, is_new = now.from_alice[-len(frames) :], distances > REPEATED
        kept = self.settings.remembered
        self._known = Known(
            np.concatenate([known.alice, frames[checked & from_alice & is_new]])[-kept:],
            np.concatenate([known.eve, frames[checked & ~from_alice]])[-kept:],
            np.concatenate([known.calibration, distances[from_alice & is_new]])[
                -CALIBRATION_FRAMES:
            ],
        )
        self._recent = Recent(*(rows[-self.settings.recent :] for rows in vars(now).values()))

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        self._learned = self._known

    def state_dict(self) -> dict[str, Any]:
        learned = vars(self._learned) if self._learned else {}
        return {name: rows.tolist() for name, rows in learned.items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if state:
            alice = np.array(state["alice"])
            eve = np.reshape(state["eve"], (-1, alice.shape[1]))
            self._learned = Known(alice, eve, np.array(state["calibration"]))
