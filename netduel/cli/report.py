"""netduel report"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def report(
    folders: Annotated[list[Path], Argument(help="Runs, campaigns, or folders that hold them.")],
    out: Annotated[Path | None, Option(help="By default, the first folder.")] = None,
    baselines: Annotated[
        bool, Option("--baselines", help="Add the published runs with equal settings and seeds.")
    ] = False,
) -> None:
    """Write report.html, with each figure as PDF and PNG and each table as CSV and LaTeX."""
    from netduel.analysis.report import sections_for, write_report
    from netduel.analysis.runs import collect
    from netduel.analysis.stats import ONE_SEED
    from netduel.analysis.tables import as_text
    from netduel.cli.display import print_lines, print_table, progress_bars

    sections = sections_for(collect(folders, baselines))
    with progress_bars() as update:
        page = write_report(sections, out or folders[0], update)
    for section in sections[:-1]:
        table = section.tables[0].frame
        if len(table) <= 40:
            rows = [[cell.removesuffix(ONE_SEED) for cell in row] for row in as_text(table)]
            note = (
                ONE_SEED
                if any(cell.endswith(ONE_SEED) for row in as_text(table) for cell in row)
                else ""
            )
            print_table(section.title + note, table.columns, rows)
    left_out = next(table.frame for table in sections[-1].tables if table.name == "left-out")
    print_lines([f"Left out {folder}: {why}" for folder, why in left_out.to_numpy()])
    print_lines([f"Wrote {page}, with its figures and tables beside it."])
