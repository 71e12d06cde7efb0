"""The deception scenario: its role, messages and phases."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from netduel.bridge.message import Message
from netduel.interface import ATTACKER, DEFENDER, MODEL, Ask, Outcome, Phase, Role
from netduel.ns3_scenarios.deception.game import game_of
from netduel.ns3_scenarios.deception.metrics import summarise
from netduel.ns3_scenarios.deception.params import (
    LONGEST_PERIOD_S,
    SHORTEST_PERIOD_S,
    DeceptionParams,
)
from netduel.ns3_scenarios.deception.tasks import TASKS
from netduel.ns3_scenarios.runtime.measure import Measure, amount, share
from netduel.ns3_scenarios.runtime.scenario import (
    Asks,
    DuelScore,
    Metrics,
    Outcomes,
    Scenario,
    Series,
    unread_unless,
)


class Deception(Scenario[DeceptionParams]):
    """A defender keeps moving a service while an attacker scans for it. A step is one stage.

    The defender observes the attack rate, and chooses the period between moves. Its reward is the
    share of time that it keeps control, less a cost for lost requests. An attacker observes the
    rate and the shortest gap between its losses, and chooses the interval between its bursts. Its
    reward is the share of time that it holds the service.
    """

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
    handover: ClassVar = {ATTACKER: {"scan_timing": "agent"}}
    tasks: ClassVar = TASKS
    has_features = False

    def duel_score(self) -> DuelScore:
        """Against exponential periods, no timing of the scan gains anything."""
        return DuelScore("utility", safe="memoryless")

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
        cost = {"flip_cost_s": p.loss_weight * (p.notice_delay_s + p.decoys * p.decoy_delay_s)}
        actions = spaces.Box(low[:parts], high[:parts])
        roles = {DEFENDER: Role(1, seen, actions, facts | cost, {MODEL: {"game": game_of(p)}})}
        if p.scan_timing:
            noticed = spaces.Box(0, np.inf, (2,), np.float32)
            own = facts | {"action_names": ("burst_interval_s",)}
            roles[ATTACKER] = Role(1, noticed, spaces.Box(low[:1], high[:1]), own)
        return roles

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
        if p.scan_timing:
            noticed = [[p.attack_rates[stage], float(message["shortest_gap_s"])]]
            asks[ATTACKER] = Ask(step, np.array(noticed, np.float32))
        if step == 0:
            return asks, {}
        lost = 1 - played["responses"] / played["requests"] if played["requests"] else 0
        held = played["held_s"] / played["duration_s"]
        rewards = {DEFENDER: 1 - held - p.loss_weight * lost, ATTACKER: held}
        return asks, {
            role: [Outcome(step - 1, np.array([rewards[role]]), ask.observation)]
            for role, ask in asks.items()
        }

    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        period_s, *chosen = actions[DEFENDER][0].tolist()
        message["period_s"] = min(max(period_s, SHORTEST_PERIOD_S), LONGEST_PERIOD_S)
        message["decoys"] = np.uint32(round(chosen[0]) if chosen else self.params.decoys)
        if ATTACKER in actions:
            message["burst_interval_s"] = max(float(actions[ATTACKER][0, 0]), SHORTEST_PERIOD_S)

    def running_metric(self, means: Mapping[str, float]) -> Metrics:
        return {"utility": means["defender.reward"]}

    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        return summarise(self.params, series)
