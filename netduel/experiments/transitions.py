"""A Simulation that notes every decision, and joins it to its outcome."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from netduel.interface import ROLES, Ask, Outcome, Phase
from netduel.ns3_scenarios.runtime.simulation import Simulation, Step, Wrapper
from netduel.settings import Settings
from netduel.store.transitions import Transition, TransitionWriter, transitions_file


def _copy(array: np.ndarray | None) -> np.ndarray | None:
    """Taken before an agent gets the array, which it may change."""
    return None if array is None else array.copy()


class TransitionRecorder(Wrapper):
    """Writes the transitions of the named phases to a file for each role in `folder`.

    As in steps.parquet, outcomes that come during a warm-up are left out.
    """

    def __init__(self, folder: Path, phases: Collection[str], simulation: Simulation) -> None:
        super().__init__(simulation)
        self._phases = phases
        self._writers = {role: TransitionWriter(transitions_file(folder, role)) for role in ROLES}
        self._open: dict[tuple[str, int], Transition] = {}
        self._asks: dict[str, Ask] = {}
        self._phase, self._episode, self._steps, self._time_s = "", 0, 0, 0.0

    def reset(
        self, params: Settings, seed: int, phase: Phase, episode: int = 0, length: int | None = None
    ) -> Step:
        self._steps = self._steps if episode else 0
        self._phase, self._episode, self._asks = phase.name, episode, {}
        return self._note(self._simulation.reset(params, seed, phase, episode, length))

    def step(self, actions: Mapping[str, Any]) -> Step:
        for role, ask in self._asks.items():
            place = (self._phase, self._episode, ask.id, self._time_s)
            action = np.array(actions[role])
            self._open[role, ask.id] = Transition(*place, ask.observation, ask.mask, action)
        return self._note(self._simulation.step(actions))

    def _note(self, step: Step) -> Step:
        if self._phase not in self._phases:
            return step
        for role, outcomes in step.outcomes.items():
            for outcome in outcomes:
                transition = self._open.pop((role, outcome.id))
                if step.clock > 0:
                    self._settle(transition, outcome, is_last=step.totals is not None)
                    self._writers[role].add(transition)
        self._steps += step.clock > 0
        self._time_s = step.time_s
        self._asks = {
            role: Ask(ask.id, ask.observation.copy(), _copy(ask.mask))
            for role, ask in step.asks.items()
        }
        if step.totals is not None:
            for (role, _), unfinished in self._open.items():
                self._writers[role].add(unfinished)
            self._open.clear()
        return step

    def _settle(self, transition: Transition, outcome: Outcome, is_last: bool) -> None:
        transition.step, transition.reward = self._steps, _copy(outcome.reward)
        transition.next_observation = _copy(outcome.next_observation)
        transition.next_mask = _copy(outcome.next_mask)
        if outcome.reward is None:
            transition.ending = "void"
        elif outcome.terminal:
            transition.ending = "terminal"
        else:
            transition.ending = "truncated" if is_last else "none"

    def close(self) -> None:
        super().close()
        for writer in self._writers.values():
            writer.close()
