"""Makes a data set from runs, and plays again those that did not record what it needs."""

import contextlib
import dataclasses
import functools
import itertools
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from netduel.analysis.datasets import readme
from netduel.analysis.datasets.sources import Source, select
from netduel.analysis.datasets.tables import Tables
from netduel.experiments import playing_again
from netduel.experiments.execution import RunOptions, execute
from netduel.experiments.executors.local import cause_of, supervise
from netduel.experiments.executors.task import Report, Task, as_share
from netduel.experiments.jobs import PlanOptions
from netduel.experiments.loading import find_scenario
from netduel.experiments.transitions import TransitionRecorder
from netduel.interface import DEFAULT_TIMEOUT_S, ROLES, UserError
from netduel.ns3_scenarios.runtime.scenario import BaseScenario
from netduel.store import packets
from netduel.store.features import read_features
from netduel.store.record import Run
from netduel.store.staging import refuse_occupied, staged
from netduel.store.transitions import transitions_file

Progress = Callable[[str, float, float, str], None]
_DONE = b"done"


@dataclass(frozen=True)
class DatasetRequest:
    """The options of `netduel dataset`."""

    folders: Sequence[Path]
    phases: Sequence[str] = ()
    transitions: bool = False
    csv: bool = False
    scenario: str | None = None
    at_once: int | None = None
    timeout_s: float = DEFAULT_TIMEOUT_S

    def words(self) -> list[str]:
        """The command that gives these data."""
        words = ["netduel", "dataset", *map(str, self.folders), "--out", "NEW"]
        words += [f"--phase={name}" for name in self.phases]
        words += [f"--scenario={self.scenario}"] if self.scenario else []
        return words + ["--transitions"] * self.transitions + ["--csv"] * self.csv


@dataclass(frozen=True, kw_only=True)
class _Repetition(Task):
    run: Run
    phases: list[str]
    with_transitions: bool


def make_dataset(
    request: DatasetRequest, out: Path, progress: Progress = lambda *told: None
) -> dict[str, Any]:
    """Writes the folder, whole or not at all, and gives its description."""
    refuse_occupied(out)
    selection = select(request.folders, request.phases)
    with staged(out) as folder:
        maker = _Maker(request, folder / ".played", progress)
        maker.play_again(selection.sources)
        with Tables(folder, request.csv) as tables:
            for done, source in enumerate(selection.sources):
                progress("writing", done, len(selection.sources), "")
                maker.copy(source, tables)
        shutil.rmtree(folder / ".played", ignore_errors=True)
        _refuse_empty(request, tables)
        description = readme.describe(selection, tables, shlex.join(request.words()))
        readme.write_readme(folder, description)
    return description


def _refuse_empty(request: DatasetRequest, tables: Tables) -> None:
    if request.transitions and not tables.shapes:
        raise UserError(
            "No agent made a decision in these runs, so there are no transitions. Their protocols "
            "and attackers run inside the simulator. Leave --transitions out."
        )
    if not tables.rows:
        raise UserError(
            "These runs give no rows for a detector. Either they are shorter than one window, or "
            "the scenario adds no features, as docs/datasets.md shows. For an agent's decisions, "
            "add --transitions."
        )


class _Maker:
    def __init__(self, request: DatasetRequest, scratch: Path, progress: Progress) -> None:
        self._request, self._scratch, self._progress = request, scratch, progress
        self._played: dict[str, Path] = {}
        """By the run's name, the folder of its repetition."""
        self._load = functools.cache(find_scenario)

    def _kind(self, run: Run) -> type[BaseScenario]:
        try:
            return self._load(self._request.scenario or run.spec.scenario_use).kind
        except UserError as error:
            raise UserError(f"{error} If it has moved, pass --scenario.") from None

    def _rows(self, source: Source, folder: Path) -> pa.RecordBatchReader | None:
        recorded = read_features(folder, source.phase.name)
        return recorded or self._kind(source.run).exported_rows(folder, source.phase)

    def _repetitions(self, sources: Sequence[Source]) -> Iterator[_Repetition]:
        request = self._request
        for place, (_, group) in enumerate(itertools.groupby(sources, lambda s: s.run.name)):
            own = [*group]
            run, phases = own[0].run, [source.phase.name for source in own]
            assert run.folder
            lacks_rows = not all(self._rows(source, run.folder) for source in own)
            if not (lacks_rows or request.transitions):
                continue
            kind = self._kind(run)
            if not (kind.has_features or request.transitions):
                raise UserError(f"{kind.name} has no features for a detector. Add --transitions.")
            values = {k: v for k, v in kind.export_params.items() if not run.spec.params.get(k)}
            spec = playing_again.plan_exactly(run, phases, values, request.scenario)
            pcap = lacks_rows and kind.has_features and not kind.export_params
            options = PlanOptions(request.timeout_s, pcap=pcap)
            yield _Repetition(
                str(place),
                spec,
                options,
                run=run,
                phases=phases,
                with_transitions=request.transitions,
            )

    def play_again(self, sources: Sequence[Source]) -> None:
        tasks = [*self._repetitions(sources)]
        self._played = {task.run.name: self._scratch / task.folder for task in tasks}

        def report(done: float, status: str) -> None:
            self._progress("playing again", done, len(tasks), "")

        work = functools.partial(_repeat, self._scratch)
        with contextlib.closing(supervise(work, tasks, report, self._request.at_once)) as workers:
            for worker in workers if tasks else ():
                if worker.result != _DONE:
                    run = next(task.run for task in tasks if task is worker.task)
                    raise UserError(f"{run.name}: {cause_of(worker)}")

    def copy(self, source: Source, tables: Tables) -> None:
        run, played = source.run, self._played.get(source.run.name)
        assert run.folder
        rows = self._rows(source, run.folder) or (played and self._rows(source, played / "run"))
        for batch in filter(len, rows or ()):
            tables.add_rows(source, pa.Table.from_batches([batch]))
        for role in ROLES if played else ():
            if played and (path := transitions_file(played, role)).exists():
                for block in packets.row_groups(path):
                    if len(own := block.filter(pc.equal(block["phase"], source.phase.name))):
                        tables.add_transitions(source, role, own)


def _repeat(scratch: Path, task: Task, report: Report) -> bytes:
    """Runs in a worker, and leaves the task's folder with what the data set needs."""
    assert isinstance(task, _Repetition)
    (folder := scratch / task.folder).mkdir(parents=True)
    options = RunOptions(task.options.pcap, task.options.timeout_s, checkpoint_s=None)
    if task.with_transitions:
        wrap = functools.partial(TransitionRecorder, folder, task.phases)
        options = dataclasses.replace(options, wrap=wrap)
    again = execute(task.spec, folder / "run", as_share(task, report), options)
    for phase in task.phases:
        if said := playing_again.difference(task.run, again, phase):
            raise UserError(f"{said} No data set is written. Compute that run again.")
    for path in (folder / "run").iterdir():
        if path.suffix == ".pcap" or path.name in packets.COLUMNS:  # they are by far the largest
            path.unlink()
    return _DONE
