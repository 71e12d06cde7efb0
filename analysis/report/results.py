"""A report's sections on the results of runs."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

import pandas as pd

from netduel.analysis import comparable, stats
from netduel.analysis.comparable import Entry
from netduel.analysis.marks import marked_rows
from netduel.analysis.names import Names
from netduel.analysis.report import plots
from netduel.analysis.report.options import ReportOptions
from netduel.analysis.report.parts import Section, Table
from netduel.analysis.report.provenance import provenance
from netduel.analysis.report.tables import ComparisonTables
from netduel.analysis.runs import rows_of
from netduel.interface import ATTACKER, UserError, unknown
from netduel.store.search import Found

MAX_PLOTS = 12
"""Of each kind in a section."""


def sections_for(
    found: Found, by_campaign: bool = False, options: ReportOptions | None = None
) -> list[Section]:
    """A section for each scenario, or each campaign of a study, and one on the runs' origin."""
    groups, options = defaultdict(list), options or ReportOptions()
    for run in found.runs:
        groups[run.campaign if by_campaign else run.spec.scenario.name].append(run)
    results, left_out = [], dict(found.left_out)
    for name, runs in groups.items():
        entries, repeats = comparable.without_repeats(comparable.entries_of(runs, evaluations=True))
        results.append(_Results(name, entries))
        left_out |= repeats
    if any(len(own.done) for own in results):
        _check_names(options, results)
    return [*(own.section(options) for own in results), provenance(found.runs, left_out)]


def _check_names(options: ReportOptions, results: Sequence["_Results"]) -> None:
    agents = [name for own in results for name in own.agent_names()]
    metrics = [name for own in results for name in own.metrics]
    series = sorted(name for own in results for name in own.series)
    others = [name for own in results for name in (*own.rows, *own.values())]
    for kind, asked, known in (
        ("metric", options.metrics, [*metrics, *series]),
        ("series", options.curves, series),
        ("agent", [*options.order, *filter(None, [options.against])], agents),
        ("name to label", options.labels, [*agents, *metrics, *series, *others]),
    ):
        for name in asked:
            if name not in known:
                raise unknown(kind, name, dict.fromkeys(known))


