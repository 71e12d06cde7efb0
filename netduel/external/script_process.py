"""The start of a script's own process, which tells the agent's of each file that it uses."""

import dataclasses
import json
from pathlib import Path
from typing import NoReturn

from netduel.external.modules import prefer_copies
from netduel.external.usage import Usage, Use, watching
from netduel.ns3_scenarios.bindings.server import serve


def main(script: str, description: str, journal: str) -> NoReturn:
    """Serves the script's episodes.

    Each is a fork, and adds the files that it uses to the journal.
    """
    file = Path(journal).open("ab", buffering=0)  # noqa: SIM115 (the process never returns)

    def note(use: Use) -> None:
        file.write(json.dumps(dataclasses.asdict(use)).encode() + b"\n")

    usage = Usage([Path(script)], note)
    usage.add_file(Path(script))
    prefer_copies(Path(description))
    with watching(usage):
        serve(script, lambda path: path in usage.own_code)
