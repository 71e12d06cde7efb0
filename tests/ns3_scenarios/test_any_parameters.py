"""Whatever validation accepts must run. For a longer search: NETDUEL_EXAMPLES=300 pytest ..."""

import os
import pkgutil
import types
import typing
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from pydantic.fields import FieldInfo

from netduel import registry
from netduel.experiments.execution import execute
from netduel.experiments.request import SETTING_PREFIXES, Request
from netduel.experiments.resolver import resolve
from netduel.interface import UserError
from netduel.ns3_scenarios.runtime.program_simulation import ProgramSimulation

EXAMPLES = int(os.environ.get("NETDUEL_EXAMPLES", "12"))
# Small worlds, so that a draw is quick. Each of these is itself drawn at times.
SMALL = {
    "leach": {"nodes": 12},
    "intrusion": {"nodes": 12, "malicious": 4, "periods": 5, "batch": 10},
    "routing": {"nodes": 12, "area_m": 700, "warm_up_s": 1},
}
# Lengths of time stay short. So do sizes in the usual test: at their limits a step takes a minute.
CAPS = {"warm_up_s": 3, "stage_s": 200}
LARGEST = {"routing": {"nodes": 120, "flows": 200}}  # a jammed swarm of 500 drains for minutes
if "NETDUEL_EXAMPLES" not in os.environ:
    CAPS |= {"nodes": 60, "periods": 50, "flows": 40, "antennas": 9, "batch": 500, "pool": 64}
AT_ONCE = {"warm_up": 1, "update_every": 1, "rollout": 2}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
searching = settings(
    max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)


def values_of(annotation, metadata=(), cap=None):
    bounds = {}
    for item in metadata:
        for part in item.metadata if isinstance(item, FieldInfo) else [item]:
            names = ("ge", "gt", "le", "lt", "min_length")
            bounds |= {name: getattr(part, name) for name in names if hasattr(part, name)}
    origin, args = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return values_of(args[0], args[1:])
    if origin in (types.UnionType, typing.Union):
        return st.one_of([values_of(arg, metadata, cap) for arg in args])
    if origin is typing.Literal:
        return st.sampled_from(args)
    if origin is tuple and args[-1] is ...:
        return st.lists(values_of(args[0]), min_size=bounds.get("min_length", 0), max_size=8)
    if origin is tuple:
        return st.tuples(*map(values_of, args))
    if annotation in (int, float):
        low, high = bounds.get("ge", bounds.get("gt")), bounds.get("le", bounds.get("lt"))
        assert None not in (low, high), "every number needs limits"
        high = high if cap is None else min(high, cap)
        inside = st.integers(low, high) if annotation is int else st.floats(low, high)
        return st.sampled_from([low, high]) | inside
    return {bool: st.booleans(), type(None): st.none(), Path: st.none()}[annotation]


def playing(name, role):
    return [agent for agent, preset in registry.presets(name).items() if preset.playing(role)]


def learning_at_once(name, role, agent):
    """A learner that would make no update in three steps is refused."""
    presets = registry.presets(name)
    agent = agent or next((k for k, p in presets.items() if role in p.default_for), None)
    if not agent or not (algorithm := presets[agent].playing(role).algorithm):
        return {}
    fields = pkgutil.resolve_name(f"netduel.py_agents.{algorithm}").Settings.model_fields
    return {SETTING_PREFIXES[role] + k: v for k, v in AT_ONCE.items() if k in fields}


@st.composite
def requests(draw, name, attacker=None):
    fields = registry.scenario(name).Params.model_fields
    agents = {
        "defender": draw(st.sampled_from([None, *playing(name, "defender")])),
        "attacker": attacker or draw(st.sampled_from([None, *playing(name, "attacker")])),
    }
    keys = draw(st.lists(st.sampled_from(list(fields)), min_size=1, max_size=5, unique=True))
    caps = LARGEST.get(name, {}) | CAPS
    drawn = {
        k: draw(values_of(fields[k].annotation, fields[k].metadata, caps.get(k))) for k in keys
    }
    for role, agent in agents.items():
        drawn |= learning_at_once(name, role, agent)
    return agents, SMALL.get(name, {}) | drawn


def checking(read):
    """Sees what the agents see."""

    def checked(simulation, running):
        step = read(simulation, running)
        for role, ask in step.asks.items():
            assert all(map(simulation.roles[role].observation_space.contains, ask.observation))
        for outcomes in step.outcomes.values():
            assert all(o.reward is None or np.isfinite(o.reward).all() for o in outcomes)
        assert not np.isinf([*step.series.values()]).any()
        return step

    return checked


def runs(name, agents, values, out):
    """False if the request is refused."""
    try:
        with mock.patch.object(ProgramSimulation, "_read", checking(ProgramSimulation._read)):
            execute(resolve(name, Request(agents, values, steps=3, eval_steps=2)), out)
    except UserError as error:
        assert "'s action" not in str(error), "a built-in agent gave an action that is not allowed"
        return False
    return True


@pytest.mark.parametrize("name", registry.SCENARIOS)
@searching
@given(data=st.data())
def test_it_runs_or_is_refused(name, data, tmp_path_factory):
    runs(name, *data.draw(requests(name)), tmp_path_factory.mktemp("run"))


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "attacker"), [(n, a) for n in registry.SCENARIOS for a in playing(n, "attacker")]
)
def test_every_attack_runs_with_drawn_parameters(name, attacker, tmp_path_factory):
    """Many draws are rightly refused, so it goes on until enough of them have run."""
    ran = 0

    @settings(searching, max_examples=20 * EXAMPLES)
    @given(requests(name, attacker))
    def search(request):
        nonlocal ran
        if ran < EXAMPLES // 2:
            ran += runs(name, *request, tmp_path_factory.mktemp("run"))

    search()
    assert ran == EXAMPLES // 2
