"""What a duel is asked to play. Its folder keeps this as TOML."""

from collections.abc import Mapping
from typing import Any

import tomli
import tomli_w
from pydantic import Field

from netduel.experiments.loading import LoadedScenario, find_scenario, load_algorithm
from netduel.experiments.parameters import scenario_with
from netduel.experiments.validation import validate
from netduel.interface import ATTACKER, DEFENDER, UserError
from netduel.ns3_scenarios.runtime.scenario import BaseScenario
from netduel.settings import Settings


class DuelFile(Settings):
    """The content of a duel's file."""

    scenario: str
    """The scenario's name or path."""
    agents: list[str] = Field(min_length=1)
    """The defenders, each as a name, a `file.py:Class` or `LABEL=` one of these."""
    scripted: list[str] = Field(min_length=1)
    """The attackers that defenders train against."""
    attackers: list[str] = Field(min_length=1)
    """The other attackers. One that learns is trained against each defender."""
    partners: list[str] | None = None
    """The attackers that learn together with each defender. Unless set, all that learn do."""
    safe: str | None = None
    """The fixed rule that the verdicts compare with. It defends too."""
    online: bool = False
    """Whether each defender that learns is also attacked while it goes on learning."""
    seeds: int = Field(5, ge=1, le=1000)
    """The number of seeds, which count from 1."""
    steps: int | None = None
    """The length of each defender's training."""
    attack_steps: int | None = None
    """The length of each attacker's training against one defender."""
    match_steps: int | None = None
    """The length of each match, in which a defender's worst attacker is found."""
    eval_steps: int | None = None
    """The length of each final, which gives the reported scores."""
    set: dict[str, Any] = Field(default_factory=dict)
    """The parameters, and the agents' settings."""
    attack_settings: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """By attacker, its settings against a frozen defender."""
    preview: bool = False
    """Whether the duel is a shortened one, whose results are not to be cited."""


def parse(text: str) -> DuelFile:
    """Checks the text of a duel's file, and gives its content."""
    try:
        raw = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise UserError(f"The duel's file is not valid TOML: {error}.") from None
    raw["set"] = {name: None if v == "none" else v for name, v in raw.get("set", {}).items()}
    return validate(DuelFile, raw, "option")


def compose(
    scenario: str, usual: Mapping[str, str], quick: bool, values: Mapping[str, Any], **options: Any
) -> str:
    """The scenario's own duel among the `usual` files, changed by the options that are given."""
    found = find_scenario(scenario)
    raw = tomli.loads(usual[scenario]) if scenario in usual else _own_duel(found, usual, values)
    shorter = raw.pop("quick", {})
    raw |= {"scenario": scenario, "preview": quick, "online": True} | (shorter if quick else {})
    raw |= {name: value for name, value in options.items() if value not in (None, [])}
    if options.get("attackers"):
        raw["partners"] = raw["attackers"]
    safe = _with_attacker(found, values).duel_score().safe
    # A subclass of a built-in scenario inherits the rule's name, but not the rule.
    raw["safe"] = safe if safe in found.presets() or ":" in safe else "random"
    for name, option in (("agents", "agent"), ("scripted", "scripted"), ("attackers", "attacker")):
        if not raw[name]:
            raise UserError(f"No built-in agent fits this scenario's spaces. Give --{option}.")
    raw["set"] = raw.get("set", {}) | {k: "none" if v is None else v for k, v in values.items()}
    try:
        return tomli_w.dumps(raw)
    except TypeError:
        raise UserError("A list in --set cannot hold null.") from None


def _with_attacker(scenario: LoadedScenario, values: Mapping[str, Any]) -> BaseScenario:
    kind = scenario.kind
    params = {name: value for name, value in values.items() if name in kind.Params.model_fields}
    return scenario_with(kind, params | dict(kind.handover.get(ATTACKER, {})))


def _own_duel(
    scenario: LoadedScenario, usual: Mapping[str, str], values: Mapping[str, Any]
) -> dict[str, Any]:
    """For a scenario without a duel.toml, the agents that fit its roles."""
    kind, roles = scenario.kind, _with_attacker(scenario, values).roles()
    if ATTACKER not in roles or DEFENDER not in roles:
        raise UserError(
            f"{kind.name} has no duel, because no agent can play its attacker. "
            f"These have one: {', '.join(usual)}."
        )

    def fitting(role: str, learns: bool) -> list[str]:
        presets = {name: p.playing(role) for name, p in scenario.presets().items()}
        return [
            name
            for name, preset in presets.items()
            if preset and (not preset.needs or preset.needs.met_by(roles[role]))
            if learns == bool(preset.algorithm and load_algorithm(preset.algorithm)[0].is_learner())
        ]

    learners = fitting(ATTACKER, True)[:2]
    rules = sorted(fitting(ATTACKER, False), key=lambda name: name not in kind.presets)
    shorter = {"seeds": 2, "attackers": [*learners[:1], *rules[1:2]], "partners": []}
    return {
        "agents": fitting(DEFENDER, True)[:1],
        "scripted": rules[:1],
        "attackers": [*learners, *rules[1:]],
        "partners": learners[:1],
        "quick": shorter,
    }
