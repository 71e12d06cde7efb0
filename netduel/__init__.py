"""Learning defenders against attackers on packet-level ns-3 networks."""

import pkgutil
from typing import Any

import gymnasium

from netduel import registry

# Resolved on first use, so that `import netduel` loads neither torch nor pandas.
_PUBLIC = {
    "Agent": "netduel.py_agents.agent",
    "Ask": "netduel.interface",
    "Outcome": "netduel.interface",
    "Preset": "netduel.registry",
    "Role": "netduel.interface",
    "Scenario": "netduel.ns3_scenarios.scenario",
    "Settings": "netduel.interface",
    "SimulatorError": "netduel.interface",
    "UserError": "netduel.interface",
    "load_curves": "netduel.analysis.runs",
    "load_runs": "netduel.analysis.runs",
    "load_steps": "netduel.analysis.runs",
    "ns3ai_env": "netduel.envs.ns3ai",
    "ns3ai_program": "netduel.bridge.upstream",
    "parallel_env": "netduel.envs.parallel",
    "read_trace": "netduel.analysis.traces",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'netduel' has no attribute '{name}'")
    return pkgutil.resolve_name(f"{_PUBLIC[name]}:{name}")


for _name in registry.SCENARIOS:
    gymnasium.register(
        f"netduel/{_name}", "netduel.envs.single:DefenderEnv", kwargs={"scenario": _name}
    )
