"""Progress bars and tables for the terminal. Users' text is never read as markup."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

from netduel.analysis.marks import title_of
from netduel.interface import Phase

if TYPE_CHECKING:
    import pandas as pd

    from netduel.experiments.runner import Summary
    from netduel.store.record import Run

console = Console(markup=False, highlight=False, emoji=False)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints rows of text as a table."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*row)
    console.print(title, soft_wrap=True)
    wide = Console(markup=False, highlight=False, emoji=False, width=200)  # a file has no edge
    (console if console.is_terminal else wide).print(table)


def print_frame(title: str, table: "pd.DataFrame") -> None:
    """Prints a report's table."""
    from netduel.analysis.report.formats import as_text

    print_table(title, table.columns, as_text(table))


@contextlib.contextmanager
def progress_bars(
    hidden: bool = False, prefix: str = "", in_percent: bool = False
) -> Iterator[Callable[..., None]]:
    """Gives a function of a bar's name, the amount done, the total and optionally a status.

    In a log file, where nothing can be redrawn, it writes a line after a few seconds, and then for
    each tenth and each minute.
    """
    from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

    errors = Console(stderr=True, markup=False, highlight=False, emoji=False)
    amount = "{task.percentage:.1f}%" if in_percent else "{task.completed:,.0f}/{task.total:,.0f}"
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn(amount),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.fields[status]}", markup=False),
    )
    tasks: dict[str, TaskID] = {}
    logged: dict[str, tuple[int, float]] = {}
    quiet = hidden or not errors.is_terminal
    with Progress(*columns, console=errors, disable=quiet, speed_estimate_period=3600) as bars:

        def update(name: str, done: float, total: float, status: str = "") -> None:
            if (name := prefix + name) not in tasks:
                tasks[name] = bars.add_task(name, total=total, completed=done, status="")  # type: ignore[arg-type]
                logged[name] = (-1, bars.get_time())
            bars.update(tasks[name], completed=done, total=total, status=status)
            tenth, now = int(10 * done / total), bars.get_time()
            pause_s = 3 if tenth > logged[name][0] else 60
            task = bars.tasks[tasks[name]]
            if quiet and not hidden and now > logged[name][1] + pause_s:
                logged[name], left = (tenth, now), task.time_remaining
                hint = f", about {_in_words(left)} left" if left else ""
                line = f"{name}: {amount.format(task=task)}{hint}"
                errors.print(line + (status and f"; {status}"), soft_wrap=True)

        yield update


def _in_words(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


@contextlib.contextmanager
def phase_bars(label: str, hidden: bool = False) -> Iterator[Callable[[Phase, float, str], None]]:
    """Gives the `progress` function of a single run, with a bar for each phase."""
    with progress_bars(hidden, in_percent=True) as update:
        yield lambda phase, done, status: update(
            f"{label} {phase.name}", done, phase.length, status
        )


def print_run(run: "Run") -> None:
    """Prints a finished run's metrics, and where it is saved."""
    metrics = run.metrics

    def cell(phase: str, name: str) -> str:
        value = metrics[phase].get(name)
        bound = "at least " if name in run.at_least[phase] else ""
        return "undefined" if value is None else f"{bound}{value:.6g}"

    print_table(
        title_of(run.spec),
        ["metric", *metrics],
        ([name, *(cell(phase, name) for phase in metrics)] for name in metrics["eval"]),
    )
    print_lines([f"Saved in {run.folder}"])


def print_summary(summary: "Summary", out: Path) -> None:
    """Prints how many of a plan's runs were kept and failed, with the causes."""
    failures = summary.failures
    print_lines(
        [f"{out}: {summary.runs} runs, {summary.reused} kept from before, {len(failures)} failed"]
    )
    print_lines([f"  {name}: {why.splitlines()[0]}" for name, why in failures.items()])
    # The first traceback, or a simulator's last words, in full. Each failure.json has its own.
    detailed = [why for why in failures.values() if "\n" in why]
    print_lines([why.partition("\n")[2].rstrip() for why in detailed[:1]])
    if summary.left_out:
        print_lines(
            [f"  {summary.left_out} earlier runs are outside this grid; reports omit them."]
        )
    if summary.unrecorded:
        print_lines(
            [
                f"  {summary.unrecorded} kept runs have no recorded packets. --redo LABEL computes "
                "an agent's runs again."
            ]
        )
    if 0 < summary.of_releases < summary.runs:
        print_lines(
            [
                f"  {summary.of_releases} kept runs are from an earlier release, so reports show "
                "them apart. --redo LABEL computes an agent's runs again."
            ]
        )


def print_lines(lines: Sequence[str], most: int = 10) -> None:
    """Prints the first `most` lines, and counts the others."""
    for line in lines[:most]:
        console.print(line, soft_wrap=True)
    if len(lines) > most:
        console.print(f"  and {len(lines) - most} more")
