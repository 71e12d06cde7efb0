"""The one loop that plays every phase of every scenario."""

import dataclasses
import time
from collections.abc import Callable, Mapping

from netduel import registry
from netduel.experiments.config import RunConfig
from netduel.experiments.player import Player
from netduel.experiments.recorder import Recorder
from netduel.interface import UserError
from netduel.ns3_scenarios.actions import ActionError
from netduel.ns3_scenarios.scenario import Phase
from netduel.ns3_scenarios.simulation import Simulation

Progress = Callable[[Phase, float], None]
"""Told now and then how much of the phase's length is done."""


def play_phase(
    simulation: Simulation,
    config: RunConfig,
    phase: Phase,
    players: Mapping[str, Player],
    recorder: Recorder,
    progress: Progress,
) -> None:
    params = config.params_in(phase)
    refills, lengths = registry.scenario(config.scenario).refills, phase.episodes()
    episode, elapsed, next_report = 0, 0, 0.0
    while elapsed < phase.length:
        rest = dataclasses.replace(phase, length=phase.length - elapsed) if refills else phase
        step = simulation.reset(params, config.seed, rest, episode)
        for role, player in players.items():
            learns = phase.learn and role not in phase.frozen
            player.begin(phase.streams or phase.name, episode, learns)
        while True:
            clock = elapsed + step.clock
            row = {"episode": episode, "clock": clock, "time_s": step.time_s, **step.series}
            for role, outcomes in step.outcomes.items():
                row.update(players[role].settle(outcomes))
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
                agent = config.agents[error.role].label
                when = f"step {clock:.10g} of {phase.name}"
                raise UserError(f"Agent '{agent}', {when}: {error}") from None
        elapsed += int(step.clock) if refills else lengths[episode]
        episode += 1
    recorder.flush()
    progress(phase, phase.length)
