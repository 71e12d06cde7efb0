"""What both views share: checked parameters, seeded episodes, and the sides that agents play."""

import dataclasses
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from netduel.experiments import variation
from netduel.experiments.loaded_run import LoadedRun
from netduel.experiments.parameters import ValueChecker, spaces_of
from netduel.experiments.phases import PhaseMaker
from netduel.experiments.request import OUTSIDE, Request
from netduel.experiments.resolver import Resolver
from netduel.interface import ATTACKER, DEFENDER, ROLES, AgentError, Phase, UserError
from netduel.ns3_scenarios.runtime.simulation import Options, Step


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
    """Plays a scenario's episodes for a caller, on the random streams of training.

    A run's `eval` thus stays unseen. `attacker` is True for the caller, an agent's name, or False
    for the scenario's default. With None, the caller plays it if the scenario asks an attacker
    anyway.
    """

    def __init__(
        self,
        scenario: str,
        steps: int | None,
        attacker: str | bool | None,
        values: Mapping[str, Any],
    ) -> None:
        self._resolver = Resolver(scenario)
        if not self._resolver.scenario.kind.has_views:
            raise UserError(
                f"{scenario} has no Gymnasium or PettingZoo view, because a decision's reward and "
                "next observation come later. Write a netduel.Agent instead."
            )
        agents = {DEFENDER: OUTSIDE, ATTACKER: OUTSIDE if attacker is True else attacker or None}
        self._request = Request(agents, values, steps=steps, eval_steps=steps, frozen=ROLES)
        self._usual = LoadedRun(self._resolver.resolve(self._request))
        self._resolver.unread.refuse()
        roles, both = self._usual.roles(), attacker in (True, None)
        self.roles = {name: role for name, role in roles.items() if both or name == DEFENDER}
        """The caller's."""
        self._has_opponent = len(roles) > len(self.roles)
        self.simulation = self._usual.scenario.simulation(Options(self._usual.spec.attributes))
        self.seed, self.episode, self.steps = secrets.randbits(32), -1, 0
        self.last: Step | None = None

    def reset(
        self, seed: int | None, options: Mapping[str, Any] | None = None
    ) -> dict[str, Result]:
        """Starts an episode. A seed starts its sequence again, and None goes on to the next one.

        `options` are parameters for this episode alone. They may also hold `vary` and
        `vary_layout`, which draw as they do in a run.
        """
        following = (self.seed, self.episode + 1) if seed is None else (seed, 0)
        loaded = self._with_options(options, *following) if options else self._usual
        self.seed, self.episode = following
        self.last, self.steps = None, 0
        first = loaded.spec.phases[0]
        phase = dataclasses.replace(
            first, streams="train", vary_layout=bool(options and options.get("vary_layout"))
        )
        step = self.simulation.reset(loaded.params(first), self.seed, phase, self.episode)
        self._opponents = (
            {ATTACKER: loaded.player_for_caller(ATTACKER, self.seed)} if self._has_opponent else {}
        )
        for player in self._opponents.values():
            player.begin("train", self.episode, learning=True)
        self._seen: dict[str, np.ndarray] = {}
        return self._results(step)

    def _with_options(self, options: Mapping[str, Any], seed: int, episode: int) -> LoadedRun:
        usual, resolver, values = self._usual.spec, self._resolver, dict(options)
        values.pop("vary_layout", None)
        if vary := values.pop("vary", None):
            asked = Request(vary=vary)
            kind, located = resolver.scenario.kind, ValueChecker(resolver.locate)
            varied = PhaseMaker(
                kind, asked, usual.params | values, located, resolver.unread
            ).varied()
            values |= variation.draw(Phase("train", True, 1, vary=varied), seed, episode)
        request = dataclasses.replace(self._request, values={**self._request.values, **values})
        spec = resolver.resolve(request)
        resolver.unread.refuse(values)
        if spec.attributes != usual.attributes:
            raise UserError("reset() cannot change ns-3's attributes. Make a new environment.")
        before, after = (spaces_of(resolver.scenario.kind, own.params) for own in (usual, spec))
        if before != after:
            raise UserError(
                f"reset() cannot set {', '.join(values)}, because the spaces would change. "
                "Make a new environment."
            )
        return self._usual.like(spec)

    def step(self, actions: Mapping[str, Any]) -> dict[str, Result]:
        """Plays the caller's actions, by role, together with those of any built-in opponent."""
        if self.last is None or self.last.totals is not None:
            raise UserError("No episode is running. Reset the environment first.")
        asks = self.last.asks
        try:
            theirs = {
                name: p.act(asks[name]) for name, p in self._opponents.items() if name in asks
            }
            step = self.simulation.step(theirs | dict(actions))
            for name, player in self._opponents.items():
                player.settle(step.outcomes.get(name, []))
        except AgentError as error:
            opponent = self._opponents.get(error.role or "")
            when = f"Agent '{opponent.label}', step" if opponent else "Step"
            raise UserError(f"{when} {self.steps} of the episode: {error}") from None
        self.steps += 1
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
