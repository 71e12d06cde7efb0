"""Runs as tidy DataFrames."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from netduel.analysis import comparable
from netduel.analysis.baselines import baselines_for
from netduel.analysis.comparable import OWN_COLUMNS, Entry, param_column
from netduel.analysis.marks import MARKS
from netduel.analysis.names import merged
from netduel.analysis.stats import AT_LEAST
from netduel.interface import ATTACKER, DEFENDER, UserError
from netduel.store.identity import SCENARIO_CODE
from netduel.store.record import Run
from netduel.store.search import BY_DESIGN, Found, find_runs
from netduel.store.steps import read_curves, read_steps

Folder = str | os.PathLike


def collect(folders: Sequence[Folder], baselines: bool = False) -> Found:
    """The runs in these folders and, with `baselines`, the published runs that fit them."""
    found = find_runs(folders)
    found.runs += baselines_for(found.runs) if baselines else []
    return found


def load_runs(*folders: Folder, baselines: bool = False, evaluations: bool = False) -> pd.DataFrame:
    """One row for each run: its agents, seed, status, parameters and metrics.

    The `eval` phase's metrics have their own names, and other phases' a prefix, as in
    `train.success_rate`. With `evaluations`, a run has a row for each setting that it was evaluated
    in. With `baselines`, the published runs of equal settings and seeds are added. Only rows with
    one `identity` may be pooled, and those with one `replication` are a single sample. A warning
    names any run that is left out.
    """
    return rows_of(_entries(folders, baselines, evaluations), evaluations)


def load_steps(*folders: Folder) -> pd.DataFrame:
    """One row for each step of each finished run. `run` joins it to `load_runs`."""
    if not (entries := [entry for entry in _entries(folders) if entry.run.status == "ok"]):
        raise UserError("All of these runs failed, so there are no steps.")
    facts = rows_of(entries)[["run", "agent", "seed"]].astype({"run": "category"})
    parts = [read_steps(entry.run) for entry in entries]
    facts = facts.loc[facts.index.repeat([len(part) for part in parts])].reset_index(drop=True)
    return facts.join(pd.concat(parts, ignore_index=True).astype({"phase": "category"}))


def load_curves(
    *folders: Folder, baselines: bool = False, series: Sequence[str] = ()
) -> pd.DataFrame:
    """The scenario's curves for each run, as means over 200 bins of time.

    `series` names others in their place, such as `defender.loss`.
    """
    entries = _entries(folders, baselines)
    return curves_of([entry.run for entry in entries], rows_of(entries), series)


def _entries(
    folders: Sequence[Folder], baselines: bool = False, evaluations: bool = False
) -> list[Entry]:
    found = collect(folders, baselines)
    entries, repeats = comparable.without_repeats(comparable.entries_of(found.runs, evaluations))
    left_out = [
        f"{k}: {why}" for k, why in (found.left_out | repeats).items() if why not in BY_DESIGN
    ]
    if left_out:
        warnings.warn("\n".join(["netduel has left these out:", *left_out]), stacklevel=3)
    return entries


def rows_of(entries: Sequence[Entry], evaluations: bool = False) -> pd.DataFrame:
    """A row for each entry. `evaluations` must be as `entries_of` was given it."""
    measured = {name for entry in entries for name in entry.run.metrics.get("eval", ())}
    frame = pd.DataFrame([_row(entry, evaluations, measured) for entry in entries])
    for name in (SCENARIO_CODE, f"{ATTACKER}'s code"):
        if len(codes := {(e.world.get(ATTACKER), e.world.get(name)) for e in entries}) > len(
            dict(codes)
        ):
            frame[name] = [entry.world.get(name) for entry in entries]
    for name in frame.columns[frame.columns.str.endswith(AT_LEAST)]:
        frame[name] = frame[name].notna()
    # Categories outlast a selection of rows, so an agent keeps its colour in every figure.
    frame["agent"] = pd.Categorical(frame.agent, list(dict.fromkeys(frame.agent)))
    frame.attrs = {
        "display": merged((e.run.spec.display for e in entries), frame.agent.cat.categories)
    }
    return frame


def _row(entry: Entry, evaluations: bool, measured: set[str]) -> dict[str, Any]:
    run, spec, phase = entry.run, entry.run.spec, entry.phase
    params = spec.params | (dict(phase.settings) if evaluations else {})
    row = {
        "run": run.name,
        "campaign": run.campaign,
        "scenario": spec.scenario.name,
        "agent": entry.label,
        **({ATTACKER: spec.agents[ATTACKER].label} if ATTACKER in spec.agents else {}),
        "seed": spec.seed,
        "replication": spec.replication,
        "identity": entry.identity,
        "status": run.status,
        "cause": run.cause,
        "upper_bound": spec.agents[DEFENDER].upper_bound,
        "given": ", ".join(spec.agents[DEFENDER].given),
        "published": run.published or "",
        **({"phase": phase.name} if evaluations else {}),
        "steps": spec.training_steps(),
        "eval_steps": phase.length,
        **{param_column(name, measured): value for name, value in params.items()},
        **spec.attributes,
    }
    for role, agent in spec.agents.items():
        prefix = "agent" if role == DEFENDER else role
        row |= {f"{prefix}.{name}": value for name, value in agent.settings.items()}
    for source, metrics in run.metrics.items():
        prefix = "" if source == phase.name else f"{source}."
        if not (evaluations and prefix.startswith("eval")):
            column = {n: f"{source}.{n}" if prefix or n in OWN_COLUMNS else n for n in metrics}
            row |= {column[name]: np.nan if v is None else v for name, v in metrics.items()}
            row |= {column[name] + AT_LEAST: True for name in run.at_least[source]}
    return row


def curves_of(runs: Sequence[Run], rows: pd.DataFrame, names: Sequence[str] = ()) -> pd.DataFrame:
    """The curves of the runs in `rows`.

    An agent's runs share one time axis, and a run that ended sooner keeps its last value.
    """
    rows = rows[rows.status == "ok"].drop_duplicates("run")
    by_name = {run.name: run for run in runs}
    curves = {name: read_curves(by_name[name], names) for name in rows.run}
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
    facts = ["run", "agent", ATTACKER, "seed", "replication", "identity", *MARKS]
    facts = [name for name in facts if name in rows]
    if not parts:
        return pd.DataFrame(columns=[*facts, "clock", *names])
    frame = rows[facts].merge(pd.concat(parts), on="run")
    frame = frame.assign(**{name: np.nan for name in names if name not in frame})
    frame.attrs = rows.attrs | {"learning": learning}
    return frame
