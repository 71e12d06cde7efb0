"""The Simulation of a program that talks over the bridge."""

from collections.abc import Mapping, Sequence
from typing import Any

from netduel.bridge.simulator import Simulator
from netduel.interface import ROLES, Ask, Phase, Role, UserError
from netduel.ns3_scenarios.runtime.actions import checked_action
from netduel.ns3_scenarios.runtime.scenario import Scenario
from netduel.ns3_scenarios.runtime.simulation import Options, Step, stream_key
from netduel.settings import Settings

_OF_ROLES = tuple(f"{role}." for role in ROLES)
_RECORDED_BY_US = {"phase", "episode", *(f"{role}.reward" for role in ROLES)}


class ProgramSimulation:
    """Plays a scenario's episodes in its program, which `command` starts."""

    scenario: Scenario
    roles: dict[str, Role]
    starts_afresh = True  # each episode is a new process

    def __init__(self, kind: type[Scenario], command: Sequence[str], options: Options) -> None:
        self._kind, self._options = kind, options
        self._asks: dict[str, Ask] = {}
        log = options.output / "simulator.log" if options.output else None
        self.simulator = Simulator(
            command, options.timeout_s, options.wrapper, log, options.advanced
        )

    def reset(
        self, params: Settings, seed: int, phase: Phase, episode: int = 0, length: int | None = None
    ) -> Step:
        """Starts an episode in a new process, and gives its first step."""
        self.scenario = self._kind(params)
        self.roles = self.scenario.roles()
        return self._start(self._settings(seed, phase, episode, length or phase.longest_episode))

    def _settings(self, seed: int, phase: Phase, episode: int, length: int) -> dict[str, object]:
        options = self._options
        is_only = phase.longest_episode == phase.length and not self._kind.refills
        stem = phase.file_stem(None if is_only else episode)
        key = (seed, phase.streams or phase.name, episode)
        settings: dict[str, object] = {
            "episode.run": stream_key(*key),
            "episode.layout_run": stream_key(*key, "layout")
            if phase.vary_layout
            else stream_key(seed),
            "episode.index": episode,
            "episode.length": length,
            "episode.is_evaluation": phase.name == "eval" or not phase.learn,
            "episode.output": options.output and options.output / stem,
            "episode.pcap": options.pcap,
        }
        return settings | self.scenario.program_settings() | dict(options.attributes)

    def _start(self, settings: Mapping[str, object]) -> Step:
        running = self.simulator.start(settings)
        if self._kind.program:
            self._check_series(self.simulator.observation.series())
        return self._read(running)

    def _check_series(self, declared: Mapping[str, float]) -> None:
        # Roles' series, such as defender.reward, are added later.
        drawn = (name for name in self._kind.curves if not name.startswith(_OF_ROLES))
        if missing := [name for name in ("time_s", "clock", *drawn) if name not in declared]:
            raise UserError(
                f"The program of {self._kind.name} declares no series '{missing[0]}'. It needs "
                "time_s and clock, which an Episode declares, and those that curves names."
            )
        if taken := _RECORDED_BY_US & declared.keys():
            raise UserError(
                f"The program of {self._kind.name} declares the series '{min(taken)}', which "
                "netduel records itself. Rename it."
            )

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Checks the actions, sends them, and gives the next step."""
        checked = {}
        for name, ask in self._asks.items():  # before Python 3.12, a comprehension costs a call
            checked[name] = checked_action(name, self.roles[name], ask, actions[name])
        self.scenario.write(checked, self.simulator.action)
        return self._read(self.simulator.exchange())

    def close(self) -> None:
        """Ends the program."""
        self.simulator.close()

    def _read(self, running: bool) -> Step:
        message = self.simulator.observation
        asks, outcomes = self.scenario.read(message, not running)
        self.scenario.turn += 1
        self._asks = asks if running else {}
        series = message.series()
        totals = None if running else self.scenario.totals(message)
        return Step(series.pop("time_s"), series.pop("clock"), self._asks, outcomes, series, totals)
