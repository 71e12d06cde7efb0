"""Wraps an agent: seeds it, hides ground truth from it, and matches each reward to its decision."""

import dataclasses
import random
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from netduel.interface import AgentError, Ask, Outcome, Role, UserError
from netduel.ns3_scenarios.runtime.actions import as_array
from netduel.ns3_scenarios.runtime.simulation import stream_key
from netduel.py_agents.agent import Agent, RunInfo
from netduel.store.spec import AgentSpec


def _seed_globals(key: int, threads: int, is_first: bool) -> None:
    random.seed(key)
    np.random.seed(key % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        # Seeding every device is slow, and leaves a note for each one that has not started.
        every_device = is_first or torch.cuda.is_initialized()
        (torch if every_device else torch.default_generator).manual_seed(key)
        torch.set_num_threads(threads)


class _Facts(dict):
    """A role's facts, which say how to get those that are withheld."""

    withheld: Mapping[str, str]

    def __missing__(self, name: str) -> Any:
        if name not in self.withheld:
            raise KeyError(name)
        raise UserError(
            f"No node could know the fact '{name}'. To read it, declare "
            f'given = ("{self.withheld[name]}",) in the agent\'s class. '
            "Its results are then marked."
        )


def _as_shown(role: Role, given: list[str]) -> Role:
    facts = _Facts(role.facts)
    facts.withheld = {name: word for word, own in role.withheld.items() for name in own}
    for word in given:
        facts.update(role.withheld.get(word, {}))
    return dataclasses.replace(role, facts=facts, withheld={})


class Player:
    """One agent in its role.

    Users' agents draw from the global generators, so those are seeded too if the process is ours.
    """

    def __init__(
        self,
        algorithm: type[Agent],
        chosen: AgentSpec,
        name: str,
        role: Role,
        info: RunInfo,
        threads: int | None,
    ) -> None:
        """`threads` is torch's number. With None, the process and its generators are the user's."""
        settings = algorithm.Settings.model_validate(chosen.settings)
        self.label = chosen.label
        self._name, self._reward_column = name, f"{name}.reward"
        self._key, self._threads = (info.seed, name), threads
        self.agent = algorithm.__new__(algorithm)
        self.agent.run_info = info
        algorithm.__init__(self.agent, _as_shown(role, chosen.given), settings, self.seeded())
        self._open: dict[int, tuple[np.ndarray, Any]] = {}
        self._learning, self._is_learner = False, algorithm.is_learner()

    def seeded(self, *parts: object) -> np.random.Generator:
        """A generator for this part of the run. It seeds the global generators too."""
        key = stream_key(*self._key, *parts)
        if self._threads:
            _seed_globals(key, self._threads, is_first=not parts)
        return np.random.default_rng(key)

    def move_to(self, folder: Path, files: Mapping[Path, bytes]) -> None:
        """For a continued run, gives the agent its folder back as it was."""
        self.agent.run_info = dataclasses.replace(self.agent.run_info, folder=folder)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

    def begin(self, streams: str, episode: int, learning: bool) -> None:
        """Starts an episode, with the generator of that episode."""
        self._learning = learning
        self._open.clear()
        self.agent.rng = self.seeded(streams, episode)
        self.agent.reset()

    def act(self, ask: Ask) -> np.ndarray:
        """Asks the agent for its action, and keeps the decision until its outcome comes."""
        if self._is_learner:
            self._check_finite("observation", ask.observation)
        shown = ask if self.agent.oracle else Ask(ask.id, ask.observation, ask.mask)
        action = as_array(self._name, self.agent.act(shown, self._learning))
        self._open[ask.id] = (ask.observation, action)
        return action

    def add_reward(self, outcomes: list[Outcome], row: dict[str, float]) -> None:
        """Adds the outcomes' mean reward. Call it before any agent has had them."""
        rewards = []
        for outcome in outcomes:
            if outcome.reward is not None:
                rewards += outcome.reward.tolist()
        if rewards:
            row[self._reward_column] = sum(rewards) / len(rewards)

    def settle(self, outcomes: list[Outcome]) -> None:
        """Hands the outcomes to the agent."""
        for outcome in outcomes:
            observation, action = self._open.pop(outcome.id)
            self.agent.observe(observation, action, outcome)
            if self._learning and self._is_learner and outcome.reward is not None:
                self._check_finite("reward", outcome.reward)
                if outcome.next_observation is not None:
                    self._check_finite("observation", outcome.next_observation)
                try:
                    self.agent.learn(observation, action, outcome)
                except AgentError as error:
                    raise self._fault(str(error)) from None

    def add_series(self, row: dict[str, float]) -> None:
        """Adds the agent's own series to a step's row. They never replace another column."""
        if not isinstance(series := self.agent.series(), (dict, Mapping)):
            raise self._fault(f"series() must return a dict of numbers, not {series!r:.60}.")
        for name, value in series.items():
            column = f"{self._name}.{name}"
            if column in row or column == self._reward_column:
                column = f"{self._name}.own_{name}"
            try:
                row[column] = float(value.item() if hasattr(value, "item") else value)
            except (TypeError, ValueError, RuntimeError):
                shown = " ".join(f"{value!r:.60}".split())
                raise self._fault(
                    f"series() gave {shown} for '{name}', which is not one number. Leave the name "
                    "out at the steps that have no value."
                ) from None

    def _check_finite(self, what: str, values: np.ndarray) -> None:
        finite = np.isfinite(values)
        if not finite.all():
            node, *place = np.argwhere(~finite)[0].tolist()
            where = f" at the index {', '.join(map(str, place))}" if place else ""
            raise self._fault(
                f"The {what} of node {node} is {values[~finite][0]}{where}. A learner needs finite "
                "numbers, so the scenario must give it some."
            )

    def _fault(self, message: str) -> AgentError:
        error = AgentError(message)
        error.role = self._name
        return error
