"""Says which runs a data set takes, and which part and which identifiers each one's rows get."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netduel.analysis import comparable
from netduel.interface import ATTACKER, Phase, UserError, unknown
from netduel.store.record import Run
from netduel.store.search import BY_DESIGN, find_runs

PARTS = ("train", "validation", "test")
WHOLE = "all"
"""The only part of a data set with too few seeds."""
IDENTIFIERS = {
    "run": "The run's folder.",
    "seed": "The run's seed, which decides its part.",
    "agent": "The defender.",
    "attacker": "The run's attacker, if it was chosen by name.",
    "setting": "The parameters in which the runs differ.",
}


@dataclass(frozen=True)
class Source:
    """One phase of one run."""

    run: Run
    phase: Phase
    part: str
    setting: str

    def identifiers(self) -> dict[str, Any]:
        """The values that every row of this source gets, by their columns."""
        spec = self.run.spec
        attacker = spec.agents[ATTACKER].label if ATTACKER in spec.agents else ""
        values = (self.run.name, spec.seed, spec.label, attacker, self.setting)
        return dict(zip(IDENTIFIERS, values, strict=True))


@dataclass(frozen=True)
class Selection:
    """The sources of a data set, with what the user should be told about them."""

    sources: list[Source]
    shared: dict[str, Any]
    """The parameters that all of the sources have in common."""
    notes: list[str]


def part_by_seed(seeds: Iterable[int]) -> dict[int, str]:
    """Each seed's part. The highest fifth is for testing, and the fifth below for validation."""
    ordered = sorted({*seeds})
    if len(ordered) < len(PARTS):
        return dict.fromkeys(ordered, WHOLE)
    held_out = max(1, len(ordered) // 5)
    sizes = (len(ordered) - 2 * held_out, held_out, held_out)
    parts = [part for part, size in zip(PARTS, sizes, strict=True) for _ in range(size)]
    return dict(zip(ordered, parts, strict=True))


def select(folders: Sequence[Path], phases: Collection[str]) -> Selection:
    """The named phases of the runs in these folders, or else all of their evaluations."""
    runs, notes = _usable_runs(folders)
    known = dict.fromkeys(phase.name for run in runs for phase in run.spec.phases)
    for name in phases:
        if name not in known:
            raise unknown("phase", name, known)
    chosen = [
        (run, phase)
        for run in runs
        for phase in run.spec.phases
        if (phase.name in phases if phases else phase.name.partition("[")[0] == "eval")
    ]
    parts = part_by_seed(run.spec.seed for run, _ in chosen)
    if WHOLE in parts.values():
        notes.append(
            f"A split by seed needs at least {len(PARTS)} seeds, and these runs have {len(parts)}. "
            f"So all rows are in the part '{WHOLE}'. Do not split them by row: add seeds."
        )
    else:
        notes += _files_in_several_parts(runs, parts)
    tables = [{**run.spec.params, **phase.settings, **run.spec.attributes} for run, phase in chosen]
    varying = comparable.telling_apart(tables, lambda name: False)
    sources = [
        Source(run, phase, parts[run.spec.seed], comparable.describe(table, varying))
        for (run, phase), table in zip(chosen, tables, strict=True)
    ]
    shared = {k: v for k, v in tables[0].items() if k not in varying and v is not None}
    return Selection(sources, shared, notes)


def _files_in_several_parts(runs: Iterable[Run], parts: Mapping[int, str]) -> list[str]:
    """A measured channel or a fixed layout is the same under every seed."""
    readers = defaultdict(set)
    for run in runs:
        for path in run.spec.files:
            readers[Path(path).name].add(parts.get(run.spec.seed))
    return [
        f"Several parts share the input file {name}, so the split does not hold its content out."
        for name, own in readers.items()
        if len(own - {None}) > 1
    ]


def _usable_runs(folders: Sequence[Path]) -> tuple[list[Run], list[str]]:
    """Also says which runs are left out, and why."""
    found = find_runs(folders)
    if len(names := sorted({run.spec.scenario.name for run in found.runs})) > 1:
        raise UserError(f"A data set holds one scenario, and these runs are of {', '.join(names)}.")
    _, repeats = comparable.without_repeats(comparable.entries_of(found.runs, evaluations=True))
    left_out = (
        found.left_out | repeats | {run.name: "It failed." for run in found.runs if run.cause}
    )
    if not (runs := [run for run in found.runs if run.name not in left_out]):
        raise UserError("All of these runs failed, so there are no rows.")
    return runs, [f"{k} is left out. {why}" for k, why in left_out.items() if why not in BY_DESIGN]