class _Results:
    """Every evaluation of some runs of one scenario."""

    def __init__(self, title: str, entries: Sequence[Entry]) -> None:
        self._title, self._entries = title, entries
        self._runs = [entry.run for entry in entries]
        named = comparable.with_file_names(self._runs)
        worlds = [{k: named(v) for k, v in entry.world.items()} for entry in entries]
        # An attacker's name stands for its settings, unless they differ under one name.
        of_attacker = (f"{ATTACKER}.", f"{ATTACKER}'s ")
        swept = comparable.telling_apart(worlds, lambda name: name.startswith(of_attacker))
        self._swept, self._world = swept, worlds[0]
        columns = {name: [world.get(name) for world in worlds] for name in swept}
        settings = [comparable.describe(world, swept) for world in worlds]
        rows = rows_of(entries, evaluations=True).assign(**columns, setting=settings)
        self.rows = rows[~rows.duplicated(["run", "identity"])]  # a grid may repeat `eval`
        self.done = self.rows[self.rows.status == "ok"]
        spelled = (
            column
            for run in self._runs
            for phase, own in run.metrics.items()
            for name in own
            for column in (name, f"{phase}.{name}")
        )
        self.metrics = [name for name in dict.fromkeys(spelled) if name in rows]
        self.series = plots.recorded_series(self._runs)

    def agent_names(self) -> list[str]:
        """An agent's own label also names all of its variants."""
        return [name for entry in self._entries for name in (entry.run.spec.label, entry.label)]

    def values(self) -> set[str]:
        """The words that the swept parameters and the attacker take."""
        columns = (self.rows[name] for name in (*self._swept, ATTACKER) if name in self.rows)
        return {value for column in columns for value in column if isinstance(value, str)}

    def section(self, options: ReportOptions) -> Section:
        title, swept = self._title, self._swept
        rows, absent = self._as_chosen(options)
        done, metrics = rows[rows.status == "ok"], rows.attrs["display"]["headline"]
        tables = ComparisonTables(rows, metrics, swept)
        shared = [name for name in self._world if name not in swept and name.isidentifier()]
        section = Section(
            title,
            [f"In every run: {comparable.describe(self._world, shared)}."],
            [tables.means(f"{title}-comparison")],
        )
        against = self._reference(options.against)
        section.details = [*tables.tests(f"{title}-differences", against), self._set_up(rows)]
        if done.duplicated(["identity", "agent", "replication"]).any():
            section.notes.append(
                "Some runs share a trained agent or a seed. Those are averaged first, and count as "
                "one replication."
            )
        if absent and len(done):
            section.notes.append(f"No run measured {', '.join(absent)}, which the headline names.")
        never = {m for m in metrics if (flag := m + stats.AT_LEAST) in done and done[flag].all()}
        drawn = [name for name in metrics if done[name].notna().any() and name not in never]
        for makers in (
            [*plots.against_parameters(title, done, drawn, swept)] if drawn else [],
            [*plots.over_time(title, self._runs, done, swept, options.smooth)],
        ):
            section.plots += filter(None, (make() for make in makers[:MAX_PLOTS]))
            if len(makers) > MAX_PLOTS:
                section.notes.append(
                    f"{len(makers) - MAX_PLOTS} more figures are left out. Report on a part of the "
                    "folder, or draw them with netduel.analysis.figures."
                )
        return section

    def _as_chosen(self, options: ReportOptions) -> tuple[pd.DataFrame, list[str]]:
        """The rows with the user's order and names, and the usual metrics that no run has."""
        display = self.rows.attrs["display"]
        usual = [n for n in display["headline"] if n in self.metrics or not n.startswith("train.")]
        metrics = [name for name in options.metrics if name in self.metrics] or usual
        series = [*options.curves, *(name for name in options.metrics if name not in metrics)]
        curves = [name for name in series if name in self.series] or display["curves"]
        absent = [name for name in metrics if name not in self.rows]
        rank = {name: place for place, name in enumerate(options.order)}
        places = {
            e.label: rank.get(e.label, rank.get(e.run.spec.label, len(rank))) for e in self._entries
        }
        agents = self.rows.agent.cat.reorder_categories(sorted(places, key=places.__getitem__))
        rows = self.rows.assign(agent=agents, **dict.fromkeys(absent, math.nan))
        named = {*self.agent_names(), *self.values()}
        labels = {k: v for k, v in options.labels.items() if k not in named or k in rows}
        own = {name: label for name, label in options.labels.items() if name in named}
        rows.attrs = {
            "display": display
            | {"headline": metrics, "curves": curves, "labels": display["labels"] | labels}
            | {"titles": display["titles"] | own, "values": own}
        }
        titles: dict[str, str] = {}
        for agent in places:
            if (other := titles.setdefault(Names.of(rows).title(agent), agent)) != agent:
                raise UserError(f"The agents '{other}' and '{agent}' would have the same label.")
        return rows, absent

    def _reference(self, against: str | None) -> str | None:
        labels = {e.label for e in self._entries if against in (e.label, e.run.spec.label)}
        if against not in labels and len(labels) > 1:
            raise UserError(f"Compare against which '{against}'? Name one of: {sorted(labels)}.")
        return against if against in labels else next(iter(labels), None)

    def _set_up(self, rows: pd.DataFrame) -> Table:
        """What each agent was, and how long it trained."""
        names, unit = Names.of(rows), rows.attrs["display"]["unit"]
        specs, table = {run.name: run.spec for run in self._runs}, dict[tuple, set[int]]()
        for label, own in rows.groupby("agent", observed=True):
            shown = marked_rows(names.title(label), own)
            for run, eval_steps in zip(own.run, own.eval_steps, strict=True):
                for role, agent in (spec := specs[run]).agents.items():
                    title = names.title(agent.label) if role == ATTACKER else shown
                    settings = comparable.describe(agent.settings, agent.settings)
                    key = role, title, agent.use, spec.training_steps(role), eval_steps, settings
                    table.setdefault(key, set()).add(spec.seed)
        header = [
            "role",
            "agent",
            "run as",
            f"training ({unit})",
            f"evaluation ({unit})",
            "settings",
        ]
        frame = pd.DataFrame([*table], columns=header)
        frame.insert(3, "seeds", [*map(_in_ranges, table.values())])
        return Table(f"{self._title}-set-up", "The agents, their seeds and their settings.", frame)


def _in_ranges(seeds: Collection[int]) -> str:
    ordered = sorted(seeds)
    starts = [seed for seed in ordered if seed - 1 not in seeds]
    ends = [seed for seed in ordered if seed + 1 not in seeds]
    return ", ".join(str(a) if a == b else f"{a} to {b}" for a, b in zip(starts, ends, strict=True))
