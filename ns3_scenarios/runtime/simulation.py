"""The protocol of everything that plays episodes: C++ programs, scripts and environments."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from netduel.interface import DEFAULT_TIMEOUT_S, Ask, Outcome, Phase, Role
from netduel.settings import Settings

if TYPE_CHECKING:
    from netduel.ns3_scenarios.runtime.scenario import BaseScenario


@dataclass(frozen=True)
class Options:
    """What a simulation is told once, for all of its episodes."""

    attributes: Mapping[str, str] = field(default_factory=dict)
    """ns-3's own defaults, as `ns3::Class::Attribute`."""
    output: Path | None = None
    """The folder for its files. Without one, it writes none."""
    pcap: bool = False
    timeout_s: float = DEFAULT_TIMEOUT_S
    wrapper: Sequence[str] = ()
    """A command, such as gdb's, under which the program starts."""
    advanced: Callable[[float], None] = lambda share: None
    """Told the share of the episode that is done, if the program says so itself."""


@dataclass(slots=True)
class Step:
    """What a simulation reports each time that it stops: the decisions due, and the outcomes."""

    time_s: float
    clock: float
    """The scenario's own time since the episode began."""
    asks: dict[str, Ask]
    outcomes: dict[str, list[Outcome]]
    series: dict[str, float]
    """About the time since the previous step."""
    totals: dict[str, Any] | None
    """Set on the step that ends the episode."""


class Simulation(Protocol):
    """Plays one episode at a time."""

    @property
    def scenario(self) -> BaseScenario:
        """The description of the latest episode."""

    @property
    def roles(self) -> dict[str, Role]:
        """The roles of the latest episode."""

    @property
    def starts_afresh(self) -> bool:
        """Whether an episode is sure to be independent of the phase's earlier ones."""

    def reset(
        self, params: Settings, seed: int, phase: Phase, episode: int = 0, length: int | None = None
    ) -> Step:
        """Starts an episode, which lasts at most `length`, or else the phase's episode length.

        `params` already include the phase's settings.
        """

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Answers the last step's asks, by role."""

    def close(self) -> None:
        """Ends the episode and every process behind it."""


class Wrapper(Simulation):
    """A Simulation that stands in front of another one. A subclass adds `reset` and `step`."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    @property
    def scenario(self) -> BaseScenario:
        return self._simulation.scenario

    @property
    def roles(self) -> dict[str, Role]:
        return self._simulation.roles

    @property
    def starts_afresh(self) -> bool:
        return self._simulation.starts_afresh

    def close(self) -> None:
        self._simulation.close()


def stream_key(*parts: object) -> int:
    """48 bits that stand for the parts; ns-3 has 2**51 independent runs."""
    digest = hashlib.blake2b("/".join(map(str, parts)).encode(), digest_size=6).digest()
    return int.from_bytes(digest, "little")
