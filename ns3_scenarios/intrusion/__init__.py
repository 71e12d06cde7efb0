"""The intrusion scenario: its roles, messages and metrics."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from netduel.bridge.message import Message
from netduel.interface import ATTACKER, DEFENDER, MODEL, Ask, AtLeast, Outcome, Phase, Role
from netduel.ns3_scenarios.intrusion.params import IntrusionParams
from netduel.ns3_scenarios.intrusion.records import DefenderView, attacker_records, summarise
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
    name = "intrusion"
    version = 1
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

    def __init__(self, params: IntrusionParams) -> None:
        super().__init__(params)
        self._defender = DefenderView(params)

    def program_settings(self) -> dict[str, Any]:
        return self.params.resolve()

    def doubts(self) -> dict[str, str]:
        return self.params.doubts()

    def phases(self, steps: int, eval_steps: int) -> list[Phase]:
        """The game is about adapting, so learning stays on."""
        return [Phase("train", True, steps), Phase("eval", True, eval_steps)]

    def duel_score(self) -> DuelScore:
        """Inspecting at the equilibrium's rate holds every attacker to one payoff."""
        inspect = self.params.equilibrium[1]
        value = float(self.params.attacker_payoffs[0] @ [1 - inspect, inspect])
        return DuelScore("attacker_payoff", True, value, "the game's value", safe="nash")

    def roles(self) -> dict[str, Role]:
        params = self.params
        starts = (None, None) if params.start == "random" else params.start
        payoffs = (params.attacker_payoffs, params.defender_payoffs)
        roles = {}
        for name, side in ((DEFENDER, 1), (ATTACKER, 0)):
            facts = {"start": starts[side], "payoffs": payoffs[side]}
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
            seen = summarise(records)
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
        attack, inspect, missed = (
            ratio(series[name][late].sum(), series["packets"][late].sum())
            for name in ("attacks", "inspections", "missed")
        )
        caught = attack - missed
        shares = np.array([[1 - inspect - missed, inspect - caught], [missed, caught]])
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
            "attacker_payoff": (shares * params.attacker_payoffs).sum(),
            "defender_payoff": (shares * params.defender_payoffs.T).sum(),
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
    """The start of the first stretch of so many packets in which every batch is `near`."""
    starts = np.maximum.accumulate(np.where(near, 0, ends))
    settled = np.flatnonzero(ends - starts >= packets)
    return float(starts[settled[0]]) if settled.size else AtLeast(starts[-1])
