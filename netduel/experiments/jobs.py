"""What a plan hands to the runner: its jobs, and what each depends on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from netduel.experiments.executors.slurm_table import SlurmTable
from netduel.experiments.resolver import Resolver
from netduel.interface import DEFAULT_CHECKPOINT_S, DEFAULT_TIMEOUT_S
from netduel.store.record import Run
from netduel.store.spec import RunSpec, Training

Finished = Callable[[str], Run | None]
"""From a job's folder to its run, or None if it has not finished."""


@dataclass(frozen=True, eq=False)
class Choice:
    """Runs that depend on the results of earlier stages, as a tuned agent's do."""

    options: Sequence[RunSpec]
    choose: Callable[[Finished], RunSpec | None]
    """Gives one of the options, or None if no run is wanted. A UserError fails the jobs."""


@dataclass(frozen=True)
class Job:
    """One run of a plan, with its folder and the jobs that it depends on."""

    folder: str
    """Relative to the plan's. Jobs that share its parent differ only in their seeds."""
    stage: str
    """Stages run one after the other, in the order in which they first appear."""
    run: RunSpec | Choice
    seed: int
    """It replaces the run's own."""
    agents_from: Mapping[str, str] = field(default_factory=dict)
    """By role, the folder of the earlier job whose trained agent plays it."""
    is_result: bool = True
    """If not, reports leave it out, because it only serves other jobs."""
    pool: str | None = None
    """Names the jobs whose results the plan itself combines, and which so need the same code."""

    init: Training | None = None
    """The trained defender that it starts from, if that comes from outside the plan."""

    @property
    def options(self) -> Sequence[RunSpec]:
        """Every run that this job may turn out to be."""
        return self.run.options if isinstance(self.run, Choice) else [self.run]

    @property
    def labels(self) -> list[str]:
        """The names of its agents in the results."""
        return [agent.label for agent in self.options[0].agents.values()]


@dataclass(frozen=True)
class PlanOptions:
    """How a plan's runs are computed. None of this changes their results."""

    timeout_s: float = DEFAULT_TIMEOUT_S
    checkpoint_s: float = DEFAULT_CHECKPOINT_S
    tensorboard: bool = False
    slurm: SlurmTable = field(default_factory=SlurmTable)
    pcap: bool = False
    """Whether the runs that are results keep their packets."""


class Plan(Protocol):
    """A list of jobs, such as a campaign. Making a plan checks every job, and touches no folder."""

    text: str
    """The TOML from which it can be made again."""
    is_duel: bool
    resolver: Resolver
    jobs: list[Job]
    options: PlanOptions

    def tuning(self, finished: Finished) -> list[dict[str, Any]]:
        """What the report says of each tuned agent."""
