"""The intrusion scenario's parameters, and the game that they define."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from netduel.interface import UserError
from netduel.ns3_scenarios.leach.params import Account, FieldParams, PresetName

Probability = Annotated[float, Field(ge=0, le=1)]


class IntrusionParams(FieldParams):
    preset: PresetName = "game"
    """Gives the first-order amplifier, and each value below that is left unset."""
    energy: Account = Field("first-order-air", title="Energy account")
    """The account whose battery kills a node. The other two are metered beside it."""
    protocol: Literal["leach", "leach-c"] = "leach"
    """How the clusters form."""
    malicious: int = Field(20, ge=1, le=999, title="Malicious nodes")
    """The first so many nodes. They never lead, and heads inspect nobody else."""
    inspect_j: float = Field(100e-6, ge=0, le=1, title="Energy per inspection (J)")
    """What one inspection takes from the head's battery."""
    batch: int = Field(100, ge=1, le=100_000, title="Game packets per step")
    """Game packets in a step. Above about 500 the paper's learners are too late to settle."""
    feedback: Literal["oracle", "inspected"] = "oracle"
    """`oracle` tells the defender about the attacks that it skipped, as the paper does."""
    start: tuple[Probability, Probability] | Literal["random"] = Field(
        (0.9, 0.1), title="Starting probabilities"
    )
    """The learners' first [attack, inspect] policies, before exploration, or `random`."""
    settle_tolerance: float = Field(0.075, gt=0, le=1, title="Tolerance for settling")
    """How near the equilibrium both probabilities must stay for a run to have settled."""
    settle_packets: int = Field(
        100_000, ge=1, le=10**8, title="Time to stay settled (game packets)"
    )
    """For how long they must stay there."""
    a1: float = Field(5, ge=-1e6, le=1e6, title="Attacker's base payoff")
    """The attacker's base payoff. The paper's eight values are lost; these are ours."""
    u1: float = Field(6, gt=0, le=1e6, title="Gain from a missed attack")
    """Its gain from an attack that is missed."""
    p1: float = Field(3, ge=0, le=1e6, title="Loss from a caught attack")
    """Its loss from one that is caught."""
    c1: float = Field(1, ge=0, le=1e6, title="Gain from passing an inspection")
    """Its gain from passing an inspection."""
    a2: float = Field(5, ge=-1e6, le=1e6, title="Defender's base payoff")
    """The defender's base payoff."""
    u2: float = Field(6, ge=0, le=1e6, title="Gain from catching an attack")
    """Its gain from catching an attack."""
    p2: float = Field(4, ge=0, le=1e6, title="Loss from missing an attack")
    """Its loss from missing one."""
    d2: float = Field(3, ge=0, le=1e6, title="Cost of inspecting")
    """Its cost of inspecting."""

    @model_validator(mode="after")
    def _inspection_can_pay(self) -> "IntrusionParams":
        if self.d2 >= self.u2 + self.p2:
            raise ValueError("d2 must be below u2 + p2, or inspecting never pays")
        return self

    def resolve(self) -> dict[str, Any]:
        values = super().resolve()
        if self.malicious >= values["nodes"]:
            raise UserError(
                f"malicious must be below the number of nodes ({values['nodes']}), "
                f"not {self.malicious}: only honest nodes can be heads."
            )
        return values

    @property
    def attacker_payoffs(self) -> np.ndarray:
        """Indexed by [attacks, is inspected]."""
        return self.a1 + np.array([[0, self.c1], [self.u1, -self.p1]], float)

    @property
    def defender_payoffs(self) -> np.ndarray:
        """Indexed by [inspects, is attacked]."""
        return self.a2 + np.array([[0, -self.p2], [-self.d2, self.u2 - self.d2]], float)

    @property
    def equilibrium(self) -> tuple[float, float]:
        """The probabilities of attack and of inspection that leave the other side indifferent."""
        return self.d2 / (self.u2 + self.p2), self.u1 / (self.c1 + self.p1 + self.u1)
