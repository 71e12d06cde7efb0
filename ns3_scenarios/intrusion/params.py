"""The intrusion scenario's parameters, and the game that they define."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from netduel.interface import UserError
from netduel.ns3_scenarios.leach.params import Account, FieldParams, PresetName

Probability = Annotated[float, Field(ge=0, le=1)]


class IntrusionParams(FieldParams):
    """The parameters of a sensor field, and those of the inspection game in it."""

    preset: PresetName = "game"
    """The field that gives the first-order amplifier, and every value that is left unset."""
    energy: Account = Field("first-order-air", title="Energy account")
    """The account whose battery kills a node. The other two are metered beside it."""
    protocol: Literal["leach", "leach-c"] = "leach"
    """How the clusters form."""
    malicious: int = Field(20, ge=1, le=999, title="Malicious nodes")
    """The number of malicious nodes, which are the first ones. They never lead, and heads inspect
    nobody else."""
    inspect_j: float = Field(100e-6, ge=0, le=1, title="Energy per inspection (J)")
    """What one inspection takes from the head's battery."""
    batch: int = Field(100, ge=1, le=100_000, title="Game packets per step")
    """The number of game packets in a step. Above about 500, the paper's learners do not settle."""
    feedback: Literal["oracle", "inspected"] = "oracle"
    """`oracle` tells the defender about the attacks that it skipped, as the paper does."""
    detector_miss_rate: float = Field(0, ge=0, le=0.5, title="Detector's miss rate")
    """The chance that an inspection passes an altered reading."""
    detector_false_alarm_rate: float = Field(0, ge=0, le=0.5, title="Detector's false-alarm rate")
    """The chance that an inspection fails an intact reading."""
    start: tuple[Probability, Probability] | Literal["random"] = Field(
        (0.9, 0.1), title="Starting probabilities"
    )
    """The learners' first [attack, inspect] policies, before exploration, or `random`."""
    settle_tolerance: float = Field(0.075, gt=0, le=1, title="Tolerance for settling")
    """How near the equilibrium both probabilities must stay for a run to have settled."""
    settle_packets: int = Field(
        100_000, ge=1, le=10**8, title="Time to stay settled (game packets)"
    )
    """A run has settled if it stays near the equilibrium to its end, for at least this long."""
    a1: float = Field(5, ge=-1e6, le=1e6, title="Attacker's base payoff")
    """The attacker's base payoff. The paper's eight payoffs are lost, so all of them are ours."""
    u1: float = Field(6, gt=0, le=1e6, title="Gain from a missed attack")
    """The attacker's gain from an attack that is missed."""
    p1: float = Field(3, ge=0, le=1e6, title="Loss from a caught attack")
    """The attacker's loss from an attack that is caught."""
    c1: float = Field(1, ge=0, le=1e6, title="Gain from passing an inspection")
    """The attacker's gain from passing an inspection."""
    a2: float = Field(5, ge=-1e6, le=1e6, title="Defender's base payoff")
    """The defender's base payoff."""
    u2: float = Field(6, ge=0, le=1e6, title="Gain from catching an attack")
    """The defender's gain from catching an attack."""
    p2: float = Field(4, ge=0, le=1e6, title="Loss from missing an attack")
    """The defender's loss from missing an attack."""
    d2: float = Field(3, ge=0, le=1e6, title="Cost of inspecting")
    """The defender's cost of one inspection."""

    @model_validator(mode="after")
    def _inspection_can_pay(self) -> "IntrusionParams":
        if self.d2 >= (1 - self.detector_miss_rate) * (self.u2 + self.p2):
            raise ValueError(
                "d2 must be below (u2 + p2) (1 - detector_miss_rate), or inspecting never pays"
            )
        if (inspected := self.attacker_payoffs[:, 1])[1] > inspected[0]:
            raise ValueError("the detector errs so often that attacking pays even when inspected")
        return self

    def in_force(self) -> dict[str, Any]:
        values = super().in_force()
        if self.malicious >= values["nodes"]:
            raise UserError(
                f"malicious must be below the number of nodes ({values['nodes']}), "
                f"not {self.malicious}: only honest nodes can be heads."
            )
        return values

    @property
    def attacker_outcomes(self) -> np.ndarray:
        """The attacker's payoffs by [attacks, verdict]. The verdicts are none, pass and fail."""
        return self.a1 + np.array([[0, self.c1, -self.p1], [self.u1, self.u1, -self.p1]], float)

    @property
    def defender_outcomes(self) -> np.ndarray:
        """The defender's payoffs, indexed as `attacker_outcomes` is."""
        gains = np.array([[0, 0, 0], [-self.p2, -self.p2, self.u2]], float)
        return self.a2 + (gains - [0, self.d2, self.d2])

    def _expected(self, outcomes: np.ndarray) -> np.ndarray:
        """By [attacks, is inspected], averaged over the detector's errors."""
        fails = np.array([self.detector_false_alarm_rate, 1 - self.detector_miss_rate])
        skipped, passed, failed = outcomes.T
        return np.column_stack([skipped, (1 - fails) * passed + fails * failed])

    @property
    def attacker_payoffs(self) -> np.ndarray:
        """The attacker's expected payoffs by [attacks, is inspected]."""
        return self._expected(self.attacker_outcomes)

    @property
    def defender_payoffs(self) -> np.ndarray:
        """The defender's expected payoffs by [inspects, is attacked]."""
        return self._expected(self.defender_outcomes).T

    @property
    def equilibrium(self) -> tuple[float, float]:
        """The probabilities of attack and of inspection that leave the other side indifferent."""
        found, wrong = 1 - self.detector_miss_rate, self.detector_false_alarm_rate
        deterrent = found * (self.p1 + self.u1) + self.c1 - wrong * (self.c1 + self.p1)
        return self.d2 / (found * (self.u2 + self.p2)), self.u1 / deterrent
