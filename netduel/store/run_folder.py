"""Writes a finished run's folder, whole or not at all."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from netduel.store import packet_logs
from netduel.store.files import DRAWS, agent_file
from netduel.store.record import Run, write_run
from netduel.store.staging import staged
from netduel.store.steps import PhaseSeries, write_steps


def write_run_folder(
    out: Path,
    run: Run,
    files: Path,
    series: Mapping[str, PhaseSeries],
    draws: Mapping[str, Sequence[Mapping[str, Any]]],
    agents: Mapping[str, bytes],
) -> None:
    """Writes the run to `out`.

    `files` holds what the simulator and the agents wrote, and is left for a second try.
    """
    with staged(out) as folder:
        _copy(files, folder)
        write_steps(folder, series)
        packet_logs.gather(folder, run.spec.phases, run.episodes)
        if draws:
            _write_draws(folder / DRAWS, draws)
        for role, content in agents.items():
            agent_file(folder, role).write_bytes(content)
        run.saved_agents, run.name, run.folder = sorted(agents), str(out), out
        write_run(folder, run)


def _copy(files: Path, folder: Path) -> None:
    """Without empty folders or an empty log. copytree would hide that a disk is full."""
    for path in files.rglob("*"):
        if path.is_file() and (path.name != "simulator.log" or path.stat().st_size):
            copy = folder / path.relative_to(files)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)


def _write_draws(path: Path, draws: Mapping[str, Sequence[Mapping[str, Any]]]) -> None:
    """A column that mixes kinds of values, or holds lists, becomes JSON text."""
    rows = [
        {"phase": phase, "episode": episode, **values}
        for phase, episodes in draws.items()
        for episode, values in enumerate(episodes)
    ]
    table = pd.DataFrame(rows)
    for name in table.columns[table.dtypes == "object"]:
        if not all(isinstance(row[name], str) for row in rows):
            table[name] = [json.dumps(row[name]) for row in rows]
    table.to_parquet(path)
