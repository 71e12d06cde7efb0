"""The parameters of a sensor field, and those of the leach scenario."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, model_validator

from netduel.interface import UserError
from netduel.ns3_scenarios.jamming.params import Pattern
from netduel.ns3_scenarios.leach.lifetime import ideal_lifetime
from netduel.ns3_scenarios.leach.positions import (
    MAX_JOULES,
    MAX_METRES,
    MAX_NODES,
    MIN_JOULES,
    read_positions,
)
from netduel.ns3_scenarios.runtime.scenario import unread_unless
from netduel.settings import Settings

Account = Literal["first-order-paper", "first-order-air", "cc2420"]
ACCOUNTS: tuple[Account, ...] = get_args(Account)
PresetName = Literal["y2000", "y2002", "game"]
Metres = Annotated[float, Field(ge=-MAX_METRES, le=MAX_METRES)]

FRAGMENT_BYTES = 112
MAX_FRAMES_PER_ROUND = 2_000_000
"""About a minute of simulation, so that a step never counts as hung."""


@dataclass(frozen=True)
class FieldPreset:
    """The geometry, the amplifier and the traffic of a field that a paper has used."""

    left: float
    """The square's left edge, as a share of its side. Its lower edge is y = 0."""
    side_m: float
    base_station: tuple[float, float]
    free_space: float
    multipath: float
    message_bytes: int
    periods: int
    battery_j: float


_Y2002 = FieldPreset(0, 100, (50, 175), 10e-12, 0.0013e-12, 525, 10, 2)
PRESETS: dict[PresetName, FieldPreset] = {
    "y2000": FieldPreset(-0.5, 50, (0, -100), 100e-12, 0, 250, 1, 0.5),
    "y2002": _Y2002,
    "game": replace(_Y2002, message_bytes=32, periods=100, battery_j=1000),
}
_JAMMER = {"jammer": "sweep", "jammed": 1, "jammer_power_dbm": 0}


