"""The intrusion scenario: its roles, messages and metrics."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from netduel.bridge.message import Message
from netduel.interface import ATTACKER, DEFENDER, MODEL, Ask, AtLeast, Outcome, Phase, Role
from netduel.ns3_scenarios.intrusion.params import IntrusionParams
from netduel.ns3_scenarios.intrusion.records import DefenderView, attacker_records, shares_of_moves
from netduel.ns3_scenarios.intrusion.tasks import TASKS
from netduel.ns3_scenarios.leach.metrics import MEASURES, field_metrics, field_totals
from netduel.ns3_scenarios.runtime.measure import Measure, amount, share
from netduel.ns3_scenarios.runtime.scenario import (
    Asks,
    DuelScore,
    Metrics,
    Outcomes,
    Scenario,
    Series,
    ratio,
)

_COUNTS = (
    "game_packets",
    "inspections",
    "missed_attacks",
    "resends",
    "tainted_readings",
    "tainted_aggregates",
)


class Intrusion(Scenario[IntrusionParams]):
    """Malicious sensors alter readings, and heads pay to inspect them. A step is one batch.

    Each side observes how often both sides acted in the last batch, and chooses its probability of
    attacking or of inspecting. Its reward is the batch's mean payoff.
    """

    name = "intrusion"
    version = 2
    Params = IntrusionParams
    unit = "game packets"
    steps = 0
    eval_steps = 1_000_000
    asks_once_per_unit = True
    headline = ("attack_rate", "inspect_rate", "missed_attack_rate", "settling_packets", "energy_j")
    curves = ("attack_probability", "inspect_probability")
    measures: ClassVar = {
        **MEASURES,
        "attack_probability": share("Probability of attack"),
        "inspect_probability": share("Probability of inspection"),
        "attack_rate": share("Attack rate"),
        "inspect_rate": share("Inspection rate"),
        "missed_attack_rate": share("Rate of missed attacks", "lower"),
        "defence_cost": amount("Cost of inspections and missed attacks, per packet", "lower"),
        "attack_amplitude": share("Amplitude of the probability of attack", "lower"),
        "inspect_amplitude": share("Amplitude of the probability of inspection", "lower"),
        "attacker_payoff": Measure("Attacker's payoff per packet", better="lower"),
        "defender_payoff": Measure("Defender's payoff per packet", better="higher"),
        "settling_packets": amount("Settling time (game packets)", "lower"),
        "tainted_aggregate_share": share("Share of tainted aggregates", "lower"),
        "inspection_j": amount("Energy for inspections (J)"),
        "merge_j": amount("Energy for merging (J)"),
        "radio_j": amount("Energy for the radio (J)"),
        **{name: amount(name.replace("_", " ").capitalize()) for name in _COUNTS},
    }
    tasks: ClassVar = TASKS
    has_features = False

    def __init__(self, params: IntrusionParams) -> None:
        super().__init__(params)
        self._defender = DefenderView(params)

    def program_settings(self) -> dict[str, Any]:
        return self.params.in_force()

    def doubts(self) -> dict[str, str]:
        return self.params.doubts()

    def unread_params(self) -> dict[str, str]:
        return self.params.unread()

    def phases(self, steps: int, eval_steps: int) -> list[Phase]:
        """The game is about adapting, so learning stays on."""
        return [Phase("train", True, steps), Phase("eval", True, eval_steps)]

    def duel_score(self) -> DuelScore:
        """Inspecting everything would miss nothing, so what a defence spends stands beside it."""
        return DuelScore(
            "missed_attack_rate", True, safe="nash", beside=("inspect_rate", "energy_j")
        )

    def roles(self) -> dict[str, Role]:
        params = self.params
        starts = (None, None) if params.start == "random" else params.start
        payoffs = (params.attacker_payoffs, params.defender_payoffs)
        roles = {}
        for name, side in ((DEFENDER, 1), (ATTACKER, 0)):
            facts: dict[str, Any] = {"start": starts[side], "payoffs": payoffs[side]}
            if name == DEFENDER:
                facts["false_alarm_rate"] = params.detector_false_alarm_rate
            model = {  # the equilibrium follows from the other side's payoffs too
                "equilibrium": params.equilibrium[side],
                "opponent_equilibrium": params.equilibrium[1 - side],
            }
            seen, chance = spaces.Box(0, 1, (2,), np.float32), spaces.Box(0, 1, (1,), np.float64)
            roles[name] = Role(1, seen, chance, facts, {MODEL: model})
        return roles

    def read(self, message: Message, last: bool) -> tuple[Asks, Outcomes]:
        attacked, verdict, heard = message["records"].T
        batch = self.turn
        asks, outcomes = {}, {}
        for name, records in (
            (DEFENDER, self._defender.records(attacked, verdict)),
            (ATTACKER, attacker_records(self.params, attacked, heard)),
        ):
            seen = shares_of_moves(records)
            asks[name] = Ask(batch, seen)
            if batch > 0:
                reward = records["payoff"].sum(keepdims=True) / max(1, attacked.size)
                ended = last and bool(message.totals()["game_over"])
                outcomes[name] = [Outcome(batch - 1, reward, seen, None, ended, records)]
        return asks, outcomes

    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        message["attack"] = actions[ATTACKER][0, 0]
        message["inspect"] = actions[DEFENDER][0, 0]

    def totals(self, message: Message) -> dict[str, Any]:
        return field_totals(message, slice(self.params.malicious, None))

    def running_metric(self, means: Mapping[str, float]) -> Metrics:
        return {"attack_rate": ratio(means["attacks"], means["packets"])}

    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        """Rates, amplitudes and payoffs cover the last quarter; counts and joules the whole."""
        params, ends = self.params, series["clock"]
        late = ends > 0.75 * ends[-1]
        attack, inspect, missed, undetected, false_alarms = (
            ratio(series[name][late].sum(), series["packets"][late].sum())
            for name in ("attacks", "inspections", "missed", "undetected", "false_alarms")
        )
        altered = np.array([missed - undetected, undetected, attack - missed])  # by verdict
        intact = np.array([1 - inspect, 0, false_alarms]) - [altered[0], 0, 0]
        intact[1] = 1 - attack - intact.sum()
        shares = np.stack([intact, altered])
        played = np.stack([series[name] for name in self.curves], axis=1)
        amplitudes = np.ptp(played[late], axis=0) / 2
        near = (abs(played - params.equilibrium) <= params.settle_tolerance).all(axis=1)
        field = field_metrics(totals, params.energy)
        return {
            "attack_rate": attack,
            "inspect_rate": inspect,
            "missed_attack_rate": missed,
            "attack_amplitude": amplitudes[0],
            "inspect_amplitude": amplitudes[1],
            "settling_packets": settling_time(ends, near, params.settle_packets),
            "attacker_payoff": (shares * params.attacker_outcomes).sum(),
            "defender_payoff": (shares * params.defender_outcomes).sum(),
            "defence_cost": params.d2 * inspect + params.p2 * missed,
            "game_packets": series["packets"].sum(),
            "inspections": series["inspections"].sum(),
            "missed_attacks": series["missed"].sum(),
            "resends": totals["resends"],
            "tainted_readings": totals["tainted_readings"],
            "tainted_aggregates": totals["tainted_aggregates"],
            "tainted_aggregate_share": ratio(totals["tainted_aggregates"], totals["aggregates"]),
            "inspection_j": totals["inspection_j"],
            "merge_j": totals["merge_j"],
            "radio_j": field["energy_j"] - totals["inspection_j"] - totals["merge_j"],
        } | field


def settling_time(ends: np.ndarray, near: np.ndarray, packets: int) -> float:
    """The packet from which every batch is `near`, if so many packets or more follow it."""
    start = float(ends[~near].max(initial=0))
    return start if ends[-1] - start >= packets else AtLeast(start)
