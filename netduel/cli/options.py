"""Options that several commands take."""

import shutil
from pathlib import Path
from typing import Annotated

from typer import Option

from netduel.interface import UserError

Out = Annotated[Path, Option(help="The folder to write. Nothing in it is overwritten.")]
Agent = Annotated[str | None, Option(help="The defender: a name, or file.py:Class.")]
Attacker = Annotated[str | None, Option(help="The attacker, where an agent can play it.")]
EvalSteps = Annotated[int | None, Option(help="Length of evaluation, in the scenario's time.")]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="A parameter, agent.SETTING, attacker.SETTING or ns3::Class::Attribute.",
    ),
]
MovedScenario = Annotated[str | None, Option(help="Where your own scenario lies now, if moved.")]
Pcap = Annotated[
    bool, Option("--pcap", help="Keep the frames, the flows, each packet's fate and the events.")
]
Timeout = Annotated[float, Option(min=0.1, help="Seconds that one step may take.")]
CheckpointEvery = Annotated[
    float, Option(min=0.1, metavar="SECONDS", help="The time between two checkpoints of the run.")
]
Jobs = Annotated[int | None, Option(min=1, help="Runs at once; one for each core unless given.")]
Slurm = Annotated[bool, Option("--slurm", help="Run as Slurm job arrays.")]
Redo = Annotated[
    list[str] | None,
    Option(metavar="LABEL", help="Set this agent's old runs aside and compute them again."),
]
Gdb = Annotated[bool, Option("--gdb", help="Start each episode in gdb, with no time limit.")]


def gdb_command() -> list[str]:
    """The start of the command that runs a simulator in gdb."""
    if not shutil.which("gdb"):
        raise UserError("--gdb needs gdb, which is not installed.")
    return ["gdb", "-q", "-ex", "set follow-fork-mode child", "--args"]
