"""One run of a campaign, as an executor gets it and as its worker computes it."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from netduel.experiments import provenance
from netduel.experiments.execution import RunOptions, execute
from netduel.experiments.jobs import PlanOptions
from netduel.experiments.monitor import Progress
from netduel.interface import Phase, UserError
from netduel.store import inputs
from netduel.store.files import TENSORBOARD
from netduel.store.record import Run, is_finished, write_run
from netduel.store.spec import RunSpec


@dataclass(frozen=True)
class Task:
    """One run that is ready to be computed."""

    folder: str
    """Relative to the campaign's."""
    spec: RunSpec
    options: PlanOptions
    since: float = 0
    """When the first of the runs began that this one will be pooled with."""
    known: frozenset[str] = frozenset()
    """The digests of the files that those runs have read."""


Report = Callable[[float, str], None]
"""Told how much is done, and the running figures in words."""
Executor = Callable[[Path, Sequence[Task], Report], None]
"""Leaves a result or a failure for each task, and reports how many are done as it goes."""


def as_share(task: Task, report: Report) -> Progress:
    """From the progress of a phase to the share of the whole run that is done."""
    phases = task.spec.phases
    total = sum(phase.length for phase in phases)

    def progress(phase: Phase, done: float, status: str) -> None:
        if phase not in phases:  # a continued run is catching up
            return report(0, "")
        earlier = sum(other.length for other in phases[: phases.index(phase)])
        return report((earlier + done) / total, status and f"{task.folder}: {status}")

    return progress


def compute(out: Path, task: Task, report: Report) -> None:
    """Computes a task into the campaign's folder `out`, and reports the share that is done."""

    def accept(spec: RunSpec) -> None:
        _refuse_newer_files(task, spec)
        inputs.keep_inputs(out, spec)

    curves = out / TENSORBOARD / task.folder if task.options.tensorboard else None
    own = task.options
    options = RunOptions(own.pcap, own.timeout_s, checkpoint_s=own.checkpoint_s, tensorboard=curves)
    execute(task.spec, out / task.folder, as_share(task, report), options, accept)


def _refuse_newer_files(task: Task, spec: RunSpec) -> None:
    """A file that only this run has read must have been there, as it is, for the others too."""
    for part, code in spec.code.items():
        for name, file in code.files.items():
            is_checked = file.digest in task.known or name in task.spec.code[part].files
            path = Path(file.path)
            if not is_checked and path.exists() and path.stat().st_ctime > task.since:
                raise UserError(
                    f"{path} was made or changed after this campaign's other runs began, so this "
                    "run cannot join them. Compute them all again with "
                    f"--redo {shlex.quote(spec.label)}"
                )


def record_failure(out: Path, task: Task, cause: str) -> None:
    """Stores why a task failed, unless it has a result after all."""
    if not is_finished(out / task.folder):
        write_run(out / task.folder, Run(task.spec, provenance.versions(), cause=cause))
