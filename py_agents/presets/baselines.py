"""The baseline that every scenario has."""

from typing import Any

from netduel.interface import DEFENDER
from netduel.py_agents.preset import Preset


def ppo(roles: tuple[str, ...] = (DEFENDER,), **settings: Any) -> Preset:
    """Its rollouts are short, because a default training has only some thousand steps."""
    short = {"rollout": 256, "learning_rate": 1e-3, "discount": 0.9}
    summary = "Proximal policy optimisation, not tuned to this scenario."
    return Preset(summary, "ppo:Ppo", short | settings, roles=roles)
