"""The agent's side of a script on ns-3's Python bindings (see bindings/server.py)."""

import copy
import dataclasses
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from netduel.interface import Ask, Role
from netduel.ns3_scenarios.scenario import Phase
from netduel.ns3_scenarios.simulation import Simulation, Step
from netduel.settings import Settings

REHEARSAL_LENGTH = 2


class ScriptSimulation(Simulation):
    """Rehearses whenever the script's process is new, and sends the parameters with their types."""

    def reset(self, params: Settings, seed: int, phase: Phase, episode: int = 0) -> Step:
        if not (self.simulator.is_loaded or self.simulator.is_wrapped):
            self._rehearse(params, phase)
        return super().reset(params, seed, phase, episode)

    def _settings(self, seed: int, phase: Phase, episode: int) -> dict[str, object]:
        sent = {"params": self.scenario.program_settings(), "attributes": [*self._attributes]}
        text = json.dumps(sent, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
        return super()._settings(seed, phase, episode) | {"episode.json": text}

    def _rehearse(self, params: Settings, phase: Phase) -> None:
        """Its streams and actions are the same in every run, and its results are dropped."""
        self.scenario = self._kind(params)
        self.roles = self.scenario.roles()
        roles = copy.deepcopy(self.roles)
        for role in roles.values():
            role.action_space.seed(0)
        length = min(REHEARSAL_LENGTH, phase.episodes()[0])
        short = dataclasses.replace(phase, length=length, streams="rehearsal")
        with tempfile.TemporaryDirectory() as scratch:
            changes = {
                "episode.rehearsal": True,
                "episode.output": self._output and Path(scratch, "rehearsal"),
            }
            step = self._start(self._settings(0, short, 0) | changes)
            while step.totals is None:
                step = self.step({name: _any(roles[name], ask) for name, ask in step.asks.items()})


def _any(role: Role, ask: Ask) -> Any:
    space = role.action_space
    if ask.mask is not None and isinstance(space, spaces.Discrete):
        return np.array([space.sample(allowed.astype(np.int8)) for allowed in ask.mask])
    return np.array([space.sample() for _ in range(role.nodes)])
