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
    from netduel.experiments.execution import execute
    from netduel.experiments.request import Request
    from netduel.experiments.resolver import resolve
    from netduel.experiments.validation import parse_assignments
    from netduel.ns3_scenarios.runtime.simulation import Options

    values = parse_assignments(assignments or [])
    agents = {DEFENDER: agent, ATTACKER: attacker}
    spec = resolve(scenario, Request(agents, values, seed, steps, eval_steps))
    how = Options(pcap=pcap, timeout_s=timeout, wrapper=options.gdb_command() if gdb else ())
    with phase_bars(spec.label, hidden=gdb) as progress:
        finished = execute(spec, out, progress, how)
    print_run(finished)
