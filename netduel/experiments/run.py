"""One run, from its configuration to its folder."""

import contextlib
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from netduel import registry
from netduel.experiments import packet_logs, run_folder
from netduel.experiments.config import RunConfig
from netduel.experiments.loop import Progress, play_phase
from netduel.experiments.player import make_players
from netduel.experiments.recorder import Recorder, write_steps
from netduel.interface import DEFAULT_TIMEOUT_S, UserError
from netduel.staging import staged, write_json


def execute(
    config: RunConfig,
    out: Path,
    progress: Progress = lambda phase, done: None,
    *,
    trained: Mapping[str, Path] | None = None,
    pcap: bool = False,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    wrapper: Sequence[str] = (),
    notes: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Play all phases and return what run.json holds. `trained` has saved agents, by role."""
    started = time.perf_counter()
    kind = registry.scenario(config.scenario)
    with staged(out) as folder, tempfile.TemporaryFile(dir=folder) as spill:
        players = make_players(config)
        for role, path in (trained or {}).items():
            state = run_folder.load_agent(path)
            try:
                players[role].agent.load_state_dict(state)
            except (RuntimeError, KeyError) as error:
                reason = " ".join(str(error).split())[:200]
                raise UserError(f"{path} does not fit this agent: {reason}") from None
        series, metrics, timing = {}, {}, {}
        simulation = kind.simulation(
            config.attributes, folder, pcap, timeout_s=timeout_s, wrapper=wrapper
        )
        with contextlib.closing(simulation):
            for phase in config.phases:
                before = time.perf_counter()
                recorder = series[phase.name] = Recorder(spill)
                play_phase(simulation, config, phase, players, recorder, progress)
                metrics[phase.name] = simulation.scenario.metrics(recorder, recorder.totals)
                timing[f"{phase.name}_s"] = time.perf_counter() - before

        if (log := folder / "simulator.log").exists() and log.stat().st_size == 0:
            log.unlink()
        write_steps(folder / "steps.parquet", series)
        if pcap:
            packet_logs.gather(folder, config.phases)
        for role, player in players.items():
            run_folder.save_agent(folder / f"{role}.pt", player.agent.state_dict())
        record = run_folder.describe(config) | run_folder.describe_metrics(metrics)
        record["saved_agents"] = sorted(path.stem for path in folder.glob("*.pt"))
        record["timing"] = timing | {"total_s": time.perf_counter() - started}
        record |= notes or {}
        write_json(folder / "run.json", record)
    return record
