"""One run, resolved: every value in force and all the code, as one value that JSON can hold."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from netduel.interface import DEFENDER, Phase

SCENARIO = "scenario"
"""With the roles, a part of a run that has code of its own."""
IN_WORKING_FOLDER = "$PWD/"
"""Starts the name of a file that was opened by a relative path."""


def file_of(use: str | None) -> Path | None:
    """The file of a user's `/path/file.py:name`. None for the name of something built in."""
    return Path(use.rpartition(":")[0]) if use and use.startswith("/") else None


@dataclass(frozen=True)
class UserFile:
    """One of the user's files, as a run has read it."""

    path: str
    digest: str
    module: str | None = None
    """The name under which it was imported, if it was."""


@dataclass(frozen=True)
class Code:
    """What one part of a run is made of."""

    installed: dict[str, str] = field(default_factory=dict)
    """The digest of each of netduel's files that it uses, and the version of each library."""
    files: dict[str, UserFile] = field(default_factory=dict)
    """The user's modules, sources, libraries and data, by their paths from the part's own file."""


@dataclass(frozen=True)
class ScenarioSpec:
    """Which scenario a run has, and in which version."""

    name: str
    version: int
    use: str | None = None
    """A user's `/path/file.py:name`."""


@dataclass(frozen=True)
class Training:
    """Where an agent was before this run."""

    run: RunSpec
    """The last run in which it could learn."""
    saved: bool
    """Whether it brings anything along from there."""
    file: str | None = None
    """The saved agent, and its digest below. Release 0.3.0 recorded neither."""
    digest: str | None = None


@dataclass(frozen=True)
class AgentSpec:
    """The agent in one role of a run, with all of its settings."""

    label: str
    use: str
    """A preset's name, or a user's `/path/file.py:Class`."""
    algorithm: str | None
    """Its class: `module:Class` in py_agents, or a user's. None if the simulator decides."""
    settings: dict[str, Any]
    upper_bound: bool
    given: list[str]
    """What it is told that no node could know."""
    fixes: list[str]
    """The scenario's parameters that choosing this agent sets."""
    trained: Training | None = None


@dataclass(frozen=True)
class Display:
    """What a report needs of the scenario, which may be gone by then."""

    unit: str
    headline: list[str]
    curves: list[str]
    labels: dict[str, str]
    """Of metrics, series and parameters."""
    ranges: dict[str, list[float | None]] = field(default_factory=dict)
    better: dict[str, str] = field(default_factory=dict)
    """`higher` or `lower`, by metric."""
    titles: dict[str, str] = field(default_factory=dict)
    """The agents' names for people, by their labels."""
    looks: dict[str, int] = field(default_factory=dict)
    """The numbers of the agents' colours, by their labels."""


@dataclass(frozen=True)
class RunSpec:
    """Everything that decides a run's results."""

    scenario: ScenarioSpec
    seed: int
    params: dict[str, Any]
    attributes: dict[str, str]
    """ns-3's own, as `ns3::Class::Attribute`."""
    agents: dict[str, AgentSpec]
    phases: list[Phase]
    files: dict[str, str]
    """The SHA-256 of each file that a parameter or a setting names, by its path."""
    code: dict[str, Code]
    """By part: the scenario, and each role."""
    display: Display
    cell: dict[str, Any] = field(default_factory=dict)
    """A campaign's swept values."""
    release: str | None = None
    """For a run that recorded no built-in code, the release that stands for it."""

    @property
    def label(self) -> str:
        """The defender's name in the results."""
        return self.agents[DEFENDER].label

    @property
    def scenario_use(self) -> str:
        """What `netduel run` takes for the scenario: its name, or its path."""
        return self.scenario.use or self.scenario.name

    @property
    def replication(self) -> int:
        """The seed that the agents were first trained with. Runs that share it are one sample."""
        saved = (a.trained for a in self.agents.values() if a.trained and a.trained.saved)
        return next((trained.run.replication for trained in saved), self.seed)

    def phase(self, name: str) -> Phase:
        """The phase of this name, which must exist."""
        return next(phase for phase in self.phases if phase.name == name)

    def training_steps(self, role: str = DEFENDER) -> int:
        """The length of a role's training in this run and before it, without any evaluation."""
        trained = self.agents[role].trained
        own = sum(p.length for p in self.phases if p.trains(role) and p.name != "eval")
        return own + (trained.run.training_steps(role) if trained else 0)

    def user_file(self, part: str) -> Path | None:
        """The file that the user named for the scenario or a role. None for a built-in one."""
        return file_of(self.scenario.use if part == SCENARIO else self.agents[part].algorithm)

    def with_training(self, role: str, trained: Training) -> RunSpec:
        """The same run, with an agent that starts from this earlier training."""
        agent = dataclasses.replace(self.agents[role], trained=trained)
        return dataclasses.replace(self, agents=self.agents | {role: agent})
