"""The data in a user's modules and classes, which pickling an agent leaves out."""

import collections
import contextlib
import pickle
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from netduel.external.modules import modules_of
from netduel.py_agents.agent import Agent

_DATA = (dict, list, set, collections.deque, int, float, np.ndarray, np.number)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


@contextlib.contextmanager
def importable(file: Path | None) -> Iterator[None]:
    """Lets pickle find this file's classes, even if another file's modules have their names."""
    own = modules_of(file)
    others = {name: sys.modules[name] for name in own.keys() & sys.modules.keys()}
    sys.modules.update(own)
    try:
        yield
    finally:
        for name in own:
            del sys.modules[name]
        sys.modules.update(others)


def _holders(file: Path | None) -> dict[str, Any]:
    holders: dict[str, Any] = {}
    for name, module in modules_of(file).items():
        holders[name] = module
        for key, value in vars(module).items():
            if isinstance(value, type) and issubclass(value, Agent) and value.__module__ == name:
                holders[f"{name}:{key}"] = value
    return holders


def of(file: Path | None) -> dict[tuple[str, str], Any]:
    """The data in the modules and the agents' classes of a user's file."""
    kinds: tuple[type, ...] = (*_DATA, *_GENERATORS)
    if torch := sys.modules.get("torch"):
        kinds += (torch.Tensor, torch.nn.Module, torch.optim.Optimizer, torch.Generator)
    state = {}
    for holder, owner in _holders(file).items():
        for name, value in vars(owner).items():
            if isinstance(value, kinds) and not name.startswith("__"):
                with contextlib.suppress(Exception):  # such as a table of lambdas, which is code
                    pickle.dumps(value)
                    state[holder, name] = value
    return state


def restore(file: Path | None, state: dict[tuple[str, str], Any]) -> None:
    """Puts back the data that `of` has given."""
    holders = _holders(file)
    for (holder, name), value in state.items():
        setattr(holders[holder], name, value)
