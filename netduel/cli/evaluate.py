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
    scenario: Annotated[str | None, Option(help="Where your own scenario lies now.")] = None,
    seed: Annotated[int | None, Option(help="The run's own, unless given.")] = None,
    eval_steps: options.EvalSteps = None,
    assignments: options.Set = None,
    pcap: options.Pcap = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT_S,
) -> None:
    """Evaluate a saved run's trained agent, in the same world or in another."""
    from netduel.cli.display import phase_bars, print_run
    from netduel.experiments.evaluation import plan_evaluation
    from netduel.experiments.run import execute
    from netduel.experiments.validation import parse_assignments

    values = parse_assignments(assignments or [])
    agents = {DEFENDER: agent, ATTACKER: attacker}
    config, saved = plan_evaluation(run, agents, values, seed, eval_steps, scenario)
    with phase_bars(config.agents[DEFENDER].label) as progress:
        record = execute(config, out, progress, pcap=pcap, timeout_s=timeout, **saved)
    print_run(record, out)
