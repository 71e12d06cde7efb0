"""What a duel is asked to play. Its folder keeps this as TOML."""

from collections.abc import Mapping
from typing import Any

import tomli
import tomli_w
from pydantic import Field

from netduel.experiments.loading import find_scenario
from netduel.experiments.validation import validate
from netduel.interface import UserError
from netduel.ns3_scenarios.runtime.scenario import BaseScenario
from netduel.settings import Settings


class DuelFile(Settings):
    scenario: str
    agents: list[str] = Field(min_length=1)
    scripted: list[str] = Field(min_length=1)
    """The attackers that defenders train against."""
    attackers: list[str] = Field(min_length=1)
    """Those that learn are trained against each defender; the others only meet them."""
    seeds: int = Field(5, ge=1, le=1000)
    steps: int | None = None
    attack_steps: int | None = None
    match_steps: int | None = None
    eval_steps: int | None = None
    set: dict[str, Any] = Field(default_factory=dict)
    attack_settings: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """By attacker, its settings against a frozen defender."""
    preview: bool = False


def parse(text: str) -> DuelFile:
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
    if find_scenario(scenario).kind.duel_score is BaseScenario.duel_score:
        raise UserError(f"{scenario} has no duel. Choose from: {', '.join(usual)}.")
    raw = tomli.loads(usual.get(scenario, ""))
    shorter = raw.pop("quick", {})
    raw |= {"scenario": scenario, "preview": quick} | (shorter if quick else {})
    raw |= {name: value for name, value in options.items() if value not in (None, [])}
    for name, option in (("agents", "agent"), ("scripted", "scripted"), ("attackers", "attacker")):
        if name not in raw:
            raise UserError(f"A duel in your own scenario needs --{option}.")
    raw["set"] = raw.get("set", {}) | {k: "none" if v is None else v for k, v in values.items()}
    try:
        return tomli_w.dumps(raw)
    except TypeError:
        raise UserError("A list in --set cannot hold null.") from None
