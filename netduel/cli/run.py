"""netduel run"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netduel.cli import options
from netduel.interface import ATTACKER, DEFAULT_CHECKPOINT_S, DEFAULT_TIMEOUT_S, DEFENDER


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
    init_from: Annotated[
        Path | None, Option(metavar="RUN", help="Start from the trained defender of this run.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUES",
            help="Draw a parameter anew for each training episode, from a list such as [1,2] or "
            "a range such as 20..60.",
        ),
    ] = None,
    vary_layout: Annotated[
        bool, Option("--vary-layout", help="Draw the nodes' layout anew for each training episode.")
    ] = False,
    episode_steps: Annotated[
        int | None, Option(help="Length of a training episode, in the scenario's time.")
    ] = None,
    tensorboard: Annotated[
        bool,
        Option("--tensorboard", help="Write live curves to the folder tensorboard beside --out."),
    ] = False,
    checkpoint_every: options.CheckpointEvery = DEFAULT_CHECKPOINT_S,
    pcap: options.Pcap = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT_S,
    gdb: options.Gdb = False,
) -> None:
    """Train an agent in a scenario, then evaluate it. The same command again continues it."""
    from netduel.cli.display import phase_bars, print_lines, print_run
    from netduel.experiments.execution import RunOptions, execute
    from netduel.experiments.monitor import require_tensorboard
    from netduel.experiments.plans.init_from import resolve_from, training_of
    from netduel.experiments.request import Request
    from netduel.experiments.resolver import Resolver
    from netduel.experiments.validation import parse_assignments
    from netduel.store.files import TENSORBOARD
    from netduel.store.record import read_run

    request = Request(
        {DEFENDER: agent, ATTACKER: attacker},
        parse_assignments(assignments or []),
        seed,
        steps,
        eval_steps,
        episode_steps=episode_steps,
        vary=parse_assignments(vary or [], "--vary"),
        vary_layout=vary_layout,
    )
    resolver = Resolver(scenario)
    if init_from:
        trained = training_of(source := read_run(init_from))
        spec = resolve_from(resolver, request, source).with_training(DEFENDER, trained)
    else:
        spec = resolver.resolve(request)
    resolver.unread.refuse()
    curves = out.resolve().with_name(TENSORBOARD) / out.resolve().name if tensorboard else None
    if curves:
        require_tensorboard()
        print_lines([f"To watch it: tensorboard --logdir {shlex.quote(str(curves.parent))}"])
    wrapper = options.gdb_command() if gdb else ()
    with phase_bars(spec.label, hidden=gdb) as progress:
        finished = execute(
            spec, out, progress, RunOptions(pcap, timeout, wrapper, checkpoint_every, curves)
        )
    print_run(finished)
