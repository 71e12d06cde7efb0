"""Works jobs off on this machine, each in its own process, so that none can harm another."""

import contextlib
import fcntl
import functools
import gc
import multiprocessing
import multiprocessing.forkserver
import os
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from netduel.bridge.server import describe_exit
from netduel.experiments.campaign.folder import record_failure
from netduel.experiments.campaign.plan import Job
from netduel.experiments.run import execute
from netduel.interface import DISK_FULL, SimulatorError, UserError, is_disk_full
from netduel.ns3_scenarios.scenario import Phase
from netduel.py_agents.agent import Agent
from netduel.user_files import USER_MODULE, fingerprint, own_frames

Executor = Callable[[Path, Sequence[Job], Callable[[float], None]], None]
"""Leaves a result or a failure for each job, and reports how many are done as it goes."""

Task = Callable[[Job, Connection], None]
"""Runs in a worker. It sends its share done as a float, and any result as bytes."""

_TICK_S = 0.5
_GRACE_S = 5  # the simulator's own time limit comes first, since it can say more
_UNKNOWN_EXIT = 255
_PLAYING = ("netduel.ns3_scenarios.", "netduel.py_agents.")
_SERVER_LOST = "The process that starts the runs has died. The same command again resumes."


@dataclass
class Worker:
    job: Job
    process: BaseProcess
    done: float = 0
    silent_s: float = 0
    cause: str | None = None
    result: bytes | None = None


def run_locally(
    out: Path, jobs: Sequence[Job], progress: Callable[[float], None], at_once: int | None = None
) -> None:
    workers = supervise(functools.partial(_run, out), jobs, progress, at_once)
    with contextlib.closing(workers):
        for worker in workers:
            record_failure(out, worker.job, worker.cause or _ending(worker))


def supervise(
    task: Task,
    jobs: Sequence[Job],
    progress: Callable[[float], None] = lambda done: None,
    at_once: int | None = None,
) -> Generator[Worker, None, None]:
    """Gives each job's worker once it has ended."""
    at_once = at_once or len(os.sched_getaffinity(0))
    context = _warm_context()
    waiting, finished = deque(jobs), 0
    workers: dict[Connection, Worker] = {}
    try:
        while waiting or workers:
            while waiting and len(workers) < at_once:
                ours, theirs = context.Pipe(duplex=False)
                job = waiting.popleft()
                process = context.Process(target=_work, args=(task, job, theirs))
                try:
                    process.start()
                except (EOFError, ConnectionError):
                    raise SimulatorError(_SERVER_LOST) from None
                theirs.close()
                workers[ours] = Worker(job, process)
            before = time.monotonic()
            wait([*workers, *(worker.process.sentinel for worker in workers.values())], _TICK_S)
            waited = min(time.monotonic() - before, 2 * _TICK_S)  # a suspension does not count
            for pipe, worker in list(workers.items()):
                if not _look_after(worker, pipe, waited):
                    yield worker
                    pipe.close()
                    del workers[pipe]
                    finished += 1
            progress(finished + sum(worker.done for worker in workers.values()))
    finally:
        for worker in workers.values():
            _kill(worker)
            worker.process.join()


def _kill(worker: Worker) -> None:
    """By its id, since multiprocessing takes it for ended once the fork server is."""
    if worker.process.pid and worker.process.exitcode in (None, _UNKNOWN_EXIT):
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker.process.pid, signal.SIGKILL)


def _ending(worker: Worker) -> str:
    return f"The run's process {describe_exit(worker.process.exitcode or 0)}."


def _look_after(worker: Worker, pipe: Connection, waited_s: float) -> bool:
    """Takes in the worker's news. False once it has ended."""
    alive = worker.process.is_alive()
    if not alive:
        _kill(worker)
    worker.silent_s += waited_s
    try:
        while pipe.poll():
            news, worker.silent_s = pipe.recv(), 0
            if isinstance(news, str):
                worker.cause = news
            elif isinstance(news, bytes):
                worker.result = news
            else:
                worker.done = news
    except EOFError:
        worker.process.join(_TICK_S)
    if alive and worker.silent_s > worker.job.timeout_s + _GRACE_S:
        worker.cause = f"The run made no step for {worker.job.timeout_s:g} s (see timeout_s)."
        _kill(worker)
    return alive


def _warm_context() -> "multiprocessing.context.ForkServerContext":
    """Workers are forks of one process that has done the slow imports."""
    context = multiprocessing.get_context("forkserver")
    modules = [__name__, "pyarrow.parquet", "netduel.cli"]
    modules += [name for name in sys.modules if name.startswith(_PLAYING)]
    # Planning has loaded the agents. One that has no use for torch is still saved with it.
    saving = any(kind.state_dict is not Agent.state_dict for kind in Agent.__subclasses__())
    if "torch" in sys.modules or saving:
        modules.append("torch")
        if any(name.startswith(USER_MODULE) for name in sys.modules):
            modules.append("torch._dynamo")  # torch's own optimisers import it on first use
    context.set_forkserver_preload(modules)
    # Ignoring is inherited, so Ctrl-C reaches only this process, which then ends the others.
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    multiprocessing.forkserver.ensure_running()
    signal.signal(signal.SIGINT, usual)
    return context


def _die_with_campaign() -> None:
    """The kernel sends SIGIO when the campaign's end of a pipe closes, even after SIGKILL."""
    campaign = multiprocessing.parent_process()
    assert campaign
    fcntl.fcntl(campaign.sentinel, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(campaign.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    if not campaign.is_alive():
        os._exit(1)


def _work(task: Task, job: Job, news: Connection) -> None:
    _die_with_campaign()
    gc.freeze()  # or the collector would walk, and so copy, all that was imported
    try:
        task(job, news)
    except (UserError, SimulatorError) as error:
        news.send(str(error))
    except Exception as error:
        frames = own_frames(error) or error.__traceback__
        lines = traceback.format_exception(type(error), error, frames)
        details = f"{type(error).__name__}: {error}\n{''.join(lines)}"
        news.send(DISK_FULL if is_disk_full(error) else details)


def _run(out: Path, job: Job, news: Connection) -> None:
    phases = job.config.phases
    total = sum(phase.length for phase in phases)

    def report(phase: Phase, done: float) -> None:
        earlier = sum(other.length for other in phases[: phases.index(phase)])
        news.send((earlier + done) / total)
        if done in (0, phase.length):
            _refuse_edits(job)

    _refuse_edits(job)
    execute(
        job.config,
        out / job.folder,
        report,
        trained={role: out / source / f"{role}.pt" for role, source in job.trained.items()},
        timeout_s=job.timeout_s,
        notes={"cell": job.cell, **job.notes},
    )


def _refuse_edits(job: Job) -> None:
    for path, digest in job.config.files.values():
        if fingerprint(Path(path))[1] != digest:
            raise UserError(f"{path} changed while the campaign was running.")
