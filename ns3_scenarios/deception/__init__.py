"""The deception scenario: its role, messages and phases."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from netduel.bridge.message import Message
from netduel.interface import DEFENDER, MODEL, Ask, Outcome, Phase, Role
from netduel.ns3_scenarios.deception.game import game_of
from netduel.ns3_scenarios.deception.metrics import summarise
from netduel.ns3_scenarios.deception.params import (
    LONGEST_PERIOD_S,
    SHORTEST_PERIOD_S,
    DeceptionParams,
)
from netduel.ns3_scenarios.runtime.measure import Measure, amount, share
from netduel.ns3_scenarios.runtime.scenario import (
    Asks,
    Metrics,
    Outcomes,
    Scenario,
    Series,
    unread_unless,
)


class Deception(Scenario[DeceptionParams]):
    name = "deception"
    version = 1
    Params = DeceptionParams
    unit = "stages"
    steps = 4_000
    eval_steps = 160
    asks_once_per_unit = True
    headline = ("utility", "attacker_hold_fraction", "request_loss_fraction", "oracle_gap")
    curves = ("defender.reward", "period_s")
    measures: ClassVar = {
        "utility": Measure("Utility per stage", high=1, better="higher"),
        "attacker_hold_fraction": share("Share of time held by the attacker", "lower"),
        "request_loss_fraction": share("Share of requests lost", "lower"),
        "strike_rate": share("Share of strikes that land", "lower"),
        "oracle_gap": Measure("Gap to the oracle, from the model", better="lower"),
        "model_score": Measure("Score J, from the model", better="higher"),
        "discounted_return": Measure("Discounted return", better="higher"),
        "period_s": Measure("Period (s)", SHORTEST_PERIOD_S, LONGEST_PERIOD_S),
        "mean_period_s": Measure("Mean period (s)", SHORTEST_PERIOD_S, LONGEST_PERIOD_S),
        "mean_decoys": amount("Mean number of decoys"),
        "probes": amount("Probes"),
        "mapped_paths": amount("Mapped paths", "lower"),
        "decoy_hits": amount("Hits on decoys"),
        "defender.reward": Measure("Reward per stage", high=1),
    }

    def doubts(self) -> dict[str, str]:
        return self.params.doubts()

    def unread_params(self) -> dict[str, str]:
        return unread_unless(self.params.decoys, "decoys above 0", "decoy_delay_s")

    def phases(self, steps: int, eval_steps: int) -> list[Phase]:
        p = self.params
        training = p.lean() if p.lean_training else {}
        training |= {"export_map": False} if p.export_map else {}
        return [
            Phase("train", True, steps, training, p.episode_stages),
            Phase("eval", False, eval_steps, {}, p.episode_stages),
        ]

    def program_settings(self) -> dict[str, Any]:
        after_hit, after_miss = self.params.next_stage_chances()
        return super().program_settings() | {"after_hit": after_hit, "after_miss": after_miss}

    def roles(self) -> dict[str, Role]:
        p = self.params
        seen = spaces.Box(0, np.inf, (1 if p.observation == "told" else 2,), np.float32)
        parts = 2 if p.choose_decoys else 1
        low, high = np.array([[SHORTEST_PERIOD_S, 0], [LONGEST_PERIOD_S, p.decoys]], np.float32)
        facts = {"action_names": ("period_s", "decoys")[:parts], "attack_rates": p.attack_rates}
        actions = spaces.Box(low[:parts], high[:parts])
        return {DEFENDER: Role(1, seen, actions, facts, {MODEL: {"game": game_of(p)}})}

    def read(self, message: Message, last: bool) -> tuple[Asks, Outcomes]:
        p, step, played = self.params, self.turn, message.series()
        stage = int(message["coming_stage"])
        if p.observation == "told":
            values = [p.attack_rates[stage]]
        else:  # every probe passes the gateway, which can count them
            rate = played["probes"] / (p.pool * played["duration_s"]) if step else 0
            values = [rate, played["strike_landed"]]
        seen = np.array([values], np.float32)
        asks = {DEFENDER: Ask(step, seen, truth=stage)}
        if step == 0:
            return asks, {}
        lost = 1 - played["responses"] / played["requests"]
        reward = 1 - played["held_s"] / played["duration_s"] - p.loss_weight * lost
        return asks, {DEFENDER: [Outcome(step - 1, np.array([reward]), seen)]}

    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        period_s, *chosen = actions[DEFENDER][0].tolist()
        message["period_s"] = min(max(period_s, SHORTEST_PERIOD_S), LONGEST_PERIOD_S)
        message["decoys"] = np.uint32(round(chosen[0]) if chosen else self.params.decoys)

    def running_metric(self, means: Mapping[str, float]) -> Metrics:
        return {"utility": means["defender.reward"]}

    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        return summarise(self.params, series)
