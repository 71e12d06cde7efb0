"""The one runner: it keeps, sets aside and computes the jobs of any plan."""

import dataclasses
import functools
import itertools
import logging
import shlex
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from netduel.experiments import provenance
from netduel.experiments.execution import changes_since
from netduel.experiments.executors import slurm
from netduel.experiments.executors.local import run_locally
from netduel.experiments.executors.task import Executor, Task, record_failure
from netduel.experiments.jobs import Choice, Finished, Job, Plan, PlanOptions
from netduel.experiments.monitor import require_tensorboard
from netduel.experiments.seed_check import refuse_fixed_seeds
from netduel.interface import DEFENDER, UserError, unknown
from netduel.store import campaign_folder, identity, inputs
from netduel.store.campaign_folder import Manifest
from netduel.store.checkpoint import Checkpoint
from netduel.store.files import FAILURE
from netduel.store.packets import is_recorded
from netduel.store.record import Run, is_finished, read_run, run_in
from netduel.store.spec import RunSpec

_log = logging.getLogger("netduel")
Progress = Callable[[str, float, float, str], None]
"""Told a stage's name, the runs done, its total, and a run's running figures."""


@dataclass(frozen=True)
class Choices:
    """What the command line decides about the running of a plan."""

    at_once: int | None = None
    on_slurm: bool = False
    redo: Collection[str] = ()
    is_rerun: bool = False


@dataclass
class Summary:
    """What running a plan has computed, kept and lost."""

    runs: int = 0
    reused: int = 0
    left_out: int = 0
    """Runs of an earlier grid that this one does not have. They stay on disk."""
    of_releases: int = 0
    """Kept runs that recorded no built-in code, and which reports so show apart."""
    unrecorded: int = 0
    """Kept runs that have no packets, although the plan asks for them."""
    failures: dict[str, str] = field(default_factory=dict)
    """The cause, by folder."""


def finished_in(out: Path) -> Finished:
    """Gives a function from a job's folder to its finished run."""
    return lambda folder: read_run(out / folder) if is_finished(out / folder) else None


def check_redo(redo: Iterable[str], plans: Iterable[Plan]) -> None:
    """Refuses a label for `--redo` that none of the plans has."""
    known = dict.fromkeys(label for plan in plans for job in plan.jobs for label in job.labels)
    for label in redo:
        if label not in known:
            raise unknown("agent for --redo", label, known)


def run_plan(
    plan: Plan,
    out: Path,
    choices: Choices | None = None,
    progress: Progress = lambda stage, done, total, status: None,
) -> Summary:
    """Computes what `out` does not hold yet. A refusal comes before anything is changed."""
    choices = choices or Choices()
    executor: Executor = functools.partial(run_locally, at_once=choices.at_once)
    if choices.on_slurm:
        slurm.require_slurm()
        executor = functools.partial(slurm.run_on_slurm, table=plan.options.slurm)
    if plan.options.tensorboard:
        require_tensorboard()
    runner = _Runner(plan, out, executor, progress)
    try:
        plan.resolver.unread.refuse()
    except UserError:
        if not (choices.is_rerun or runner.holds_a_release()):
            raise
    todo = [job for job in plan.jobs if choices.redo or not is_finished(out / job.folder)]
    refuse_fixed_seeds(
        plan, todo, lambda done, total: progress("checking seeds", done, total, ""), choices.at_once
    )
    with campaign_folder.claimed(out):
        slurm.cancel_leftovers(out)
        campaign_folder.make_names_legible(out)
        try:
            return runner.run(choices.redo)
        except KeyboardInterrupt:
            _log.warning("Stopped. The work is kept in %s. The same command again continues.", out)
            raise
        finally:
            campaign_folder.remove_unfinished(out)


@dataclass
class _Siblings:
    """What the kept runs of one setting have in common, and a further seed must share."""

    since: float
    known: set[str] = field(default_factory=set)


