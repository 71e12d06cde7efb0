"""netduel dataset"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netduel.cli import options
from netduel.interface import DEFAULT_TIMEOUT_S


def dataset(
    runs: Annotated[list[Path], Argument(help="Folders of runs or of campaigns.")],
    out: options.Out,
    transitions: Annotated[
        bool, Option("--transitions", help="Also write every decision, for offline learning.")
    ] = False,
    csv: Annotated[
        bool, Option("--csv", help="Also write the features and the labels as CSV.")
    ] = False,
    phase: Annotated[
        list[str] | None,
        Option(help="A phase to take, such as train. By default, the evaluations."),
    ] = None,
    scenario: options.MovedScenario = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT_S,
) -> None:
    """Turn runs into a labelled data set, split by seed, for detectors or for offline learning."""
    from netduel.cli.display import print_lines, print_table, progress_bars
    from netduel.experiments.dataset import DatasetRequest, make_dataset

    request = DatasetRequest(runs, phase or (), transitions, csv, scenario, jobs, timeout)
    with progress_bars() as progress:
        made = make_dataset(request, out, progress)
    counts = made["classes"] | {k: made["rows"][k] for k in made["observation_shapes"]}
    rows = ([name, *(f"{n:,}" for n in own.values())] for name, own in counts.items())
    print_table(f"Rows from {made['scenario']}", ["", *made["seeds"]], rows)
    print_lines(made["notes"])
    print_lines([f"Wrote {out}. Its README.md describes the columns."])
