"""The wifi scenario: its roles, messages and metrics."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from netduel.bridge.message import Message
from netduel.interface import ATTACKER, DEFENDER, Ask, Outcome, Phase, Role
from netduel.ns3_scenarios.runtime.measure import Measure, amount, share
from netduel.ns3_scenarios.runtime.scenario import (
    Asks,
    DuelScore,
    Metrics,
    Outcomes,
    Scenario,
    Series,
    ratio,
    unread_unless,
)
from netduel.ns3_scenarios.wifi import observations
from netduel.ns3_scenarios.wifi.observations import FULL_MBPS, RATES
from netduel.ns3_scenarios.wifi.params import MANAGERS, PHY_MBPS, SCRIPTS, WifiParams
from netduel.ns3_scenarios.wifi.tasks import TASKS


class Wifi(Scenario[WifiParams]):
    """Stations send to an access point on ns-3's 802.11 PHY and MAC, under a jammer.

    The defender observes the last step's channel, rate, state times, losses, signal and noise. Its
    action is `hop * rates + rate`, where `hop` is the number of channels to move up, and its reward
    is the goodput over 65 Mb/s. The attacker observes how much traffic it heard. Its action is
    `hop * kinds + kind`, where a kind is a power and a length of burst, and its reward is 1 less
    the defender's.
    """

    name = "wifi"
    version = 1
    Params = WifiParams
    unit = "steps"
    steps = 10_000
    eval_steps = 600
    asks_once_per_unit = True
    headline = ("goodput_mbps", "mean_delay_s", "fairness", "destroyed_mbit_per_j")
    curves = ("defender.reward",)
    measures: ClassVar = {
        "goodput_mbps": amount("Goodput (Mb/s)", "higher"),
        "mean_delay_s": amount("Mean delay (s)", "lower"),
        "fairness": share("Jain's fairness among the stations", "higher"),
        "destroyed_mbit_per_j": Measure("Goodput destroyed (Mb/J)", better="lower"),
        "frame_loss_share": share("Share of data frames lost", "lower"),
        "dropped_share": share("Share of packets given up", "lower"),
        "hop_share": share("Share of steps with a hop"),
        "jammed_share": share("Share of steps under jamming", "lower"),
        "jammer_power_mw": amount("Jammer's mean power (mW)"),
        "defender.reward": share("Goodput over 65 Mb/s"),
    }
    handover: ClassVar = {ATTACKER: {"jammer": "agent"}}
    tasks: ClassVar = TASKS

    def __init__(self, params: WifiParams) -> None:
        super().__init__(params)
        self._rates = RATES if params.manager == "agent" else 1
        self._kinds = len(params.jamming_kinds())
        self._channel = self._jammed_channel = self._kind = 0

    def unread_params(self) -> dict[str, str]:
        p, bursts = self.params, ("jammer_power_dbm", "burst_us")
        return (
            unread_unless(p.layout == "field", "layout=field", "field_m", "speed_mps", "fading_m")
            | unread_unless(p.manager == "thompson", "manager=thompson", "thompson_decay_hz")
            | unread_unless(p.channels > 1, "several channels", "hop_ms")
            | unread_unless(p.jammer != "none", "a jammer", "jammed", "jammer_budget_mw")
            | unread_unless(p.jammer == "changing", "jammer=changing", "change_every")
            | unread_unless(
                p.jammer in (*SCRIPTS[1:], "changing"),
                "a scripted jammer that sends bursts",
                *bursts,
            )
        )

    def phases(self, steps: int, eval_steps: int) -> list[Phase]:
        """The last phase repeats the evaluation unjammed, to show what the jammer destroyed."""
        length = 0 if self.params.jammer == "none" else eval_steps
        unjammed = Phase("unjammed", False, length, {"jammer_budget_mw": 0.0}, streams="eval")
        return [*super().phases(steps, eval_steps), unjammed]

    def program_settings(self) -> dict[str, Any]:
        p = self.params
        return super().program_settings() | {
            "manager_class": MANAGERS[p.manager],
            "jamming_kinds": np.array(p.jamming_kinds(), float),
            "kind_names": SCRIPTS,
            "first_kind": SCRIPTS.index(p.jammer) if p.jammer in SCRIPTS else 0,
            "jammer": p.jammer if p.jammer_budget_mw else "none",
        }

    def duel_score(self) -> DuelScore:
        return DuelScore("goodput_mbps", safe="thompson-hop")

    def roles(self) -> dict[str, Role]:
        def role(parts: dict[str, slice], choices: int, **facts: Any) -> Role:
            seen = spaces.Box(0, 1, (max(part.stop for part in parts.values()),), np.float32)
            actions: spaces.Space = spaces.Discrete(channels * choices)
            return Role(1, seen, actions, {"parts": parts, "channels": channels} | facts)

        channels = self.params.channels
        roles = {
            DEFENDER: role(
                observations.defender_parts(channels),
                self._rates,
                rates=self._rates,
                hop_share=min(self.params.hop_ms / self.params.step_ms, 1),
                full_mbps=FULL_MBPS,
                rates_mbps=PHY_MBPS[self.params.standard],
            )
        }
        if self.params.jammer == "agent":
            parts = observations.attacker_parts(channels, self._kinds)
            roles[ATTACKER] = role(parts, self._kinds, kinds=self.params.jamming_kinds())
        return roles

    def _mbps(self, packets_per_step: float) -> float:
        return packets_per_step * self.params.packet_bytes * 8 / (1e3 * self.params.step_ms)

    def read(self, message: Message, last: bool) -> tuple[Asks, Outcomes]:
        p, step = self.params, message.series()
        goodput = self._mbps(step["delivered"])
        views = {
            DEFENDER: (observations.defender_view(step, goodput, p.channels), goodput / FULL_MBPS)
        }
        if p.jammer == "agent":
            heard = float(message["jammer_heard_s"]) * 1e3 / p.step_ms
            seen = observations.attacker_view(
                self._jammed_channel, self._kind, heard, p.channels, self._kinds
            )
            views[ATTACKER] = seen, 1 - goodput / FULL_MBPS
        asks = {role: Ask(self.turn, seen) for role, (seen, _) in views.items()}
        return asks, {
            role: [Outcome(self.turn - 1, np.array([reward]), seen)]
            for role, (seen, reward) in views.items()
            if self.turn
        }

    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        hop, rate = divmod(int(actions[DEFENDER][0]), self._rates)
        self._channel = (self._channel + hop) % self.params.channels
        message["channel"], message["rate"] = np.uint32(self._channel), np.uint32(rate)
        if ATTACKER in actions:
            hop, self._kind = divmod(int(actions[ATTACKER][0]), self._kinds)
            self._jammed_channel = (self._jammed_channel + hop) % self.params.channels
            message["jammer_channel"] = np.uint32(self._jammed_channel)
            message["jammer_kind"] = np.uint32(self._kind)

    def totals(self, message: Message) -> dict[str, Any]:
        return {"delivered_by_station": message["delivered_by_station"][None].copy()}

    def running_metric(self, means: Mapping[str, float]) -> Metrics:
        return {"goodput_mbps": self._mbps(means["delivered"])}

    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        delivered, dropped = series["delivered"].sum(), series["dropped"].sum()
        shares = totals["delivered_by_station"].sum(axis=0)
        return {
            "goodput_mbps": self._mbps(series["delivered"].mean()),
            "mean_delay_s": ratio(series["delay_sum_s"].sum(), delivered),
            "fairness": min(ratio(delivered**2, shares.size * (shares**2).sum()), 1),
            "destroyed_mbit_per_j": np.nan,
            "frame_loss_share": max(
                1 - ratio(series["acknowledged"].sum(), series["sent"].sum()), 0
            ),
            "dropped_share": ratio(dropped, delivered + dropped),
            "hop_share": series["hopped"].mean(),
            "jammed_share": series["jammed"].mean(),
            "jammer_power_mw": series["jammer_j"].mean() * 1e6 / self.params.step_ms,
        }

    def metrics_across_phases(self, by_phase: Mapping[str, Mapping[str, Any]]) -> Metrics:
        if "unjammed" not in by_phase:
            return {}
        jammed, free = by_phase["eval"], by_phase["unjammed"]
        lost_mbps = free["goodput_mbps"] - jammed["goodput_mbps"]
        return {"destroyed_mbit_per_j": ratio(lost_mbps, jammed["jammer_power_mw"] / 1e3)}
