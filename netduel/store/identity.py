"""What makes two runs the same run. Pooling, repeats and resuming all go by this file.

A file counts by its content, wherever it lies. What is unset does not count, so a new parameter
whose default is None leaves stored runs current.
"""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netduel.interface import ATTACKER, DEFENDER, Phase
from netduel.store.digests import digest_of_value
from netduel.store.spec import SCENARIO, Code, RunSpec

Table = dict[str, Any]

PARAM, EVALUATED, TRAINED_WITH = "params.", "evaluated.", "trained with "
CODE, SCENARIO_CODE = "code", "scenario code"
SETTING, LEARNING = "agent.", "learning in eval"
_CONTENT = "content "


@dataclass(frozen=True)
class Identity:
    """All that one evaluation of one run depends on, except for the seeds."""

    world: Table
    """What the defender met. Agents are compared only within one world."""
    agent: Table
    """The defender, and all that it and its opponent have learned."""


def identity_of(spec: RunSpec, phase: Phase) -> Identity:
    """All that the results of this phase depend on, except for the seeds."""
    world = _scenario(spec) | _side(spec, ATTACKER) | _code(spec, SCENARIO, ATTACKER)
    world |= {"eval_steps": phase.length, LEARNING: phase.trains(DEFENDER)}
    world |= {"episode length": phase.episode_length, "random streams": phase.streams or phase.name}
    world |= _values(spec, phase.settings, EVALUATED)

    place = spec.phases.index(phase)
    agent = _side(spec, DEFENDER) | _code(spec, DEFENDER) | {"steps": spec.training_steps()}
    agent["later phases"] = _learning(spec, spec.phases[place + 1 :])
    before = _learning(spec, spec.phases[:place])
    trained = spec.agents[DEFENDER].trained
    if trained and (trained.saved or not before):
        # Said as a difference, so that an unchanged evaluation is the run that it came from.
        before = _learning(trained.run, trained.run.phases) + before
    if trained and trained.saved:
        for name, (then, _) in differences(_setup(trained.run), _setup(spec)).items():
            agent[TRAINED_WITH + name] = "none" if then is None else then
        agent["earlier training"] = _inherited(trained.run)
    agent["training phases"] = before
    for own in before:  # the same again, for people to read
        agent |= {f"varied {name}": among for name, among in own.get("vary", {}).items()}
        agent |= {
            "varied layout": own["vary_layout"] or None,
            "episode steps": own.get("episode_length"),
        }
    opponent = spec.agents[ATTACKER].trained if ATTACKER in spec.agents else None
    if opponent and not (trained and trained.saved and opponent.run == trained.run):
        agent["attacker's training"] = _whole_training(opponent.run)
    return Identity(_set(world), _set(agent))


def changes(old: RunSpec, new: RunSpec) -> list[str]:
    """How a stored run differs from a planned one, in words, apart from their code."""
    before, after = _plan(old), _plan(new)
    found = differences(before, after)
    if old.release:  # it recorded no class, and the files in a list only by their names
        unknown = [
            k for k, (a, b) in found.items() if _CONTENT in str(b) and _CONTENT not in str(a)
        ]
        found = {k: v for k, v in found.items() if k not in unknown and not k.endswith("class")}
    said = [f"{name} was {spell(a)}, now {spell(b)}" for name, (a, b) in found.items()]
    for role in old.agents.keys() & new.agents.keys():
        a, b = old.agents[role].trained, new.agents[role].trained
        if a and b and a.digest and b.digest and a.digest != b.digest:
            said.append(f"the {role} starts from another trained agent")
        elif bool(a and a.saved) != bool(b and b.saved) and not (old.release and role == ATTACKER):
            said.append(
                f"the {role} {'now starts' if b else 'no longer starts'} from a trained agent"
            )
    return said


def settings_of(spec: RunSpec, role: str) -> Table:
    """An agent's settings, with files by their contents."""
    return _values(spec, spec.agents[role].settings, "")


def content_name(digest: str) -> str:
    """What stands for a file in an identity."""
    return _CONTENT + digest[:12]


def contents(code: Code) -> dict[str, str]:
    """Each file's digest and each library's version, by name."""
    return code.installed | {name: file.digest[:12] for name, file in code.files.items()}


def code_name(spec: RunSpec, part: str) -> str | None:
    """A few characters that stand for a part's code. None if no code was recorded."""
    recorded = contents(spec.code.get(part, Code()))
    return digest_of_value(recorded)[:8] if recorded else None


