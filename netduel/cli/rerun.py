"""netduel rerun"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from netduel.cli import options
from netduel.cli.campaign import work_off


def rerun(
    source: Annotated[Path, Argument(help="The folder of a campaign or a study.")],
    out: options.Out,
    jobs: options.Jobs = None,
    slurm: options.Slurm = False,
    any_version: Annotated[
        bool, Option("--any-version", help="Go ahead under other package versions.")
    ] = False,
) -> None:
    """Compute a campaign afresh from the files that its folder keeps, and compare the metrics."""
    from netduel.cli.display import print_lines
    from netduel.experiments.campaign import rerun as kept
    from netduel.staging import refuse_occupied

    folders = kept.find_campaigns(source)
    refuse_occupied(out)  # reusing a run would compare it with itself
    for folder in [] if any_version else folders:
        kept.refuse_other_versions(folder)
    campaigns = {folder: kept.kept_campaign(folder) for folder in folders}
    agreed = True
    for folder, campaign in campaigns.items():
        again = out / folder.relative_to(source)
        agreed &= work_off(campaign, again, at_once=jobs, on_slurm=slurm)
        count, different = kept.compare(folder, again)
        print_lines([f"{count - len(different)} of {count} runs gave identical metrics."])
        print_lines([f"  {run}: {how}" for run, how in different.items()])
        agreed &= not different
    if not agreed:
        raise Exit(1)
