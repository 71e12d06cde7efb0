"""The leach scenario: its role, messages and metrics."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from netduel.bridge.message import Message
from netduel.interface import DEFENDER, Ask, Outcome, Phase, Role
from netduel.ns3_scenarios.leach.metrics import DEATHS, MEASURES, field_metrics, field_totals
from netduel.ns3_scenarios.leach.params import LeachParams
from netduel.ns3_scenarios.leach.positions import MAX_JOULES, MAX_METRES
from netduel.ns3_scenarios.leach.tasks import TASKS
from netduel.ns3_scenarios.runtime.measure import amount
from netduel.ns3_scenarios.runtime.scenario import (
    Asks,
    Metrics,
    Outcomes,
    Scenario,
    Series,
    unread_unless,
)

_BOUNDS = {
    "alive": (0, 1),
    "energy_j": (0, MAX_JOULES),
    "x": (-MAX_METRES, MAX_METRES),
    "y": (-MAX_METRES, MAX_METRES),
    "last_led": (0, 1e9),  # the round, from 1, or 0 for never
    "round": (1, 1e9),  # the one that is about to start
}


class Leach(Scenario[LeachParams]):
    """Sensors report to a base station until their batteries are empty. A step is one round.

    The protocols run in the simulator. An agent may take over LEACH's election: each sensor then
    observes its energy, its place and its last turn as head, and chooses whether to lead. Its
    reward is the share of its readings that reached the base station in that round.
    """

    name = "leach"
    version = 2
    Params = LeachParams
    unit = "rounds"
    steps = 0
    learner_steps = 6_000  # three episodes
    eval_steps = 1_000_000
    asks_once_per_unit = True
    headline = (*DEATHS, "readings_delivered", "delivery_ratio", "energy_per_reading_j")
    curves = ("alive", "residual_j", "delivered_so_far")
    measures: ClassVar = {
        **MEASURES,
        "alive": amount("Nodes alive"),
        "residual_j": amount("Residual energy (J)"),
        "delivered_so_far": amount("Readings delivered"),
    }
    handover: ClassVar = {DEFENDER: {"protocol": "agent"}}
    tasks: ClassVar = TASKS

    def results_version(self) -> int:
        """Version 2 charges a CC2420 for waking, which changes deaths only under that account."""
        return 2 if self.params.energy == "cc2420" else 1

    @cached_property
    def _field(self) -> dict[str, Any]:
        return self.params.in_force()

    def doubts(self) -> dict[str, str]:
        return self.params.doubts()

    @property
    def _agent_elects(self) -> bool:
        return self.params.protocol == "agent"

    def program_settings(self) -> dict[str, Any]:
        protocol = "leach" if self._agent_elects else self.params.protocol
        return self._field | {"protocol": protocol, "agent_elects": self._agent_elects}

    def unread_params(self) -> dict[str, str]:
        p = self.params
        has_clusters = p.protocol not in ("direct", "pegasis")
        return (
            p.unread()
            | unread_unless(has_clusters, "a protocol that has clusters", "head_share")
            | unread_unless(self._agent_elects, "an agent that picks the heads", "episode_rounds")
            | unread_unless(p.protocol == "heed", "--agent heed", "cluster_range_m")
            | unread_unless(p.protocol == "deec", "--agent deec", "expected_rounds")
            | unread_unless(p.attack, "an attacker", "malicious", "attack_rate")
            | unread_unless(p.attack == "grey-hole", "--attacker grey-hole", "drop_rate")
        )

    def phases(self, steps: int, eval_steps: int) -> list[Phase]:
        train = Phase("train", True, steps, episode_length=self.params.episode_rounds)
        return [train, Phase("eval", False, eval_steps)]

    def roles(self) -> dict[str, Role]:
        if not self._agent_elects:
            return {}
        low, high = np.array([*_BOUNDS.values()], np.float32).T
        facts = {
            "parts": {name: column for column, name in enumerate(_BOUNDS)},
            "base_station": self._field["base_station"],
            "head_share": self.params.head_share,
        }
        leads: spaces.Space = spaces.Discrete(2)
        return {DEFENDER: Role(self._field["nodes"], spaces.Box(low, high), leads, facts)}

    def read(self, message: Message, last: bool) -> tuple[Asks, Outcomes]:
        if not self._agent_elects:
            return {}, {}
        seen, done = message["seen"].copy(), self.turn
        asks = {DEFENDER: Ask(done, seen)}
        if done == 0:
            return asks, {}
        reward = message["arrived"] / self._field["periods"]
        ended = not seen[message["is_honest"], 0].any()
        return asks, {DEFENDER: [Outcome(done - 1, reward, seen, terminal=ended)]}

    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        if actions:
            message["leads"] = actions[DEFENDER] != 0

    def totals(self, message: Message) -> dict[str, Any]:
        return field_totals(message, message["is_honest"])

    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        return field_metrics(totals, self.params.energy) | {"mean_heads": series["heads"].mean()}
