"""The one loop that plays every phase of every scenario."""

import time
from collections.abc import Callable, Mapping

from netduel.experiments.player import Player
from netduel.experiments.recorder import Recorder
from netduel.interface import Phase, UserError
from netduel.ns3_scenarios.runtime.actions import ActionError
from netduel.ns3_scenarios.runtime.simulation import Simulation
from netduel.settings import Settings

Progress = Callable[[Phase, float], None]
"""Told now and then how much of the phase's length is done."""


def play_phase(
    simulation: Simulation,
    params: Settings,
    seed: int,
    phase: Phase,
    players: Mapping[str, Player],
    recorder: Recorder,
    progress: Progress,
) -> int:
    """Returns the number of episodes."""
    episode, elapsed, next_report = 0, 0, 0.0
    while elapsed < phase.length:
        length = min(phase.longest_episode, phase.length - elapsed)
        step = simulation.reset(params, seed, phase, episode, length)
        for role, player in players.items():
            player.begin(phase.streams or phase.name, episode, phase.trains(role))
        while True:
            clock = elapsed + step.clock
            row = {"episode": episode, "clock": clock, "time_s": step.time_s, **step.series}
            for role, outcomes in step.outcomes.items():
                players[role].add_reward(outcomes, row)
            for role, outcomes in step.outcomes.items():
                players[role].settle(outcomes)
            if step.clock > 0:
                for player in players.values():
                    player.add_series(row)
                recorder.add_step(row)
            if step.totals is not None:
                recorder.add_totals(step.totals)
                break
            if (now := time.monotonic()) > next_report:
                progress(phase, clock)
                next_report = now + 0.1
            try:
                actions = {role: players[role].act(ask) for role, ask in step.asks.items()}
                step = simulation.step(actions)
            except ActionError as error:
                when = f"step {clock:.10g} of {phase.name}"
                raise UserError(f"Agent '{players[error.role].label}', {when}: {error}") from None
        elapsed += int(step.clock) if simulation.scenario.refills else length
        episode += 1
    recorder.flush()
    progress(phase, phase.length)
    return episode
