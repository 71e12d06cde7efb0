"""Computes one resolved run, or continues it, and leaves its folder."""

import contextlib
import dataclasses
import functools
import logging
import math
import pickle
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import threadpoolctl

from netduel.experiments import provenance, saved_agents, snapshot, training_checks, variation
from netduel.experiments.journal import Journal, NotRepeated, Reset
from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.loop import Loop, Position
from netduel.experiments.monitor import Monitor, Progress
from netduel.experiments.player import Player
from netduel.experiments.recorder import Recorder
from netduel.experiments.resumable import Resumable
from netduel.experiments.supervision import Stuck, Supervision
from netduel.external import processes, programs
from netduel.external.modules import exits_refused, recording
from netduel.interface import (
    DEFAULT_CHECKPOINT_S,
    DEFAULT_TIMEOUT_S,
    AtLeast,
    Phase,
    SimulatorError,
    UserError,
)
from netduel.ns3_scenarios.runtime.simulation import Options, Simulation, Step
from netduel.store import identity
from netduel.store.checkpoint import Checkpoint
from netduel.store.record import Run
from netduel.store.spec import SCENARIO, RunSpec
from netduel.store.staging import refuse_occupied

_log = logging.getLogger("netduel")


@dataclass(frozen=True)
class RunOptions:
    """How a run is computed. None of this changes its results."""

    pcap: bool = False
    timeout_s: float = DEFAULT_TIMEOUT_S
    wrapper: Sequence[str] = ()
    """A command, such as gdb's, under which the simulator starts."""
    checkpoint_s: float | None = DEFAULT_CHECKPOINT_S
    """The time between checkpoints. With None, the run is never continued."""
    tensorboard: Path | None = None
    """The folder of this run's curves."""
    wrap: Callable[[Simulation], Simulation] | None = None
    """Puts a `Wrapper` between the loop and the simulation, to see every step."""


def execute(
    spec: RunSpec,
    out: Path,
    progress: Progress = lambda phase, done, status: None,
    options: RunOptions | None = None,
    accept: Callable[[RunSpec], None] = lambda spec: None,
) -> Run:
    """Plays all phases. `accept` sees all that the run has used, and may still refuse it."""
    refuse_occupied(out)
    threadpoolctl.threadpool_limits(1, "blas")  # more would only spin beside the simulator
    options, checkpoint = options or RunOptions(), Checkpoint(out)
    with checkpoint.claimed(), exits_refused():
        try:
            return _Execution(spec, checkpoint, options, progress).run(out, accept)
        except NotRepeated:
            _log.warning(
                "%s did not repeat its steps, so the run cannot be continued. It starts again.",
                spec.scenario.name,
            )
            checkpoint.start_again()
            return _Execution(spec, checkpoint, options, progress).run(out, accept)


def changes_since(checkpoint: Checkpoint, spec: RunSpec, pcap: bool = False) -> list[str]:
    """How the run that left this checkpoint differs from the planned one, in words."""
    earlier, recorded = checkpoint.read()
    said = identity.changes(earlier.spec, spec) + provenance.code_changes(earlier.spec, spec)
    if earlier.versions.get("netduel") != (version := provenance.versions()["netduel"]):
        said.append(f"netduel was {earlier.versions.get('netduel')}, now {version}")
    return said + (
        [f"it was made {'with' if recorded else 'without'} --pcap"] if recorded != pcap else []
    )


@dataclass
class _State:
    """What a checkpoint holds, besides the run so far."""

    recorders: dict[str, Recorder] = dataclasses.field(default_factory=dict)
    position: Position = dataclasses.field(default_factory=Position)
    journal: Journal | None = None
    agents: dict | None = None


def _as_stored(metrics: Mapping[str, float]) -> dict[str, float | None]:
    return {name: float(value) if math.isfinite(value) else None for name, value in metrics.items()}


