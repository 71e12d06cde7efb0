"""What both views share: checked parameters, and a sequence of seeded episodes."""

import dataclasses
import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np

from netduel import registry
from netduel.experiments.config import OUTSIDE, configure
from netduel.interface import ATTACKER, DEFENDER, Outcome, UserError
from netduel.ns3_scenarios.simulation import Step


class View:
    """Episodes use the random streams of training, so a run's `eval` stays unseen."""

    def __init__(
        self, scenario: str, steps: int | None, attacker: str | None, values: Mapping[str, Any]
    ) -> None:
        kind = registry.scenario(registry.located(scenario))
        if not kind.has_views:
            raise UserError(
                f"{scenario} has no Gymnasium or PettingZoo view, because a decision's reward and "
                "next observation come later. Write a netduel.Agent instead."
            )
        agents = {DEFENDER: OUTSIDE, ATTACKER: attacker}
        self.config = configure(scenario, agents, values, steps=steps, eval_steps=steps)
        first = self.config.phases[0]
        self._phase = dataclasses.replace(first, length=first.episodes()[0], streams="train")
        self._params = self.config.params_in(first)
        self.roles = kind(self._params).roles()
        self.simulation = kind.simulation(self.config.attributes)
        self.seed, self.episode = secrets.randbits(32), -1

    def reset(self, seed: int | None) -> Step:
        """A seed starts its sequence of episodes again; None goes on to the next one."""
        self.seed, self.episode = (self.seed, self.episode + 1) if seed is None else (seed, 0)
        return self.simulation.reset(self._params, self.seed, self._phase, self.episode)


def result_for(step: Step, role: str) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
    """A role's observations and rewards by node, whether it terminated or ran out, and info."""
    if role not in step.outcomes:  # its rewards come a step late, and none has yet
        nothing = np.zeros(len(step.asks[role].observation))
        step.outcomes[role] = [Outcome(-1, nothing)]
    (outcome,) = step.outcomes[role]
    observation = step.asks[role].observation if role in step.asks else outcome.next_observation
    ended = step.totals is not None
    info: dict[str, Any] = {"time_s": step.time_s, **step.series}
    if outcome.feedback is not None:
        info["feedback"] = outcome.feedback
    terminated = ended and outcome.terminal
    return observation, outcome.reward, terminated, ended and not terminated, info
