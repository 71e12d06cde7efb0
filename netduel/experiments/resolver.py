"""The one way from a request to a resolved run: it looks the names up and checks every value."""

import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from netduel.experiments import provenance
from netduel.experiments.loading import find_scenario, load_algorithm
from netduel.experiments.request import OUTSIDE, Request
from netduel.experiments.validation import validate
from netduel.external import programs
from netduel.external.agents import locate_agent
from netduel.external.modules import recording
from netduel.external.paths import Locate, from_here, names_a_file
from netduel.external.usage import Usage
from netduel.interface import ATTACKER, DEFENDER, ROLES, Phase, Role, UserError, unknown
from netduel.py_agents.agent import Agent
from netduel.py_agents.preset import Preset
from netduel.settings import Settings
from netduel.store.digests import digest_of
from netduel.store.spec import SCENARIO, AgentSpec, Code, Display, RunSpec, ScenarioSpec, file_of

MAX_STEPS = 10**8


@dataclass(frozen=True)
class FoundAgent:
    name: str
    """The preset's, or the user's class's."""
    use: str
    preset: Preset
    algorithm: str | None
    kind: type[Agent]
    """`Agent` itself where the simulator decides."""
    usage: Usage


def resolve(scenario: str, request: Request) -> RunSpec:
    """For a run that stands alone."""
    resolver = Resolver(scenario)
    spec = resolver.resolve(request)
    resolver.refuse_unread()
    return spec


