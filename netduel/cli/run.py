"""netduel run"""

from typing import Annotated

from typer import Argument, Option

from netduel.cli import options
from netduel.interface import ATTACKER, DEFAULT_TIMEOUT_S, DEFENDER


def run(
    scenario: Annotated[
        str, Argument(help="A name from 'netduel list', ./FOLDER or file.py:NAME.")
    ],
    out: options.Out,
    agent: options.Agent = None,
    attacker: options.Attacker = None,
    seed: Annotated[int, Option(help="Fixes the world and the agents' draws.")] = 1,
    steps: Annotated[int | None, Option(help="Length of training, in the scenario's time.")] = None,
    eval_steps: options.EvalSteps = None,
    assignments: options.Set = None,
    pcap: options.Pcap = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT_S,
    gdb: options.Gdb = False,
) -> None:
    """Train an agent in a scenario, then evaluate it."""
    from netduel.cli.display import phase_bars, print_run
    from netduel.experiments.config import configure
    from netduel.experiments.run import execute
    from netduel.experiments.validation import parse_assignments

    values = parse_assignments(assignments or [])
    agents = {DEFENDER: agent, ATTACKER: attacker}
    config = configure(scenario, agents, values, seed, steps, eval_steps)
    wrapper = options.gdb_command() if gdb else ()
    with phase_bars(config.agents[DEFENDER].label, hidden=gdb) as progress:
        record = execute(config, out, progress, pcap=pcap, timeout_s=timeout, wrapper=wrapper)
    print_run(record, out)
