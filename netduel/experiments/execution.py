"""Computes one resolved run, and leaves its folder."""

import contextlib
import dataclasses
import math
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import threadpoolctl

from netduel.experiments import provenance, saved_agents
from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.loading import LoadedScenario
from netduel.experiments.loop import Progress, play_phase
from netduel.experiments.recorder import Recorder
from netduel.external import processes, programs
from netduel.external.modules import recording
from netduel.interface import AtLeast, Phase, UserError
from netduel.ns3_scenarios.runtime.simulation import Options
from netduel.store.files import agent_file
from netduel.store.record import Run, write_run
from netduel.store.spec import SCENARIO, RunSpec
from netduel.store.staging import staged


def execute(
    spec: RunSpec,
    out: Path,
    progress: Progress = lambda phase, done: None,
    options: Options | None = None,
    accept: Callable[[RunSpec], None] = lambda spec: None,
) -> Run:
    """Plays all phases. `accept` sees all that the run has used, and may still refuse it."""
    from netduel.store import packet_logs, steps  # the views have no use for pandas

    began, run = time.time(), Run(spec, {}, name=str(out), folder=out)
    threadpoolctl.threadpool_limits(1, "blas")  # more would only spin beside the simulator
    with staged(out) as folder, tempfile.TemporaryFile(dir=folder) as spill:
        loaded = LoadedRun(spec)
        options = dataclasses.replace(
            options or Options(), attributes=spec.attributes, output=folder
        )
        libraries, series = _Libraries(loaded.scenario, progress), {}
        simulation = loaded.scenario.simulation(options)
        if edited := provenance.edited_files(spec):
            raise UserError(f"{edited[0]} changed after the command had started. Run it again.")
        with recording(*loaded.usages.values()), contextlib.closing(simulation):
            players = loaded.players()
            for phase in spec.phases:
                before, params = time.perf_counter(), loaded.params(phase)
                recorder = series[phase.name] = Recorder(spill)
                run.episodes[phase.name] = play_phase(
                    simulation, params, spec.seed, phase, players, recorder, libraries.look
                )
                metrics = simulation.scenario.metrics(recorder, recorder.totals).items()
                run.metrics[phase.name] = {
                    k: float(v) if math.isfinite(v) else None for k, v in metrics
                }
                run.at_least[phase.name] = [k for k, v in metrics if isinstance(v, AtLeast)]
                run.timing[f"{phase.name}_s"] = time.perf_counter() - before
            states = {role: player.agent.state_dict() for role, player in players.items()}

        for source in loaded.scenario.kind.sources():  # a program may have read it in any episode
            loaded.scenario.usage.add_file(Path(source).absolute())
        run.spec = provenance.completed(spec, loaded.usages, libraries.installed)
        run.versions = provenance.versions_that_ran(run.spec.code[SCENARIO])
        accept(run.spec)
        if (log := folder / "simulator.log").exists() and log.stat().st_size == 0:
            log.unlink()
        steps.write_steps(folder, series)
        packet_logs.gather(folder, spec.phases, run.episodes)
        run.saved_agents = sorted(role for role, state in states.items() if state)
        for role in run.saved_agents:
            saved_agents.save(agent_file(folder, role), states[role])
        run.timing |= {"total_s": time.time() - began, "began_at": began}
        write_run(folder, run)
    return run


class _Libraries:
    """Once in each phase, notes the libraries of the processes that a user's scenario started."""

    def __init__(self, scenario: LoadedScenario, progress: Progress) -> None:
        self._usage, self._progress = scenario.usage, progress
        self._is_users = not programs.built_in_program(scenario.kind)
        self._others = processes.descendants() if self._is_users else set()
        self._phase: Phase | None = None
        self.installed: dict[str, str] = {}

    def look(self, phase: Phase, done: float) -> None:
        if self._is_users and phase is not self._phase:
            self._phase = phase
            loaded = processes.loaded_files(processes.descendants() - self._others)
            self.installed |= provenance.add_libraries(loaded, self._usage)
        self._progress(phase, done)
