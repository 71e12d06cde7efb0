"""A Simulation that can be saved before any step, and brought back to that step."""

import time
from collections.abc import Callable, Mapping
from typing import IO, Any

from netduel.experiments.journal import Journal, NotRepeated, Reset, checksum
from netduel.experiments.supervision import Supervision
from netduel.interface import AgentError, Phase
from netduel.ns3_scenarios.runtime.simulation import Simulation, Step, Wrapper
from netduel.settings import Settings


class Resumable(Wrapper):
    """Notes the actions, and calls `save` now and then, before the simulator has answered them."""

    def __init__(
        self,
        simulation: Simulation,
        file: IO[bytes],
        supervision: Supervision,
        save: Callable[[], None],
        every_s: float,
    ) -> None:
        super().__init__(simulation)
        self._file, self._supervision = file, supervision
        self._save, self._every_s = save, every_s
        self._due = time.monotonic() + every_s
        self.journal = Journal()

    def reset(
        self, params: Settings, seed: int, phase: Phase, episode: int = 0, length: int | None = None
    ) -> Step:
        self._supervision.steps += 1
        with self._supervision.simulating():
            step = self._simulation.reset(params, seed, phase, episode, length)
        if episode == 0 or self.starts_afresh:
            self.journal = Journal()
        self.journal.latest.append(Reset(episode, length))
        self.journal.checksum = checksum(step, self.journal.checksum)
        return step

    def step(self, actions: Mapping[str, Any]) -> Step:
        self.journal.add(actions, self._file)
        return self.answer(actions)

    def answer(self, actions: Mapping[str, Any]) -> Step:
        """The step for actions that the journal already holds."""
        supervision = self._supervision
        if time.monotonic() > self._due and not supervision.is_interrupted:
            with supervision.undisturbed():
                self._save()
            self._due = time.monotonic() + self._every_s
        try:
            supervision.steps += 1
            supervision.is_simulating = True
            if supervision.is_interrupted:
                raise KeyboardInterrupt
            step = self._simulation.step(actions)
            supervision.is_simulating = False
        except BaseException:
            supervision.is_simulating = False
            if not supervision.is_interrupted:
                raise
            # Also if the simulator died of the same signal, as under Slurm.
            with supervision.undisturbed():
                self._save()
            raise KeyboardInterrupt from None
        self.journal.checksum = checksum(step, self.journal.checksum)
        return step

    def replay(
        self,
        journal: Journal,
        reset: Callable[[Simulation, Reset], Step],
        show: Callable[[Step], None],
    ) -> Mapping[str, Any]:
        """Brings the simulation to where `journal` ends. Gives the actions that are unanswered."""
        total, unanswered, step = 0, None, None
        for entry in journal.entries(self._file):
            self._supervision.steps += 1
            if unanswered is not None:
                try:
                    with self._supervision.simulating():
                        step = self._simulation.step(unanswered)
                except AgentError:
                    raise NotRepeated from None
                total, unanswered = checksum(step, total), None
                show(step)
            if isinstance(entry, Reset):
                with self._supervision.simulating():
                    step = reset(self._simulation, entry)
                total = checksum(step, total)
            elif entry[0] != total or step is None or step.totals is not None:
                raise NotRepeated
            else:
                unanswered = entry[1]
        assert unanswered is not None
        self.journal, self._due = journal, time.monotonic() + self._every_s
        return unanswered
