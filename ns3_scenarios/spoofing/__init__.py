"""The spoofing scenario: its roles, messages and metrics."""

import functools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from netduel.bridge.message import Message
from netduel.interface import ATTACKER, DEFENDER, Ask, Outcome, Phase, Role, UserError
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
from netduel.ns3_scenarios.spoofing.measured import MeasuredChannel
from netduel.ns3_scenarios.spoofing.params import (
    BANDWIDTH_HZ,
    CARRIER_HZ,
    NOISE_DBM_PER_HZ,
    SUBCARRIERS,
    SpoofingParams,
)
from netduel.ns3_scenarios.spoofing.tasks import TASKS

COUNTS = ("alice_frames", "false_alarms", "eve_frames", "misses")
MOST_SPOOFED = 0.8
MOST_POWER_CHANGE_DB = 20.0
MOST_OBSERVED_VALUES = 2**22
_OF_SIMULATED_CHANNELS = (
    *("alice_position", "eve_position", "bob_position", "eve_distance_m"),
    *("alice_power_dbm", "eve_power_dbm", "alice_speed_mps", "eve_speed_mps"),
)


class Spoofing(Scenario[SpoofingParams]):
    """Bob judges a batch of frames at each step. Some are Alice's, and the others Eve's forgeries.

    With `decision=threshold`, Bob observes each frame's distance from a reference frame, and
    chooses one threshold. With `decision=frames`, he observes the responses of the reference and of
    the frames, and accepts or rejects each frame. His reward is the mean payoff of the frames whose
    tags he checks. Eve chooses her share of the frames, and with `eve_matches` her power too.
    """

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
    tasks: ClassVar = TASKS
    export_params: ClassVar = {"export": "responses"}

    _eve_saw: np.ndarray | None = None

    @functools.cached_property
    def _measured(self) -> MeasuredChannel | None:
        return MeasuredChannel(self.params) if self.params.channel == "measured" else None

    @property
    def _response_shape(self) -> tuple[int, int]:
        return self.params.antennas, self._measured.subcarriers if self._measured else SUBCARRIERS

    @classmethod
    def exported_rows(cls, folder: Path, phase: Phase) -> Any:
        from netduel.ns3_scenarios.spoofing.frame_rows import frame_rows  # pyarrow is slow to load

        path = folder / f"{phase.file_stem(None)}-frames.npy"
        return frame_rows(path, phase.name) if path.is_file() else None

    def check_inputs(self) -> None:
        p = self.params
        if p.decision == "frames":
            most = MOST_OBSERVED_VALUES // math.prod(self._response_shape)
            if p.frames_per_step > most:
                raise UserError(f"With these antennas, frames_per_step can be at most {most}.")

    def params_from_files(self) -> dict[str, Any]:
        return {"antennas": self._measured.antennas} if self._measured else {}

    def longest_evaluation(self) -> int | None:
        return self._measured.longest_evaluation() if self._measured else None

    def unread_params(self) -> dict[str, str]:
        p = self.params
        return (
            unread_unless(p.change_at, "change_at", "changed_power_dbm", "changed_speed_mps")
            | unread_unless(not p.eve, "no agent as the attacker", "train_attack_rates")
            | unread_unless(
                p.channel == "scatterers", "channel=scatterers", "k_factor_db", "scatterers"
            )
            | unread_unless(p.decision == "threshold", "decision=threshold", "max_threshold")
            | unread_unless(p.eve_matches, "--attacker matched", "eve_distance_m")
            | unread_unless(
                not p.eve_matches,
                "eve_matches=false",
                "eve_position",
                "eve_power_dbm",
                "eve_speed_mps",
            )
            | unread_unless(p.channel == "measured", "channel=measured", "alice_csi", "eve_csi")
            | unread_unless(p.channel != "measured", "a simulated channel", *_OF_SIMULATED_CHANNELS)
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
        files = self._measured.program_settings() if self._measured else {}
        return (
            super().program_settings()
            | files
            | {
                "eve_power_dbm": self._eves_power_dbm(),
                "subcarriers": self._response_shape[1],
                "attack_rates": self._attack_rates,
                "carrier_hz": CARRIER_HZ,
                "bandwidth_hz": BANDWIDTH_HZ,
                "noise_dbm_per_hz": NOISE_DBM_PER_HZ,
            }
        )

    def _eves_power_dbm(self) -> float:
        p = self.params
        if self._measured:  # at Alice's power, a sender gets the recorded values
            return p.alice_power_dbm + p.eve_matches * self._measured.eves_shortfall_db()
        if not p.eve_matches:
            return p.eve_power_dbm
        alice_m = math.dist(p.alice_position, p.bob_position)
        return p.alice_power_dbm + 20 * math.log10(math.hypot(alice_m, p.eve_distance_m) / alice_m)

    def duel_score(self) -> DuelScore:
        """Not the utility, which falls merely because Eve keeps quiet."""
        return DuelScore("error_cost", lower_is_better=True, safe="fixed")

    def roles(self) -> dict[str, Role]:
        p = self.params
        costs = {"false_alarm_cost": payoff.FALSE_ALARM_COST, "miss_cost": payoff.MISS_COST}
        if p.decision == "frames":
            shape = (1 + p.frames_per_step, *self._response_shape, 2)
            responses = spaces.Box(-np.inf, np.inf, shape, np.float32)
            roles = {DEFENDER: Role(1, responses, spaces.MultiBinary(p.frames_per_step), costs)}
        else:
            distances = spaces.Box(0, 2, (p.frames_per_step,), np.float32)
            threshold = spaces.Box(0, p.max_threshold, (1,), np.float32)
            roles = {DEFENDER: Role(1, distances, threshold, costs)}
        if p.eve:
            ranges = [(0, MOST_SPOOFED), (-MOST_POWER_CHANGE_DB, MOST_POWER_CHANGE_DB)]
            low, high = np.transpose(ranges[: 1 + p.eve_matches])
            frames = spaces.Box(0, p.frames_per_step, (2,), np.float32)
            roles[ATTACKER] = Role(1, frames, spaces.Box(low, high, dtype=np.float64))
        return roles

    def read(self, message: Message, last: bool) -> tuple[Asks, Outcomes]:
        seen = message["responses" if self.params.decision == "frames" else "seen"].copy()
        step, series = self.turn, message.series()
        asks, outcomes = {DEFENDER: Ask(step, seen, truth=message["held_authentic"].copy())}, {}
        counts = {name: int(series[name]) for name in COUNTS}
        if step > 0:
            outcomes[DEFENDER] = [self._bobs_outcome(message, seen)]
        if self.params.eve:
            saved = min(float(message["saved_share"]), 1) * self.params.frames_per_step
            asks[ATTACKER] = Ask(step, np.array([[counts["misses"], saved]], np.float32))
            # The frames of her choice are held at the next step, and judged at the one after.
            if step > 1:
                cost = np.array([payoff.error_cost(**counts)])
                outcomes[ATTACKER] = [Outcome(step - 2, cost, self._eve_saw)]
            self._eve_saw = asks[ATTACKER].observation
        return asks, outcomes

    def _bobs_outcome(self, message: Message, seen: np.ndarray) -> Outcome:
        """Bob learns only of the frames whose tags he has checked."""
        checked = message["checked"].copy()
        authentic, accepted = message["authentic"][checked], message["accepted"][checked]
        kinds = np.bincount(2 * authentic + accepted, minlength=4).tolist()
        counts = dict(
            zip(COUNTS, (sum(kinds[2:]), kinds[2], sum(kinds[:2]), kinds[1]), strict=True)
        )
        reward = None
        if authentic.size:
            reward = np.array([payoff.mean_payoff(**counts)])
            if self.params.reward == "loss":
                reward -= payoff.mean_payoff(**counts | {"false_alarms": 0, "misses": 0})
        labels = {"checked": checked, "authentic": authentic}
        feedback = counts | labels | {"distances": message["distances"][checked]}
        return Outcome(self.turn - 1, reward, seen, feedback=feedback)

    def write(self, actions: Mapping[str, np.ndarray], message: Message) -> None:
        if self.params.decision == "frames":
            message["accept"] = actions[DEFENDER] != 0
        else:
            message["threshold"] = actions[DEFENDER]
        if ATTACKER in actions:
            message["share"] = actions[ATTACKER][0, 0]
            message["power_change_db"] = actions[ATTACKER][0, 1] if self.params.eve_matches else 0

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
