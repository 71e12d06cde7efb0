"""What an agent has learned, to and from its file. torch is imported only if there is any."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from netduel.interface import UserError
from netduel.py_agents.agent import Agent


def save(path: Path, state: dict[str, Any]) -> None:
    import torch

    packed = io.BytesIO()  # torch reports a full disk as an error of its own
    torch.save(_as_tensors(state), packed)
    path.write_bytes(packed.getbuffer())


def _as_tensors(value: Any) -> Any:
    """NumPy's own types would be saved, but never load with weights_only."""
    import torch

    if isinstance(value, np.ndarray):
        return torch.tensor(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {key: _as_tensors(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return (list if isinstance(value, list) else tuple)(map(_as_tensors, value))
    return value


def restore(agent: Agent, path: Path) -> None:
    import torch

    try:
        state = torch.load(path, weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError):
        raise UserError(
            f"{path} is damaged, or holds more than tensors and plain values."
        ) from None
    try:
        agent.load_state_dict(state)
    except (RuntimeError, KeyError) as error:
        reason = " ".join(str(error).split())[:200]
        raise UserError(f"{path} does not fit this agent: {reason}") from None
