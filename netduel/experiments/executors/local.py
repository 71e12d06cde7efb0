"""Computes tasks on this machine, each in its own process, so that none can harm another."""

import contextlib
import fcntl
import functools
import gc
import logging
import logging.handlers
import multiprocessing
import multiprocessing.forkserver
import os
import signal
import sys
import sysconfig
import traceback
import types
from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from netduel.bridge.server import describe_exit
from netduel.bridge.wait_timer import WaitTimer
from netduel.experiments.executors.task import Report, Task, compute, record_failure
from netduel.external import processes
from netduel.external.modules import original_search_path, own_frames
from netduel.interface import DISK_FULL, SimulatorError, UserError, is_disk_full
from netduel.py_agents.agent import Agent

Work = Callable[[Task, Report], bytes | None]
"""Runs in a worker, reports its share done as it goes, and may return a result."""

_TICK_S = 0.5
_GRACE_S = 5  # the simulator's own time limit comes first, since it can say more
_SAVING_S = 25  # Slurm kills a job 30 s after it has asked it to end
_UNKNOWN_EXIT = 255
_PLAYING = ("netduel.ns3_scenarios.", "netduel.py_agents.")
_SERVER_LOST = "The process that starts the runs has died. The same command again resumes."


@dataclass
class Worker:
    """The process that computes one task, and what it has reported so far."""

    task: Task
    process: BaseProcess
    timer: WaitTimer
    done: float = 0
    status: str = ""
    cause: str | None = None
    result: bytes | None = None


def run_locally(
    out: Path, tasks: Sequence[Task], progress: Report, at_once: int | None = None
) -> None:
    """Computes the tasks on this machine, and records the cause of each one that fails."""
    workers = supervise(functools.partial(compute, out), tasks, progress, at_once)
    with contextlib.closing(workers):
        for worker in workers:
            record_failure(out, worker.task, cause_of(worker))


def supervise(
    work: Work,
    tasks: Sequence[Task],
    progress: Report = lambda done, status: None,
    at_once: int | None = None,
) -> Generator[Worker, None, None]:
    """Does `work` for each task in its own process, and gives each worker once it has ended."""
    at_once = at_once or len(os.sched_getaffinity(0))
    context = _warm_context()
    waiting, finished = deque(tasks), 0
    workers: dict[Connection, Worker] = {}
    try:
        while waiting or workers:
            while waiting and len(workers) < at_once:
                ours, theirs = context.Pipe(duplex=False)
                task = waiting.popleft()
                arguments = (work, task, theirs, original_search_path())
                process = context.Process(target=_work, args=arguments)
                try:
                    process.start()
                except (EOFError, ConnectionError):
                    raise SimulatorError(_SERVER_LOST) from None
                theirs.close()
                workers[ours] = Worker(
                    task, process, WaitTimer(task.options.timeout_s + _GRACE_S, _TICK_S)
                )
            wait([*workers, *(worker.process.sentinel for worker in workers.values())], _TICK_S)
            for pipe, worker in list(workers.items()):
                if not _look_after(worker, pipe):
                    yield worker
                    pipe.close()
                    del workers[pipe]
                    finished += 1
            furthest = max(workers.values(), key=lambda worker: worker.done, default=None)
            done = finished + sum(worker.done for worker in workers.values())
            progress(done, furthest.status if furthest else "")
    finally:
        _stop([*workers.values()], _SAVING_S)
        for worker in workers.values():
            worker.process.join()


def _stop(workers: Sequence[Worker], grace_s: float) -> None:
    """Each may save a checkpoint first. The processes that it has started end with it.

    This goes by their ids, since multiprocessing takes them for ended once the fork server is.
    """
    alive = (w.process for w in workers if w.process.exitcode in (None, _UNKNOWN_EXIT))
    pids = [process.pid for process in alive if process.pid]
    families = [child for pid in pids for child in processes.descendants(pid)]
    try:
        processes.end(pids, grace_s)
    finally:  # after a second Ctrl-C too
        processes.end(pids, 0)
        processes.end(families)


def cause_of(worker: Worker) -> str:
    """Why the worker left no result, if it left none."""
    if worker.cause:
        return worker.cause
    code = worker.process.exitcode or 0
    hint = " The system does that when memory runs out." if code == -signal.SIGKILL else ""
    return f"The run's process {describe_exit(code)}.{hint}"


def _look_after(worker: Worker, pipe: Connection) -> bool:
    """Takes in the worker's news. False once it has ended."""
    alive = worker.process.is_alive()
    if not alive:
        _stop([worker], _SAVING_S)
    try:
        while pipe.poll():
            news = pipe.recv()
            worker.timer.restart()
            if isinstance(news, str):
                worker.cause = news
            elif isinstance(news, bytes):
                worker.result = news
            elif isinstance(news, logging.LogRecord):
                _tell_once(news.getMessage())
            else:
                worker.done, worker.status = news
    except EOFError:
        worker.process.join(_TICK_S)
    if alive and worker.timer.is_over(worker.process.pid):
        worker.cause = (
            f"The run made no step for {worker.task.options.timeout_s:g} s (see timeout_s)."
        )
        _stop([worker], 0)
    return alive


@functools.cache
def _tell_once(notice: str) -> None:
    logging.getLogger("netduel").warning("%s", notice)


def _warm_context() -> "multiprocessing.context.ForkServerContext":
    """Workers are forks of one process that has done the slow imports."""
    context = multiprocessing.get_context("forkserver")
    modules = [__name__, "netduel.store.run_folder", "netduel.cli"]
    modules += [name for name in sys.modules if name.startswith(_PLAYING)]
    # Planning has loaded the agents. One that has no use for torch is still saved with it.
    saving = any(kind.is_saved() for kind in Agent.__subclasses__())
    if "torch" in sys.modules or saving:
        modules += ["torch", "torch._dynamo"]  # torch's optimisers import that on first use
    context.set_forkserver_preload(modules)
    # Ignoring is inherited, so Ctrl-C reaches only this process, which then ends the others.
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The server imports from the folder that it starts in, where a file could hide a library.
    here = Path.cwd()
    os.chdir(sysconfig.get_path("stdlib"))
    try:
        multiprocessing.forkserver.ensure_running()
    finally:
        os.chdir(here)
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


def _work(work: Work, task: Task, news: Connection, search_path: list[str]) -> None:
    _die_with_campaign()
    sys.path[:] = search_path  # without the folders of the campaign's other agents
    gc.freeze()  # or the collector would walk, and so copy, all that was imported
    notices: Any = types.SimpleNamespace(put_nowait=news.send)
    logging.getLogger("netduel").addHandler(logging.handlers.QueueHandler(notices))
    try:
        if result := work(task, lambda *done: news.send(done)):
            news.send(result)
    except KeyboardInterrupt:
        news.send("The run was stopped by a signal. The same command again continues it.")
    except (UserError, SimulatorError) as error:
        news.send(str(error))
    except Exception as error:
        frames = own_frames(error) or error.__traceback__
        lines = traceback.format_exception(type(error), error, frames)
        details = f"{type(error).__name__}: {error}\n{''.join(lines)}"
        news.send(DISK_FULL if is_disk_full(error) else details)
