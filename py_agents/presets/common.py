"""The kinds of preset that several scenarios have."""

from typing import Any

from netduel.interface import ATTACKER, DEFENDER
from netduel.py_agents.preset import Preset


def ppo(roles: tuple[str, ...] = (DEFENDER,), **settings: Any) -> Preset:
    """The preset of PPO. Its rollouts are short, since a default training has few steps."""
    short = {"rollout": 256, "learning_rate": 1e-3, "discount": 0.9}
    summary = "Proximal policy optimisation, not tuned to this scenario."
    return Preset(summary, "ppo:Ppo", short | settings, roles=roles)


def protocol(name: str, summary: str, default_for: tuple[str, ...] = ()) -> Preset:
    """A defender inside the simulator, which the parameter `protocol` selects."""
    return Preset(summary, None, params={"protocol": name}, default_for=default_for, trains=False)


def scripted(parameter: str, name: str, summary: str) -> Preset:
    """An attacker inside the simulator, which this parameter selects by the value `name`."""
    return Preset(summary, None, params={parameter: name}, roles=(ATTACKER,), trains=False)
