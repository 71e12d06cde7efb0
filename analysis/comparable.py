"""Which runs may be pooled or compared.

A run's identity splits into the world that it met, the agent that met it, and its seed. Runs are
pooled only if the first two agree, and agents are compared only within one world.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from netduel.analysis.record import SOURCE, differences, identity, param_column, training_steps
from netduel.analysis.stored import Run, published_runs
from netduel.interface import ATTACKER, DEFENDER, UserError


def chosen_params(runs: Iterable[Run]) -> set[str]:
    """Parameters that say which protocol defends, and so belong to the agent."""
    return {name for run in runs for name in run.record["config"]["agents"][DEFENDER]["fixes"]}


def split(record: Mapping[str, Any], chosen: Collection[str]) -> tuple[dict, dict]:
    """The world and the agent, as flat tables with the names that users know."""
    values = identity(record)
    world = {"scenario": values["scenario.name"], "version": values["scenario.version"]}
    world["eval_steps"] = values["eval.length"]
    agent = {"steps": training_steps(record)}
    for key, value in values.items():
        owner, _, name = key.partition(".")
        if owner == "params":
            column = param_column(name, record["display"]["headline"])
            (agent if name in chosen else world)[column] = value
        elif owner == DEFENDER:
            swept = f"agent.{name}" in record.get("cell", {})
            (world if swept else agent)[f"agent.{name}" if swept else name] = value
        elif owner == ATTACKER or key.startswith(("ns3::", SOURCE, "scenario.use")):
            world[key] = value
    if ATTACKER in record["agents"]:
        world[ATTACKER] = record["agents"][ATTACKER]
    if "trained_in" in record:
        changed = differences(record["trained_in"]["params"], record["config"]["params"])
        agent |= {f"trained with {name}": before for name, (before, _) in changed.items()}
    return world, agent


def key_of(values: Any) -> str:
    return json.dumps(values, sort_keys=True)


def varying(tables: Sequence[Mapping[str, Any]]) -> list[str]:
    names = dict.fromkeys(name for table in tables for name in table)
    return [n for n in names if any(table.get(n) != tables[0].get(n) for table in tables)]


def describe(values: Mapping[str, Any], names: Iterable[str]) -> str:
    return ", ".join(f"{n}={'none' if values.get(n) is None else values[n]}" for n in names)


def distinct(runs: Sequence[Run]) -> dict[str, str]:
    """Each run's agent, by the run's name, told apart from others of its label in its world.

    A run that repeats another is left out, since it would narrow the interval for nothing.
    """
    chosen = chosen_params(runs)
    groups: dict[tuple, dict[str, dict]] = defaultdict(dict)
    kept: dict[tuple, Run] = {}
    for run in sorted(runs, key=lambda run: run.status != "ok"):
        world, agent = split(run.record, chosen)
        group = (key_of(world), run.record["agents"][DEFENDER])
        groups[group][key_of(agent)] = agent
        kept.setdefault((group, key_of(agent), run.record["seed"]), run)
    labels = {}
    for (group, agent_key, _), run in kept.items():
        variants = groups[group]
        detail = describe(variants[agent_key], varying([*variants.values()]))
        labels[run.name] = f"{group[1]} ({detail})" if detail else group[1]
    return labels


def baselines_for(runs: Sequence[Run]) -> list[Run]:
    """The published runs with these runs' worlds, training lengths and seeds."""
    scenarios = dict.fromkeys(run.record["scenario"]["name"] for run in runs)
    published = [run for name in scenarios for run in published_runs(name)]
    chosen = chosen_params([*runs, *published])
    sets: dict[tuple, list[Run]] = defaultdict(list)
    for run in published:
        sets[run.campaign, key_of(split(run.record, chosen)[0])].append(run)
    offers = [
        (split(members[0].record, chosen)[0] | {"steps": steps}, members)
        for members in sets.values()
        for steps in {training_steps(run.record) for run in members}
    ]
    wanted: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        wanted[key_of(split(run.record, chosen)[0] | {"steps": training_steps(run.record)})].append(
            run
        )
    found: dict[str, Run] = {}
    for key, ours in wanted.items():
        setting = json.loads(key)
        offered, members = min(offers, key=lambda offer: len(differences(offer[0], setting)))
        if gaps := differences(offered, setting):
            needs = "; ".join(f"{name} is {a} there, {b} here" for name, (a, b) in gaps.items())
            raise UserError(
                f"No published runs have the settings of {ours[0].name}. "
                f"The nearest are in '{members[0].campaign}': {needs}."
            )
        seeds = {run.record["seed"] for run in ours}
        if not (paired := {run.name: run for run in members if run.record["seed"] in seeds}):
            known = sorted({run.record["seed"] for run in members})
            raise UserError(f"The published runs have the seeds {known}. Use some of those.")
        found |= paired
    return list(found.values())
