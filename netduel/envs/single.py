"""The Gymnasium view: the caller is the defender, for all of its nodes at once."""

from typing import Any

import gymnasium
from gymnasium.vector.utils import batch_space

from netduel.envs.view import Result, View
from netduel.interface import DEFENDER, UserError


class DefenderEnv(gymnasium.Env):
    """A scenario as a Gymnasium environment, in which the caller is the defender.

    With several nodes, the spaces have a row for each and the reward is their mean. If the scenario
    asks an attacker too, the agent named `attacker` plays it, anew in each episode.
    """

    def __init__(
        self,
        scenario: str,
        steps: int | None = None,
        attacker: str | bool | None = None,
        render_mode: str | None = None,
        **params: Any,
    ) -> None:
        if attacker is True:
            raise UserError("Name the attacker's agent. To play it yourself, use parallel_env.")
        self._view = View(scenario, steps, attacker or False, params)
        role = self._view.roles[DEFENDER]
        self._rows = 0 if role.nodes == 1 else slice(None)
        self.observation_space, self.action_space = (
            space if role.nodes == 1 else batch_space(space, role.nodes)
            for space in (role.observation_space, role.action_space)
        )

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        result = self._view.reset(seed, options)[DEFENDER]
        return result.observation[self._rows], self._info(result)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        result = self._view.step({DEFENDER: [action] if self._rows == 0 else action})[DEFENDER]
        seen, reward = result.observation[self._rows], float(result.reward.mean())
        return seen, reward, result.terminated, result.truncated, self._info(result)

    def _info(self, result: Result) -> dict[str, Any]:
        return result.info | (
            {} if result.mask is None else {"action_mask": result.mask[self._rows]}
        )

    def close(self) -> None:
        self._view.simulation.close()
