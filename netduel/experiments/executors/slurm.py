"""Computes tasks as a Slurm job array. Results come back through the shared folder."""

import functools
import math
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from netduel.experiments.executors.local import run_locally
from netduel.experiments.executors.slurm_table import SlurmTable
from netduel.experiments.executors.task import Report, Task, record_failure
from netduel.experiments.supervision import STOP_SIGNALS
from netduel.external.modules import original_search_path
from netduel.interface import UserError
from netduel.store.files import FAILURE, SLURM
from netduel.store.record import is_finished

MAX_JOBS = 1000  # Slurm's default limit on an array
_SHORTEST_POLL_S, _LONGEST_POLL_S = 2, 60
_MAX_SILENCE_S = 300
_EMPTY_ANSWERS = 5
"""So many in a row show that the jobs are gone, although some runs have left no result."""
_ENDED = "ended"


def require_slurm() -> None:
    """Refuses unless submitit and Slurm's commands are installed."""
    if not find_spec("submitit"):
        raise UserError("--slurm needs submitit. Install it with: pip install submitit")
    if not shutil.which("sbatch"):
        raise UserError("--slurm needs Slurm's sbatch, which is not on this machine's PATH.")


def cancel_leftovers(out: Path) -> None:
    """Ends the jobs of a campaign that was killed, which would race with this one's."""
    for submission in out.glob(f"{SLURM}/*"):
        if not (submission / _ENDED).exists() and shutil.which("scancel"):
            _ask("scancel", "--name", submission.name)
            while _is_queued(submission.name):
                time.sleep(_SHORTEST_POLL_S)
            (submission / _ENDED).touch()


def run_on_slurm(out: Path, tasks: Sequence[Task], progress: Report, table: SlurmTable) -> None:
    """Submits the tasks as one job array, and waits until each has a result or a failure."""
    import submitit

    # Job ids can repeat, so each submission has its own folder and is known by that name.
    submission = out / SLURM / f"netduel-{uuid.uuid4().hex[:12]}"
    submission.mkdir(parents=True)
    shares = [tasks[first::MAX_JOBS] for first in range(min(len(tasks), MAX_JOBS))]
    executor = submitit.SlurmExecutor(submission)
    executor.update_parameters(
        job_name=submission.name,
        partition=table.partition,
        account=table.account,
        time=table.time_min * len(shares[0]),
        mem=f"{math.ceil(table.memory_gb * 1024)}M",
        qos=table.qos,
        cpus_per_task=table.cpus,
        gres=f"gpu:{table.gpus}" if table.gpus else None,
        signal_delay_s=5,
        # A job imports from the folder that it starts in, where a file could hide a library.
        setup=[f"cd {shlex.quote(str(submission.resolve()))}"],
    )
    work = functools.partial(_work, Path.cwd(), original_search_path(), out.resolve())
    try:
        try:
            jobs = executor.map_array(work, shares)
        except submitit.core.utils.FailedJobError as error:
            raise UserError(f"Slurm refused the jobs: {str(error).strip()}") from None
        _watch(out, tasks, submission.name, progress)
        cancel_leftovers(out)  # so that no job can finish a run that is recorded as lost
        for job, share in zip(jobs, shares, strict=True):
            log = "\n".join((job.stderr() or "").strip().splitlines()[-10:])
            cause = f"Slurm job {job.job_id} was cancelled, timed out or lost. "
            cause = f"{cause}The same command again continues it.\n{log}".strip()
            for task in _unsettled(out, share):
                record_failure(out, task, cause)
    finally:
        cancel_leftovers(out)


def _unsettled(out: Path, tasks: Sequence[Task]) -> list[Task]:
    return [
        t for t in tasks if not (is_finished(out / t.folder) or (out / t.folder / FAILURE).exists())
    ]


def _watch(out: Path, tasks: Sequence[Task], name: str, progress: Report) -> None:
    """Asks the queue, which needs no accounting, so that a lost job is noticed anywhere."""
    waiting, empty_answers = tasks, 0
    began = answered = time.monotonic()
    while True:
        queued, now = _is_queued(name), time.monotonic()
        waiting = _unsettled(out, waiting)
        if queued is not None:
            answered, empty_answers = now, 0 if queued else empty_answers + 1
        if empty_answers >= (_EMPTY_ANSWERS if waiting else 1):
            return progress(len(tasks), "")
        if now > answered + _MAX_SILENCE_S:
            raise UserError("Slurm's squeue keeps failing. Run this again once it answers.")
        progress(len(tasks) - len(waiting), "")
        # Clusters ask their users to poll rarely. This adds at most a twentieth to the wait.
        pause_s = 0 if empty_answers else min((now - began) / 20, _LONGEST_POLL_S)
        time.sleep(max(pause_s, _SHORTEST_POLL_S))


def _is_queued(name: str) -> bool | None:
    """None if Slurm does not answer. Without --all, it would leave hidden partitions out."""
    answer = _ask("squeue", "--all", "--noheader", "--name", name)
    return None if answer.returncode else bool(answer.stdout.strip())


def _ask(*command: str) -> subprocess.CompletedProcess:
    """Without the user's own filters, such as SQUEUE_PARTITION, which could hide our jobs."""
    env = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}
    return subprocess.run(command, capture_output=True, env=env)


def _work(folder: Path, search_path: list[str], out: Path, tasks: Sequence[Task]) -> None:
    os.chdir(folder)
    sys.path[:] = search_path

    # submitit would sit out a cancellation, and put a job that timed out back into the queue.
    def stop(*_: object) -> None:
        for number in STOP_SIGNALS:  # a second one must not cut the checkpoint short
            signal.signal(number, signal.SIG_IGN)
        sys.exit("The job was cancelled, or has reached its time limit.")

    for number in STOP_SIGNALS:
        signal.signal(number, stop)
    run_locally(out, tasks, lambda done, status: None, at_once=1)
