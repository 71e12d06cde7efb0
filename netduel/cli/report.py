"""netduel report"""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from netduel.interface import UserError

if TYPE_CHECKING:
    from netduel.analysis.report.options import ReportOptions
    from netduel.store.record import Run

MOST_PRINTED_ROWS = 40


def _names(help: str) -> Any:
    return Option(metavar="A,B", help=help)


def report(
    folders: Annotated[list[Path], Argument(help="Runs, campaigns, or folders that hold them.")],
    out: Annotated[
        Path | None, Option(help="Where to write. By default, the first folder.")
    ] = None,
    baselines: Annotated[
        bool, Option("--baselines", help="Add the published runs with equal settings and seeds.")
    ] = False,
    metrics: Annotated[
        list[str] | None, _names("The metrics to show, in place of the usual ones.")
    ] = None,
    curves: Annotated[
        list[str] | None, _names("The series to draw, such as defender.loss.")
    ] = None,
    label: Annotated[
        list[str] | None,
        Option(metavar="NAME=TEXT", help="What to call an agent, a metric or a parameter."),
    ] = None,
    order: Annotated[list[str] | None, _names("The agents that come first.")] = None,
    smooth: Annotated[
        float | None, Option(min=0, help="The curves' moving mean, in the scenario's time.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="AGENT", help="Compare every other agent with this one.")
    ] = None,
) -> None:
    """Write report.html, with each figure as PDF and PNG and each table as CSV and LaTeX."""
    from netduel.analysis.report.options import ReportOptions
    from netduel.analysis.report.page import write_report
    from netduel.analysis.report.results import sections_for
    from netduel.analysis.runs import collect
    from netduel.analysis.stats import ONE_SEED
    from netduel.cli.display import print_frame, print_lines, progress_bars
    from netduel.experiments.display import show_as_today
    from netduel.experiments.validation import validate

    lists = {"metrics": metrics, "curves": curves, "order": order}
    given = {name: ",".join(own or []) for name, own in lists.items()}
    chosen = given | {"labels": _labels(label or []), "smooth": smooth, "against": against}
    found = collect(folders, baselines)
    show_as_today(found.runs)
    options = _from_campaigns(found.runs).overridden_by(validate(ReportOptions, chosen, "option"))
    sections = sections_for(found, options=options)
    words = ["netduel", "report", *map(str, folders), *["--baselines"] * baselines]
    sections[-1].commands.append(f"{shlex.join(words)} {options.as_arguments()}".strip())
    with progress_bars() as update:
        page = write_report(sections, out or folders[0], update)
    for section in sections[:-1]:
        if len(table := section.tables[0].for_people) <= MOST_PRINTED_ROWS:
            print_frame(section.title + ONE_SEED * int(table.Runs.max() == 1), table)
    left_out = next(table.frame for table in sections[-1].tables if table.name == "left-out")
    print_lines([f"Left out {folder}: {why}" for folder, why in left_out.to_numpy()])
    print_lines([f"Wrote {page}, with its figures and tables beside it."])


def _labels(assignments: Sequence[str]) -> dict[str, str]:
    labels = {}
    for assignment in assignments:
        # The name of a variant, such as `dqn (hidden=8)`, holds an equals sign itself.
        if not (parts := re.fullmatch(r"(?s)([^=(]+\(.*?\)\s*|[^=]+)=\s*(\S.*)", assignment)):
            raise UserError(f"--label takes NAME=TEXT, not '{assignment}'.")
        labels[parts[1].strip()] = parts[2].strip()
    return labels


def _from_campaigns(runs: "Sequence[Run]") -> "ReportOptions":
    """The [report] tables of the runs' campaigns. The first campaign's choices win."""
    from netduel.analysis.report.options import ReportOptions
    from netduel.experiments.plans.campaign_file import read_text, report_table
    from netduel.store.files import CAMPAIGN_FILE

    options, present = ReportOptions(), {run.spec.label for run in runs}
    for folder in reversed(dict.fromkeys(run.campaign_folder for run in runs)):
        if folder and (folder / CAMPAIGN_FILE).is_file():
            options = options.overridden_by(
                report_table(read_text(folder / CAMPAIGN_FILE), present)
            )
    return options
