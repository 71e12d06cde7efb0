"""Learning defenders against attackers on packet-level ns-3 networks."""

import pkgutil
from typing import Any

import wrapt

from netduel import registry

# Resolved on first use, so that `import netduel` loads neither torch nor pandas.
_PUBLIC = {
    "Agent": "netduel.py_agents.agent",
    "Ask": "netduel.interface",
    "DuelScore": "netduel.ns3_scenarios.runtime.scenario",
    "Measure": "netduel.ns3_scenarios.runtime.measure",
    "Outcome": "netduel.interface",
    "Phase": "netduel.interface",
    "Preset": "netduel.py_agents.preset",
    "Role": "netduel.interface",
    "Scenario": "netduel.ns3_scenarios.runtime.scenario",
    "Settings": "netduel.settings",
    "SimulatorError": "netduel.interface",
    "Task": "netduel.ns3_scenarios.runtime.task",
    "UserError": "netduel.interface",
    "load_agent": "netduel.experiments.trained_agent",
    "load_curves": "netduel.analysis.runs",
    "load_runs": "netduel.analysis.runs",
    "load_steps": "netduel.analysis.runs",
    "ns3ai_env": "netduel.bridge.ns3ai.env",
    "ns3ai_program": "netduel.bridge.ns3ai.program",
    "parallel_env": "netduel.envs.parallel",
    "read_trace": "netduel.analysis.traces",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'netduel' has no attribute '{name}'")
    return pkgutil.resolve_name(f"{_PUBLIC[name]}:{name}")


def _register(gymnasium: Any) -> None:
    for name in registry.SCENARIOS:
        entry_point = "netduel.envs.single:DefenderEnv"
        gymnasium.register(f"netduel/{name}", entry_point, kwargs={"scenario": name})


# Whether Gymnasium is imported before netduel or after it. Help and lists are quicker without it.
wrapt.register_post_import_hook(_register, "gymnasium")
