"""A trained agent, for use in a user's own loop."""

import os
from pathlib import Path
from typing import Any

from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.plans.evaluation import plan_evaluation
from netduel.experiments.request import SETTING_PREFIXES
from netduel.interface import DEFENDER, UserError
from netduel.py_agents.agent import Agent
from netduel.store.record import read_run


def load_agent(
    run: str | os.PathLike,
    role: str = DEFENDER,
    agent: str | None = None,
    scenario: str | None = None,
    **settings: Any,
) -> Agent:
    """The trained agent of a run folder, ready for `act(netduel.Ask(0, observation), False)`.

    Call its `reset()` at the start of each further episode. `agent` and `scenario` say where your
    own files lie, if they have moved. `settings` are those that a frozen agent may change, such
    as `device`.
    """
    source = read_run(Path(run).expanduser())
    if role not in source.spec.agents:
        raise UserError(f"{run} has no {role}. It has: {', '.join(source.spec.agents)}.")
    values = {SETTING_PREFIXES[role] + name: value for name, value in settings.items()}
    spec = plan_evaluation(source, {role: agent}, values, scenario=scenario)
    if not spec.agents[role].algorithm:
        raise UserError(f"The {role} '{spec.agents[role].label}' lives in the simulator.")
    player = LoadedRun(spec).player_for_caller(role, spec.seed)
    player.begin("eval", 0, learning=False)
    return player.agent
