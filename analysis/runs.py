"""Runs as tidy DataFrames."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netduel.analysis import comparable
from netduel.analysis.record import COLUMNS, param_column, training_steps
from netduel.analysis.stats import AT_LEAST
from netduel.analysis.stored import Run, find_runs
from netduel.interface import ATTACKER, DEFENDER, UserError

Folder = str | os.PathLike


def collect(folders: Sequence[Folder], baselines: bool = False) -> list[Run]:
    runs: dict[Path, Run] = {}
    for folder in (Path(folder).expanduser() for folder in folders):
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder.")
        if not (found := list(find_runs(folder))):
            raise UserError(f"{folder} holds no finished runs.")
        runs |= {Path(run.name).resolve(): run for run in found}
    own = list(runs.values())
    return own + comparable.baselines_for(own) if baselines else own


def load_runs(*folders: Folder, baselines: bool = False, evaluations: bool = False) -> pd.DataFrame:
    """One row for each run: its agents, seed, status, parameters and metrics.

    The `eval` phase's metrics have their own names, and other phases' a prefix, as in
    `train.success_rate`. With `evaluations`, a run has a row for each setting that it was evaluated
    in. With `baselines`, the published runs of equal settings and seeds are added.
    """
    return rows_of(collect(folders, baselines), evaluations)


def load_steps(*folders: Folder) -> pd.DataFrame:
    """One row for each step of each finished run. `run` joins it to `load_runs`."""
    runs = {run.name: run for run in collect(folders) if run.status == "ok"}
    if not runs:
        raise UserError("All of these runs failed, so there are no steps.")
    facts = rows_of([*runs.values()])[["run", "agent", "seed"]].astype({"run": "category"})
    parts = [runs[name].steps() for name in facts.run]
    facts = facts.loc[facts.index.repeat([len(part) for part in parts])].reset_index(drop=True)
    return facts.join(pd.concat(parts, ignore_index=True).astype({"phase": "category"}))


def load_curves(*folders: Folder, baselines: bool = False) -> pd.DataFrame:
    """The scenario's curves for each run, as means over 200 bins of time."""
    runs = collect(folders, baselines)
    return curves_of(runs, rows_of(runs))


def rows_of(runs: Sequence[Run], evaluations: bool = False, apart: bool = False) -> pd.DataFrame:
    """With `apart`, as in a study, each campaign stands alone: none repeats another's runs."""
    labels: dict[str, str] = {}
    for campaign in {run.campaign for run in runs} if apart else [None]:
        labels |= comparable.distinct([run for run in runs if campaign in (None, run.campaign)])
    measured = {name for run in runs for name in run.record.get("metrics", {}).get("eval", ())}
    rows = [
        row | {"agent": labels[run.name]}
        for run in runs
        if run.name in labels
        for row in _rows(run, evaluations, measured)
    ]
    frame = pd.DataFrame(rows)
    for name in frame.columns[frame.columns.str.endswith(AT_LEAST)]:
        frame[name] = frame[name].notna()
    # Categories outlast a selection of rows, so an agent keeps its colour in every figure.
    frame["agent"] = pd.Categorical(frame.agent, list(dict.fromkeys(frame.agent)))
    frame.attrs = {"display": runs[0].record["display"]}
    return frame


def _rows(run: Run, evaluations: bool, measured: set[str]) -> Iterator[dict[str, Any]]:
    record, config = run.record, run.record["config"]
    agents = config["agents"]
    for phase in config["phases"]:
        if phase["name"] != "eval" and not (evaluations and phase["name"].startswith("eval[")):
            continue
        params = config["params"] | (phase["settings"] if evaluations else {})
        row = {
            "run": run.name,
            "campaign": run.campaign,
            "scenario": record["scenario"]["name"],
            "agent": None,
            **({ATTACKER: record["agents"][ATTACKER]} if ATTACKER in agents else {}),
            "seed": record["seed"],
            "status": run.status,
            "cause": record.get("cause"),
            "upper_bound": agents[DEFENDER]["upper_bound"],
            **({"phase": phase["name"]} if evaluations else {}),
            "steps": training_steps(record),
            "eval_steps": phase["length"],
            **{param_column(name, measured): value for name, value in params.items()},
            **config["attributes"],
        }
        for role, agent in agents.items():
            prefix = "agent" if role == DEFENDER else role
            row |= {f"{prefix}.{name}": value for name, value in agent["settings"].items()}
        for source, metrics in record.get("metrics", {}).items():
            prefix = "" if source == phase["name"] else f"{source}."
            if not (evaluations and prefix.startswith("eval")):
                column = {n: f"{source}.{n}" if prefix or n in COLUMNS else n for n in metrics}
                row |= {column[name]: np.nan if v is None else v for name, v in metrics.items()}
                row |= {column[name] + AT_LEAST: True for name in record["at_least"][source]}
        yield row


def curves_of(runs: Sequence[Run], rows: pd.DataFrame) -> pd.DataFrame:
    """An agent's runs share one time axis. A run that ended sooner keeps its last value."""
    rows = rows[rows.status == "ok"].drop_duplicates("run")
    by_name = {run.name: run for run in runs}
    curves = {name: by_name[name].curves() for name in rows.run}
    learning = any(curve["learning"] for curve in curves.values())
    rows = rows[[curves[name]["learning"] == learning for name in rows.run]]
    parts = []
    for _, group in rows.groupby(["agent", "steps", "eval_steps"], observed=True):
        clock = np.array(max((curves[name]["clock"] for name in group.run), key=lambda c: c[-1]))
        for name in group.run:
            own, series = np.array(curves[name]["clock"]), {}
            for key, values in curves[name]["series"].items():
                values = np.array(values, float)
                known = ~np.isnan(values)
                series[key] = np.interp(clock, own[known], values[known]) if known.any() else np.nan
            parts.append(pd.DataFrame({"run": name, "clock": clock, **series}))
    facts = [name for name in ("run", "agent", ATTACKER, "seed", "upper_bound") if name in rows]
    if not parts:
        return pd.DataFrame(columns=[*facts, "clock"])
    frame = rows[facts].merge(pd.concat(parts), on="run")
    frame.attrs = rows.attrs | {"learning": learning}
    return frame
