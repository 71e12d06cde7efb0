"""The classes of a resolved run, from which its parameters and its players are made."""

import copy
from pathlib import Path

from netduel.experiments import saved_agents, variation
from netduel.experiments.loading import load_algorithm, load_scenario
from netduel.experiments.player import Player
from netduel.experiments.validation import validate
from netduel.external.usage import Usage
from netduel.interface import Phase, Role
from netduel.py_agents.agent import RunInfo
from netduel.settings import Settings
from netduel.store.spec import SCENARIO, RunSpec


class LoadedRun:
    """The loaded classes of a run. `usages` holds what each part's code has imported and opened."""

    def __init__(self, spec: RunSpec) -> None:
        self.spec, self.scenario = spec, load_scenario(spec.scenario_use)
        self.usages = {part: Usage([]) for part in spec.code} | {SCENARIO: self.scenario.usage}
        self.algorithms = {}
        for role, agent in spec.agents.items():
            if agent.algorithm:
                self.algorithms[role], self.usages[role] = load_algorithm(agent.algorithm)
        self._params: dict[str, Settings] = {}

    def like(self, spec: RunSpec) -> "LoadedRun":
        """The same classes for a run with other values."""
        other = copy.copy(self)
        other.spec, other._params = spec, {}
        return other

    def params(self, phase: Phase, episode: int = 0) -> Settings:
        """The parameters of one episode, with its phase's settings and its own draws."""
        kind, spec = self.scenario.kind, self.spec
        if phase.vary:
            drawn = variation.draw(phase, spec.seed, episode)
            return variation.params_in(kind, spec.params | drawn, phase)
        if phase.name not in self._params:
            values = spec.params | dict(phase.settings)
            self._params[phase.name] = validate(kind.Params, values, "parameter")
        return self._params[phase.name]

    def roles(self) -> dict[str, Role]:
        """The roles that agents play in this run."""
        values = self.spec.params | dict(self.spec.phases[0].settings)
        return self.scenario.kind(validate(self.scenario.kind.Params, values, "parameter")).roles()

    def players(self, files: Path | None = None) -> dict[str, Player]:
        """New agents for all roles, each with a folder in `files`. They own this process."""
        threads = [
            kind.torch_threads(kind.Settings.model_validate(self.spec.agents[name].settings))
            for name, kind in self.algorithms.items()
        ]
        players = {}
        for name, role in self.roles().items():
            if folder := files and files / name:
                folder.mkdir(exist_ok=True)
            players[name] = self._player(name, role, self.spec.seed, folder, max(threads))
        return players

    def player_for_caller(self, name: str, seed: int) -> Player:
        """A new agent for one role, in a process that belongs to the user."""
        return self._player(name, self.roles()[name], seed, None, None)

    def _player(
        self, name: str, role: Role, seed: int, folder: Path | None, threads: int | None
    ) -> Player:
        chosen = self.spec.agents[name]
        info = RunInfo(seed, chosen.label, folder)
        player = Player(self.algorithms[name], chosen, name, role, info, threads)
        if chosen.trained and chosen.trained.file:
            saved_agents.restore(player.agent, Path(chosen.trained.file), chosen.trained.digest)
        return player
