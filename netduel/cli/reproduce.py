"""netduel reproduce"""

from typing import Annotated

from typer import Argument, Exit, Option

from netduel import registry
from netduel.cli import options
from netduel.cli.campaign import work_off


def reproduce(
    name: Annotated[str, Argument(metavar="STUDY", help="See 'netduel list'.")],
    out: options.Out,
    quick: Annotated[bool, Option("--quick", help="A preview of a few minutes.")] = False,
    jobs: options.Jobs = None,
    slurm: options.Slurm = False,
    redo: options.Redo = None,
) -> None:
    """Run a paper's campaigns and judge its claims. The same command again resumes."""
    from netduel.cli.display import print_lines, print_table, progress_bars
    from netduel.studies import reproduction

    study = registry.study(name)
    campaigns = reproduction.prepare(name, out, quick, redo or [])
    succeeded = True
    for part, campaign in campaigns.items():
        again = [label for label in redo or [] if label in campaign.file.labels]
        succeeded &= work_off(campaign, out / part, at_once=jobs, on_slurm=slurm, redo=again)
    with progress_bars() as update:
        claims, page = reproduction.conclude(study, out, list(campaigns), quick, update)
    shown = reproduction.claims_table(claims)[["id", "paper", "measured", "verdict"]]
    print_table("Claims" + (" (a preview)" if quick else ""), shown.columns, shown.to_numpy())
    print_lines([f"Wrote {page}"])
    if not succeeded:
        raise Exit(1)