class _Runner:
    def __init__(self, plan: Plan, out: Path, executor: Executor, progress: Progress) -> None:
        self._plan, self._out, self._executor, self._progress = plan, out, executor, progress
        self._finished, self._began = finished_in(out), time.time()
        self._siblings: dict[Path, _Siblings] = {}
        self._releases: dict[str, Job] = {}
        """By pool, a kept job whose code is known only by its release."""
        self._chosen: dict[Choice, RunSpec | None] = {}
        self._summary = Summary()

    def holds_a_release(self) -> bool:
        """Those accepted parameters that nothing reads, and their campaigns must still resume."""
        return any(r.spec.release for job in self._plan.jobs if (r := self._finished(job.folder)))

    def run(self, redo: Collection[str]) -> Summary:
        plan, out = self._plan, self._out
        earlier = campaign_folder.read_manifest(out)
        if earlier and earlier.duel != plan.is_duel:
            held = "duel" if earlier.duel else "campaign"
            raise UserError(f"{out} holds a {held}. Choose another --out.")
        going, kept = self._survey(redo)
        campaign_folder.set_aside(out, going)
        planned = {id(spec): spec for job in plan.jobs for spec in job.options}
        for spec in [*planned.values(), *kept]:
            inputs.keep_inputs(out, spec)
        for init in (job.init for job in plan.jobs if job.init):
            inputs.keep_agent(out, init)
        manifest = self._manifest()
        campaign_folder.write_manifest(out, manifest, plan.text)
        self._summary.left_out = len({*(earlier.runs if earlier else ())} - {*manifest.runs})

        for stage in dict.fromkeys(job.stage for job in plan.jobs):
            jobs = [job for job in plan.jobs if job.stage == stage]
            self._work(stage, jobs)
            if not jobs[0].is_result and (tuning := plan.tuning(self._finished)):
                manifest = dataclasses.replace(manifest, tuning=tuning)
                campaign_folder.write_manifest(out, manifest, plan.text)
        return self._summary

    def _manifest(self) -> Manifest:
        plan, out = self._plan, self._out.resolve()

        def place(path: Path) -> str:
            return str(inputs.copy_of(out, path).relative_to(out))

        named = {k: path for k, path in plan.resolver.written.items() if path.exists()}
        for folder in filter(Path.is_dir, named.values()):  # a run may read nothing in it
            inputs.copy_of(out, folder).mkdir(parents=True, exist_ok=True)
        serving = (job.folder.partition("/")[0] for job in plan.jobs if not job.is_result)
        return Manifest(
            runs=[job.folder for job in plan.jobs if job.is_result],
            inputs={written: place(path) for written, path in named.items()},
            tuning=[],
            versions=provenance.versions(),
            duel=plan.is_duel,
            working_folder=place(Path.cwd()),
            supporting=list(dict.fromkeys(serving)),
        )

    def _survey(self, redo: Collection[str]) -> tuple[list[str], list[RunSpec]]:
        """The runs to set aside, and the files of those to keep. It refuses any that are stale."""
        going, anew, stale = [], set[str](), dict[str, tuple[Job, list[str]]]()
        kept: dict[str, RunSpec] = {}
        for job in self._plan.jobs:
            run, sources = self._finished(job.folder), {*job.agents_from.values()}
            is_begun = bool(run) or Checkpoint(self._out / job.folder).exists()
            if not is_begun or sources & anew or {*job.labels} & {*redo}:
                anew.add(job.folder)
                going += [job.folder] if is_begun else []
            elif said := min((self._changes(run, job, spec) for spec in job.options), key=len):
                anew.add(job.folder)
                stale[job.folder] = job, said
            elif not run:
                anew.add(job.folder)
            else:
                present = provenance.where_now(run.spec, job.options[0])
                kept[str(present.code)] = present
                self._note_kept(job, run)
        self._refuse_stale([*stale.values()])
        self._refuse_mixing(
            job for job in self._plan.jobs if job.folder in anew and not isinstance(job.run, Choice)
        )
        return going, [*kept.values()]

    def _note_kept(self, job: Job, run: Run) -> None:
        if run.spec.release:
            self._releases.setdefault(job.pool or "", job)
            return
        siblings = self._siblings.setdefault(Path(job.folder).parent, _Siblings(self._began))
        siblings.since = min(siblings.since, run.timing["began_at"])
        siblings.known |= {f.digest for code in run.spec.code.values() for f in code.files.values()}

    def _spec(self, job: Job, chosen: RunSpec) -> RunSpec:
        spec = dataclasses.replace(chosen, seed=job.seed)
        spec = spec.with_training(DEFENDER, job.init) if job.init else spec
        for role, folder in job.agents_from.items():
            if not (source := self._finished(folder)):
                raise UserError(f"Its {role} comes from {folder}, which failed.")
            spec = spec.with_training(role, source.training(role))
        return spec

    def _changes(self, run: Run | None, job: Job, chosen: RunSpec) -> list[str]:
        """Of the job's finished run, or else of its checkpoint."""
        spec = self._spec(job, chosen)
        if not run:
            checkpoint = Checkpoint(self._out / job.folder)
            pcap = self._options(job).pcap
            return changes_since(checkpoint, spec, pcap) if checkpoint.exists() else []
        return identity.changes(run.spec, spec) + provenance.code_changes(run.spec, spec)

    def _refuse_stale(self, stale: Sequence[tuple[Job, list[str]]]) -> None:
        if stale:
            job, said = stale[0]
            more = f"; and {len(said) - 3} more" if len(said) > 3 else ""
            raise UserError(
                f"{self._out / job.folder} was computed differently: {'; '.join(said[:3])}{more}.\n"
                + _way_on(job for job, _ in stale)
            )

    def _refuse_mixing(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            if job.pool and (old := self._releases.get(job.pool)):
                release = read_run(self._out / old.folder).spec.release
                pool = [other for other in self._plan.jobs if other.pool == job.pool]
                raise UserError(
                    f"{self._out / old.folder} was computed by netduel {release}, and its results "
                    f"would be combined with those of other code.\n"
                    + _way_on(other for other in pool if not other.agents_from)
                )

    def _choose(self, job: Job) -> RunSpec | None:
        if not isinstance(job.run, Choice):
            return job.run
        if job.run not in self._chosen:
            self._chosen[job.run] = job.run.choose(self._finished)
        return self._chosen[job.run]

    def _work(self, stage: str, jobs: Sequence[Job]) -> None:
        wanted, todo, blocked, stale = [], [], [], []
        for job in jobs:
            run = self._finished(job.folder)
            try:
                if not (chosen := self._choose(job)):
                    continue
                if len(job.options) > 1 and (said := self._changes(run, job, chosen)):
                    stale.append((job, said))
                elif not run:
                    todo.append((job, self._spec(job, chosen)))
            except UserError as error:
                blocked.append((job, str(error)))
            wanted.append(job)
            self._summary.reused += bool(run)
            if run and self._options(job).pcap:
                self._summary.unrecorded += not is_recorded(self._out / job.folder)
            self._summary.of_releases += bool(run and run.spec.release)
        self._refuse_stale(stale)
        self._refuse_mixing(job for job, _ in todo)

        for job in jobs:
            (self._out / job.folder / FAILURE).unlink(missing_ok=True)
        for job, cause in blocked:
            spec = dataclasses.replace(job.options[0], seed=job.seed)
            record_failure(self._out, Task(job.folder, spec, self._plan.options), cause)
        if tasks := list(itertools.starmap(self._task, todo)):
            self._progress(stage, 0, len(tasks), "")
            self._executor(
                self._out,
                tasks,
                lambda done, status: self._progress(stage, done, len(tasks), status),
            )
        self._summary.runs += len(wanted)
        for job in wanted:
            if not is_finished(self._out / job.folder) and (run := run_in(self._out / job.folder)):
                self._summary.failures[job.folder] = str(run.cause)

    def _options(self, job: Job) -> PlanOptions:
        options = self._plan.options
        return options if job.is_result else dataclasses.replace(options, pcap=False)

    def _task(self, job: Job, spec: RunSpec) -> Task:
        siblings = self._siblings.get(Path(job.folder).parent, _Siblings(self._began))
        return Task(job.folder, spec, self._options(job), siblings.since, frozenset(siblings.known))


def _way_on(jobs: Iterable[Job]) -> str:
    labels = dict.fromkeys(job.options[0].label for job in jobs)
    options = " ".join(f"--redo {shlex.quote(label)}" for label in labels)
    return f"Use another --out, or set the old runs aside with {options}"
