"""The classes of a resolved run, from which its parameters and its players are made."""

from pathlib import Path

from netduel.experiments import saved_agents
from netduel.experiments.loading import load_algorithm, load_scenario
from netduel.experiments.player import Player
from netduel.experiments.validation import validate
from netduel.external.usage import Usage
from netduel.interface import Phase, Role
from netduel.settings import Settings
from netduel.store.spec import SCENARIO, RunSpec


class LoadedRun:
    """`usages` holds, by part, what its code has imported and opened."""

    def __init__(self, spec: RunSpec) -> None:
        self.spec, self.scenario = spec, load_scenario(spec.scenario_use)
        self.usages = {part: Usage([]) for part in spec.code} | {SCENARIO: self.scenario.usage}
        self._algorithms = {}
        for role, agent in spec.agents.items():
            if agent.algorithm:
                self._algorithms[role], self.usages[role] = load_algorithm(agent.algorithm)

    def params(self, phase: Phase) -> Settings:
        values = self.spec.params | dict(phase.settings)
        return validate(self.scenario.kind.Params, values, "parameter")

    def roles(self) -> dict[str, Role]:
        return self.scenario.kind(self.params(self.spec.phases[0])).roles()

    def players(self, seed: int | None = None, only: str | None = None) -> dict[str, Player]:
        """New agents for all roles, or for `only` one in a process that belongs to the user."""
        players, seed = {}, self.spec.seed if seed is None else seed
        for name, role in self.roles().items():
            if only in (None, name):
                chosen = self.spec.agents[name]
                players[name] = Player(self._algorithms[name], chosen, name, role, seed, not only)
                if chosen.trained and chosen.trained.file:
                    saved_agents.restore(players[name].agent, Path(chosen.trained.file))
        return players
