"""An agent's name in one scenario: an algorithm and its settings."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from netduel.interface import ATTACKER, DEFENDER, Role


@dataclass(frozen=True)
class Needs:
    """What an algorithm asks of a role's spaces."""

    text: str
    met_by: Callable[[Role], bool]


@dataclass(frozen=True)
class Preset:
    """An agent's name in one scenario: an algorithm and its settings."""

    summary: str
    algorithm: str | None
    """`module:Class` in py_agents, so that listing the presets loads no learner. None stands for
    a protocol that lives in the simulator."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    """Scenario parameters that choosing this agent fixes."""
    roles: tuple[str, ...] = (DEFENDER,)
    default_for: tuple[str, ...] = ()
    """The roles that it plays unless the user names another agent."""
    steps: int | None = None
    """Its own default length of training."""
    trains: bool = True
    """If not, its runs skip training."""
    needs: Needs | None = None
    as_attacker: Preset | None = None
    """What the name means for the attacker, where that needs other settings."""

    title: str | None = None
    """Its name in figures and tables, if that is not its name on the command line."""
    look: int | None = None
    """From 0 to 19, its colour and marker in every figure. If unset, they follow from its name."""

    def playing(self, role: str) -> Preset | None:
        """What this name means in a role, or None if it cannot play that role."""
        if role == ATTACKER and self.as_attacker:
            return self.as_attacker
        return self if role in self.roles else None
