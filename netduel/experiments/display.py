"""Gathers what a scenario and its agents declare about how their results are shown."""

import dataclasses
import math
from collections.abc import Iterable, Mapping

from netduel import registry
from netduel.ns3_scenarios.runtime.scenario import BaseScenario
from netduel.py_agents.preset import Preset
from netduel.store.record import Run
from netduel.store.spec import AgentSpec, Display


def display_of(
    kind: type[BaseScenario], presets: Mapping[str, Preset], agents: Iterable[AgentSpec]
) -> Display:
    """The names, ranges and colours that a run stores for its reports."""
    measures, fields = kind.measures.items(), kind.Params.model_fields.items()
    labels = {name: field.title for name, field in fields if field.title}
    better = {name: str(measure.better) for name, measure in measures if measure.better}
    if kind.lower_is_better or kind.headline[0] not in kind.measures:
        better[kind.headline[0]] = "lower" if kind.lower_is_better else "higher"
    named = {a.label: presets[a.use] for a in agents if a.label == a.use and a.use in presets}
    return Display(
        kind.unit,
        [*kind.headline],
        [*kind.curves],
        labels | {name: measure.label for name, measure in measures} | dict(kind.labels),
        {name: [x if math.isfinite(x) else None for x in (m.low, m.high)] for name, m in measures},
        better,
        {label: preset.title for label, preset in named.items() if preset.title},
        {label: preset.look for label, preset in named.items() if preset.look is not None},
    )


def show_as_today(runs: Iterable[Run]) -> None:
    """Earlier runs of a built-in scenario get the names, ranges and figures that it has now."""
    for run in runs:
        if not run.spec.scenario.use and (name := run.spec.scenario.name) in registry.SCENARIOS:
            agents = run.spec.agents.values()
            display = display_of(registry.scenario(name), registry.presets(name), agents)
            run.spec = dataclasses.replace(run.spec, display=display)
