"""The one way from a request to a resolved run: it looks the names up and checks every value."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netduel.experiments import provenance
from netduel.experiments.display import display_of
from netduel.experiments.loading import find_scenario, load_algorithm
from netduel.experiments.parameters import ValueChecker, scenario_with
from netduel.experiments.phases import MAX_STEPS, PhaseMaker
from netduel.experiments.request import OUTSIDE, Request
from netduel.experiments.unread import Unread
from netduel.experiments.validation import checked_range
from netduel.external import programs
from netduel.external.agents import locate_agent
from netduel.external.modules import recording
from netduel.external.paths import Locate, from_here, names_a_file
from netduel.external.usage import Usage
from netduel.interface import ATTACKER, DEFENDER, ROLES, Phase, Role, UserError, unknown
from netduel.py_agents.agent import Agent
from netduel.py_agents.preset import Preset
from netduel.store.spec import SCENARIO, AgentSpec, Code, RunSpec, ScenarioSpec, file_of


@dataclass(frozen=True)
class FoundAgent:
    """An agent whose name has been looked up, and whose class is loaded."""

    name: str
    """The preset's, or the user's class's."""
    use: str
    preset: Preset
    algorithm: str | None
    kind: type[Agent]
    """`Agent` itself where the simulator decides."""
    usage: Usage


