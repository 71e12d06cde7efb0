"""What a user asks of one run, before any name is looked up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from netduel.interface import ATTACKER, DEFENDER, ROLES
from netduel.store.spec import RunSpec

SETTING_PREFIXES = {DEFENDER: "agent.", ATTACKER: "attacker."}
OUTSIDE = "(the caller)"
"""Stands for an agent whose actions come through a Gymnasium or PettingZoo view."""


@dataclass(frozen=True)
class Request:
    """The agents, values and lengths that a user has asked for."""

    agents: Mapping[str, str | None] = field(default_factory=dict)
    """By role, a preset's name or `file.py:Class`."""
    values: Mapping[str, Any] = field(default_factory=dict)
    """As `--set` takes them."""
    seed: int = 1
    steps: int | None = None
    eval_steps: int | None = None
    evaluations: Sequence[Mapping[str, Any]] = ()
    """Each adds a frozen phase under other parameters."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """By role, the agent's name in results, if not its own."""
    episode_steps: int | None = None
    """The length of each episode of training."""
    vary: Mapping[str, Any] = field(default_factory=dict)
    """Parameters that each episode of training draws anew: from a list, or from `LOW..HIGH`."""
    vary_layout: bool = False
    frozen: Collection[str] = ()
    """The roles that are not meant to learn in this run, because they come trained."""
    base: RunSpec | None = None
    """A stored run, whose agents and values stand wherever this request names none."""

    @property
    def attributes(self) -> dict[str, str]:
        """The values that are ns-3's own attributes, as text."""
        given = {name: value for name, value in self.values.items() if name.startswith("ns3::")}
        return {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in given.items()}

    @property
    def params(self) -> dict[str, Any]:
        """The values that are the scenario's parameters."""
        others = ("ns3::", *(SETTING_PREFIXES[role] for role in ROLES))
        return {name: value for name, value in self.values.items() if not name.startswith(others)}

    def settings(self, role: str) -> dict[str, Any]:
        """The values that are settings of this role's agent, without their prefix."""
        prefix = SETTING_PREFIXES[role]
        return {k.removeprefix(prefix): v for k, v in self.values.items() if k.startswith(prefix)}
