"""A scenario in motion: `reset` and `step` over its program."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netduel.bridge.simulator import Simulator
from netduel.interface import ROLES, Role, UserError
from netduel.ns3_scenarios.actions import checked_action
from netduel.ns3_scenarios.scenario import Asks, Outcomes, Phase, Scenario
from netduel.settings import Settings

_OF_ROLES = tuple(f"{role}." for role in ROLES)


@dataclass(slots=True)
class Step:
    time_s: float
    clock: float
    """The scenario's own time since the episode began."""
    asks: Asks
    outcomes: Outcomes
    series: dict[str, float]
    """About the time since the previous step."""
    totals: dict[str, Any] | None
    """Set on the step that ends the episode."""


def stream_key(*parts: object) -> int:
    """48 bits that stand for the parts; ns-3 has 2**51 independent runs."""
    digest = hashlib.blake2b("/".join(map(str, parts)).encode(), digest_size=6).digest()
    return int.from_bytes(digest, "little")


class Simulation:
    """Plays one episode at a time. Files are written only if there is an `output` folder."""

    scenario: Scenario
    roles: dict[str, Role]

    def __init__(
        self,
        kind: type[Scenario],
        attributes: Mapping[str, str] | None = None,
        output: Path | None = None,
        pcap: bool = False,
        **simulator_options: Any,
    ) -> None:
        self._kind, self._attributes = kind, dict(attributes or {})
        self._output, self._pcap = output, pcap
        self._asks: Asks = {}
        log = output / "simulator.log" if output else None
        self.simulator = Simulator(kind.command(), log=log, **simulator_options)

    def reset(self, params: Settings, seed: int, phase: Phase, episode: int = 0) -> Step:
        """Start an episode. `params` already include the phase's settings."""
        self.scenario = self._kind(params)
        self.roles = self.scenario.roles()
        return self._start(self._settings(seed, phase, episode))

    def _start(self, settings: Mapping[str, object]) -> Step:
        running = self.simulator.start(settings)
        if self._kind.program:
            # Roles' series, such as defender.reward, are added later.
            drawn = (name for name in self._kind.curves if not name.startswith(_OF_ROLES))
            declared = self.simulator.observation.series()
            if missing := [name for name in ("time_s", "clock", *drawn) if name not in declared]:
                raise UserError(
                    f"The program of {self._kind.name} declares no series '{missing[0]}'. It needs "
                    "time_s and clock, which an Episode declares, and those that curves names."
                )
        return self._read(running)

    def _settings(self, seed: int, phase: Phase, episode: int) -> dict[str, object]:
        lengths = phase.episodes()
        prefix = phase.name if len(lengths) == 1 else f"{phase.name}-{episode + 1}"
        settings: dict[str, object] = {
            "episode.run": stream_key(seed, phase.streams or phase.name, episode),
            "episode.layout_run": stream_key(seed),
            "episode.index": episode,
            "episode.length": lengths[episode % len(lengths)],
            "episode.output": self._output and self._output / prefix,
            "episode.pcap": self._pcap,
        }
        return settings | self.scenario.program_settings() | self._attributes

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Answer the last step's asks, by role."""
        checked = {}
        for name, ask in self._asks.items():  # before Python 3.12, a comprehension costs a call
            checked[name] = checked_action(name, self.roles[name], ask, actions[name])
        self.scenario.write(checked, self.simulator.action)
        return self._read(self.simulator.exchange())

    def close(self) -> None:
        self.simulator.close()

    def _read(self, running: bool) -> Step:
        message = self.simulator.observation
        asks, outcomes = self.scenario.read(message, not running)
        self.scenario.turn += 1
        self._asks = asks if running else {}
        series = message.series()
        totals = None if running else self.scenario.totals(message)
        return Step(series.pop("time_s"), series.pop("clock"), self._asks, outcomes, series, totals)
