"""The tables that compare agents: their means, and the tests between them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from netduel.analysis import comparisons, stats
from netduel.analysis.comparisons import Comparison
from netduel.analysis.marks import MARKS, marked_rows
from netduel.analysis.names import Names, with_minus
from netduel.analysis.report.parts import Table

Pair = tuple[str, str]
_MOST_SETTING_COLUMNS = 4


@dataclass
class _Setting:
    """The runs of one setting, by agent."""

    key: dict[str, str]
    shown: dict[str, str]
    agents: dict[str, pd.DataFrame]
    samples: dict[str, dict[str, stats.Sample]]
    """By metric and agent."""


class ComparisonTables:
    """Makes the tables for rows that have a `setting`, in which the parameters `swept` vary."""

    def __init__(self, rows: pd.DataFrame, metrics: Sequence[str], swept: Sequence[str]) -> None:
        names = self._names = Names.of(rows)
        self._headers = names.headers([*metrics, *swept])
        self._limits = {metric: stats.limits_in(rows, metric) for metric in metrics}
        self._shows_steps = rows.steps.nunique() > 1
        self._unit = rows.attrs["display"]["unit"]
        self._tests: dict[tuple, dict[Pair, Comparison]] = {}
        needed = ["setting", "agent", "replication", "identity", "status", "steps", *MARKS]
        needed += [name for name in rows if name.removesuffix(stats.AT_LEAST) in metrics]
        rows = rows[[*dict.fromkeys([*needed, *swept])]]
        rows.attrs = {}
        self._settings = []
        for setting, group in rows.groupby("setting", sort=False):
            values = {name: group[name].iloc[0] for name in swept}
            shown = {self._headers[k]: with_minus(names.value(k, v)) for k, v in values.items()}
            if len(shown) > _MOST_SETTING_COLUMNS:
                shown = {"Setting": names.describe(values)}
            agents = dict(iter(group.groupby("agent", observed=True)))
            samples = {
                m: {a: stats.sample_of(own, m) for a, own in agents.items()} for m in metrics
            }
            key = {"setting": setting} if setting else {}
            self._settings.append(_Setting(key, shown, agents, samples))

    def means(self, name: str) -> Table:
        """The table of each agent's means in each setting, with the best ones in bold."""
        data, shown, bold = list[dict[str, Any]](), [], set()
        for setting in self._settings:
            best = {metric: self._best(setting, metric) for metric in self._limits}
            for agent, own in setting.agents.items():
                done = own[own.status == "ok"]
                counts = {"runs": len(done), "replications": done.replication.nunique()}
                counts["failed"] = len(own) - len(done)
                steps = {"training steps": own.steps.iloc[0]} if self._shows_steps else {}
                means = {m: stats.mean(setting.samples[m][agent], self._limits[m]) for m in best}
                bold |= {(len(data), self._headers[m]) for m in best if agent in best[m]}
                data.append(
                    {**setting.key, "agent": marked_rows(agent, own)}
                    | steps
                    | {**counts, **means, "label": self._names.title(agent)}
                )
                shown.append(
                    {**setting.shown, "Agent": self._title(setting, agent)}
                    | {f"Training ({self._unit})": n for n in steps.values()}
                    | {key.capitalize(): count for key, count in counts.items()}
                    | {self._headers[metric]: found for metric, found in means.items()}
                )
        frame, table = pd.DataFrame(data), pd.DataFrame(shown)
        if frame.runs.equals(frame.replications):
            frame, table = frame.drop(columns="replications"), table.drop(columns="Replications")
        if not frame.failed.any():
            table = table.drop(columns="Failed")
        caption = "Means over runs, with 95% t intervals that keep to each metric's range."
        if table.Runs.max() == 1:
            caption = "Single runs: one seed, no interval."
        elif bold:
            caption += (
                " Bold marks the best mean, and those that a paired t test with Holm's correction "
                "cannot tell from it at the 5% level. An upper bound does not compete."
            )
        return Table(name, caption, frame, table, bold)

    def tests(self, name: str, against: str | None) -> Iterator[Table]:
        """A table for each metric, and one file with all of them."""
        together: dict[tuple, dict[str, Any]] = {}
        for metric in self._limits:
            data, shown, better = [], [], self._names.better(metric)
            chance = "Probability of improvement" if better else "Probability of a higher value"
            for setting in self._settings:
                for pair, test in self._compare(setting, metric, against).items():
                    first, second = (setting.agents[agent] for agent in pair)
                    done = [{*own.replication[own.status == "ok"]} for own in (first, second)]
                    who = {
                        "agent": marked_rows(pair[0], first),
                        "minus": marked_rows(pair[1], second),
                    }
                    counts = {
                        "runs": len(done[0] & done[1]),
                        "failed": sum(int((own.status != "ok").sum()) for own in (first, second)),
                    }
                    ahead = 1 - test.higher if better == "lower" else test.higher
                    found = {metric: test.difference, f"{metric}_p": test.p}
                    found |= {f"{metric}_p_holm": test.p_holm, f"{metric}_improvement": ahead}
                    data.append(setting.key | who | counts | found)
                    together.setdefault((id(setting), pair), {}).update(data[-1])
                    shown.append(
                        {**setting.shown, "Agent": self._title(setting, pair[0])}
                        | {"Minus": self._title(setting, pair[1]), "Seeds": counts["runs"]}
                        | {"Difference": test.difference, "p": _p(test.p)}
                        | {"p (Holm)": _p(test.p_holm)}
                        | {chance: "" if math.isnan(ahead) else f"{ahead:.2f}"}
                    )
            caption = (
                f"{self._headers[metric]}: differences paired by seed, with 95% t intervals. "
                "Holm's correction covers one setting's rows. The probability is that of a run of "
                f"the first agent being {'better' if better else 'higher'} than one of the second."
            )
            is_folded = metric != next(iter(self._limits)) or len(data) > 30
            frames = pd.DataFrame(data), pd.DataFrame(shown)
            yield Table(f"{name}-{metric}", caption, *frames, is_folded=is_folded)
        caption = "The differences in all of these metrics."
        yield Table(name, caption, pd.DataFrame(together.values()), pd.DataFrame())

    def _title(self, setting: _Setting, agent: str) -> str:
        return marked_rows(self._names.title(agent), setting.agents[agent])

    def _compare(
        self, setting: _Setting, metric: str, against: str | None = None
    ) -> dict[Pair, Comparison]:
        pairs = [*itertools.combinations(setting.agents, 2)]
        if against:
            others = [a for a in setting.agents if a != against and against in setting.agents]
            pairs = [(agent, against) for agent in others]
        if (key := (id(setting), metric, against)) not in self._tests:
            samples, limits = setting.samples[metric], self._limits[metric]
            self._tests[key] = comparisons.compare(samples, pairs, limits)
        return self._tests[key]

    def _best(self, setting: _Setting, metric: str) -> set[str]:
        if not (better := self._names.better(metric)):
            return set()
        samples = setting.samples[metric].items()
        rivals = {a: own for a, own in samples if not setting.agents[a].upper_bound.any()}
        return comparisons.best(rivals, self._compare(setting, metric), better)


def _p(value: float) -> str:
    return "" if math.isnan(value) else "< 0.001" if value < 0.001 else f"{value:.3f}"
