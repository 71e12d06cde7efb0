"""netduel evaluate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netduel.cli import options
from netduel.interface import ATTACKER, DEFAULT_TIMEOUT_S, DEFENDER


def evaluate(
    run: Annotated[Path, Argument(help="A run folder.")],
    out: options.Out,
    agent: options.Agent = None,
    attacker: options.Attacker = None,
    scenario: options.MovedScenario = None,
    seed: Annotated[int | None, Option(help="The world's seed. By default, the run's.")] = None,
    eval_steps: options.EvalSteps = None,
    assignments: options.Set = None,
    pcap: options.Pcap = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT_S,
) -> None:
    """Evaluate a saved run's trained agent, in the same world or in another."""
    from netduel.cli.display import phase_bars, print_run
    from netduel.experiments.execution import RunOptions, execute
    from netduel.experiments.plans.evaluation import plan_evaluation
    from netduel.experiments.validation import parse_assignments
    from netduel.store.record import read_run

    values = parse_assignments(assignments or [])
    agents = {DEFENDER: agent, ATTACKER: attacker}
    spec = plan_evaluation(read_run(run), agents, values, seed, eval_steps, scenario)
    with phase_bars(spec.label) as progress:
        finished = execute(spec, out, progress, RunOptions(pcap, timeout))
    print_run(finished)