class FieldParams(Settings):
    """The parameters of a sensor field, which `leach` and `intrusion` share."""

    preset: PresetName = "y2000"
    """The field that gives the first-order amplifier, and every value that is left unset."""
    nodes: int | None = Field(None, ge=1, le=MAX_NODES, title="Sensors")
    """The number of sensors, which are drawn uniformly in a square. It is 100 unless set."""
    side_m: float | None = Field(None, gt=0, le=MAX_METRES, title="Side of the field (m)")
    """The side of the square in which the sensors are drawn: 50 in `y2000`, and otherwise 100."""
    positions: Path | None = None
    """A text file to use instead of a draw, with the columns x, y and optionally id and energy."""
    base_station: tuple[Metres, Metres] | None = Field(None, title="Base station (m)")
    """The base station's [x, y] in metres: [0, -100] in `y2000`, and otherwise [50, 175]."""
    energy: Account = Field("first-order-paper", title="Energy account")
    """The account whose battery kills a node. The other two are metered beside it."""
    battery_j: float | None = Field(None, ge=MIN_JOULES, le=MAX_JOULES, title="Initial energy (J)")
    """Each node's initial energy: 0.5 in `y2000`, 2 in `y2002`, and 1000 in `game`."""
    advanced_share: float = Field(0, ge=0, le=1, title="Share of advanced nodes")
    """The share of the nodes that have a larger battery. They are the last ones."""
    advanced_extra: float = Field(1, ge=0, le=100, title="Extra energy of advanced nodes")
    """An advanced node has 1 + advanced_extra times `battery_j`."""
    message_bytes: int | None = Field(None, ge=8, le=2000, title="Message size (bytes)")
    """The size of a reading or an aggregate: 250 in `y2000`, 525 in `y2002`, and 32 in `game`."""
    periods: int | None = Field(None, ge=1, le=10_000, title="Readings per round")
    """The number of each node's readings in a round: 1 in `y2000`, 10 in `y2002`, 100 in `game`."""
    head_share: float = Field(0.05, ge=0.005, le=1, title="Share of cluster heads")
    """LEACH makes each node a head once in 1 / head_share rounds, rounded."""
    jammers: int | None = Field(None, ge=1, le=20)
    """The number of jammers, which are drawn uniformly in the box round the sensors."""
    jammer: Pattern | None = None
    """How each jammer picks its channels every 10 ms. It is `sweep` unless set."""
    jammed: int | None = Field(None, ge=1, le=16, title="Jammed channels")
    """How many of the 16 channels each jammer covers. It is 1 unless set."""
    jammer_power_dbm: float | None = Field(None, ge=-60, le=40, title="Jammer's power (dBm)")
    """A jammer's power on each jammed channel. It is 0 unless set."""
    channel: Literal["sparse", "plain"] = "sparse"
    """`plain` is ns-3's own channel, which hands every frame to every radio and is far slower."""

    @model_validator(mode="after")
    def _one_source_of_positions(self) -> "FieldParams":
        for name in ("nodes", "side_m"):
            if self.positions and getattr(self, name) is not None:
                raise ValueError(f"the file in positions is the field, so leave {name} unset")
        return self

    @model_validator(mode="after")
    def _jammers_exist(self) -> "FieldParams":
        for name in _JAMMER:
            if not self.jammers and getattr(self, name) is not None:
                raise ValueError(f"{name} has no effect until jammers is set")
        return self

    def doubts(self) -> dict[str, str]:
        """By parameter, why its file may not mean what was read from it."""
        doubt = self.positions and read_positions(self.positions).doubt
        return {"positions": doubt} if doubt else {}

    def in_force(self) -> dict[str, Any]:
        """Every value in force, with the preset filled in and the file read."""
        given = self.model_dump(exclude_none=True)
        values = {"nodes": 100, **_JAMMER, **asdict(PRESETS[self.preset]), **given, "positions": []}
        ids = list(map(str, range(values["nodes"])))
        if self.positions:
            field = read_positions(self.positions)
            if field.energies and self.battery_j is not None:
                raise UserError(f"{self.positions} gives energies, so leave battery_j unset.")
            ids = field.ids
            values |= {"nodes": len(ids), "positions": field.xy}
            values["battery_j"] = field.energies or values["battery_j"]
        if self.advanced_share:
            values["battery_j"] = self._unequal(values["nodes"], values["battery_j"])
        self._check_round(values)
        return values | {
            "ids": "\n".join(ids),
            "corner": (values["left"] * values["side_m"], 0),
            "account": ACCOUNTS.index(self.energy),
        }

    def _unequal(self, nodes: int, joules: float | Sequence[float]) -> list[float]:
        if isinstance(joules, Sequence):
            raise UserError(f"{self.positions} gives energies, so leave advanced_share unset.")
        if (larger := joules * (1 + self.advanced_extra)) > MAX_JOULES:
            raise UserError(f"An advanced node would have over {MAX_JOULES:g} J. Lower battery_j.")
        advanced = round(self.advanced_share * nodes)
        return [joules] * (nodes - advanced) + [larger] * advanced

    def unread(self) -> dict[str, str]:
        """The field's parameters that have no effect now, each with what it needs."""
        return unread_unless(self.advanced_share, "advanced_share above 0", "advanced_extra")

    def _check_round(self, values: dict[str, Any]) -> None:
        fragments = math.ceil(values["message_bytes"] / FRAGMENT_BYTES)
        frames = values["nodes"] * values["periods"] * fragments
        slowdown = max(1, values["nodes"] // 8) if self.channel == "plain" else 1
        if frames > (limit := MAX_FRAMES_PER_ROUND // slowdown):
            raise UserError(
                f"A round would take {frames:,} frames, and the limit is {limit:,}. "
                "Lower nodes, periods or message_bytes."
            )


Protocol = Literal[
    "leach", "leach-c", "direct", "sep", "deec", "heed", "pegasis", "robust", "agent"
]
Attack = Literal["black-hole", "grey-hole", "flooding", "scheduling"]


class LeachParams(FieldParams):
    """The parameters of a sensor field, and those of its protocol and its attackers."""

    protocol: Protocol = "leach"
    """Who picks the heads. Choosing the agent sets it."""
    cluster_range_m: float = Field(25, ge=0.001, le=MAX_METRES, title="Range of a cluster (m)")
    """Under `heed`, a node joins only a head within this distance."""
    expected_rounds: int | None = Field(None, ge=1, le=10**8, title="Expected lifetime (rounds)")
    """Under `deec`, the round at which the nodes expect the field to be empty. Unless set, it is
    1.5 times the ideal lifetime under `first-order-paper`."""
    attack: Attack | None = None
    """What the malicious nodes do as heads. Choosing the attacker sets it."""
    malicious: int | None = Field(None, ge=0, le=MAX_NODES - 1, title="Malicious nodes")
    """The number of attackers, drawn at random. Unless set, it is a tenth of the nodes."""
    attack_rate: float = Field(1, ge=0, le=1)
    """The chance that a malicious node attacks in a round. In the others it is honest."""
    drop_rate: float = Field(0.5, ge=0, le=1)
    """The chance that a grey hole drops a message."""
    episode_rounds: int = Field(2000, ge=1, le=10**8, title="Training episode (rounds)")
    """Training starts again with full batteries after this many rounds."""

    @model_validator(mode="after")
    def _attack_applies(self) -> "LeachParams":
        if self.attack in ("flooding", "scheduling") and self.protocol in ("leach-c", "pegasis"):
            raise ValueError(
                f"{self.attack} needs heads that advertise, and {self.protocol} has none"
            )
        return self

    def in_force(self) -> dict[str, Any]:
        values = super().in_force()
        malicious = values.get("malicious", round(values["nodes"] / 10)) if self.attack else 0
        if malicious >= values["nodes"]:
            raise UserError(f"malicious must be below the number of nodes, {values['nodes']}.")
        expected = self.expected_rounds or max(1, 1.5 * ideal_lifetime(values))
        return values | {"malicious": malicious, "expected_rounds": expected}
