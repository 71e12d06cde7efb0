"""The routing scenario: its roles, messages and rewards."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from netduel.bridge.message import Message
from netduel.interface import ATTACKER, DEFENDER, Ask, Outcome, Phase, Role, UserError
from netduel.ns3_scenarios.routing.droppers import Droppers
from netduel.ns3_scenarios.routing.metrics import FATES, MEASURES, summarise
from netduel.ns3_scenarios.routing.movement import Movement, read_movement
from netduel.ns3_scenarios.routing.params import (
    MAX_DSR_NODES,
    MAX_NODES,
    MIXED,
    RoutingParams,
    reach_m,
)
from netduel.ns3_scenarios.routing.presence import Absence, Presence, first_pair_s
from netduel.ns3_scenarios.routing.tasks import TASKS
from netduel.ns3_scenarios.runtime.scenario import (
    Asks,
    DuelScore,
    Metrics,
    Outcomes,
    Scenario,
    Series,
    unread_unless,
)

ROWS = 64
FEATURES = ("trust", "progress", "distance", "two_hop_progress", "straightness")
COLUMNS = (*FEATURES, "link_lifetime_s", "neighbour", "node", "destination", "time_s")
WATCHDOG_COLUMNS = ("forwarded", "missed", "beacon_distance", "signal_distance", "beacon_age_s")
ENDINGS = ("", "onward", "handed_over", "dead_end", "timeout", "link_failed", "never_sent")
"""In the order of `Ending` in decisions.h."""
LAST_HOP_DISCOUNT = 0.99
"""The hop to the destination needs no decision, so the one before pays its cost of 1, times this.
The role's facts hold it, so that a learner with another discount can correct for it."""
TRAINING_EPISODE_S = 100
TRAINING_WARM_UP_S = 2


