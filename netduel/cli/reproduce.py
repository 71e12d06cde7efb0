"""netduel reproduce"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from netduel.cli import options
from netduel.cli.campaign import run_plans


def reproduce(
    name: Annotated[str, Argument(metavar="STUDY", help="A study's name from 'netduel list'.")],
    out: options.Out,
    quick: Annotated[bool, Option("--quick", help="A preview of a few minutes.")] = False,
    data: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Measured data, for a study that has such a part."),
    ] = None,
    jobs: options.Jobs = None,
    slurm: options.Slurm = False,
    redo: options.Redo = None,
) -> None:
    """Run a paper's campaigns and judge its claims. The same command again resumes."""
    from netduel.cli.display import print_lines, print_table, progress_bars
    from netduel.experiments.runner import Choices, check_redo
    from netduel.store.study_folder import claim_for_study
    from netduel.studies import catalogue, reproduction

    study, campaigns = catalogue.study(name), reproduction.campaigns_of(name, quick, data)
    check_redo(redo or (), campaigns.values())
    claim_for_study(out, name, quick)
    plans = {out / part: campaign for part, campaign in campaigns.items()}
    succeeded = run_plans(plans, Choices(jobs, slurm, redo or ()))
    with progress_bars() as update:
        claims, page = reproduction.conclude(study, out, list(campaigns), quick, update)
    shown = reproduction.claims_table(claims)[["id", "paper", "measured", "verdict"]]
    print_table("Claims" + (" (a preview)" if quick else ""), shown.columns, shown.to_numpy())
    print_lines([*reproduction.skipped(study, campaigns), f"Wrote {page}"])
    if not succeeded:
        raise Exit(1)
