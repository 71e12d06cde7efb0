"""Sorts runs into rows: those of one identity share a name, and all others are told apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netduel.interface import ATTACKER, COLUMNS, DEFENDER, Phase
from netduel.store.digests import digest_of_value
from netduel.store.identity import (
    CODE,
    EVALUATED,
    PARAM,
    SCENARIO_CODE,
    SETTING,
    TRAINED_WITH,
    Table,
    content_name,
    identity_of,
    spell,
)
from netduel.store.record import Run

OWN_COLUMNS = COLUMNS | {"identity", "replication", "given", "published"}
UNRECORDED = (SCENARIO_CODE, f"{ATTACKER}'s {CODE}", f"{ATTACKER}'s class")
"""What a world lacks if a release computed it that recorded no built-in code."""


@dataclass
class Entry:
    """One evaluation of one run, with its identity under the names that users know."""

    run: Run
    phase: Phase
    world: Table
    agent: Table
    label: str = ""
    """The defender's name, told apart from every other defender in this world."""

    @property
    def identity(self) -> str:
        """A few characters that are equal for two entries only if their runs may be pooled."""
        return digest_of_value([self.world, self.agent])[:12]


def param_column(name: str, metrics: Collection[str]) -> str:
    """A parameter's column in tables. It has a prefix if a metric or netduel takes the name."""
    return PARAM + name if name in OWN_COLUMNS or name in metrics else name


def entries_of(runs: Sequence[Run], evaluations: bool = False) -> list[Entry]:
    """An entry for each run. With `evaluations`, also for each of its further evaluations."""
    chosen = _chosen_params(runs)
    entries = [
        _entry(run, phase, chosen[run.spec.scenario.name])
        for run in runs
        for phase in run.spec.phases
        if phase.name == "eval" or (evaluations and phase.name.startswith("eval["))
    ]
    for own in _grouped(entries, lambda entry: entry.run.spec.scenario.name):
        _align_worlds(own)
    # A published run's other evaluations stand only beside a run that had them too.
    worlds = {digest_of_value(entry.world) for entry in entries if not entry.run.published}
    entries = [e for e in entries if e.phase.name == "eval" or digest_of_value(e.world) in worlds]
    _name_agents(entries)
    return entries


def without_repeats(entries: Sequence[Entry]) -> tuple[list[Entry], dict[str, str]]:
    """The entries without repeated runs, and by its name the reason for each run left out.

    A run repeats another if their identities, their seeds and their results are all equal.
    """
    seen: dict[tuple, list[Entry]] = defaultdict(list)
    repeats = {}
    by_run = _grouped(entries, lambda entry: entry.run.name)
    # Of a run and an unchanged evaluation of it, the run holds more.
    for own in sorted(by_run, key=lambda own: bool(own[0].run.spec.agents[DEFENDER].trained)):
        run = own[0].run
        keys = [(e.label, e.identity, run.spec.seed, run.spec.replication) for e in own]
        twins = [
            next((other for other in seen[key] if _have_equal_results(entry, other)), None)
            for key, entry in zip(keys, own, strict=True)
        ]
        if twins[0] and all(twins):
            repeats[run.name] = f"It repeats {twins[0].run.name}, with equal results."
        elif run.status == "ok":
            for key, entry in zip(keys, own, strict=True):
                seen[key].append(entry)
    return [entry for entry in entries if entry.run.name not in repeats], repeats


def _have_equal_results(one: Entry, other: Entry) -> bool:
    a, b = one.run.metrics, other.run.metrics
    same_elsewhere = all(a[name] == b[name] for name in a.keys() & b.keys())
    return bool(a) and a[one.phase.name] == b[other.phase.name] and same_elsewhere


