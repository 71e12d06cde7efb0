"""Comparison tables, and tables as CSV and LaTeX in which users' text stays text."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from netduel.analysis import stats
from netduel.analysis.marks import MARKS, marked_rows
from netduel.analysis.stats import Estimate

_LATEX = str.maketrans(
    {symbol: "\\" + symbol for symbol in "&%$#_{}"}
    | {symbol: f"{{{symbol}}}" for symbol in "[]*"}  # after a row's end these would be arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "\n": " ",
    }
)


def _groups(
    rows: pd.DataFrame, metrics: Sequence[str]
) -> Iterator[tuple[dict[str, str], dict[str, pd.DataFrame], dict[str, dict]]]:
    rows = rows.reindex(columns=rows.columns.union(metrics, sort=False))
    needed = ["setting", "agent", "replication", "identity", "status", "steps", *MARKS]
    rows = rows[[*needed, *(name for name in rows if name.removesuffix(stats.AT_LEAST) in metrics)]]
    rows.attrs = {}
    for setting, group in rows.groupby("setting", sort=False):
        agents = {
            marked_rows(agent, own): own for agent, own in group.groupby("agent", observed=True)
        }
        samples = {a: {m: stats.sample_of(own, m) for m in metrics} for a, own in agents.items()}
        yield ({"setting": setting} if setting else {}), agents, samples


def comparison(rows: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """Each agent's means in each `setting`. The cells of metrics are Estimates."""
    table, show_steps = [], rows.steps.nunique() > 1
    for setting, agents, samples in _groups(rows, metrics):
        for agent, own in agents.items():
            done = own[own.status == "ok"]
            table.append(
                {**setting, "agent": agent}
                | ({"training steps": own.steps.iloc[0]} if show_steps else {})
                | {"runs": len(done), "replications": done.replication.nunique()}
                | {"failed": len(own) - len(done)}
                | {metric: stats.mean(sample) for metric, sample in samples[agent].items()}
            )
    frame = pd.DataFrame(table)
    return frame.drop(columns="replications") if frame.runs.equals(frame.replications) else frame


def paired_differences(rows: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """Every pair of agents in each `setting`, over the replications that both finished."""
    table = []
    for setting, agents, samples in _groups(rows, metrics):
        done = {agent: set(own.replication[own.status == "ok"]) for agent, own in agents.items()}
        for first, second in itertools.combinations(agents, 2):
            failed = sum(int((agents[agent].status != "ok").sum()) for agent in (first, second))
            table.append(
                {**setting, "agent": first, "minus": second}
                | {"runs": len(done[first] & done[second]), "failed": failed}
                | {m: stats.difference(samples[first][m], samples[second][m]) for m in metrics}
            )
    return pd.DataFrame(table)


def as_text(table: pd.DataFrame) -> list[list[str]]:
    def cell(value: Any, row: dict[str, Any]) -> str:
        partial = isinstance(value, Estimate) and 0 < value.n < row.get("replications", row["runs"])
        return f"{value} (defined in {value.n})" if partial else str(value)

    return [[cell(value, row) for value in row.values()] for row in table.to_dict("records")]


def to_csv(table: pd.DataFrame) -> str:
    """An Estimate becomes columns of plain numbers."""

    def cells(name: str, value: Any) -> dict[str, Any]:
        if isinstance(value, Estimate):
            parts = {"": value.mean, "_low": value.low, "_high": value.high, "_n": value.n}
            return {name + end: part for end, part in parts.items()} | {
                f"{name}_bound": value.bound
            }
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return {name: f"'{value}" if is_formula else value}

    rows = table.to_dict("records")
    flat = [{k: v for item in row.items() for k, v in cells(*item).items()} for row in rows]
    return pd.DataFrame(flat).to_csv(index=False)


def to_markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """For netduel's own docs; it escapes nothing."""
    lines = [[name.capitalize() for name in header], ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def to_latex(table: pd.DataFrame) -> str:
    """A tabular for the booktabs package."""
    head, *body = (
        " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
        for row in [list(table.columns), *as_text(table)]
    )
    begin = rf"\begin{{tabular}}{{{'l' * len(table.columns)}}}"
    return "\n".join(
        [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""]
    )
