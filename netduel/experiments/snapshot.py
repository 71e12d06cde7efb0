"""The agents and the global random generators, to bytes and back."""

import io
import pickle
import random
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from netduel.experiments.player import Player
from netduel.external import module_state
from netduel.store.spec import RunSpec


def _dumps(value: Any) -> bytes:
    if not (torch := sys.modules.get("torch")):
        return pickle.dumps(value)
    packed = io.BytesIO()  # torch's pickle keeps tensors that share memory together
    torch.save(value, packed, pickle_protocol=pickle.DEFAULT_PROTOCOL)
    return packed.getvalue()


def _loads(packed: bytes) -> Any:
    if not packed.startswith(b"PK"):
        return pickle.loads(packed)
    import torch

    return torch.load(io.BytesIO(packed), weights_only=False)


def take(spec: RunSpec, players: Mapping[str, Player]) -> dict[str, Any]:
    """The agents, their modules' state and the generators, as bytes.

    It raises whatever pickle does for something that it cannot store.
    """
    parts = {}
    for part in spec.code:
        player, file = players.get(part), spec.user_file(part)
        folder = player and player.agent.run_info.folder
        own = (
            {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}
            if folder
            else {}
        )
        with module_state.importable(file):
            parts[part] = _dumps((player, module_state.of(file), own))
    torch = sys.modules.get("torch")
    generators = [random.getstate(), np.random.get_state()]  # noqa: NPY002
    if torch:
        generators.append(torch.get_rng_state())
        generators += [torch.cuda.get_rng_state_all()] if torch.cuda.is_initialized() else []
    return {"parts": parts, "generators": _dumps(generators)}


class Restored:
    """The agents of a snapshot. Call `finish` when the simulation has been brought back."""

    def __init__(self, spec: RunSpec, taken: Mapping[str, Any], files: Path) -> None:
        self.players: dict[str, Player] = {}
        self._spec, self._generators, self._states = spec, taken["generators"], {}
        for part, packed in taken["parts"].items():
            with module_state.importable(spec.user_file(part)):
                player, self._states[part], own = _loads(packed)
            if player:
                self.players[part] = player
                player.move_to(files / part, own)

    def finish(self) -> None:
        """Puts the modules' state and the global generators back as they were."""
        for part, state in self._states.items():
            module_state.restore(self._spec.user_file(part), state)
        plain, numpy, *of_torch = _loads(self._generators)
        random.setstate(plain)
        np.random.set_state(numpy)  # noqa: NPY002
        if of_torch:
            import torch

            torch.set_rng_state(of_torch[0])
            for states in of_torch[1:]:
                torch.cuda.set_rng_state_all(states)
