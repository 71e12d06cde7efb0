"""The deception scenario's parameters."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from netduel.settings import Settings

Rate = Annotated[float, Field(ge=1e-4, le=10)]
Chance = Annotated[float, Field(ge=0, le=1)]
Routers = Annotated[int, Field(ge=0, le=16)]

SHORTEST_PERIOD_S, LONGEST_PERIOD_S = 1.0, 100.0
SHORTEST_EXAMINATION_S = 0.1
MAX_PROBES_PER_STAGE = 10_000_000
"""About a minute of simulation."""
PRINTED_TRANSITIONS = (
    (0, 0.7, 0.2, 0, 0, 0.1, 0, 0),
    (0, 0, 0.7, 0, 0, 0, 0, 0.3),
    (0, 0, 0, 0.6, 0.2, 0, 0, 0.2),
    (0.4, 0.4, 0, 0, 0, 0, 0.2, 0),
    (0, 0, 0, 0, 0, 0, 0.9, 0),
    (0.2, 0, 0.8, 0, 0, 0, 0.8, 0),
    (0, 0, 0, 0.6, 0, 0, 0, 0),
    (0.9, 0, 0, 0.8, 0, 0, 0, 0),
)
"""As in the paper, where four rows do not sum to 1."""


def repaired(table: np.ndarray) -> np.ndarray:
    """Rows above 1 are scaled down, and what a row lacks is the chance to stay."""
    sums = table.sum(axis=1)
    return table / np.maximum(sums, 1)[:, None] + np.diag(np.maximum(1 - sums, 0))


class DeceptionParams(Settings):
    """The parameters of the deception scenario."""

    attack_rates: tuple[Rate, ...] = Field(
        tuple(np.linspace(0.01, 0.2, 8).round(6).tolist()),
        min_length=1,
        max_length=32,
        title="Attack rates (1/s)",
    )
    """For each stage, the probes a second that each address of the pool gets."""
    transitions: Literal["paper", "coupled"] = "paper"
    """How the next stage is chosen. `paper` draws it from the matrix. `coupled` goes up one stage
    if the strike lands, and otherwise down."""
    transition_matrix: tuple[tuple[Chance, ...], ...] | None = Field(None, max_length=32)
    """Under `transitions=paper`, a row of chances for each stage. Unless set, it is the paper's
    table, with each row repaired to sum to 1."""
    observation: Literal["told", "measured"] = "told"
    """What the defender sees. `told` is the coming stage's attack rate. `measured` is the rate that
    was counted in the last stage, and whether its strike landed."""
    scanner: Literal["random", "sweep"] = "random"
    """`random` probes random addresses at random times. `sweep` probes the pool in order."""
    scan_timing: Literal["agent"] | None = None
    """Whether an agent times the scan, at an unchanged mean rate. Choosing an attacker sets it."""
    period_spread: Annotated[float, Field(ge=0, le=0.9)] | Literal["exponential"] = 0.0
    """Each period is drawn uniformly within this share of the chosen one, or exponentially."""
    pool: int = Field(32, ge=2, le=1024, title="Addresses in the pool")
    """The number of addresses that the service and its decoys move among."""
    decoys: int = Field(3, ge=0, le=31)
    """The number of addresses that answer but are not the service. With `choose_decoys`, this is
    the most that the agent may choose."""
    choose_decoys: bool = False
    """Whether the number of decoys is the second part of the agent's action."""
    examine_s: float = Field(0, ge=0, le=60, title="Time to examine an answer (s)")
    """How long each answer holds the scan up. With 0, decoys do not slow the attacker."""
    decoy_delay_s: float = Field(0, ge=0, le=10, title="Delay per decoy (s)")
    """What each decoy adds to `notice_delay_s`."""
    chains: tuple[Routers, ...] = Field(
        (1, 2, 3), min_length=1, max_length=16, title="Routers on each path"
    )
    """The number of routers on each path from the gateway to the hosts. 0 is a direct link."""
    links: Literal["wire", "point-to-point"] = "wire"
    """The model of the links. ns-3's own `point-to-point` gives the same results more slowly."""
    request_interval_s: float = Field(0.2, ge=0.01, le=5)
    """The time between two requests of the client."""
    notice_delay_s: float = Field(0.4, ge=0, le=10)
    """The time from a flip until the client is sent the new address."""
    loss_weight: float = Field(10, ge=0, le=1000, title="Weight of lost requests")
    """The weight of the share of lost requests in the reward. A flip costs this times
    `notice_delay_s`."""
    stage_s: float = Field(200, ge=10, le=10_000, title="Length of a stage (s)")
    """The length of a stage, which is rounded to a whole number of periods."""
    episode_stages: int = Field(20, ge=1, le=10_000, title="Length of an episode (stages)")
    """The number of stages in an episode."""
    discount: float = Field(0.9, ge=0, le=0.999)
    """The discount factor of each further stage, in the return and in the score."""
    lean_training: bool = False
    """Whether training uses fewer packets, in a network with the same expected rewards."""
    export_map: bool = False
    """Whether each evaluation saves its layouts, and what the attacker learned of them."""

    def next_stage_chances(self) -> tuple[np.ndarray, np.ndarray]:
        """The chances of each next stage, after a strike that landed and after one that did not."""
        stages = np.arange(len(self.attack_rates))
        if self.transitions == "coupled" or stages.size == 1:
            stay = np.eye(stages.size)
            return stay[np.minimum(stages + 1, stages[-1])], stay[np.maximum(stages - 1, 0)]
        matrix = repaired(np.array(self.transition_matrix or PRINTED_TRANSITIONS, float))
        return matrix, matrix

    def lean(self) -> dict[str, Any]:
        """Changes that save packets and leave the game as it is."""
        # A longer outage of less weight costs the same, as long as it fits into every period.
        outage_s = self.notice_delay_s + self.decoys * self.decoy_delay_s
        stretch = max(1, SHORTEST_PERIOD_S / outage_s) if outage_s else 1
        notice_s = self.notice_delay_s * stretch
        changes: dict[str, Any] = {
            "chains": [0],
            "request_interval_s": max(self.request_interval_s, min(notice_s, SHORTEST_PERIOD_S)),
            "notice_delay_s": notice_s,
            "decoy_delay_s": self.decoy_delay_s * stretch if self.decoys else 0,
            "loss_weight": self.loss_weight / stretch,
        }
        if not (self.examine_s or self.decoy_delay_s or self.choose_decoys):
            changes["decoys"] = 0
            if self.observation == "told" and self.scanner == "random":
                changes["pool"] = min(self.pool, 4)
        return changes

    def doubts(self) -> dict[str, str]:
        """By parameter, why these values are refused for a new run."""
        probes = self.pool * max(self.attack_rates) * self.stage_s
        message = (
            f"pool times the highest attack rate times stage_s must be at most "
            f"{MAX_PROBES_PER_STAGE:,} probes, not {probes:,.0f}."
        )
        names = ("pool", "attack_rates", "stage_s") if probes > MAX_PROBES_PER_STAGE else ()
        return dict.fromkeys(names, message)

    @model_validator(mode="after")
    def _fit_together(self) -> "DeceptionParams":
        if self.decoys >= self.pool:
            raise ValueError(f"a pool of {self.pool} has room for {self.pool - 1} decoys at most")
        if self.choose_decoys and not self.decoys:
            raise ValueError("choose_decoys needs decoys, the most to choose, to be 1 or more")
        if 0 < self.examine_s < SHORTEST_EXAMINATION_S:
            raise ValueError(f"examine_s must be 0, or {SHORTEST_EXAMINATION_S} or more")
        stages, matrix = len(self.attack_rates), self.transition_matrix
        if matrix is None:
            if self.transitions == "paper" and stages not in (1, len(PRINTED_TRANSITIONS)):
                raise ValueError(
                    f"the paper's table has 8 stages, and attack_rates has {stages}: "
                    "give a transition_matrix, or set transitions=coupled"
                )
            return self
        if self.transitions == "coupled":
            raise ValueError("transitions=coupled uses no transition_matrix")
        if len(matrix) != stages or any(len(row) != stages for row in matrix):
            raise ValueError(
                f"transition_matrix must be {stages} by {stages}, to match attack_rates"
            )
        for number, row in enumerate(matrix, 1):
            if abs(sum(row) - 1) > 0.0101:  # thirds typed as 0.33 pass
                raise ValueError(f"row {number} of transition_matrix sums to {sum(row):g}, not 1")
        return self
