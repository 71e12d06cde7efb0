"""The agent's side of a script on ns-3's Python bindings (see bindings/server.py)."""

import copy
import dataclasses
import json
import os
import sys
import tempfile
from pathlib import Path

from netduel.external.usage import Usage, Use
from netduel.interface import Phase
from netduel.ns3_scenarios.runtime.actions import random_action
from netduel.ns3_scenarios.runtime.program_simulation import ProgramSimulation
from netduel.ns3_scenarios.runtime.scenario import Scenario
from netduel.ns3_scenarios.runtime.simulation import Options, Step
from netduel.settings import Settings

REHEARSAL_LENGTH = 2
# Not -m, under which a file in the current folder could stand in for a library.
_START = """import sys; del sys.path[0]
from netduel.external.script_process import main; main(*sys.argv[1:])"""


class ScriptSimulation(ProgramSimulation):
    """Rehearses whenever the script's process is new, and sends the parameters with their types."""

    def __init__(
        self, kind: type[Scenario], script: Path, options: Options, description: Path, usage: Usage
    ) -> None:
        self._usage, self._journal = usage, tempfile.TemporaryFile()  # noqa: SIM115
        journal = f"/proc/{os.getpid()}/fd/{self._journal.fileno()}"  # no name that a kill leaves
        arguments = [str(script), str(description), journal]
        super().__init__(kind, [sys.executable, "-u", "-c", _START, *arguments], options)

    def reset(
        self, params: Settings, seed: int, phase: Phase, episode: int = 0, length: int | None = None
    ) -> Step:
        if not (self.simulator.is_loaded or self.simulator.is_wrapped):
            self._rehearse(params, phase)
        step = super().reset(params, seed, phase, episode, length)
        self._read_journal()
        return step

    def close(self) -> None:
        super().close()
        self._read_journal()

    def _read_journal(self) -> None:
        for line in self._journal:
            self._usage.add(Use(**json.loads(line)))

    def _settings(self, seed: int, phase: Phase, episode: int, length: int) -> dict[str, object]:
        attributes = [*self._options.attributes]
        sent = {"params": self.scenario.program_settings(), "attributes": attributes}
        text = json.dumps(sent, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
        return super()._settings(seed, phase, episode, length) | {"episode.json": text}

    def _rehearse(self, params: Settings, phase: Phase) -> None:
        """Its streams and actions are the same in every run, and its results are dropped."""
        self.scenario = self._kind(params)
        self.roles = self.scenario.roles()
        roles = copy.deepcopy(self.roles)
        for role in roles.values():
            role.action_space.seed(0)
        length = min(REHEARSAL_LENGTH, phase.longest_episode)
        short = dataclasses.replace(phase, length=length, streams="rehearsal")
        with tempfile.TemporaryDirectory() as scratch:
            changes = {
                "episode.rehearsal": True,
                "episode.output": self._options.output and Path(scratch, "rehearsal"),
            }
            step = self._start(self._settings(0, short, 0, length) | changes)
            while step.totals is None:
                asks = step.asks.items()
                step = self.step({name: random_action(roles[name], ask) for name, ask in asks})
