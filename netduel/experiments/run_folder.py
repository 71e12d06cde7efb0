"""What a run folder holds besides its steps: run.json's content, and the saved agents."""

import dataclasses
import functools
import io
import json
import math
import pickle
import platform
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from netduel import registry, user_scenario
from netduel.analysis.record import FORMAT
from netduel.experiments.config import RunConfig
from netduel.interface import AtLeast, UserError


@functools.cache
def versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in ("netduel", "ns3", "torch", "numpy")}
    return packages | {"python": platform.python_version()}


def describe(config: RunConfig) -> dict[str, Any]:
    """The part of run.json that is known before the run."""
    kind = registry.scenario(config.scenario)
    values = json.loads(json.dumps(dataclasses.asdict(config), default=str))
    use = values.pop("scenario")
    path = {"use": use} if user_scenario.is_path(use) else {}
    return {
        "format": FORMAT,
        "scenario": {"name": kind.name, "version": kind.version, **path},
        "agents": {role: agent.label for role, agent in config.agents.items()},
        "seed": values.pop("seed"),
        "config": values,
        "versions": versions(),
        "display": {
            "unit": kind.unit,
            "headline": list(kind.headline),
            "curves": list(kind.curves),
            "labels": dict(kind.labels),
        },
    }


def describe_metrics(metrics: Mapping[str, Mapping[str, float]]) -> dict[str, Any]:
    return {
        "metrics": {
            phase: {name: float(v) if math.isfinite(v) else None for name, v in values.items()}
            for phase, values in metrics.items()
        },
        "at_least": {
            phase: [name for name, value in values.items() if isinstance(value, AtLeast)]
            for phase, values in metrics.items()
        },
    }


def save_agent(path: Path, state: dict[str, Any]) -> None:
    if state:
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


def load_agent(path: Path) -> dict[str, Any]:
    import torch

    if not path.is_file():
        raise UserError(f"The trained agent {path} is missing.")
    try:
        return torch.load(path, weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError):
        raise UserError(
            f"{path} is damaged, or holds more than tensors and plain values."
        ) from None
