"""The spoofing scenario: its roles, messages and metrics."""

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
from netduel.ns3_scenarios.spoofing import payoff
from netduel.ns3_scenarios.spoofing.params import (
    BANDWIDTH_HZ,
    CARRIER_HZ,
    NOISE_DBM_PER_HZ,
    SpoofingParams,
)

COUNTS = ("alice_frames", "false_alarms", "eve_frames", "misses")
MOST_SPOOFED = 0.8


class Spoofing(Scenario[SpoofingParams]):
    name = "spoofing"
    version = 1
    Params = SpoofingParams
    unit = "steps"
    steps = 4_000
    eval_steps = 1_000
    asks_once_per_unit = True
    headline = ("utility", "false_alarm_rate", "miss_rate")
    curves = ("threshold", "defender.reward")
    measures: ClassVar = {
        "utility": Measure("Utility per frame", better="higher"),
        "false_alarm_rate": share("False alarm rate", "lower"),
        "miss_rate": share("Miss rate", "lower"),
        "accuracy": share("Accuracy", "higher"),
        "mean_payoff": Measure("Payoff per frame", better="higher"),
        "error_cost": amount("Error cost per frame", "lower"),
        "threshold": Measure("Threshold", 0, 2),
        "mean_threshold": Measure("Mean threshold", 0, 2),
        "spoofed_share": share("Share of spoofed frames"),
        "lost_share": share("Share of lost frames"),
        "defender.reward": Measure("Reward per frame"),
    }
    handover: ClassVar = {ATTACKER: {"eve": "agent"}}

    _eve_saw: np.ndarray | None = None

    def unread_params(self) -> dict[str, str]:
        p = self.params
        return (
            unread_unless(p.change_at, "change_at", "changed_power_dbm", "changed_speed_mps")
            | unread_unless(not p.eve, "no agent as the attacker", "train_attack_rates")
            | unread_unless(
                p.channel == "scatterers", "channel=scatterers", "k_factor_db", "scatterers"
            )
        )

    def phases(self, steps: int, eval_steps: int) -> list[Phase]:
        p = self.params
        training = {"export": None} if p.export else {}
        frozen = {"train_attack_rates": None} if p.train_attack_rates else {}
        before = min(steps, p.change_at or steps)
        phases = [Phase("train", True, before, training), Phase("eval", False, eval_steps, frozen)]
        if p.change_at is not None:
            changed = {
                "alice_power_dbm": p.changed_power_dbm,
                "alice_speed_mps": p.changed_speed_mps,
            }
            phases += [
                Phase("adapt", True, steps - before, {**training, **changed}),
                Phase("changed", False, eval_steps, {**frozen, **changed}),
            ]
        return phases

    @property
    def _attack_rates(self) -> tuple[float, ...]:
        return self.params.train_attack_rates or (self.params.attack_rate,)

    def program_settings(self) -> dict[str, Any]:
        return super().program_settings() | {
            "attack_rates": self._attack_rates,
            "carrier_hz": CARRIER_HZ,
            "bandwidth_hz": BANDWIDTH_HZ,
            "noise_dbm_per_hz": NOISE_DBM_PER_HZ,
        }

    def duel_score(self) -> DuelScore:
        """Not the utility, which falls merely because Eve keeps quiet."""
        return DuelScore("error_cost", lower_is_better=True, safe="fixed")

    def roles(self) -> dict[str, Role]:
        distances = spaces.Box(0, 2, (self.params.frames_per_step,), np.float32)
        threshold = spaces.Box(0, self.params.max_threshold, (1,), np.float32)
        costs = {"false_alarm_cost": payoff.FALSE_ALARM_COST, "miss_cost": payoff.MISS_COST}
        roles = {DEFENDER: Role(1, distances, threshold, costs)}
        if self.params.eve:
            frames = spaces.Box(0, self.params.frames_per_step, (2,), np.float32)
            roles[ATTACKER] = Role(1, frames, spaces.Box(0, MOST_SPOOFED, (1,), np.float64))
        return roles

    def read(self, message: Message, last: bool) -> tuple[Asks, Outcomes]:
        seen, step = message["seen"].copy(), self.turn
        asks, outcomes = {DEFENDER: Ask(step, seen, truth=message["held_authentic"].copy())}, {}
        series = message.series()
        counts = {name: int(series[name]) for name in COUNTS}
        if step > 0:
            reward = payoff.mean_payoff(**counts)
            if self.params.reward == "loss":
                reward -= payoff.mean_payoff(**counts | {"false_alarms": 0, "misses": 0})
            feedback = counts | {name: message[name].copy() for name in ("distances", "authentic")}
            outcomes[DEFENDER] = [Outcome(step - 1, np.array([reward]), seen, feedback=feedback)]
        if self.params.eve:
            saved = min(float(message["saved_share"]), 1) * self.params.frames_per_step
            asks[ATTACKER] = Ask(step, np.array([[counts["misses"], saved]], np.float32))
            # The frames of her choice are held at the next step, and judged at the one after.
            if step > 1:
                cost = np.array([payoff.error_cost(**counts)])
                outcomes[ATTACKER] = [Outcome(step - 2, cost, self._eve_saw)]
            self._eve_saw = asks[ATTACKER].observation
        return asks, outcomes

    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        message["threshold"] = actions[DEFENDER]
        if ATTACKER in actions:
            message["share"] = actions[ATTACKER]

    def running_metric(self, means: Mapping[str, float]) -> Metrics:
        alice, false_alarms, eve, misses = (means[name] for name in COUNTS)
        rates = ratio(false_alarms, alice), ratio(misses, eve), self._attack_rate(alice, eve)
        return {"utility": payoff.utility(*rates)}

    def _attack_rate(self, alice: float, eve: float) -> float:
        return eve / (alice + eve) if self.params.eve else float(np.mean(self._attack_rates))

    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        alice, false_alarms, eve, misses = (float(series[name].sum()) for name in COUNTS)
        false_alarm_rate = ratio(false_alarms, alice)
        miss_rate = ratio(misses, eve)
        lost = series["lost_frames"].sum()
        attack_rate = self._attack_rate(alice, eve)
        return {
            "utility": payoff.utility(false_alarm_rate, miss_rate, attack_rate),
            "false_alarm_rate": false_alarm_rate,
            "miss_rate": miss_rate,
            "accuracy": 1 - (false_alarms + misses) / (alice + eve),
            "mean_payoff": payoff.mean_payoff(alice, false_alarms, eve, misses),
            "error_cost": payoff.error_cost(alice, false_alarms, eve, misses),
            "mean_threshold": series["threshold"].mean(),
            "spoofed_share": eve / (alice + eve),
            "lost_share": lost / (lost + alice + eve),
        }
