"""One run, from its configuration to its folder."""

import contextlib
import dataclasses
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from netduel import registry
from netduel.analysis.record import read_record, scenario_of, training_steps
from netduel.experiments import packet_logs, run_folder
from netduel.experiments.config import (
    SETTING_PREFIXES,
    RunConfig,
    configure,
    find_preset,
    fixed_params,
    learns,
    spaces_of,
)
from netduel.experiments.loop import Progress, play_phase
from netduel.experiments.player import make_players
from netduel.experiments.recorder import Recorder, write_steps
from netduel.experiments.validation import validate
from netduel.interface import DEFAULT_TIMEOUT_S, UserError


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
    with run_folder.staged(out) as folder, tempfile.TemporaryFile(dir=folder) as spill:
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
        run_folder.write_json(folder / "run.json", record)
    return record


def plan_evaluation(
    source: Path,
    agents: Mapping[str, str | None],
    values: Mapping[str, Any],
    seed: int | None,
    eval_steps: int | None,
    scenario: str | None = None,
) -> tuple[RunConfig, dict[str, Any]]:
    """A saved run's `eval` phase, with changes, and the options for `execute` that go with it."""
    record = read_record(source)
    saved = record["config"]
    try:
        scenario = registry.located(scenario or scenario_of(record))
    except UserError as error:
        raise UserError(f"{error} If it has moved, pass --scenario.") from None
    kind = registry.scenario(scenario)
    if kind.name != (name := record["scenario"]["name"]):
        raise UserError(f"{source} is a run of {name}, not of {kind.name}.")
    uses = {role: agent["use"] for role, agent in saved["agents"].items()}
    uses |= {role: use for role, use in agents.items() if use}
    # A user's file may have moved: the class's name says that it is the same agent.
    kept = {
        role: agent
        for role, agent in saved["agents"].items()
        if agent["use"].rpartition(":")[2] == uses[role].rpartition(":")[2]
    }
    settings = {
        prefix + name: value
        for prefix, role in SETTING_PREFIXES.items()
        if role in kept
        for name, value in kept[role]["settings"].items()
    }
    fixed = {name for agent in saved["agents"].values() for name in agent["fixes"]}
    for role in uses.keys() - kept.keys():  # a newcomer replaces what the run's parameters chose
        fixed |= fixed_params(kind, role, find_preset(scenario, role, uses[role])).keys()
    params = {name: value for name, value in saved["params"].items() if name not in fixed}
    headline = next(phase for phase in saved["phases"] if phase["name"] == "eval")
    config = configure(
        scenario,
        uses,
        params | saved["attributes"] | settings | dict(values),
        record["seed"] if seed is None else seed,
        eval_steps=headline["length"] if eval_steps is None else eval_steps,
        labels={role: agent["label"] for role, agent in kept.items()},
    )
    trained = {role: source / f"{role}.pt" for role in record["saved_agents"] if role in kept}
    phases = [phase for phase in config.phases if phase.name == "eval"]
    for role, agent in config.agents.items():
        if role in trained or not learns(find_preset(scenario, role, agent.use)):
            continue
        if role in kept and training_steps(record):
            raise UserError(
                f"{source} holds nothing of what '{agent.label}' learned. Give it state_dict and "
                "load_state_dict, and train it again."
            )
        if role not in kept and not phases[0].learn:
            raise UserError(
                f"'{agent.label}' must be trained, and {source} does not hold it. Use 'netduel "
                "run', or 'netduel duel' to train an attacker against a frozen defender."
            )
    before, after = (
        spaces_of(kind(validate(kind.Params, p, "parameter")))
        for p in (saved["params"], config.params)
    )
    if any(before[role] != after.get(role) for role in trained):
        changed = [name for name in values if saved["params"].get(name) != config.params.get(name)]
        raise UserError(
            f"The trained agent does not fit: {', '.join(changed)} would change its number of "
            "nodes, its observations or its actions. Train a new one with 'netduel run'."
        )
    origin = record.get("trained_in") or {
        "seed": record["seed"],
        "steps": training_steps(record),
        "params": saved["params"],
    }
    options = {"trained": trained, "notes": {"trained_in": origin}}
    return dataclasses.replace(config, phases=phases), options
