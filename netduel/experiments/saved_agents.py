"""What an agent has learned, to and from its file. torch is imported only if there is any.

The file holds only tensors and plain values, so that loading it runs no code.
"""

import io
import pickle
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from netduel.interface import UserError
from netduel.py_agents.agent import Agent
from netduel.store.digests import digest_of

_PLAIN = (type(None), bool, int, float, str, bytes)
_KIND = "netduel.kind"
"""Marks a dict that stands for a container which torch would not load."""


class Unsaveable(UserError):
    """An agent's `state_dict` holds something that its file cannot."""

    pass


def pack(agent: Agent) -> bytes | None:
    """The content of the agent's file, or None if it has nothing to save."""
    if not isinstance(state := agent.state_dict(), Mapping):
        raise Unsaveable(f"state_dict() must return a dict, not {state!r:.60}.")
    if not state:
        return None
    import torch

    packed = io.BytesIO()  # torch reports a full disk as an error of its own
    torch.save(_plain(state, ""), packed)
    return packed.getvalue()


def _plain(value: Any, where: str) -> Any:
    import torch

    if type(value) in _PLAIN:
        return value
    if isinstance(value, torch.Tensor):
        return value.detach().cpu()
    if isinstance(value, np.generic) and type(value.item()) in _PLAIN:
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        return torch.tensor(value.copy())
    if isinstance(value, Mapping):
        return {_plain(k, where): _plain(v, f"{where}[{k!r:.40}]") for k, v in value.items()}
    if isinstance(value, (list, tuple, deque, set, frozenset)):
        items = [_plain(item, f"{where}[{place}]") for place, item in enumerate(value)]
        if isinstance(value, (list, tuple)):
            return items if isinstance(value, list) else tuple(items)
        kind = "deque" if isinstance(value, deque) else type(value).__name__
        return {_KIND: kind, "items": items, "maxlen": getattr(value, "maxlen", None)}
    raise Unsaveable(
        f"state_dict(){where} holds a {type(value).__name__}, which cannot be saved. Use tensors, "
        "arrays of numbers, plain values, and dicts, lists, tuples, sets and deques of them."
    )


def _rebuilt(value: Any) -> Any:
    if isinstance(value, dict) and _KIND in value:
        items, kind = map(_rebuilt, value["items"]), value[_KIND]
        return (
            deque(items, value["maxlen"])
            if kind == "deque"
            else (frozenset if kind == "frozenset" else set)(items)
        )
    if isinstance(value, dict):
        return {key: _rebuilt(item) for key, item in value.items()}
    return type(value)(map(_rebuilt, value)) if type(value) in (list, tuple) else value


def broken_weights(state: Any, where: str = "") -> Iterator[str]:
    """The keys of tensors that are not finite, and of arrays that hold NaN.

    An array may hold infinity, since tables of values often start there.
    """
    if isinstance(state, Mapping):
        for key, item in state.items():
            yield from broken_weights(item, f"{where}[{key!r:.40}]")
    elif isinstance(state, (list, tuple)):
        for place, item in enumerate(state):
            if type(item) not in _PLAIN:
                yield from broken_weights(item, f"{where}[{place}]")
    elif isinstance(state, np.ndarray) and state.dtype.kind == "f":
        yield from [where] if np.isnan(state).any() else []
    elif hasattr(state, "isfinite") and not state.isfinite().all():
        yield where


def restore(agent: Agent, path: Path, digest: str | None = None) -> None:
    """Loads a saved agent's file into `agent`. The file must still have this `digest`."""
    import torch

    if digest and digest_of(path) != digest:
        raise UserError(f"{path} changed after the command had started. Run it again.")
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError):
        raise UserError(
            f"{path} is damaged, or holds more than tensors and plain values."
        ) from None
    try:
        agent.load_state_dict(_rebuilt(state))
    except (RuntimeError, KeyError) as error:
        reason = " ".join(str(error).split())[:200]
        raise UserError(f"{path} does not fit this agent: {reason}") from None
