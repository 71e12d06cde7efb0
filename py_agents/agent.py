"""What every agent provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

import netduel.settings
from netduel.interface import Ask, Outcome, Role


@dataclass(frozen=True)
class RunInfo:
    """What an agent may know about the run that it is part of."""

    seed: int
    label: str
    """The agent's name in the results."""
    folder: Path | None = None
    """For the agent's own files, which end up in the run folder. None where nothing is stored."""


class Agent(ABC):
    """Plays one role for all of its nodes. Only `act` is required.

    Draw random numbers from `self.rng`, which is seeded anew for each episode.
    """

    Settings: ClassVar[type[Any]] = netduel.settings.Settings
    oracle: ClassVar[bool] = False
    """An oracle is shown `ask.truth`, and its results are labelled an upper bound."""
    given: ClassVar[tuple[str, ...]] = ()
    """What it needs beyond a node's knowledge, such as `("model",)`. Its results are marked."""
    scenario_params: ClassVar[Mapping[str, Any]] = {}
    """The scenario's parameters that it needs, such as another kind of observation."""
    learns_online: ClassVar[bool] = False
    """Whether it is meant to go on learning in use. A duel's verdict judges it in that way."""
    acting_settings: ClassVar[tuple[str, ...]] = ()
    """A learner's settings that also count once it is frozen. `evaluate` may change only these."""
    machine_settings: ClassVar[tuple[str, ...]] = ()
    """Settings such as a device, which a trained agent does not take along to its next run."""
    memory_settings: ClassVar[tuple[str, ...]] = ()
    """The settings that an error names when memory runs out."""
    run_info: RunInfo
    """Its seed, its label and a folder for its own files. This is set before `__init__` runs."""

    def __init__(self, role: Role, settings: Any, rng: np.random.Generator) -> None:
        self.role = role
        self.settings = settings
        self.rng = rng

    @abstractmethod
    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        """One action for each node."""

    def reset(self) -> None:
        """An episode begins: forget the last one's observations, and keep what was learned."""

    def observe(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        """Called in every phase with each outcome, void ones too, for state that `reset` clears."""

    def learn(self, observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> None:
        """Called in learning phases with each outcome and the decision that earned it."""

    def series(self) -> Mapping[str, float]:
        """Numbers to record for the step that just ended, such as a loss."""
        return {}

    def state_dict(self) -> dict[str, Any]:
        """What was learned, as tensors and plain values."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Restore what `state_dict` gave."""

    def run_ended(self, metrics: Mapping[str, Mapping[str, float | None]] | None) -> None:
        """The run is over. `metrics` are by phase, or None if the run stopped before its end."""

    @classmethod
    def first_update(cls, settings: Any) -> int:
        """The number of outcomes that it needs to learn anything. A shorter training is refused."""
        return 0

    def has_learned(self) -> bool:
        """False if the training so far has changed nothing. The run then fails."""
        return True

    @classmethod
    def torch_threads(cls, settings: Any) -> int:
        """The number of CPU threads that torch may use. One is fastest for small networks."""
        return 1

    @classmethod
    def is_learner(cls) -> bool:
        """Whether it has a `learn` of its own."""
        return cls.learn is not Agent.learn

    @classmethod
    def is_saved(cls) -> bool:
        """Whether it has a `state_dict` of its own."""
        return cls.state_dict is not Agent.state_dict
