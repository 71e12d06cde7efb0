"""The PettingZoo view: each node of each role is one agent."""

import copy
import dataclasses
from typing import Any, ClassVar

from gymnasium import spaces
from pettingzoo import ParallelEnv

from netduel.envs.view import Result, View
from netduel.interface import Ask, UserError
from netduel.ns3_scenarios.runtime.actions import checked_action


class NodesEnv(ParallelEnv):
    """A scenario as a PettingZoo environment. Its agents have names such as `defender_0`."""

    metadata: ClassVar = {"name": "netduel", "render_modes": []}
    render_mode = None

    def __init__(self, view: View) -> None:
        self._view = view
        self._names = {
            name: [f"{name}_{node}" for node in range(role.nodes)]
            for name, role in view.roles.items()
        }
        self._roles = {
            agent: copy.deepcopy(view.roles[role])  # so that each space has its own generator
            for role, agents in self._names.items()
            for agent in agents
        }
        self.possible_agents = list(self._roles)
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> spaces.Space:
        return self._roles[agent].observation_space

    def action_space(self, agent: str) -> spaces.Space:
        return self._roles[agent].action_space

    def reset(self, seed: int | None = None, options: dict | None = None) -> tuple[dict, dict]:
        # PettingZoo's own API test passes this one key, and expects nothing of it.
        params = {name: value for name, value in (options or {}).items() if name != "options"}
        observations, *_, infos = self._by_agent(self._view.reset(seed, params))
        self.agents = list(self.possible_agents)
        return observations, infos

    def step(self, actions: dict[str, Any]) -> tuple[dict, ...]:
        if not self.agents:
            raise UserError("No episode is running. Reset the environment first.")
        if missing := [agent for agent in self.agents if agent not in actions]:
            raise UserError(f"Step {self._view.steps} of the episode: {missing[0]} has no action.")
        by_role = {role: [actions[each] for each in agents] for role, agents in self._names.items()}
        try:
            results = self._view.step(by_role)
        except UserError:
            self._blame(actions)
            raise
        if any(result.terminated or result.truncated for result in results.values()):
            self.agents = []
        return self._by_agent(results)

    def _blame(self, actions: dict[str, Any]) -> None:
        """A role's actions are checked together. This finds the node at fault, if there is one."""
        assert self._view.last
        for role, agents in self._names.items():
            ask = self._view.last.asks.get(role)
            for node, agent in enumerate(agents if ask else []):
                assert ask
                own = Ask(ask.id, ask.observation, None if ask.mask is None else ask.mask[[node]])
                alone = dataclasses.replace(self._roles[agent], nodes=1)
                try:
                    checked_action(role, alone, own, [actions[agent]])
                except UserError as error:
                    when = f"step {self._view.steps} of the episode"
                    raise UserError(f"Agent '{agent}', {when}: {error}") from None

    def _by_agent(self, results: dict[str, Result]) -> tuple[dict, ...]:
        columns: tuple[dict, ...] = ({}, {}, {}, {}, {})
        for role, r in results.items():
            for node, agent in enumerate(self._names[role]):
                info = r.info | ({} if r.mask is None else {"action_mask": r.mask[node]})
                own = (r.observation[node], float(r.reward[node]), r.terminated, r.truncated, info)
                for column, value in zip(columns, own, strict=True):
                    column[agent] = value
        return columns

    def close(self) -> None:
        self._view.simulation.close()


def parallel_env(
    scenario: str, steps: int | None = None, attacker: str | bool | None = None, **params: Any
) -> NodesEnv:
    """A PettingZoo environment whose episodes last `steps` of the scenario's own time.

    With `attacker=True` the attacker's nodes are agents too. With a name, that agent plays them.
    """
    return NodesEnv(View(scenario, steps, attacker, params))
