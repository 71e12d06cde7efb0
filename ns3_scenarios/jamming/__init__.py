"""The jamming scenario: its roles, messages and metrics."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from netduel.bridge.message import Message
from netduel.interface import ATTACKER, DEFENDER, Ask, AtLeast, Outcome, Role
from netduel.ns3_scenarios.jamming.params import JammingParams
from netduel.ns3_scenarios.jamming.tasks import TASKS
from netduel.ns3_scenarios.runtime.measure import Measure, amount, share
from netduel.ns3_scenarios.runtime.parts import parts_of
from netduel.ns3_scenarios.runtime.scenario import (
    Asks,
    DuelScore,
    Metrics,
    Outcomes,
    Scenario,
    Series,
    unread_unless,
)

WINDOW_SLOTS = 200


class Jamming(Scenario[JammingParams]):
    """Users hop between 802.15.4 channels under a jammer. A step is one slot of 10 ms.

    Each user observes its last action one-hot, which channels it sensed free, and whether its frame
    was acknowledged. Its action is 0 for silence, or `c + 1` to send on the channel c. Its reward
    is 1 for an acknowledged frame, less `switch_cost` for a change of channel.

    Each unit of a jamming agent observes its last channel, all jammed channels and the energy on
    each. It chooses a channel, and is rewarded if it hears traffic there. An episode ends only when
    its time is over.
    """

    name = "jamming"
    version = 2
    Params = JammingParams
    unit = "slots"
    steps = 15_000
    eval_steps = 5_000
    asks_once_per_unit = True
    headline = ("success_rate", "jammed_share", "collision_share", "train.slots_to_target")
    curves = ("success",)
    measures: ClassVar = {
        "success": share("Success rate"),
        "success_rate": share("Success rate", "higher"),
        "late_success_rate": share("Success rate in the last 5,000 slots", "higher"),
        "slots_to_target": amount("Time to converge (slots)", "lower"),
        "jammed_share": share("Share lost to jamming", "lower"),
        "collision_share": share("Share lost to collisions", "lower"),
        "faded_share": share("Share lost to fading", "lower"),
        "silent_share": share("Share of silent slots"),
        "switch_share": share("Share of slots with a change of channel"),
        "mean_reward": Measure("Reward per slot", high=1, better="higher"),
    }
    tasks: ClassVar = TASKS
    handover: ClassVar = {ATTACKER: {"jammer": "agent"}}

    def results_version(self) -> int:
        """Version 2 changed which of several frames is received. At the usual losses, none is."""
        radio = ("layout", "fading_m", "pair_loss_db", "cross_loss_db", "jammer_power_dbm")
        usual = JammingParams()
        return 1 if all(getattr(self.params, n) == getattr(usual, n) for n in radio) else 2

    def unread_params(self) -> dict[str, str]:
        p, field = self.params, self.params.layout == "field"
        drawn = p.positions is None
        return (
            unread_unless(p.jammed, "jammed above 0", "jammer", "second_jammer", "jammer_power_dbm")
            | unread_unless(p.second_jammer, "a second_jammer", "change_every")
            | unread_unless(not field, "layout=matrix", "pair_loss_db", "cross_loss_db")
            | unread_unless(drawn, "positions unset", "pair_distance_m")
            | unread_unless(drawn or p.speed_mps, "positions unset, or speed_mps", "field_m")
            | unread_unless(
                field, "layout=field", "field_m", "pair_distance_m", "path_loss_exponent"
            )
        )

    def duel_score(self) -> DuelScore:
        p = self.params
        margin_db = p.pair_loss_db - p.cross_loss_db + min(p.jammer_power_dbm, 0)
        # Otherwise a frame may outlive an interferer, or the users must collide.
        if p.layout != "matrix" or p.fading_m or margin_db < 6 or p.users > p.channels:
            return DuelScore("success_rate", safe="keyed")
        value = 1 - p.jammed / p.channels
        return DuelScore("success_rate", False, value, "the game's value", safe="keyed")

    def roles(self) -> dict[str, Role]:
        channels = self.params.channels
        parts = parts_of({"action": channels + 1, "free": channels, "ack": 1})
        seen = spaces.Box(0, 1, (2 * channels + 2,), np.float32)
        choice: spaces.Space = spaces.Discrete(channels + 1)
        facts = {"parts": parts, "idle": 0, "sensing": self.params.sensing}
        roles = {DEFENDER: Role(self.params.users, seen, choice, facts)}
        if self.params.jammer == "agent":
            parts = parts_of(dict.fromkeys(("action", "jammed", "energy"), channels))
            heard = spaces.Box(0, 1, (3 * channels,), np.float32)
            choice = spaces.Discrete(channels)
            roles[ATTACKER] = Role(self.params.jammed, heard, choice, {"parts": parts})
        return roles

    def read(self, message: Message, last: bool) -> tuple[Asks, Outcomes]:
        seen, slot = message["seen"].copy(), self.turn
        asks = {DEFENDER: Ask(slot, seen, truth=message["forecast"].copy())}
        reward = seen[:, -1].astype(float)
        if cost := self.params.switch_cost:
            reward -= cost * message["switched"]
        outcomes = {DEFENDER: [Outcome(slot - 1, reward, seen)]}
        if self.params.jammer == "agent":
            heard = message["heard"].copy()
            asks[ATTACKER] = Ask(slot, heard)
            outcomes[ATTACKER] = [Outcome(slot - 1, message["hits"].copy(), heard)]
        return asks, outcomes if slot else {}

    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        message["choice"] = actions[DEFENDER]
        if ATTACKER in actions:
            message["targets"] = actions[ATTACKER]

    def running_metric(self, means: Mapping[str, float]) -> Metrics:
        return {"success_rate": means["success"]}

    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        success, switched = series["success"], series["switched"].mean()
        return {
            "success_rate": success.mean(),
            "late_success_rate": success[-5000:].mean(),
            "slots_to_target": slots_to_reach(success, self.params.target_rate),
            "jammed_share": series["jammed"].mean(),
            "collision_share": series["collided"].mean(),
            "faded_share": series["faded"].mean(),
            "silent_share": series["silent"].mean(),
            "switch_share": switched,
            "mean_reward": success.mean() - self.params.switch_cost * switched,
        }


def slots_to_reach(success: np.ndarray, rate: float) -> float:
    """The end of the first window of slots whose mean success reaches the rate."""
    for start in range(0, success.size, 50_000):  # in parts, to need no further long arrays
        total = np.concatenate([[0], success[start : start + 50_000 + WINDOW_SLOTS].cumsum()])
        sums = total[WINDOW_SLOTS:] - total[:-WINDOW_SLOTS]
        if (reached := np.flatnonzero(sums >= rate * WINDOW_SLOTS - 1e-6)).size:
            return float(start + reached[0] + WINDOW_SLOTS)
    return AtLeast(success.size)
