"""netduel rerun"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from netduel.cli import options
from netduel.cli.campaign import run_plans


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
    from netduel.experiments.plans import rerun as kept
    from netduel.experiments.runner import Choices
    from netduel.store.staging import refuse_occupied

    source, out = source.absolute(), out.absolute()  # a rerun may change the working folder
    folders = kept.find_campaigns(source)
    refuse_occupied(out)  # reusing a run would compare it with itself
    for folder in [] if any_version else folders:
        kept.refuse_other_versions(folder)
    agreed = True
    for folder in folders:
        again = out / folder.relative_to(source)
        agreed &= run_plans(
            {again: kept.plan_rerun(folder, again)}, Choices(jobs, slurm, is_rerun=True)
        )
        count, different, changed = kept.compare(folder, again)
        print_lines([f"{count - len(different)} of {count} runs gave identical metrics."])
        print_lines([f"  {run}: {how}" for run, how in different.items()])
        print_lines([f"  {name} is not what the stored runs used." for name in changed])
        agreed &= not different
    if not agreed:
        raise Exit(1)
