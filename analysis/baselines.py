"""Picks the published runs that may stand beside a user's."""

from collections import defaultdict
from collections.abc import Sequence

from netduel.analysis.comparable import UNRECORDED, Entry, entries_of
from netduel.interface import UserError
from netduel.store.digests import digest_of_value
from netduel.store.identity import Table, differences, spell
from netduel.store.published import published_runs
from netduel.store.record import Run


def baselines_for(runs: Sequence[Run]) -> list[Run]:
    """The published runs with these runs' worlds, training lengths and seeds."""
    scenarios = dict.fromkeys(run.spec.scenario.name for run in runs)
    published = [run for name in scenarios for run in published_runs(name)]
    ours: dict[str, list[Entry]] = defaultdict(list)
    theirs: dict[tuple, list[Entry]] = defaultdict(list)
    for entry in entries_of([*runs, *published]):
        if entry.run.published:
            theirs[entry.run.campaign, digest_of_value(_world(entry))].append(entry)
        else:
            ours[digest_of_value([_world(entry), entry.agent["steps"]])].append(entry)
    found: dict[str, Run] = {}
    for own in ours.values():
        fitting = _fitting(own[0], [*theirs.values()])
        seeds = {entry.run.spec.replication for entry in own}
        if not (paired := {run.name: run for run in fitting if run.spec.seed in seeds}):
            known = sorted({run.spec.seed for run in fitting})
            raise UserError(f"The published runs have the seeds {known}. Use some of those.")
        found |= paired
    return list(found.values())


def _world(entry: Entry) -> Table:
    return {name: value for name, value in entry.world.items() if name not in UNRECORDED}


def _fitting(ours: Entry, campaigns: Sequence[list[Entry]]) -> list[Run]:
    """From each campaign with our world. Where none of its agents trains, any length will do."""
    steps = ours.agent["steps"]

    def gaps(members: list[Entry]) -> dict[str, tuple]:
        lengths = {entry.agent["steps"] for entry in members}
        offered = steps if steps in lengths or lengths == {0} else max(lengths)
        return differences(_world(members[0]) | {"steps": offered}, _world(ours) | {"steps": steps})

    nearest = min(campaigns, key=lambda members: len(gaps(members)))
    in_our_world = [members for members in campaigns if gaps(members).keys() <= {"steps"}]
    trained = [members for members in in_our_world if any(e.agent["steps"] for e in members)]
    if trained and steps and all(map(gaps, trained)):  # the rules alone would flatter our agent
        nearest = trained[0]
    if missing := gaps(nearest):
        needs = "; ".join(
            f"{n} is {spell(a)} there, {spell(b)} here" for n, (a, b) in missing.items()
        )
        raise UserError(
            f"No published runs have the settings of {ours.run.name}. "
            f"The nearest are in '{nearest[0].run.campaign}': {needs}."
        )
    return [entry.run for members in in_our_world if not gaps(members) for entry in members]
