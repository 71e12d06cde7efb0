"""netduel duel"""

from typing import Annotated

from typer import Argument, Exit, Option

from netduel.cli import options
from netduel.cli.campaign import run_plans

Names = list[str] | None


def duel(
    scenario: Annotated[str, Argument(help="A scenario in which an agent can attack.")],
    out: options.Out,
    quick: Annotated[bool, Option("--quick", help="A preview of a few minutes.")] = False,
    agent: Annotated[Names, Option(help="A defender: [LABEL=]name or file.py:Class.")] = None,
    attacker: Annotated[Names, Option(help="An attacker. At least one must learn.")] = None,
    scripted: Annotated[Names, Option(help="An attacker that defenders train against.")] = None,
    seeds: Annotated[int | None, Option(help="The number of seeds, which count from 1.")] = None,
    steps: Annotated[int | None, Option(help="Length of a defender's training.")] = None,
    attack_steps: Annotated[int | None, Option(help="Length of an attacker's training.")] = None,
    match_steps: Annotated[int | None, Option(help="Length of a cross-play match.")] = None,
    eval_steps: Annotated[int | None, Option(help="Length of a final, for the table.")] = None,
    values: options.Set = None,
    jobs: options.Jobs = None,
    slurm: options.Slurm = False,
    redo: options.Redo = None,
) -> None:
    """Find how much of each defence survives an attacker that learns. The same command resumes."""
    from netduel.analysis.report.duel import DuelReport
    from netduel.analysis.report.page import write_report
    from netduel.analysis.report.provenance import provenance
    from netduel.analysis.runs import collect
    from netduel.cli.display import print_frame, print_lines, progress_bars
    from netduel.experiments.plans.duel import Duel
    from netduel.experiments.plans.duel_file import compose
    from netduel.experiments.runner import Choices, finished_in
    from netduel.experiments.validation import parse_assignments
    from netduel.external.paths import from_here
    from netduel.store.files import DUEL
    from netduel.store.staging import write_json
    from netduel.studies.catalogue import duels

    text = compose(
        scenario,
        duels(),
        quick,
        parse_assignments(values or []),
        agents=agent,
        attackers=attacker,
        scripted=scripted,
        seeds=seeds,
        steps=steps,
        attack_steps=attack_steps,
        match_steps=match_steps,
        eval_steps=eval_steps,
    )
    plan = Duel(text, from_here)
    if not run_plans({out: plan}, Choices(jobs, slurm, redo or ())):
        raise Exit(1)
    results = plan.results(finished_in(out))
    write_json(out / DUEL, results)
    parts = [DuelReport(results).section(), provenance(collect([out]).runs, {})]
    with progress_bars() as update:
        page = write_report(parts, out, update, f"Duel in {results['scenario']['name']}")
    known = results["reference"]
    title = results["score"]["label"] + (" (a preview)" if quick else "")
    title += f"; {known['name']} is {known['value']:.3g}" if known else ""
    shown = ["Defender", "Deployed", "Worst, frozen", "Worst, online", "Lead", "Verdict"]
    print_frame(title, parts[0].tables[0].for_people[shown])
    print_lines([f"Wrote {page} and {out / DUEL}"])