class _Execution:
    def __init__(
        self, spec: RunSpec, checkpoint: Checkpoint, options: RunOptions, progress: Progress
    ) -> None:
        self._checkpoint, self._options, self._progress = checkpoint, options, progress
        self._run = Run(spec, {}, timing={"total_s": 0, "began_at": time.time()})
        if checkpoint.exists():
            if said := changes_since(checkpoint, spec, options.pcap):
                raise UserError(
                    f"{checkpoint.folder} holds an unfinished run that was computed differently: "
                    f"{'; '.join(said[:3])}.\nUse another --out, or remove that folder."
                )
            self._run = checkpoint.read()[0]
            spec = provenance.where_now(self._run.spec, spec)
        self._spec, self._counted = spec, time.perf_counter()
        self._cpu_counted = processes.cpu_seconds()
        self._loaded = LoadedRun(spec)
        self._kind = self._loaded.scenario.kind
        self._state, self._players = _State(), dict[str, Player]()
        self._libraries: dict[str, str] = {}
        self._looked_at: Phase | None = None
        self._may_save = options.checkpoint_s is not None and not options.wrapper

    def run(self, out: Path, accept: Callable[[RunSpec], None]) -> Run:
        from netduel.store.run_folder import write_run_folder  # the views have no use for pandas

        options, run, checkpoint = self._options, self._run, self._checkpoint
        timeout_s = math.inf if options.wrapper else options.timeout_s
        self._supervision = Supervision(timeout_s, has_own_clock=not self._kind.simulation_class)
        with (
            checkpoint.series.open("a+b") as series,
            checkpoint.actions.open("a+b") as actions,
            training_checks.memory_explained(self._loaded.algorithms),
        ):
            try:
                with self._supervision:
                    saved = self._play_all(series, actions)
            except Stuck as error:
                raise SimulatorError(str(error)) from None
            except KeyboardInterrupt:
                if checkpoint.exists():
                    kept = "The work is kept in %s. Run the same command again to continue."
                    _log.warning(kept, checkpoint.folder)
                raise
            for source in self._kind.sources():  # a program may have read it in any episode
                self._loaded.scenario.usage.add_file(Path(source).absolute())
            self._count_time(None)
            self._update_record()
            accept(run.spec)
            draws = {
                phase.name: [
                    variation.draw(phase, run.spec.seed, n) for n in range(run.episodes[phase.name])
                ]
                for phase in run.spec.phases
                if phase.vary
            }
            write_run_folder(out, run, checkpoint.files, self._state.recorders, draws, saved)
        checkpoint.remove()
        if self._supervision.is_interrupted:
            raise KeyboardInterrupt
        return run

    def _play_all(self, series: IO[bytes], actions: IO[bytes]) -> dict[str, bytes]:
        """Gives the contents of the agents' files."""
        spec, options, files = self._spec, self._options, self._checkpoint.files
        self._monitor = Monitor(spec.phases, self._progress, options.tensorboard)
        how = Options(
            spec.attributes, files, options.pcap, options.timeout_s, options.wrapper, self._advanced
        )
        every_s = options.checkpoint_s or math.inf
        simulation = self._loaded.scenario.simulation(how)
        simulation = options.wrap(simulation) if options.wrap else simulation
        self._simulation = Resumable(simulation, actions, self._supervision, self._save, every_s)
        if edited := provenance.edited_files(spec):
            raise UserError(f"{edited[0]} changed after the command had started. Run it again.")
        with (
            recording(*self._loaded.usages.values(), since=self._run.timing["began_at"]),
            contextlib.closing(self._monitor),
            contextlib.closing(simulation),
        ):
            going_on = None
            if self._checkpoint.exists():
                going_on = self._continue(series)
            else:
                self._start()
            self._supervision.can_save = self._may_save
            try:
                for phase in spec.phases[len(self._run.metrics) :]:
                    self._play(phase, series, going_on)
                    going_on = None
            except BaseException:
                for player in self._players.values():
                    player.agent.run_ended(None)
                raise
            saved = self._pack_agents()
            for player in self._players.values():
                player.agent.run_ended(self._run.metrics)
        return saved

    def _start(self) -> None:
        self._players = self._loaded.players(self._checkpoint.files)
        training_checks.before_training(self._players)
        if self._may_save and not self._kind.repeatable:
            self._cannot_save(f"{self._kind.name} does not repeat under a seed")
        self._snapshot()

    def _continue(self, series: IO[bytes]) -> Callable[[], Step]:
        state = self._state = pickle.loads(self._checkpoint.read_state())
        for recorder in state.recorders.values():
            recorder.attach(series)
        restored = snapshot.Restored(self._spec, state.agents, self._checkpoint.files)
        self._players, phase = restored.players, self._spec.phases[len(self._run.metrics)]
        _log.warning("Continuing from step %.10g of %s.", state.position.clock, phase.name)
        again, shown = dataclasses.replace(phase, name="catching up", length=1), 0.0

        def reset(simulation: Simulation, entry: Reset) -> Step:
            params = self._loaded.params(phase, entry.episode)
            step = simulation.reset(params, self._spec.seed, phase, entry.episode, entry.length)
            for player in self._players.values():  # an environment may use the global generators
                player.seeded(phase.streams or phase.name, entry.episode)
            return step

        total, done = state.journal.size(), 0

        def show(step: Step) -> None:
            nonlocal shown, done
            done += 1
            if time.monotonic() > shown + 0.1:
                shown = time.monotonic()
                self._progress(dataclasses.replace(again, length=total), done, "")

        with self._supervision.timed():
            unanswered = self._simulation.replay(state.journal, reset, show)
        self._progress(dataclasses.replace(again, length=total), total, "")
        restored.finish()
        return functools.partial(self._simulation.answer, unanswered)

    def _play(self, phase: Phase, series: IO[bytes], going_on: Callable[[], Step] | None) -> None:
        run, state, monitor = self._run, self._state, self._monitor
        if not going_on:
            state.recorders[phase.name], state.position = Recorder(series), Position()
        self._phase, recorder = phase, state.recorders[phase.name]
        self._count_time(None)
        monitor.begin(phase, state.position.clock)
        loop = Loop(
            self._simulation,
            self._spec.seed,
            self._players,
            self._loaded.params,
            monitor.rows,
            self._report,
        )
        with self._supervision.timed():
            loop.play(phase, recorder, state.position, going_on)
        training_checks.after_phase(self._spec, phase, self._players)
        scenario = self._simulation.scenario
        metrics = scenario.metrics(recorder, recorder.totals)
        run.metrics[phase.name] = _as_stored(metrics)
        run.at_least[phase.name] = [k for k, v in metrics.items() if isinstance(v, AtLeast)]
        if phase is self._spec.phases[-1]:
            run.metrics["eval"] |= _as_stored(scenario.metrics_across_phases(run.metrics))
        run.episodes[phase.name] = state.position.episode
        self._count_time(phase)

    def _advanced(self, share: float) -> None:
        self._monitor.advance(self._state.position.elapsed, share)

    def _report(self, clock: float) -> None:
        """Once in each phase, it also notes the libraries that a user's scenario has loaded."""
        if self._looked_at is not self._phase and not programs.built_in_program(self._kind):
            loaded = processes.loaded_files(self._supervision.started())
            self._libraries |= provenance.add_libraries(loaded, self._loaded.scenario.usage)
        self._looked_at = self._phase
        self._monitor.report(self._simulation.scenario, clock)

    def _count_time(self, phase: Phase | None) -> None:
        now, timing = time.perf_counter(), self._run.timing
        for key in ["total_s", *([f"{phase.name}_s"] if phase else [])]:
            timing[key] = timing.get(key, 0) + now - self._counted
        self._counted = now
        # The simulator's processes count once they have ended.
        cpu_s = processes.cpu_seconds()
        timing["cpu_s"] = timing.get("cpu_s", 0) + cpu_s - self._cpu_counted
        self._cpu_counted = cpu_s

    def _update_record(self) -> None:
        run = self._run
        run.spec = provenance.completed(self._spec, self._loaded.usages, self._libraries)
        run.versions = provenance.versions_that_ran(run.spec.code[SCENARIO])

    def _snapshot(self) -> dict | None:
        try:
            return snapshot.take(self._spec, self._players) if self._may_save else None
        except Exception as error:
            self._cannot_save(f"an agent cannot be pickled ({error})")
            return None

    def _cannot_save(self, reason: str) -> None:
        self._may_save = self._supervision.can_save = False
        _log.warning("If this run is stopped, it cannot be continued, because %s.", reason)

    def _save(self) -> None:
        if agents := self._snapshot():
            self._count_time(self._phase)
            self._update_record()
            state = dataclasses.replace(
                self._state, journal=self._simulation.journal, agents=agents
            )
            self._checkpoint.write(self._run, self._options.pcap, pickle.dumps(state))

    def _pack_agents(self) -> dict[str, bytes]:
        """An agent that cannot be saved does not cost the run its metrics."""
        saved = {}
        for role, player in self._players.items():
            try:
                if packed := saved_agents.pack(player.agent):
                    saved[role] = packed
            except Exception as error:
                cause = str(error) if isinstance(error, UserError) else repr(error)
                _log.warning("The metrics are kept, but '%s' is not saved: %s", player.label, cause)
        return saved