def _grouped(entries: Iterable[Entry], key: Callable[[Entry], Any]) -> list[list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return [*groups.values()]


def _chosen_params(runs: Sequence[Run]) -> dict[str, set[str]]:
    """By scenario, the parameters that say which protocol defends, and so belong to the agent.

    One that the user has varied for other agents stays with the world.
    """
    fixed: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        fixed[run.spec.scenario.name].update(run.spec.agents[DEFENDER].fixes)
    free = defaultdict(set)
    for spec in (run.spec for run in runs):
        for name in fixed[spec.scenario.name] - {*spec.agents[DEFENDER].fixes}:
            free[spec.scenario.name, name].add(str(spec.params.get(name)))
    return {s: {n for n in names if len(free[s, n]) < 2} for s, names in fixed.items()}


def _entry(run: Run, phase: Phase, chosen: Collection[str]) -> Entry:
    identity, entry = identity_of(run.spec, phase), Entry(run, phase, {}, {})
    for key, value in identity.world.items():
        if not key.startswith(PARAM):
            entry.world[key] = value
        elif (name := key.removeprefix(PARAM)) in chosen:
            entry.agent[key] = value
        else:
            entry.world[param_column(name, run.spec.display.headline)] = value
    for key, value in identity.agent.items():
        is_swept = key.startswith(SETTING) and key in run.spec.cell
        (entry.world if is_swept else entry.agent)[key] = value
    if run.published:
        entry.agent["published"] = run.published
    return entry


def _align_worlds(entries: Sequence[Entry]) -> None:
    """Makes the worlds of one scenario's runs equal where the runs met the same world."""
    for name in {key for entry in entries for key in entry.world if key.startswith(EVALUATED)}:
        for entry in entries:
            param = param_column(name.removeprefix(EVALUATED), entry.run.spec.display.headline)
            entry.world.setdefault(name, entry.world.get(param))
    # A scenario's version vouches for a release's runs. Their rows are marked with that release.
    for name in UNRECORDED:
        side = "scenario.use" if name == SCENARIO_CODE else f"{ATTACKER}'s use"
        for own in _grouped(entries, lambda entry, side=side: entry.world.get(side)):  # type: ignore[misc]
            known = {e.world[name] for e in own if name in e.world and not e.run.spec.release}
            for entry in own if len(known) == 1 else ():
                entry.world.setdefault(name, *known)


def with_file_names(runs: Iterable[Run]) -> Callable[[Any], Any]:
    """Gives a function that puts a file's name where a value of an identity has its content."""
    paths: dict[str, Path] = {}
    for run in runs:
        for file, digest in run.spec.files.items():
            paths.setdefault(content_name(digest), Path(file))
    short = Counter(path.name for path in paths.values())
    longer = Counter(path.parts[-2:] for path in paths.values())
    names = {}
    for content, path in paths.items():
        names[content] = path.name if short[path.name] == 1 else "/".join(path.parts[-2:])
        if longer[path.parts[-2:]] > 1:
            names[content] = f"{path.name} ({content})"

    def named(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(named, value)]
        return names.get(value, value) if isinstance(value, str) else value

    return named


def _name_agents(entries: Sequence[Entry]) -> None:
    named = with_file_names(entry.run for entry in entries)
    ours = [entry for entry in entries if not entry.run.published]
    has_releases = len({entry.run.spec.release for entry in ours}) > 1
    codes = defaultdict(set)  # over all worlds, so that no line in a figure joins two versions
    for entry in ours:
        codes[_version_key(entry)].add(entry.agent.get(CODE))

    def origin(entry: Entry) -> list[str]:
        spec, code = entry.run.spec, entry.agent.get(CODE)
        if entry.run.published:
            return []
        words = [f"netduel {spec.release}"] if spec.release and has_releases else []
        varies = code and len(codes[_version_key(entry)]) > 1
        return words + ([f"{CODE} {code}"] if varies else [])

    for namesakes in _grouped(entries, lambda e: (digest_of_value(e.world), e.run.spec.label)):
        by_origin = _grouped(namesakes, lambda entry: entry.run.published)
        for own in _grouped(namesakes, lambda entry: (entry.run.published, entry.agent["use"])):
            variants = [e.agent | {CODE: origin(e), "release": None} for e in own]
            # Two algorithms under one name differ in every setting, so only their names are shown.
            uses = {e.agent["use"] for e in namesakes if e.run.published == own[0].run.published}
            names = [name for name in telling_apart(variants, _is_minor) if name != CODE]
            names = ["use"] * (len(uses) > 1) + names
            for entry in own:
                # An agent that lacks a `trained with` was trained as it is evaluated.
                shown = [n for n in names if n in entry.agent or not n.startswith(TRAINED_WITH)]
                words = [f"{_short(name)}={_brief(named(entry.agent.get(name)))}" for name in shown]
                words += origin(entry)
                if entry.run.published and len(by_origin) > 1:
                    words.append(f"published {entry.run.published}")
                entry.label = entry.run.spec.label + (f" ({', '.join(words)})" if words else "")


def _version_key(entry: Entry) -> tuple:
    spec = entry.run.spec
    return spec.scenario.name, spec.label, entry.agent["use"], spec.release


def _is_minor(name: str) -> bool:
    """These mostly follow from other keys, so they are shown only if nothing else differs."""
    own = name.removeprefix(TRAINED_WITH)
    is_hidden = own.startswith((f"{ATTACKER}.", f"{ATTACKER}'s ")) or own == "class"
    return is_hidden or name.endswith((" phases", " training", f" {CODE}"))


def _short(name: str) -> str:
    trained = TRAINED_WITH if name.startswith(TRAINED_WITH) else ""
    own = name.removeprefix(trained)
    plain = own.removeprefix(SETTING).removeprefix(PARAM)
    return trained + (own if plain in ("steps", "use", "class") else plain)


def _brief(value: Any) -> str:
    is_nested = isinstance(value, dict) or (isinstance(value, list) and "{" in str(value))
    return digest_of_value(value)[:6] if is_nested else spell(value)


def telling_apart(tables: Sequence[Table], is_minor: Callable[[str], bool]) -> list[str]:
    """The keys that vary. Minor ones are added only as far as they separate further tables."""
    tables = [*{digest_of_value(table): table for table in tables}.values()]
    every = dict.fromkeys(name for table in tables for name in table)
    varying = [n for n in every if any(table.get(n) != tables[0].get(n) for table in tables)]

    def count(names: list[str]) -> int:
        return len({digest_of_value([table.get(name) for name in names]) for table in tables})

    names = [name for name in varying if not is_minor(name)]
    for name in filter(is_minor, varying):
        if count([*names, name]) > count(names):
            names.append(name)
    return names


def describe(values: Mapping[str, Any], names: Iterable[str]) -> str:
    """The named values as text, as in `users=2, channels=6`."""
    return ", ".join(f"{name}={spell(values.get(name))}" for name in names)