def with_shared_code(specs: list[RunSpec]) -> list[RunSpec]:
    """The runs of one campaign, each with all the files that any of them has read.

    Their seeds may have made them read different files. The campaign has checked that all of those
    files were there, unchanged, for every run.
    """
    parts: dict[tuple, list[Code]] = {}

    def key(spec: RunSpec, part: str) -> tuple:
        return part, spec.release, spec.scenario if part == SCENARIO else spec.agents[part].label

    for spec in specs:
        for part, code in spec.code.items():
            parts.setdefault(key(spec, part), []).append(code)
    united = {name: _united(codes) for name, codes in parts.items()}
    return [
        dataclasses.replace(s, code={p: united[key(s, p)] or code for p, code in s.code.items()})
        for s in specs
    ]


def _united(codes: Iterable[Code]) -> Code | None:
    """None if they disagree about a file."""
    union, known = Code(), dict[str, str]()
    for code in codes:
        if any(known.setdefault(name, own) != own for name, own in contents(code).items()):
            return None
        union.installed.update(code.installed)
        union.files.update(code.files)
    return union


def _scenario(spec: RunSpec) -> Table:
    scenario = spec.scenario
    named = {"scenario": scenario.name, "version": scenario.version}
    named["scenario.use"] = scenario.use and Path(scenario.use).name
    return named | _values(spec, spec.params, PARAM) | spec.attributes


def _side(spec: RunSpec, role: str) -> Table:
    if not (agent := spec.agents.get(role)):
        return {}
    use, algorithm = Path(agent.use).name, agent.algorithm and Path(agent.algorithm).name
    if role == DEFENDER:
        return {"use": use, "class": algorithm} | _values(spec, agent.settings, SETTING)
    named = {role: agent.label, f"{role}'s use": use, f"{role}'s class": algorithm}
    return named | _values(spec, agent.settings, f"{role}.")


def _code(spec: RunSpec, *parts: str) -> Table:
    keys = {SCENARIO: SCENARIO_CODE, DEFENDER: CODE, ATTACKER: f"{ATTACKER}'s {CODE}"}
    table: Table = {keys[part]: code_name(spec, part) for part in parts}
    return table | ({"release": spec.release} if DEFENDER in parts else {})


def _setup(spec: RunSpec) -> Table:
    """Everything but the phases, the seed and earlier training."""
    sides = _side(spec, DEFENDER) | _side(spec, ATTACKER)
    return _set(_scenario(spec) | sides | _code(spec, SCENARIO, DEFENDER, ATTACKER))


def _plan(spec: RunSpec) -> Table:
    table = _scenario(spec) | _side(spec, DEFENDER) | _side(spec, ATTACKER) | {"seed": spec.seed}
    for phase in spec.phases:
        table |= flatten(_phase(spec, phase), f"{phase.name}.")
    return _set(table)


def _phase(spec: RunSpec, phase: Phase) -> Table:
    own = dataclasses.asdict(phase) | {"frozen": [*phase.frozen]}
    vary = {
        k: "{low}..{high}".format(**v) if isinstance(v, dict) else v for k, v in phase.vary.items()
    }
    return _set(
        own | {"settings": _values(spec, phase.settings, ""), "vary": _values(spec, vary, "")}
    )


def _learning(spec: RunSpec, phases: Iterable[Phase]) -> list[Table]:
    return [_phase(spec, phase) for phase in phases if phase.learn]


def _inherited(spec: RunSpec) -> Table:
    saved = {r: a.trained for r, a in spec.agents.items() if a.trained and a.trained.saved}
    return {role: _whole_training(trained.run) for role, trained in saved.items()}


def _whole_training(spec: RunSpec) -> list:
    return [_setup(spec), _learning(spec, spec.phases), _inherited(spec)]


def _values(spec: RunSpec, values: Mapping[str, Any], prefix: str) -> Table:
    def by_content(value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [*map(by_content, value)]
        if isinstance(value, Mapping):
            return {key: by_content(item) for key, item in value.items()}
        digest = spec.files.get(value) if isinstance(value, str) else None
        return content_name(digest) if digest else value

    return flatten(by_content(values), prefix)


def _set(table: Table) -> Table:
    """An evaluation that unsets a parameter differs from one that leaves it."""
    return {
        name: value
        for name, value in table.items()
        if name.startswith(EVALUATED) or value not in (None, [], {})
    }


def flatten(values: Mapping[str, Any], prefix: str = "") -> Table:
    """Nested tables as one, with dotted keys."""
    flat: Table = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """The old and the new value of each key in which two tables differ."""
    return {
        key: (old.get(key), new.get(key)) for key in {**old, **new} if old.get(key) != new.get(key)
    }


def spell(value: Any) -> str:
    """A value as messages and tables show it."""
    return "none" if value is None else str(value)
