"""A campaign's folder: its lock, its manifest, and which runs may be reused."""

import contextlib
import fcntl
import shlex
import shutil
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from netduel.analysis.record import (
    FAILURE,
    FORMAT,
    MANIFEST,
    RESULT,
    differences,
    identity,
    read_record,
)
from netduel.experiments import run_folder
from netduel.experiments.campaign.plan import FILE, INPUTS, SET_ASIDE, Job
from netduel.interface import DEFENDER, UserError, unknown
from netduel.staging import PARTIAL, refuse_occupied, write_json

_LOCK = ".lock"


@contextlib.contextmanager
def claimed(out: Path) -> Iterator[None]:
    """The kernel holds the lock, so it goes with its process, however that ends."""
    if not (out / _LOCK).exists() and not (out / MANIFEST).exists():
        refuse_occupied(out)
    out.mkdir(parents=True, exist_ok=True)
    with (out / _LOCK).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another campaign is running in {out}. Let it end first.") from None
        yield


def remove_unfinished(out: Path) -> None:
    for path in list(out.rglob(PARTIAL + "*")):
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)


def is_done(out: Path, job: Job) -> bool:
    return (out / job.folder / RESULT).exists()


def refuse_stale(out: Path, jobs: Iterable[Job], ignored: Collection[str] = ()) -> None:
    for job in jobs:
        if not is_done(out, job):
            continue
        old, new = read_record(out / job.folder), run_folder.describe(job.config)
        changes = differences(identity(old), identity(new))
        if named := [f"{k} was {a}, now {b}" for k, (a, b) in changes.items() if k not in ignored]:
            raise UserError(
                f"{out / job.folder} was computed differently: {'; '.join(named[:3])}.\n"
                f"Use another --out, or set its old runs aside with "
                f"--redo {shlex.quote(job.config.agents[DEFENDER].label)}"
            )


def check_redo(redo: Iterable[str], labels: Iterable[str]) -> None:
    known = dict.fromkeys(labels)
    for label in redo:
        if label not in known:
            raise unknown("agent for --redo", label, known)


def set_aside(out: Path, jobs: Iterable[Job]) -> None:
    """Moves runs out of the results, together with the files that explain them."""
    if not (old := [job.folder for job in jobs if is_done(out, job)]):
        return
    (out / SET_ASIDE).mkdir(exist_ok=True)
    aside = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=out / SET_ASIDE))
    shutil.copy(out / FILE, aside)
    if (out / INPUTS).exists():
        shutil.copytree(out / INPUTS, aside / INPUTS)
    for folder in old:
        (aside / folder).parent.mkdir(parents=True, exist_ok=True)
        (out / folder).rename(aside / folder)


def write_manifest(out: Path, jobs: Iterable[Job], **facts: Any) -> None:
    """Only the runs that it lists are the campaign's results."""
    runs = [job.folder for job in jobs]
    manifest = {"format": FORMAT, "versions": run_folder.versions(), **facts, "runs": runs}
    write_json(out / MANIFEST, manifest)


def record_failure(out: Path, job: Job, cause: str) -> None:
    if not is_done(out, job):
        (out / job.folder).mkdir(parents=True, exist_ok=True)
        record = run_folder.describe(job.config) | {"cell": job.cell, "cause": cause}
        write_json(out / job.folder / FAILURE, record)
