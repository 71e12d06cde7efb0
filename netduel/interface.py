"""The plain types that scenarios, agents and the front door share."""

from __future__ import annotations

import difflib
import errno
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from gymnasium import spaces

DEFENDER, ATTACKER = ROLES = ("defender", "attacker")
MODEL = "model"
"""For `Agent.given`: the game's model, such as its optimal policy or its equilibrium."""
COLUMNS = {"run", "campaign", "scenario", "version", "agent", "attacker", "seed", "status"}
COLUMNS |= {"cause", "upper_bound", "phase", "steps", "eval_steps", "setting"}
"""Our own in tables of runs, which a scenario's parameters and headline metrics may not take."""
DEFAULT_TIMEOUT_S = 300.0
"""How long one step may take before the run counts as hung."""
DEFAULT_CHECKPOINT_S = 180.0
"""The time between two checkpoints of a run."""


class UserError(Exception):
    """A mistake in the user's input. The message names the cause and the fix."""


class AgentError(UserError):
    """A fault in what an agent was given or has done. The loop adds the agent and the step."""

    role: str | None = None


class SimulatorError(Exception):
    """The simulator died or stopped answering. The message ends with its output."""


DISK_FULL = "The disk is full. Free some space and run this again."


def is_disk_full(error: BaseException) -> bool:
    """Whether the error comes from a full disk or an exhausted quota."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def unknown(kind: str, name: object, known: Iterable[str]) -> UserError:
    """The error for a name that does not exist, suggesting the nearest that does."""
    known = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), known, n=1)
    choices = f"Choose from: {', '.join(known)}." if known else "There are none."
    hint = f"Did you mean '{nearest[0]}'?" if nearest else choices
    return UserError(f"Unknown {kind} '{name}'. {hint}")


class AtLeast(float):
    """A metric that the run never reached, such as the round of a death that did not come."""


@dataclass(frozen=True)
class Phase:
    """A part of a run. Lengths are in the scenario's own time, never in decisions."""

    name: str
    learn: bool
    length: int
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Parameters that differ from the run's during this phase."""
    episode_length: int | None = None
    """Splits the phase into episodes, each a new process with new random streams."""
    streams: str | None = None
    """The phase whose random streams this one uses, if not its own."""
    frozen: tuple[str, ...] = ()
    """The roles that neither learn nor explore, even if the others do."""
    vary: Mapping[str, Any] = field(default_factory=dict)
    """Parameters that each episode draws anew: from a list, or from `{"low": ..., "high": ...}`."""
    vary_layout: bool = False
    """Whether each episode draws its own layout, instead of the one that the seed fixes."""

    @property
    def longest_episode(self) -> int:
        """The length of the phase's episodes, of which the last may be shorter."""
        return min(self.episode_length or self.length, self.length)

    def trains(self, role: str) -> bool:
        """Whether the agent in this role learns and explores during the phase."""
        return self.learn and role not in self.frozen

    def file_stem(self, episode: int | None) -> str:
        """Starts the names of an episode's files. None stands for a phase's only episode."""
        name = self.name.replace("/", "%2F")
        return name if episode is None else f"{name}-{episode + 1}"


@dataclass(frozen=True)
class Role:
    """One side of a scenario. The spaces are those of a single node."""

    nodes: int
    observation_space: spaces.Space
    action_space: spaces.Space
    facts: Mapping[str, Any] = field(default_factory=dict)
    """What this side knows from the start, such as the meaning of an observation's parts."""
    withheld: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Facts that no node could know, under the word that an agent's `given` must hold."""


@dataclass(slots=True)
class Ask:
    """A decision that is due. Arrays have one row for each of the role's nodes, as actions do."""

    id: int
    observation: np.ndarray
    mask: np.ndarray | None = None
    """Which discrete actions are allowed, if not all."""
    truth: Any = None
    """What no node could know. Only an oracle gets it."""


@dataclass(slots=True)
class Outcome:
    """What came of the decision with the same id, at the next step or at any later one."""

    id: int
    reward: np.ndarray | None
    """One for each node. None voids the decision, and nothing is learned from it."""
    next_observation: np.ndarray | None = None
    next_mask: np.ndarray | None = None
    terminal: bool = False
    """Nothing follows this decision. Running out of time is not terminal."""
    feedback: Any = None
    """Whatever else the side learns afterwards, such as labels."""
