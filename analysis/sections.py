"""What a report says about a set of runs."""

import functools
import json
import math
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from netduel.analysis import comparable, figures, tables
from netduel.analysis.record import MANIFEST, read_json, scenario_of, training_steps
from netduel.analysis.runs import curves_of
from netduel.analysis.stored import Run
from netduel.interface import ATTACKER, DEFENDER

MAX_PLOTS = 12
"""Of each kind in a section."""


class NothingToDraw(Exception):
    pass


@dataclass
class Table:
    name: str
    caption: str
    frame: pd.DataFrame


@dataclass
class Plot:
    name: str
    caption: str
    draw: Callable[[Any], object]
    panels: int = 1
    inches: tuple[float, float] | None = None


@dataclass
class Section:
    title: str
    notes: list[str]
    tables: list[Table]
    plots: list[Plot] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)


def file_name(*parts: str) -> str:
    return re.sub(r"[^A-Za-z0-9_=]+", "-", "-".join(filter(None, parts))).strip("-")[:100]


def results(title: str, runs: Sequence[Run], rows: pd.DataFrame) -> Section:
    """For runs of one scenario, and their rows with one for each evaluation."""
    display = runs[0].record["display"]
    rows, worlds, swept = _with_settings(runs, rows)
    metrics = display["headline"]
    absent = [name for name in metrics if name not in rows]
    rows = rows.assign(**dict.fromkeys(absent, math.nan))
    rows.attrs = {"display": display}
    shared = [name for name in worlds[0] if name not in swept and "." not in name]
    section = Section(
        title,
        [f"In every run: {comparable.describe(worlds[0], shared)}."],
        [
            Table(
                f"{title}-comparison",
                "Means over runs in evaluation, with 95% t intervals.",
                tables.comparison(rows, metrics),
            ),
            Table(
                f"{title}-differences",
                "Differences between agents, paired by seed, with 95% t intervals.",
                tables.paired_differences(rows, metrics),
            ),
        ],
    )
    done = rows[rows.status == "ok"]
    if absent and len(done):
        section.notes.append(f"No run measured {', '.join(absent)}, which the headline names.")
    for plots in (_over_time(title, runs, done), _against_parameters(title, done, worlds, swept)):
        every = list(plots) if len(done) else []
        section.plots += every[:MAX_PLOTS]
        if len(every) > MAX_PLOTS:
            section.notes.append(
                f"{len(every) - MAX_PLOTS} more figures are left out. Report on a part of the "
                "folder, or draw them with netduel.analysis.figures."
            )
    return section


def _with_settings(
    runs: Sequence[Run], rows: pd.DataFrame
) -> tuple[pd.DataFrame, list[dict[str, Any]], list[str]]:
    records, chosen = {run.name: run.record for run in runs}, comparable.chosen_params(runs)
    worlds = []
    for name, phase in zip(rows.run, rows.phase, strict=True):
        world = comparable.split(records[name], chosen)[0]
        phases = {p["name"]: p["settings"] for p in records[name]["config"]["phases"]}
        # An evaluation grid's values stand apart from those that the agent was trained with.
        worlds.append(world | {f"evaluated.{k}": v for k, v in phases[phase].items()})
    for name in {key for world in worlds for key in world if key.startswith("evaluated.")}:
        for world in worlds:
            world.setdefault(name, world.get(name.removeprefix("evaluated.")))
    swept = comparable.varying(worlds)
    # An attacker's name stands for its settings, unless they differ under one name.
    brief = [name for name in swept if not name.startswith(f"{ATTACKER}.")]
    if len({comparable.describe(w, brief) for w in worlds}) == len(
        {*map(comparable.key_of, worlds)}
    ):
        swept = brief
    rows = rows.reset_index(drop=True)
    columns = {name: [world.get(name) for world in worlds] for name in swept}
    rows = rows.assign(**columns, setting=[comparable.describe(w, swept) for w in worlds])
    repeats = rows.duplicated(["setting", "agent", "seed"])  # a grid may hold `eval` once more
    return rows[~repeats], worlds, swept


