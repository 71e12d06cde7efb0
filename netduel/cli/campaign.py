"""netduel campaign"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from netduel.cli import options

if TYPE_CHECKING:
    from netduel.experiments.jobs import Plan
    from netduel.experiments.runner import Choices


def campaign(
    file: Annotated[Path, Argument(help="A TOML grid of runs.")],
    out: options.Out,
    jobs: options.Jobs = None,
    slurm: options.Slurm = False,
    redo: options.Redo = None,
) -> None:
    """Run a grid of agents, seeds and parameters. The same command again resumes it."""
    from netduel.experiments.plans.campaign import Campaign
    from netduel.experiments.plans.campaign_file import read_text
    from netduel.experiments.runner import Choices
    from netduel.external.paths import beside

    plan = Campaign(read_text(file), beside(file))
    if not run_plans({out: plan}, Choices(jobs, slurm, redo or ())):
        raise Exit(1)


def run_plans(plans: "Mapping[Path, Plan]", choices: "Choices") -> bool:
    """Runs each plan in its folder, and says how it went. False if a run failed."""
    from netduel.cli.display import print_summary, progress_bars
    from netduel.experiments.runner import check_redo, run_plan

    check_redo(choices.redo, plans.values())
    succeeded = True
    for out, plan in plans.items():
        with progress_bars(prefix=f"{out.name} ") as update:
            summary = run_plan(plan, out, choices, update)
        print_summary(summary, out)
        succeeded &= not summary.failures
    return succeeded
