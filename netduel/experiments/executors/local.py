"""Computes tasks on this machine, each in its own process, so that none can harm another."""

import contextlib
import fcntl
import functools
import gc
import multiprocessing
import multiprocessing.forkserver
import os
import signal
import sys
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from netduel.bridge.patience import Patience
from netduel.bridge.server import describe_exit
from netduel.experiments.executors.task import Task, compute, record_failure
from netduel.external.modules import USER_MODULE, original_search_path, own_frames
from netduel.interface import DISK_FULL, SimulatorError, UserError, is_disk_full
from netduel.py_agents.agent import Agent

Work = Callable[[Task, Callable[[float], None]], bytes | None]
"""Runs in a worker, reports its share done as it goes, and may return a result."""

_TICK_S = 0.5
_GRACE_S = 5  # the simulator's own time limit comes first, since it can say more
_UNKNOWN_EXIT = 255
_PLAYING = ("netduel.ns3_scenarios.", "netduel.py_agents.")
_SERVER_LOST = "The process that starts the runs has died. The same command again resumes."


@dataclass
class Worker:
    task: Task
    process: BaseProcess
    patience: Patience
    done: float = 0
    cause: str | None = None
    result: bytes | None = None


def run_locally(
    out: Path, tasks: Sequence[Task], progress: Callable[[float], None], at_once: int | None = None
) -> None:
    workers = supervise(functools.partial(compute, out), tasks, progress, at_once)
    with contextlib.closing(workers):
        for worker in workers:
            record_failure(out, worker.task, worker.cause or _ending(worker))


def supervise(
    work: Work,
    tasks: Sequence[Task],
    progress: Callable[[float], None] = lambda done: None,
    at_once: int | None = None,
) -> Generator[Worker, None, None]:
    """Gives each task's worker once it has ended."""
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
                workers[ours] = Worker(task, process, Patience(task.timeout_s + _GRACE_S, _TICK_S))
            wait([*workers, *(worker.process.sentinel for worker in workers.values())], _TICK_S)
            for pipe, worker in list(workers.items()):
                if not _look_after(worker, pipe):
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


def _look_after(worker: Worker, pipe: Connection) -> bool:
    """Takes in the worker's news. False once it has ended."""
    alive = worker.process.is_alive()
    if not alive:
        _kill(worker)
    try:
        while pipe.poll():
            news = pipe.recv()
            worker.patience.restart()
            if isinstance(news, str):
                worker.cause = news
            elif isinstance(news, bytes):
                worker.result = news
            else:
                worker.done = news
    except EOFError:
        worker.process.join(_TICK_S)
    if alive and worker.patience.is_over(worker.process.pid):
        worker.cause = f"The run made no step for {worker.task.timeout_s:g} s (see timeout_s)."
        _kill(worker)
    return alive


def _warm_context() -> "multiprocessing.context.ForkServerContext":
    """Workers are forks of one process that has done the slow imports."""
    context = multiprocessing.get_context("forkserver")
    modules = [__name__, "netduel.store.steps", "netduel.store.packet_logs", "netduel.cli"]
    modules += [name for name in sys.modules if name.startswith(_PLAYING)]
    # Planning has loaded the agents. One that has no use for torch is still saved with it.
    saving = any(kind.is_saved() for kind in Agent.__subclasses__())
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


def _work(work: Work, task: Task, news: Connection, search_path: list[str]) -> None:
    _die_with_campaign()
    sys.path[:] = search_path  # without the folders of the campaign's other agents
    gc.freeze()  # or the collector would walk, and so copy, all that was imported
    try:
        if result := work(task, news.send):
            news.send(result)
    except (UserError, SimulatorError) as error:
        news.send(str(error))
    except Exception as error:
        frames = own_frames(error) or error.__traceback__
        lines = traceback.format_exception(type(error), error, frames)
        details = f"{type(error).__name__}: {error}\n{''.join(lines)}"
        news.send(DISK_FULL if is_disk_full(error) else details)
