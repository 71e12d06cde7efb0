"""A benchmark's tasks as plans. Each is an ordinary campaign or duel, in a folder of its own."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli
import tomli_w

from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.duel import Duel
from netduel.experiments.resolver import Resolver
from netduel.external.paths import from_here
from netduel.interface import DEFENDER, UserError, unknown
from netduel.ns3_scenarios.runtime.task import Task
from netduel.store.bench_folder import read_bench
from netduel.store.files import BENCH

PREVIEW_SEEDS, PREVIEW_SHARE = 3, 5
"""A preview has at most so many seeds, and runs that are so many times shorter."""
_SCORE = ("mean", "low", "high", "seeds")


@dataclass(frozen=True)
class Entrant:
    """What `netduel bench` is asked to score."""

    scenario: str
    agent: str
    label: str
    settings: dict[str, Any]
    preview: bool
    learns_online: bool


def enter(
    scenario: str, agent: str, name: str | None, values: Mapping[str, Any], preview: bool
) -> tuple[Entrant, dict[str, Task]]:
    """Checks an agent for a scenario's benchmark, and gives it with the scenario's tasks."""
    resolver = Resolver(scenario, from_here)
    kind, found = resolver.scenario.kind, resolver.agent(DEFENDER, agent)
    if not kind.tasks:
        raise UserError(f"{kind.name} has no benchmark. A scenario declares one in its `tasks`.")
    if fixed := [key for key in values if not key.startswith("agent.")]:
        raise UserError(f"The tasks fix '{fixed[0]}'. Here, --set takes only agent.SETTING.")
    label, taken = name or found.name, {a for t in kind.tasks.values() for a in anchors(t)}
    if not re.fullmatch(r"[\w-]+", label):
        raise UserError(f"--name takes letters, digits, - and _, not '{label}'.")
    if label in taken and (values or agent != label):
        raise UserError(f"'{label}' is a task's floor or ceiling. Give your agent another --name.")
    settings = {key.removeprefix("agent."): value for key, value in values.items()}
    online = bool(found.kind and found.kind.learns_online)
    return Entrant(scenario, agent, label, settings, preview, online), dict(kind.tasks)


def chosen(tasks: Mapping[str, Task], names: list[str]) -> dict[str, Task]:
    """The named tasks, or all of them if none is named."""
    for name in names:
        if name not in tasks:
            raise unknown("task", name, tasks)
    return {name: task for name, task in tasks.items() if name in names or not names}


def anchors(task: Task) -> list[str]:
    """The agents that play beside the entrant, to give the floor and the ceiling."""
    return [agent for agent in (task.floor, task.ceiling) if isinstance(agent, str)]


def text_of(entrant: Entrant, task: Task) -> str:
    """The file of the task's campaign or duel."""
    if entrant.preview:
        lengths = {name: getattr(task, name) for name in ("steps", "eval_steps", "attack_steps")}
        shorter = {name: n and -(-n // PREVIEW_SHARE) for name, n in lengths.items()}
        task = dataclasses.replace(task, seeds=min(task.seeds, PREVIEW_SEEDS), **shorter)
    label, others = entrant.label, [a for a in anchors(task) if a != entrant.label]
    file: dict[str, Any] = {"scenario": entrant.scenario, "seeds": task.seeds}
    file |= {"steps": task.steps, "eval_steps": task.eval_steps}
    if task.pool:
        own = {f"agent.{label}.{name}": value for name, value in entrant.settings.items()}
        file |= {"agents": [f"{label}={entrant.agent}", *others], "scripted": [task.attacker]}
        file |= {"attackers": [*task.pool], "partners": [], "online": entrant.learns_online}
        file |= {"attack_steps": task.attack_steps or task.steps, "preview": entrant.preview}
        file |= {"attack_settings": task.attack_settings} if task.attack_settings else {}
        file |= {"match_steps": -(-task.eval_steps // 4), "set": {**task.params, **own}}
    else:
        file |= {"agents": [label, *others], "attackers": [task.attacker] * bool(task.attacker)}
        file |= {"set": dict(task.params)}
        file |= {"evaluate": [{k: [v] for k, v in own.items()} for own in task.unseen]}
        file |= {"agent": {label: {"use": entrant.agent, "set": entrant.settings}}}
    return tomli_w.dumps(_without_null(file))


def _without_null(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_null(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [*map(_without_null, value)]
    return "none" if value is None else value


def plan_of(entrant: Entrant, task: Task) -> Campaign | Duel:
    """The campaign or the duel that scores the entrant on one task."""
    return (Duel if task.pool else Campaign)(text_of(entrant, task), from_here)


def read_entry(folder: Path) -> tuple[Entrant, dict[str, tuple[Task, dict[str, Any]]]]:
    """A stored entry's agent, and each of its tasks with the score that it states."""
    entry = read_bench(folder)
    try:
        tasks = {
            name: (Task(**own["task"]), {key: own["score"][key] for key in _SCORE})
            for name, own in entry["tasks"].items()
        }
        entrant = Entrant(**entry["request"])
    except (TypeError, KeyError):
        raise UserError(f"{folder / BENCH} is damaged.") from None
    if not tasks:
        raise UserError(f"The entry in {folder} has not finished a task.")
    return entrant, tasks


def refuse_other_task(entrant: Entrant, name: str, task: Task, plan: Campaign | Duel) -> None:
    """Refuses an entry whose plan is not that of the scenario's own task."""
    ours = plan.resolver.scenario.kind.tasks.get(name)
    if ours and ours.version != task.version:
        raise UserError(
            f"The entry is for version {task.version} of the task '{name}', and this netduel has "
            f"version {ours.version}. Install the netduel that bench.json names."
        )
    if (
        not ours
        or tomli.loads(text_of(entrant, ours)) != tomli.loads(plan.text)
        or any(getattr(ours, key) != getattr(task, key) for key in ("metric", "floor", "ceiling"))
    ):
        raise UserError(f"The entry's runs do not have the settings of the task '{name}'.")
