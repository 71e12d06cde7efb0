"""A folder that is claimed for a campaign or a duel, with the means to work jobs off in it."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from netduel.analysis.record import FAILURE, MANIFEST, read_json, read_record
from netduel.experiments.campaign import folder, slurm
from netduel.experiments.campaign.file import SlurmTable
from netduel.experiments.campaign.local import Executor, run_locally
from netduel.experiments.campaign.plan import Job
from netduel.interface import UserError

Progress = Callable[[str, float, float], None]
"""Told a stage's name, the runs done and its total."""


@dataclass(frozen=True)
class Workshop:
    out: Path
    executor: Executor
    progress: Progress

    def work(self, stage: str, jobs: Sequence[Job]) -> None:
        """Runs those that are not done."""
        if todo := [job for job in jobs if not folder.is_done(self.out, job)]:
            for job in todo:
                (self.out / job.folder / FAILURE).unlink(missing_ok=True)
            self.progress(stage, 0, len(todo))
            self.executor(self.out, todo, lambda done: self.progress(stage, done, len(todo)))

    def failures(self, jobs: Sequence[Job]) -> dict[str, str]:
        failed = [job.folder for job in jobs if not folder.is_done(self.out, job)]
        return {name: read_record(self.out / name, FAILURE)["cause"] for name in failed}


@contextlib.contextmanager
def workshop(
    out: Path,
    progress: Progress,
    at_once: int | None,
    cluster: SlurmTable | None,
    duel: bool = False,
) -> Iterator[Workshop]:
    executor: Executor = functools.partial(run_locally, at_once=at_once)
    if cluster:
        slurm.require_slurm()
        executor = functools.partial(slurm.run_on_slurm, table=cluster)
    with folder.claimed(out):
        if (out / MANIFEST).exists() and read_json(out / MANIFEST).get("duel", False) != duel:
            raise UserError(
                f"{out} holds a {'campaign' if duel else 'duel'}. Choose another --out."
            )
        slurm.cancel_leftovers(out)
        try:
            yield Workshop(out, executor, progress)
        finally:
            folder.remove_unfinished(out)