class Routing(Scenario[RoutingParams]):
    """UAVs forward packets for each other, past relays that misbehave. Its time is in seconds.

    One node decides at a time. It observes a table with a row for each neighbour, whose columns
    `role.facts["columns"]` names, and a mask of the allowed rows. Its action is the row of the next
    hop. The reward for a hop is `-1 - trust_weight * (1 - trust)`, less `loss_penalty` if the
    packet is lost there. That reward comes later, with the next node's observation, and a packet's
    last decision is terminal.

    An attacking agent chooses each abnormal node's drop rate once in a second. Its reward is the
    number of packets that the node has dropped.
    """

    name = "routing"
    version = 1
    Params = RoutingParams
    unit = "seconds"
    steps = 200
    eval_steps = 30
    headline = ("delivery_ratio", "mean_delay_s", "control_bytes_per_node_s", "mean_hops")
    curves = ("delivered",)
    measures: ClassVar = MEASURES
    handover: ClassVar = {DEFENDER: {"protocol": "agent"}, ATTACKER: {"attack": "agent"}}
    tasks: ClassVar = TASKS
    has_views = False

    @cached_property
    def _movement(self) -> Movement | None:
        path = self.params.movement_file
        return read_movement(path, MAX_NODES) if path else None

    @cached_property
    def _absences(self) -> list[Absence]:
        if not self._movement:
            return []
        presence = Presence(self._movement)
        return (
            presence.absences() if (self.params.movement_kind or presence.kind()) == "sumo" else []
        )

    def params_from_files(self) -> dict[str, Any]:
        return {"nodes": self._movement.nodes} if self._movement else {}

    def doubts(self) -> dict[str, str]:
        p, movement, found = self.params, self._movement, {}
        if movement and movement.nodes != p.nodes:
            found["nodes"] = (
                f"{p.movement_file} moves {movement.nodes} nodes, not {p.nodes}. Leave nodes unset."
            )
        if movement and not (p.movement_kind or Presence(movement).kind()):
            found["movement_file"] = (
                f"Some nodes in {p.movement_file} have no lines at some steps. Set "
                "movement_kind=sumo if they are not on the road then, or movement_kind=always-on "
                "if they only pause."
            )
        return found

    def program_settings(self) -> dict[str, Any]:
        p = self.params.model_copy(update=self.params_from_files())
        if p.abnormal_among(p.nodes) > p.nodes or (p.protocol == "dsr" and p.nodes > MAX_DSR_NODES):
            raise UserError(
                f"These parameters do not fit the {p.nodes} nodes of {p.movement_file}."
            )
        return p.model_dump() | {
            "abnormal_nodes": p.abnormal_among(p.nodes),
            "attacks": [*MIXED] if p.attack == "mixed" else [p.attack] if p.attack else [],
            "has_watchdogs": p.trust == "watchdog",
            "reach_m": reach_m(p),
            "movement": self._movement and "\n".join(self._movement.lines),
            "absences": self._absences,
            "fates": FATES,
        }

    def unread_params(self) -> dict[str, str]:
        p = self.params
        asks, drawn, attack = p.protocol == "agent", not p.movement_file, p.attack
        of_agents = ("trust_weight", "loss_penalty", "train_ideal_beacons")
        lies = p.is_geographic and attack in ("false-position", "black-hole", "mixed")
        return (
            unread_unless(p.mobility == "gauss-markov", "mobility=gauss-markov", "height_m")
            | unread_unless(p.mobility == "waypoint", "mobility=waypoint", "pause_s")
            | unread_unless(
                p.max_speed_mps, "max_speed_mps above 0", "mobility", "height_m", "pause_s"
            )
            | unread_unless(
                drawn, "movement_file unset", "min_speed_mps", "max_speed_mps", "pause_s"
            )
            | unread_unless(not drawn, "a movement_file", "movement_kind")
            | unread_unless(drawn or asks, "movement_file unset", "area_m")
            | unread_unless(not p.ideal_beacons, "ideal_beacons=false", "train_ideal_beacons")
            | unread_unless(not p.path_loss_exponent, "path_loss_exponent unset", "fast_phy")
            | unread_unless(p.malicious is None, "malicious unset", "abnormal_share")
            | unread_unless(attack, "an attacker", "attack_strength", "hold_s")
            | unread_unless(attack and attack != "agent", "a scripted attacker", "drop_rate")
            | unread_unless(
                attack in ("on-off", "mixed"), "the attacker on-off", "cycle_s", "on_share"
            )
            | unread_unless(attack == "flooding", "the attacker flooding", "flood_hz")
            | unread_unless(lies, "an attacker that beacons a false position", "lie_m")
            | unread_unless(asks, "an agent that chooses the hops", *of_agents)
            | unread_unless(
                p.is_geographic, "a geographic protocol", "hop_limit", "predict", "ideal_beacons"
            )
        )

    def duel_score(self) -> DuelScore:
        return DuelScore("delivery_ratio", safe="trust-score")

    def phases(self, steps: int, eval_steps: int) -> list[Phase]:
        self._refuse_an_empty_road(self.params.warm_up_s, eval_steps)
        p = self.params
        ideal = p.ideal_beacons or (p.train_ideal_beacons and not p.needs_frames)
        training = {"ideal_beacons": ideal, "warm_up_s": TRAINING_WARM_UP_S}
        return [
            Phase("train", True, steps, training, TRAINING_EPISODE_S),
            Phase("eval", False, eval_steps),
        ]

    def _refuse_an_empty_road(self, from_s: float, seconds: int) -> None:
        if not self._movement:
            return
        first_s = first_pair_s(self._movement.nodes, self._absences, from_s)
        if first_s is None or first_s >= from_s + seconds:
            advice = "Lower warm_up_s" if first_s is None else f"Set warm_up_s={first_s:g}"
            raise UserError(
                f"{self.params.movement_file} has no two vehicles on the road together from "
                f"{from_s:g} to {from_s + seconds:g} s, so no packet would be measured. {advice}."
            )

    @cached_property
    def _droppers(self) -> Droppers | None:
        p = self.params
        nodes = self.params_from_files().get("nodes", p.nodes)
        return Droppers(p.abnormal_among(nodes)) if p.attack == "agent" else None

    def roles(self) -> dict[str, Role]:
        roles = {ATTACKER: self._droppers.role} if self._droppers else {}
        if self.params.protocol != "agent":
            return roles
        columns = (*COLUMNS, *(WATCHDOG_COLUMNS if self.params.trust == "watchdog" else ()))
        # One UAV decides at a time, so the role has one row whatever the size of the swarm.
        candidates = spaces.Box(-np.inf, np.inf, (ROWS, len(columns)), np.float32)
        facts = {
            "columns": {name: index for index, name in enumerate(columns)},
            "features": slice(len(FEATURES)),
            "last_hop_discount": LAST_HOP_DISCOUNT,
        }
        return {DEFENDER: Role(1, candidates, spaces.Discrete(ROWS), facts)} | roles

    def read(self, message: Message, last: bool) -> tuple[Asks, Outcomes]:
        if self._droppers and message["attack_due"]:
            ask, outcomes = self._droppers.read(message["relayed"])
            return {ATTACKER: ask}, {ATTACKER: outcomes}
        asks = {}
        if due := int(message["decision"]):
            asks[DEFENDER] = Ask(due, message["candidates"].copy(), message["mask"].copy())
        code, decision, trust, elapsed, expected = message["outcome"].tolist()
        if not code:
            return asks, {}
        ending = ENDINGS[int(code)]
        feedback = {"ending": ending, "elapsed_s": elapsed, "expected_hop_s": expected}
        outcome = Outcome(int(decision), self.reward(ending, trust), feedback=feedback)
        if ending == "onward":
            outcome.next_observation = asks[DEFENDER].observation
            outcome.next_mask = asks[DEFENDER].mask
        else:
            outcome.terminal = True
        return asks, {DEFENDER: [outcome]}

    def reward(self, ending: str, trust: float) -> np.ndarray | None:
        """The reward for choosing a node of this trust. None if that node never got the packet."""
        lost = self.params.loss_penalty
        costs = {"onward": 0, "handed_over": LAST_HOP_DISCOUNT, "dead_end": lost, "timeout": lost}
        if ending not in costs:
            return None
        return np.array([-1 - self.params.trust_weight * (1 - trust) - costs[ending]])

    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        if DEFENDER in actions:
            message["choice"] = actions[DEFENDER]
        if self._droppers and ATTACKER in actions:
            message["drop_rates"] = self._droppers.choose(actions[ATTACKER])

    def running_metric(self, means: Mapping[str, float]) -> Metrics:
        return {"delivery_ratio": means["delivered"]}

    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        return summarise(series, totals)
