"""netduel bench"""

import dataclasses
from typing import Annotated

from typer import Argument, Exit, Option

from netduel.cli import options
from netduel.cli.campaign import run_plans


def bench(
    scenario: Annotated[str, Argument(help="The name or path of a scenario that has tasks.")],
    agent: Annotated[str, Option(help="The defender: a name, or file.py:Class.")],
    out: options.Out,
    quick: Annotated[bool, Option("--quick", help="A preview, which is never ranked.")] = False,
    task: Annotated[
        list[str] | None, Option(help="Run only this task. It can be repeated.")
    ] = None,
    name: Annotated[str | None, Option(help="What to call the defender in the tables.")] = None,
    values: Annotated[
        list[str] | None, Option("--set", metavar="agent.NAME=VALUE", help="A defender's setting.")
    ] = None,
    jobs: options.Jobs = None,
    slurm: options.Slurm = False,
    redo: options.Redo = None,
) -> None:
    """Score a defender on the scenario's fixed tasks. The same command again resumes."""
    from netduel.analysis.report.leaderboard import task_table
    from netduel.analysis.report.page import write_report
    from netduel.analysis.report.parts import Section
    from netduel.analysis.report.provenance import provenance
    from netduel.analysis.runs import collect
    from netduel.cli.display import print_frame, print_lines
    from netduel.experiments.plans import bench as plans
    from netduel.experiments.plans import bench_scores
    from netduel.experiments.runner import Choices
    from netduel.experiments.validation import parse_assignments
    from netduel.store import bench_folder
    from netduel.store.files import BENCH, folder_name
    from netduel.studies.leaderboard import published_scores

    entrant, every = plans.enter(scenario, agent, name, parse_assignments(values or []), quick)
    request = dataclasses.asdict(entrant)
    earlier = [own for own in bench_folder.scored_before(out, request) if own in every]
    tasks = plans.chosen(every, [*task, *earlier] if task else [])
    folders = {own: out / folder_name(own) for own in tasks}
    work = {folders[own]: plans.plan_of(entrant, tasks[own]) for own in tasks}
    bench_folder.claim_for_bench(out, request)
    if not run_plans(work, Choices(jobs, slurm, redo or ())):
        raise Exit(1)

    entries, sections = {}, []
    for title, own in tasks.items():
        scores = bench_scores.of_folder(own, work[folders[title]], folders[title], quick)
        ours = scores.pop(entrant.label)
        entries[title] = {"task": dataclasses.asdict(own), **ours}
        others = published_scores(scenario, own) or scores
        rows = [ours | {"title": f"{ours['title']} (this entry)"}, *others.values()]
        heading = f"{title}, version {own.version}"
        sections.append(Section(heading, [own.asks], [task_table(title, rows)]))
    bench_folder.write_bench(out, request, entries)
    origin = provenance(collect([*work]).runs, {})
    page = write_report([*sections, origin], out, title=f"{entrant.label} in {scenario}")
    for section in sections:
        print_frame(f"{section.title}: {section.notes[0]}", section.tables[0].for_people)
    print_lines([f"Wrote {page} and {out / BENCH}"])
