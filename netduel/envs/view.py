"""What both views share: checked parameters, seeded episodes, and the sides that agents play."""

import dataclasses
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from netduel import registry
from netduel.experiments.cast import OUTSIDE
from netduel.experiments.config import configure
from netduel.experiments.player import Player
from netduel.interface import ATTACKER, DEFENDER, UserError
from netduel.ns3_scenarios.actions import ActionError
from netduel.ns3_scenarios.simulation import Step


@dataclass(slots=True)
class Result:
    """What a step brought one role. The arrays have a row for each node."""

    observation: np.ndarray
    reward: np.ndarray
    terminated: bool
    truncated: bool
    info: dict[str, Any]
    mask: np.ndarray | None


class View:
    """Episodes use the random streams of training, so a run's `eval` stays unseen.

    `attacker` is True for the caller, an agent's name, or False for the scenario's default. With
    None the caller plays it if the scenario asks an attacker anyway.
    """

    def __init__(
        self,
        scenario: str,
        steps: int | None,
        attacker: str | bool | None,
        values: Mapping[str, Any],
    ) -> None:
        kind = registry.scenario(registry.located(scenario))
        if not kind.has_views:
            raise UserError(
                f"{scenario} has no Gymnasium or PettingZoo view, because a decision's reward and "
                "next observation come later. Write a netduel.Agent instead."
            )
        agents = {DEFENDER: OUTSIDE, ATTACKER: OUTSIDE if attacker is True else attacker or None}
        self.config = configure(scenario, agents, values, steps=steps, eval_steps=steps)
        first = self.config.phases[0]
        self._phase = dataclasses.replace(first, length=first.episodes()[0], streams="train")
        self._params = self.config.params_in(first)
        self._all_roles = kind(self._params).roles()
        both = attacker in (True, None)
        self.roles = {name: r for name, r in self._all_roles.items() if both or name == DEFENDER}
        """The caller's."""
        self.simulation = kind.simulation(self.config.attributes)
        self.seed, self.episode, self.steps = secrets.randbits(32), -1, 0
        self.last: Step | None = None

    def reset(self, seed: int | None) -> dict[str, Result]:
        """A seed starts its sequence of episodes again; None goes on to the next one."""
        self.seed, self.episode = (self.seed, self.episode + 1) if seed is None else (seed, 0)
        self.last, self.steps = None, 0
        step = self.simulation.reset(self._params, self.seed, self._phase, self.episode)
        config = dataclasses.replace(self.config, seed=self.seed)
        self._opponents = {
            name: Player(config, name, role, seed_globals=False)
            for name, role in self._all_roles.items()
            if name not in self.roles
        }
        for player in self._opponents.values():
            player.begin("train", self.episode, learning=True)
        self._seen: dict[str, np.ndarray] = {}
        return self._results(step)

    def step(self, actions: Mapping[str, Any]) -> dict[str, Result]:
        if self.last is None or self.last.totals is not None:
            raise UserError("No episode is running. Reset the environment first.")
        asks = self.last.asks
        try:
            theirs = {
                name: p.act(asks[name]) for name, p in self._opponents.items() if name in asks
            }
            step = self.simulation.step(theirs | dict(actions))
        except ActionError as error:
            agent = f"Agent '{self.config.agents[error.role].label}', step"
            when = "Step" if error.role in self.roles else agent
            raise UserError(f"{when} {self.steps} of the episode: {error}") from None
        self.steps += 1
        for name, player in self._opponents.items():
            player.settle(step.outcomes.get(name, []))
        return self._results(step)

    def _results(self, step: Step) -> dict[str, Result]:
        self.last = step
        return {name: self._result(step, name) for name in self.roles}

    def _result(self, step: Step, name: str) -> Result:
        """The reward is all that has come in at this step, whichever decision earned it."""
        reward, terminal = np.zeros(self.roles[name].nodes), False
        info: dict[str, Any] = {"time_s": step.time_s, **step.series} if self.steps else {}
        for outcome in step.outcomes.get(name, []):
            terminal = bool(outcome.terminal)
            if outcome.reward is not None:
                reward += outcome.reward
            if outcome.next_observation is not None:
                self._seen[name] = outcome.next_observation
            if outcome.feedback is not None:
                info["feedback"] = outcome.feedback
        if ask := step.asks.get(name):
            self._seen[name] = ask.observation
        mask = None if ask is None or ask.mask is None else ask.mask.astype(np.int8)
        ended = step.totals is not None
        seen = self._seen[name].copy()
        return Result(seen, reward, ended and terminal, ended and not terminal, info, mask)