def resolve(scenario: str, request: Request) -> RunSpec:
    """Checks the request for a single run, and fills in its defaults."""
    resolver = Resolver(scenario)
    spec = resolver.resolve(request)
    resolver.unread.refuse()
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
        self.scenario = find_scenario(scenario, self.locate)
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
        self.unread = Unread(self._kind)

    def locate(self, written: str) -> Path:
        """The absolute path of a file that a request names."""
        return self.written.setdefault(written, self._find_path(written))

    def agent(self, role: str, use: str) -> FoundAgent:
        """Looks up a preset's name or a `file.py:Class` for this role."""
        if (role, use) not in self._agents:
            self._agents[role, use] = self._find_agent(role, use)
        return self._agents[role, use]

    def _find_agent(self, role: str, use: str) -> FoundAgent:
        if names_a_file(use):
            use = locate_agent(use, self.locate)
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
            algorithm = locate_agent(algorithm, self.locate)
        kind, usage = load_algorithm(algorithm) if algorithm else (Agent, Usage([]))
        return FoundAgent(use.rpartition(":")[2], use, preset, algorithm, kind, usage)

    def _version(self, request: Request, params: Mapping[str, Any], phases: list[Phase]) -> int:
        has_attributes = request.attributes or (request.base and request.base.attributes)
        if self.scenario.user_file or has_attributes:
            return self._kind.version
        settings = ({**params, **phase.settings} for phase in phases)
        return max(
            self._kind(self._kind.Params.model_validate(own)).results_version() for own in settings
        )

    def resolve(self, request: Request) -> RunSpec:
        """Checks a request and fills in its defaults. Call `unread.refuse` after the last one."""
        uses = {role: name for name, p in self._presets.items() for role in p.default_for}
        uses |= {role: a.use for role, a in request.base.agents.items()} if request.base else {}
        uses |= {role: use for role, use in request.agents.items() if use}
        found = {role: self.agent(role, uses[role]) for role in ROLES if role in uses}
        usage, values = self.scenario.usage.copy(), ValueChecker(self.locate)
        files = values.files

        with recording(usage):  # the description's methods may read files too
            params = self._params(request, found, values)
            roles = scenario_with(self._kind, params).roles()
        if self.scenario.user_file and ATTACKER in roles and ATTACKER not in found:
            found[ATTACKER] = self.agent(ATTACKER, "random")  # only the parameters tell of it
        self._check_roles(roles, found)
        agents = {
            role: self._agent_spec(role, each, request, values) for role, each in found.items()
        }
        for role in ROLES:
            if role not in agents and request.settings(role):
                raise UserError(f"There are settings for the {role}, but no agent plays it.")
        with recording(usage):
            maker = PhaseMaker(self._kind, request, params, values, self.unread)
            phases = maker.phases(self._steps(request, found))

        code = {SCENARIO: provenance.scenario_code(self.scenario, usage, files)}
        for role, each in found.items():
            own = file_of(each.algorithm)
            code[role] = (
                provenance.agent_code(each.kind, each.usage, own, files)
                if each.algorithm
                else Code()
            )
        kind, use = self._kind, self.scenario.use if self.scenario.user_file else None
        spec = RunSpec(
            ScenarioSpec(kind.name, self._version(request, params, phases), use),
            checked_range("seed", request.seed, 0, 2**63 - 1),
            params,
            (request.base.attributes if request.base else {}) | request.attributes,
            agents,
            phases,
            files,
            code,
            display_of(kind, self._presets, agents.values()),
        )
        for role in found.keys() - {*request.frozen}:
            self._refuse_untrained(request, role, found[role], spec)
        return spec

    def _fixed_by(self, role: str, agent: FoundAgent) -> dict[str, Any]:
        """The parameters that choosing this agent sets."""
        handover = self._kind.handover.get(role, {}) if agent.algorithm else {}
        return {**handover, **agent.kind.scenario_params, **agent.preset.params}

    def _params(
        self, request: Request, found: Mapping[str, FoundAgent], values: ValueChecker
    ) -> dict[str, Any]:
        chosen = request.params
        for role, agent in found.items():
            for name, value in self._fixed_by(role, agent).items():
                varies = any(name in changes for changes in (*request.evaluations, request.vary))
                if chosen.setdefault(name, value) != value or varies:
                    raise UserError(
                        f"The agent '{agent.name}' needs {name}={value}; leave {name} unset."
                    )
        if base := request.base:
            fixed = {name for agent in base.agents.values() for name in agent.fixes}
            chosen = {k: v for k, v in base.params.items() if k not in fixed} | chosen
        params = values.checked(self._kind.Params, chosen, "parameter")
        from_files = scenario_with(self._kind, params).params_from_files()
        return params | {name: v for name, v in from_files.items() if name not in request.params}

    def _agent_spec(
        self, role: str, found: FoundAgent, request: Request, values: ValueChecker
    ) -> AgentSpec:
        label, usual, given = found.name, found.preset.settings, [*found.kind.given]
        if earlier := same_agent(request.base, role, found.use):
            label, given = earlier.label, given or earlier.given
            usual = {
                k: v for k, v in earlier.settings.items() if k not in found.kind.machine_settings
            }
        label = request.labels.get(role, label)
        chosen = {**usual, **request.settings(role)}
        settings = values.checked(found.kind.Settings, chosen, f"{found.name} setting")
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

    def _steps(self, request: Request, found: Mapping[str, FoundAgent]) -> int:
        kind, defender = self._kind, found[DEFENDER]
        choices = [request.steps, defender.preset.steps]
        choices += [kind.learner_steps if defender.kind.is_learner() else None, kind.steps]
        steps = checked_range("steps", next(n for n in choices if n is not None), 0, MAX_STEPS)
        trains = any(agent.preset.trains and agent.algorithm for agent in found.values())
        return steps if trains or defender.preset.trains else 0

    def _refuse_untrained(
        self, request: Request, role: str, agent: FoundAgent, spec: RunSpec
    ) -> None:
        """An evaluation of a learner that has never updated would only score its random start."""
        kind, label = agent.kind, spec.agents[role].label
        until_eval = spec.phases[: spec.phases.index(spec.phase("eval")) + 1]
        length = sum(phase.length for phase in until_eval if phase.learn)
        needed = kind.first_update(kind.Settings.model_validate(spec.agents[role].settings))
        if not length and (
            needed or (kind.is_learner() and request.steps is None and agent.preset.trains)
        ):
            raise UserError(f"'{label}' learns, but this run has no training. Raise --steps.")
        if length < needed and self._kind.asks_once_per_unit:
            raise UserError(
                f"'{label}' would begin to learn only at step {needed:,}, but it trains for "
                f"{length:,}. Raise --steps, or change its settings."
            )


def same_agent(base: RunSpec | None, role: str, use: str) -> AgentSpec | None:
    """The base's agent, if `use` is that one. A user's file may have moved, so its class tells."""
    agent = base.agents.get(role) if base else None
    return agent if agent and agent.use.rpartition(":")[2] == use.rpartition(":")[2] else None
