"""The one loop that plays every phase of every scenario."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from netduel.experiments.player import Player
from netduel.experiments.recorder import Recorder
from netduel.interface import AgentError, Phase, UserError
from netduel.ns3_scenarios.runtime.simulation import Simulation, Step
from netduel.settings import Settings


@dataclass
class Position:
    """How far a phase has come."""

    episode: int = 0
    elapsed: int = 0
    """The length of the episodes before this one."""
    clock: float = 0


@dataclass
class Loop:
    """Passes observations, actions and rewards between a simulation and its players."""

    simulation: Simulation
    seed: int
    players: Mapping[str, Player]
    params: Callable[[Phase, int], Settings]
    """Gives the parameters of an episode."""
    rows: list
    """Gets each step's row, for `report`."""
    report: Callable[[float], None]
    """Told the phase's clock now and then."""

    def play(
        self,
        phase: Phase,
        recorder: Recorder,
        at: Position,
        going_on: Callable[[], Step] | None = None,
    ) -> None:
        """Plays a phase from the position `at` to its end.

        `going_on` gives the next step of an episode that has already begun.
        """
        simulation, players, next_report = self.simulation, self.players, 0.0
        try:
            while at.elapsed < phase.length:
                length = min(phase.longest_episode, phase.length - at.elapsed)
                step, going_on = going_on() if going_on else self._begin(phase, at, length), None
                while True:
                    at.clock = at.elapsed + step.clock
                    self._take_in(step, recorder, at)
                    if (now := time.monotonic()) > next_report:
                        self.report(at.clock)
                        next_report = now + 0.1
                    if step.totals is not None:
                        break
                    actions = {role: players[role].act(ask) for role, ask in step.asks.items()}
                    step = simulation.step(actions)
                recorder.add_totals(step.totals)
                at.elapsed += int(step.clock) if simulation.scenario.refills else length
                at.episode += 1
        except AgentError as error:
            agent = f"Agent '{players[error.role].label}', step" if error.role else "Step"
            raise UserError(f"{agent} {at.clock:.10g} of {phase.name}: {error}") from None
        recorder.flush()
        self.report(phase.length)

    def _begin(self, phase: Phase, at: Position, length: int) -> Step:
        params = self.params(phase, at.episode)
        step = self.simulation.reset(params, self.seed, phase, at.episode, length)
        for role, player in self.players.items():
            player.begin(phase.streams or phase.name, at.episode, phase.trains(role))
        return step

    def _take_in(self, step: Step, recorder: Recorder, at: Position) -> None:
        players = self.players
        row = {"episode": at.episode, "clock": at.clock, "time_s": step.time_s, **step.series}
        for role, outcomes in step.outcomes.items():
            players[role].add_reward(outcomes, row)
        for role, outcomes in step.outcomes.items():
            players[role].settle(outcomes)
        if step.clock > 0:
            for player in players.values():
                player.add_series(row)
            recorder.add_step(row)
            self.rows.append(row)
