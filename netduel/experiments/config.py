"""From what a user asks for to every value in force in a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netduel import registry, user_scenario
from netduel.analysis.record import SOURCE
from netduel.experiments import user_agent
from netduel.experiments.cast import (
    agent_class,
    check_cast,
    default_agents,
    find_preset,
    fixed_params,
)
from netduel.experiments.validation import validate
from netduel.interface import ATTACKER, DEFENDER, ROLES, UserError
from netduel.ns3_scenarios.scenario import Phase, Scenario
from netduel.py_agents.agent import Agent
from netduel.settings import Settings
from netduel.user_files import Locate, fingerprint, from_here, local_files

MAX_STEPS = 10**8
SETTING_PREFIXES = {"agent.": DEFENDER, "attacker.": ATTACKER}


@dataclass(frozen=True)
class AgentConfig:
    label: str
    use: str
    """A preset's name, or a user's `/path/file.py:Class`."""
    settings: dict[str, Any]
    upper_bound: bool
    fixes: list[str]
    """The scenario's parameters that choosing this agent sets."""


@dataclass(frozen=True)
class RunConfig:
    scenario: str
    """A name, or a user's `/path/file.py:name`."""
    seed: int
    params: dict[str, Any]
    attributes: dict[str, str]
    """ns-3's own, as `ns3::Class::Attribute`."""
    agents: dict[str, AgentConfig]
    phases: list[Phase]
    files: dict[str, tuple[str, str]]
    """The user's files, by what they are to the run: path and SHA-256."""

    def params_in(self, phase: Phase) -> Settings:
        model = registry.scenario(self.scenario).Params
        return validate(model, {**self.params, **phase.settings}, "parameter")


def configure(
    scenario: str,
    agents: Mapping[str, str | None],
    values: Mapping[str, Any],
    seed: int = 1,
    steps: int | None = None,
    eval_steps: int | None = None,
    evaluations: Sequence[Mapping[str, Any]] = (),
    labels: Mapping[str, str] | None = None,
    locate: Locate = from_here,
) -> RunConfig:
    """Check a request and fill in its defaults.

    `values` are as `--set` takes them. Each of `evaluations` adds a frozen phase under other
    parameters.
    """
    scenario = registry.located(scenario, locate)
    kind = registry.scenario(scenario)
    params, attributes, settings = _sort_values(values)
    uses = default_agents(scenario) | {role: use for role, use in agents.items() if use}
    configs, presets, files = {}, {}, {}
    for role in ROLES:
        if role not in uses:
            if settings[role]:
                raise UserError(f"There are settings for the {role}, but no agent plays it.")
            continue
        use = label = uses[role]
        if user_agent.is_user_agent(use):
            path, label = user_agent.split(use, locate)
            use = f"{path}:{label}"
            for file in local_files(path):
                files[f"{role}.{file.relative_to(path.parent)}"] = fingerprint(file)
        preset = presets[role] = find_preset(scenario, role, use)
        fixed = fixed_params(kind, role, preset)
        for name, value in fixed.items():
            if params.setdefault(name, value) != value or any(name in e for e in evaluations):
                raise UserError(f"The agent '{label}' needs {name}={value}; leave {name} unset.")
        algorithm = agent_class(preset) or Agent
        chosen = {**preset.settings, **settings[role]}
        checked = validate(algorithm.Settings, chosen, f"{label} setting")
        plain = _plain(checked, locate, role, files)
        label = (labels or {}).get(role, label)
        configs[role] = AgentConfig(label, use, plain, algorithm.oracle, list(fixed))

    params = _plain(validate(kind.Params, params, "parameter"), locate, "params", files)
    described = kind(kind.Params.model_validate(params))
    if user_scenario.is_path(scenario) and ATTACKER in described.roles().keys() - configs.keys():
        cast = {**agents, ATTACKER: "random"}  # only the parameters tell that there is an attacker
        return configure(
            scenario, cast, values, seed, steps, eval_steps, evaluations, labels, locate
        )
    check_cast(described, presets, uses)

    defender = presets[DEFENDER]
    if steps is None:
        steps = kind.steps if defender.steps is None else defender.steps
    eval_steps = kind.eval_steps if eval_steps is None else eval_steps
    _check_range("seed", seed, 0, 2**63 - 1)
    _check_range("steps", steps, 0, MAX_STEPS)
    _check_range("eval_steps", eval_steps, 1, MAX_STEPS)
    trains = defender.trains or any(
        preset.trains and preset.algorithm for preset in presets.values()
    )
    phases = [p for p in described.phases(steps if trains else 0, eval_steps) if p.length]
    headline = next(phase for phase in phases if phase.name == "eval")
    # Straight after `eval`, so that they meet the same agent even if more training follows.
    for place, changes in enumerate(evaluations, phases.index(headline) + 1):
        name = f"eval[{','.join(f'{key}={value}' for key, value in changes.items())}]"
        changed = validate(kind.Params, params | dict(changes), "parameter")
        found: dict[str, tuple[str, str]] = {}
        full = _plain(changed, locate, name, found)
        files |= {key: file for key, file in found.items() if key.rpartition(".")[2] in changes}
        if spaces_of(kind(kind.Params.model_validate(full))) != spaces_of(described):
            raise UserError(f"A trained agent cannot play {name}: its spaces would change.")
        differing = {**headline.settings, **{key: full[key] for key in changes}}
        phases.insert(
            place, Phase(name, False, headline.length, differing, headline.episode_length, "eval")
        )
    if user_scenario.is_path(scenario):
        files |= {f"{SOURCE}{name}": file for name, file in user_scenario.files(scenario).items()}
    config = RunConfig(scenario, seed, params, attributes, configs, phases, files)
    for phase in phases:
        kind(config.params_in(phase)).program_settings()  # reads the input files
    return config


def _sort_values(
    values: Mapping[str, Any],
) -> tuple[dict[str, Any], dict[str, str], dict[str, dict[str, Any]]]:
    params, attributes = {}, {}
    settings: dict[str, dict[str, Any]] = {role: {} for role in ROLES}
    for name, value in values.items():
        prefix, dot, rest = name.partition(".")
        if name.startswith("ns3::"):
            attributes[name] = str(value).lower() if isinstance(value, bool) else str(value)
        elif prefix + dot in SETTING_PREFIXES:
            settings[SETTING_PREFIXES[prefix + dot]][rest] = value
        else:
            params[name] = value
    return params, attributes, settings


def spaces_of(scenario: Scenario) -> dict[str, tuple]:
    roles = scenario.roles().items()
    return {name: (r.nodes, r.observation_space, r.action_space) for name, r in roles}


def _check_range(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise UserError(f"{name} must be from {low} to {high}, not {value}.")


def _plain(
    settings: Settings, locate: Locate, owner: str, files: dict[str, tuple[str, str]]
) -> dict[str, Any]:
    """The settings as JSON values. Input files get absolute paths and are added to `files`."""
    values = settings.model_dump(mode="json")
    for name, value in settings:
        if isinstance(value, Path):
            path = locate(str(value))
            if not path.is_file():
                raise UserError(f"The file for '{name}' does not exist: {path}")
            files[f"{owner}.{name}"] = fingerprint(path)
            values[name] = str(path)
    return values
