"""netduel rerun"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from netduel.cli import options
from netduel.cli.campaign import run_plans

if TYPE_CHECKING:
    from netduel.experiments.runner import Choices


def rerun(
    source: Annotated[
        Path, Argument(help="The folder of a campaign, a study or an entry of the benchmark.")
    ],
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
    from netduel.store.files import BENCH
    from netduel.store.staging import refuse_occupied

    source, out = source.absolute(), out.absolute()  # a rerun may change the working folder
    if (source / BENCH).exists() or source.name == BENCH:
        source = source.parent if source.is_file() else source
        refuse_occupied(out)
        raise Exit(0 if _entry_holds(source, out, Choices(jobs, slurm, is_rerun=True)) else 1)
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


def _entry_holds(source: Path, out: Path, choices: "Choices") -> bool:
    """Another group's entry comes from another machine, so other versions are no obstacle."""
    from netduel.cli.display import print_lines
    from netduel.experiments.plans import bench, bench_scores
    from netduel.experiments.plans.rerun import plan_rerun
    from netduel.store.files import folder_name

    entrant, tasks = bench.read_entry(source)
    verdicts = []
    for name, (task, claimed) in tasks.items():
        again = out / folder_name(name)
        plan = plan_rerun(source / folder_name(name), again)
        bench.refuse_other_task(entrant, name, task, plan)
        if not run_plans({again: plan}, choices):
            return False
        found = bench_scores.of_folder(task, plan, again, entrant.preview)[entrant.label]["score"]
        verdicts.append(bench_scores.verdict(claimed, found))
        said = f"The entry says {claimed['mean']:.6g}, and this machine gives {found['mean']:.6g}."
        print_lines([f"{name}{' (a preview)' * entrant.preview}: {verdicts[-1]}. {said}"])
    return "different" not in verdicts