class Resolver:
    """Resolves any number of requests for one scenario."""

    def __init__(
        self,
        scenario: str,
        locate: Locate = from_here,
        given: Mapping[str, list[str]] | None = None,
    ) -> None:
        """`given` is what the agents of stored runs were told, by their labels."""
        self.written: dict[str, Path] = {}
        """Where each path lies that the requests have named."""
        self._find_path, self._given = locate, given or {}
        self.scenario = find_scenario(scenario, self._locate)
        self._kind, self._presets = self.scenario.kind, self.scenario.presets()
        program = programs.own_program(self._kind)
        for file in [
            *self._kind.sources(),
            *(programs.program_sources(program) if program else ()),
        ]:
            if not Path(file).is_file():
                raise UserError(f"The scenario's source {file} does not exist.")
            self.scenario.usage.add_file(Path(file).absolute())
        self._agents: dict[tuple[str, str], FoundAgent] = {}
        self._unread: dict[str, str] = {}
        self._read: set[str] = set()

    def _locate(self, written: str) -> Path:
        return self.written.setdefault(written, self._find_path(written))

    def agent(self, role: str, use: str) -> FoundAgent:
        if (role, use) not in self._agents:
            self._agents[role, use] = self._find_agent(role, use)
        return self._agents[role, use]

    def _find_agent(self, role: str, use: str) -> FoundAgent:
        if names_a_file(use):
            use = locate_agent(use, self._locate)
            preset = Preset(use, use)
        elif use == OUTSIDE:
            preset = Preset(use, "agent:Agent")
        else:
            fitting = {k: fit for k, each in self._presets.items() if (fit := each.playing(role))}
            if use not in fitting:
                raise unknown(
                    f"{self._kind.name} {'agent' if role == DEFENDER else role}", use, fitting
                )
            preset = fitting[use]
        algorithm = preset.algorithm
        if algorithm and algorithm != use and names_a_file(algorithm):
            algorithm = locate_agent(algorithm, self._locate)
        kind, usage = load_algorithm(algorithm) if algorithm else (Agent, Usage([]))
        return FoundAgent(use.rpartition(":")[2], use, preset, algorithm, kind, usage)

    def resolve(self, request: Request) -> RunSpec:
        """Checks a request and fills in its defaults. Call `refuse_unread` after the last one."""
        uses = {role: name for name, p in self._presets.items() for role in p.default_for}
        uses |= {role: a.use for role, a in request.base.agents.items()} if request.base else {}
        uses |= {role: use for role, use in request.agents.items() if use}
        found = {role: self.agent(role, uses[role]) for role in ROLES if role in uses}
        usage, files = self.scenario.usage.copy(), dict[str, str]()

        with recording(usage):  # the description's methods may read files too
            params = self._params(request, found, files)
            roles = self.roles(params)
        if self.scenario.user_file and ATTACKER in roles and ATTACKER not in found:
            found[ATTACKER] = self.agent(ATTACKER, "random")  # only the parameters tell of it
        self._check_roles(roles, found)
        agents = {
            role: self._agent_spec(role, each, request, files) for role, each in found.items()
        }
        for role in ROLES:
            if role not in agents and request.settings(role):
                raise UserError(f"There are settings for the {role}, but no agent plays it.")
        with recording(usage):
            phases = self._phases(request, found, params, files)
            self._check_phases(request, params, phases)

        code = {SCENARIO: provenance.scenario_code(self.scenario, usage, files)}
        for role, each in found.items():
            own = file_of(each.algorithm)
            code[role] = (
                provenance.agent_code(each.kind, each.usage, own, files)
                if each.algorithm
                else Code()
            )
        kind, use = self._kind, self.scenario.use if self.scenario.user_file else None
        return RunSpec(
            ScenarioSpec(kind.name, kind.version, use),
            _checked("seed", request.seed, 0, 2**63 - 1),
            params,
            (request.base.attributes if request.base else {}) | request.attributes,
            agents,
            phases,
            files,
            code,
            Display(kind.unit, [*kind.headline], [*kind.curves], dict(kind.labels)),
        )

    def refuse_unread(self, among: Collection[str] | None = None) -> None:
        """Refuses a parameter that was set, but that no run since the last call would read."""
        unread = {name: why for name, why in self._unread.items() if name not in self._read}
        self._unread, self._read = {}, set()
        for name, setting in unread.items():
            if among is None or name in among:
                raise UserError(f"The parameter '{name}' has no effect here. It needs {setting}.")

    def roles(self, params: Mapping[str, Any]) -> dict[str, Role]:
        return self._kind(validate(self._kind.Params, params, "parameter")).roles()

    def spaces(self, params: Mapping[str, Any]) -> dict[str, tuple]:
        """What a trained agent depends on, by role."""
        roles = self.roles(params).items()
        return {name: (r.nodes, r.observation_space, r.action_space) for name, r in roles}

    def _fixed_by(self, role: str, agent: FoundAgent) -> dict[str, Any]:
        """The parameters that choosing this agent sets."""
        handover = self._kind.handover.get(role, {}) if agent.algorithm else {}
        return {**handover, **agent.preset.params}

    def _params(
        self, request: Request, found: Mapping[str, FoundAgent], files: dict[str, str]
    ) -> dict[str, Any]:
        chosen = request.params
        for role, agent in found.items():
            for name, value in self._fixed_by(role, agent).items():
                varies = any(name in changes for changes in request.evaluations)
                if chosen.setdefault(name, value) != value or varies:
                    raise UserError(
                        f"The agent '{agent.name}' needs {name}={value}; leave {name} unset."
                    )
        if base := request.base:
            fixed = {name for agent in base.agents.values() for name in agent.fixes}
            chosen = {k: v for k, v in base.params.items() if k not in fixed} | chosen
        return self._plain(validate(self._kind.Params, chosen, "parameter"), files)

    def _agent_spec(
        self, role: str, found: FoundAgent, request: Request, files: dict[str, str]
    ) -> AgentSpec:
        label, values, given = found.name, found.preset.settings, [*found.kind.given]
        if earlier := same_agent(request.base, role, found.use):
            label, values, given = earlier.label, earlier.settings, given or earlier.given
        label = request.labels.get(role, label)
        chosen = {**values, **request.settings(role)}
        settings = self._plain(
            validate(found.kind.Settings, chosen, f"{found.name} setting"), files
        )
        return AgentSpec(
            label,
            found.use,
            found.algorithm,
            settings,
            found.kind.oracle,
            given or self._given.get(label, []),
            [*self._fixed_by(role, found)],
        )

    def _check_roles(self, roles: Mapping[str, Role], found: Mapping[str, FoundAgent]) -> None:
        scenario = self._kind.name
        if strangers := roles.keys() - set(ROLES):
            raise unknown(f"role in {scenario}", min(strangers), ROLES)
        playing = {name for name, agent in found.items() if agent.algorithm}
        if vacant := min(roles.keys() - playing, default=None):
            option = "agent" if vacant == DEFENDER else vacant
            raise UserError(
                f"These parameters hand the {vacant} to an agent. Name one with --{option}."
            )
        if idle := min(playing - roles.keys(), default=None):
            raise UserError(f"No agent can play the {idle} in {scenario} with these parameters.")
        for name, agent in found.items():
            if (needs := agent.preset.needs) and not needs.met_by(role := roles[name]):
                raise UserError(
                    f"The agent '{agent.use}' needs {needs.text}. The {name} in {scenario} "
                    f"observes {role.observation_space} and acts in {role.action_space}."
                )

    def _phases(
        self,
        request: Request,
        found: Mapping[str, FoundAgent],
        params: dict[str, Any],
        files: dict[str, str],
    ) -> list[Phase]:
        kind, defender = self._kind, found[DEFENDER].preset
        usual = kind.steps if defender.steps is None else defender.steps
        steps = _checked("steps", usual if request.steps is None else request.steps, 0, MAX_STEPS)
        length = kind.eval_steps if request.eval_steps is None else request.eval_steps
        _checked("eval_steps", length, 1, MAX_STEPS)
        if not (defender.trains or any(a.preset.trains and a.algorithm for a in found.values())):
            steps = 0
        phases = [
            dataclasses.replace(phase, settings=to_jsonable_python(phase.settings))
            for phase in kind(kind.Params.model_validate(params)).phases(steps, length)
            if phase.length
        ]
        if not (headline := next((phase for phase in phases if phase.name == "eval"), None)):
            raise UserError(f"The phases of {kind.name} must include one named 'eval'.")
        # Straight after `eval`, so that they meet the same agent even if more training follows.
        for place, changes in enumerate(request.evaluations, phases.index(headline) + 1):
            name = f"eval[{','.join(f'{key}={value}' for key, value in changes.items())}]"
            full = self._plain(validate(kind.Params, params | dict(changes), "parameter"), files)
            if self.spaces(full) != self.spaces(params):
                raise UserError(f"A trained agent cannot play {name}: its spaces would change.")
            settings = {**headline.settings, **{key: full[key] for key in changes}}
            frozen = Phase(name, False, headline.length, settings, headline.episode_length, "eval")
            phases.insert(place, frozen)
        return phases

    def _check_phases(self, request: Request, params: dict[str, Any], phases: list[Phase]) -> None:
        """Also notes which of the values that the request sets are read, and which are not."""
        model, varied = self._kind.Params, {k for changes in request.evaluations for k in changes}
        # A value that is the default anyway misleads nobody, and printed commands hold many.
        defaults = {
            k: to_jsonable_python(f.default, fallback=str) for k, f in model.model_fields.items()
        }
        for phase in phases:
            values = params | dict(phase.settings)
            described = self._kind(validate(model, values, "parameter"))
            described.check_inputs()
            unread = described.unread_params()
            for name in [*request.params, *varied]:
                if values.get(name) == defaults.get(name):
                    continue
                if name in unread:
                    self._unread.setdefault(name, unread[name])
                else:
                    self._read.add(name)

    def _plain(self, settings: Settings, files: dict[str, str]) -> dict[str, Any]:
        """The settings as JSON values. Input files get absolute paths and are added to `files`."""

        def located(name: str, value: Any, plain: Any, may_be_folder: bool = True) -> Any:
            if isinstance(value, Path):
                path = self._locate(str(value))
                if digest := digest_of(path):
                    files[str(path)] = digest
                elif not (may_be_folder and path.is_dir()):
                    raise UserError(f"The file for '{name}' does not exist: {path}")
                return str(path)
            if isinstance(value, Mapping) and isinstance(plain, dict):
                pairs = zip(plain, value.values(), strict=True)
                return {key: located(name, item, plain[key]) for key, item in pairs}
            if isinstance(value, (list, tuple, set, frozenset)) and isinstance(plain, list):
                return [located(name, *pair) for pair in zip(value, plain, strict=True)]
            return plain

        typed = settings.model_dump()
        plain = settings.model_dump(mode="json")
        return {name: located(name, typed[name], value, False) for name, value in plain.items()}


def same_agent(base: RunSpec | None, role: str, use: str) -> AgentSpec | None:
    """The base's agent, if `use` is that one. A user's file may have moved, so its class tells."""
    agent = base.agents.get(role) if base else None
    return agent if agent and agent.use.rpartition(":")[2] == use.rpartition(":")[2] else None


def _checked(name: str, value: int, low: int, high: int) -> int:
    if not low <= value <= high:
        raise UserError(f"{name} must be from {low} to {high}, not {value}.")
    return value