def _over_time(title: str, runs: Sequence[Run], rows: pd.DataFrame) -> Iterator[Plot]:
    def draw(own: pd.DataFrame, names: list[str], axes: Any) -> None:
        curves = curves_of(runs, own)
        if own.seed.nunique() == 1:  # with no other runs to average over, wider bins hide the noise
            wider = curves.groupby("run").cumcount() // 4
            curves[["clock", *names]] = curves.groupby(["run", wider])[["clock", *names]].transform(
                "mean"
            )
            curves = curves.drop_duplicates(["run", "clock"])
        for name, ax in zip(names, axes if len(names) > 1 else [axes], strict=True):
            figures.plot_curves(curves, name, ax, legend=len(names) == 1)
        if len(names) > 1:
            figures.add_shared_legend(axes[0].figure, curves)

    names = rows.attrs["display"]["curves"]
    for setting, own in rows[rows.phase == "eval"].groupby("setting", sort=False):
        caption = "Over time, in learning if there was any: means with 95% bands. " + setting
        how = functools.partial(draw, own, names)
        yield Plot(f"{title}-curves-{setting}", caption, how, len(names))


def _against_parameters(
    title: str, rows: pd.DataFrame, worlds: list[dict[str, Any]], swept: list[str]
) -> Iterator[Plot]:
    metrics = rows.attrs["display"]["headline"]

    def plot(name: str, caption: str, own: pd.DataFrame, parameter: str | None) -> Plot:
        def draw(axes: Any) -> None:
            for metric, ax in zip(metrics, axes if len(metrics) > 1 else [axes], strict=True):
                if parameter:
                    figures.plot_sweep(own, parameter, metric, ax, legend=len(metrics) == 1)
                else:
                    figures.plot_comparison(own, metric, ax)
            if parameter and len(metrics) > 1:
                figures.add_shared_legend(axes[0].figure, own)

        return Plot(f"{title}-{name}", f"Means with 95% intervals. {caption}", draw, len(metrics))

    def spelled(names: list[str]) -> list[str]:
        return [comparable.describe(worlds[index], names) for index in rows.index]

    if not swept:
        yield plot("agents", "Small dots are single runs.", rows, None)
    for parameter in swept:
        others = spelled([name for name in swept if name != parameter])
        if len(set(spelled([parameter]))) == rows.setting.nunique():  # the others move with it
            others = [""] * len(rows)
        for rest, own in rows.groupby(pd.Series(others, rows.index), sort=False):
            if own.setting.nunique() > 1:
                yield plot(f"by-{parameter}-{rest}", rest, own, parameter)


def provenance(runs: Sequence[Run]) -> Section:
    """Tuning, failures, versions, and how to compute it all again."""
    campaigns = dict.fromkeys(run.campaign_folder for run in runs if run.campaign_folder)
    section = Section("How these results came about", [], [])
    tuned = []
    for folder in campaigns:
        manifest = read_json(folder / MANIFEST)
        planned = len(manifest["runs"])
        if missing := planned - sum(run.campaign_folder == folder for run in runs):
            section.notes.append(f"{folder}: {missing} of {planned} runs have not run yet.")
        for entry in manifest["tuning"]:
            chosen = comparable.describe(entry["chosen"] or {}, entry["chosen"] or {})
            tuned.append(entry | {"folder": str(folder / entry["folder"]), "chosen": chosen})
        section.commands.append(shlex.join(["netduel", "rerun", str(folder), "--out", "NEW"]))
    section.commands += [
        _run_command(run.record)
        for run in runs
        if run.folder and not run.campaign_folder and "trained_in" not in run.record
    ]
    failed = [{"run": r.name, "cause": r.record["cause"]} for r in runs if r.status != "ok"]
    section.notes.append(f"{len(failed)} of {len(runs)} runs failed.")
    if published := sum(run.folder is None for run in runs):
        section.notes.append(f"{published} runs are netduel's published baselines.")
    versions = pd.DataFrame([run.record["versions"] for run in runs])
    tuning = "Tuning, on seeds that no result uses. An agent that is not listed had one trial."
    section.tables += [
        Table("tuning", tuning, pd.DataFrame(tuned)),
        Table("failures", "Failed runs. None counts as a result.", pd.DataFrame(failed)),
        Table("versions", "Package versions.", versions.value_counts().reset_index(name="runs")),
    ]
    return section


def _run_command(record: dict[str, Any]) -> str:
    config = record["config"]
    length = next(phase["length"] for phase in config["phases"] if phase["name"] == "eval")
    words = ["netduel", "run", scenario_of(record), "--seed", record["seed"]]
    words += ["--steps", training_steps(record), "--eval-steps", length]
    values = dict(config["params"])
    for role, agent in config["agents"].items():
        option = "agent" if role == DEFENDER else role
        words += [f"--{option}", agent["use"]]
        values |= {f"{option}.{name}": value for name, value in agent["settings"].items()}
    spelled = {k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items()}
    words += [f"--set={name}={text}" for name, text in (spelled | config["attributes"]).items()]
    return shlex.join([*map(str, words), "--out", "NEW"])
