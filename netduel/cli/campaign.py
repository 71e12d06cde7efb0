"""netduel campaign"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit

from netduel.cli import options

if TYPE_CHECKING:
    from netduel.experiments.campaign.runner import Campaign
    from netduel.experiments.duel.runner import Duel


def campaign(
    file: Annotated[Path, Argument(help="A TOML grid of runs.")],
    out: options.Out,
    jobs: options.Jobs = None,
    slurm: options.Slurm = False,
    redo: options.Redo = None,
) -> None:
    """Run a grid of agents, seeds and parameters. The same command again resumes it."""
    from netduel.experiments.campaign.file import read_text
    from netduel.experiments.campaign.inputs import beside
    from netduel.experiments.campaign.runner import Campaign

    checked = Campaign(read_text(file), beside(file))
    if not work_off(checked, out, at_once=jobs, on_slurm=slurm, redo=redo or []):
        raise Exit(1)


def work_off(checked: "Campaign | Duel", out: Path, **choices: Any) -> bool:
    """Runs a campaign with progress bars and prints how it went. False if a run failed."""
    from netduel.cli.display import print_lines, progress_bars

    with progress_bars() as update:
        summary = checked.run(
            out, lambda stage, *counts: update(f"{out.name} {stage}", *counts), **choices
        )
    failed = len(summary.failures)
    print_lines([f"{out}: {summary.runs} runs, {summary.reused} kept from before, {failed} failed"])
    print_lines([f"  {name}: {why.splitlines()[0]}" for name, why in summary.failures.items()])
    # The first traceback, or a simulator's last words, in full. Each failure.json has its own.
    detailed = [why for why in summary.failures.values() if "\n" in why]
    print_lines([why.partition("\n")[2].rstrip() for why in detailed[:1]])
    if summary.left_out:
        print_lines(
            [f"  {summary.left_out} earlier runs are outside this grid; reports omit them."]
        )
    return not failed
