"""The routing scenario's parameters."""

import math
from pathlib import Path
from typing import Literal

from pydantic import Field, model_validator

from netduel.settings import Settings

MAX_NODES = 500
MAX_PACKETS_PER_S = 2000
MAX_OLSR_LOAD = 5_000_000
"""Nodes squared times neighbours. Here a simulated second takes ns-3's OLSR a minute or two."""
MAX_DSR_NODES = 255
Attack = Literal[
    "grey-hole", "black-hole", "on-off", "flooding", "wormhole", "false-position", "mixed", "agent"
]
MIXED = ("black-hole", "on-off", "grey-hole")


class RoutingParams(Settings):
    """The parameters of the routing scenario."""

    nodes: int = Field(80, ge=2, le=MAX_NODES, title="Nodes")
    """The number of UAVs. Each sends, relays and receives. A movement file gives their number."""
    abnormal_share: float = Field(0.15, ge=0, le=1, title="Share of abnormal nodes")
    """The share of nodes that drop and delay what they should relay, with a quality of 0.3 to 0.6.
    """
    malicious: int | None = Field(None, ge=0, le=MAX_NODES, title="Malicious nodes")
    """The number of abnormal nodes, in place of `abnormal_share`."""
    attack: Attack | None = None
    """What the abnormal nodes do, in place of following a quality. `--attacker` sets it."""
    attack_strength: float | None = Field(None, ge=0, le=1, title="Strength of the attack")
    """A factor on all that an attack does. At 0 the nodes are normal ones. Unless set, it is 1."""
    drop_rate: float | None = Field(None, ge=0, le=1, title="Attackers' drop rate")
    """The share of relayed packets that an attacker drops. Each attack has its own default."""
    hold_s: float | None = Field(None, ge=0, le=10, title="Attackers' delay (s)")
    """How long an attacker holds the packets that it does not drop."""
    cycle_s: float | None = Field(None, ge=0.01, le=10_000, title="On-off cycle (s)")
    """The length of an `on-off` attacker's honest and attacking spell together (20 s)."""
    on_share: float | None = Field(None, ge=0, le=1, title="Share of the cycle in attack")
    """The share of each cycle in which an `on-off` attacker attacks (0.5)."""
    flood_hz: float | None = Field(None, ge=0, le=200, title="Flooded requests per attacker (1/s)")
    """The route requests that each `flooding` attacker sends in a second (10)."""
    lie_m: float | None = Field(None, ge=0, le=50_000, title="Error of the false position (m)")
    """The most by which a false position lies off the true one. Unless set, it is `range_m`."""
    trust: Literal["authority", "watchdog"] | None = None
    """Who rates the relays: a third party that sees every reception (the default), or each node
    by what it overhears."""
    graded: bool = Field(False, title="Graded normal nodes")
    """Whether the normal nodes have a quality from 0.7 to 1, in place of 1."""
    suspect_below: float = Field(0.65, ge=0, le=1, title="Trust threshold")
    """The trust under which the metrics count a node as caught or accused."""
    area_m: float = Field(2000, ge=100, le=50_000, title="Side of the area (m)")
    """The side of the square that the nodes fly in. Its diagonal scales the feature `distance`."""
    range_m: float = Field(350, ge=10, le=750, title="Radio range (m)")
    """The radio range. Nothing is heard beyond it, unless `path_loss_exponent` is set."""
    path_loss_exponent: float | None = Field(None, ge=2, le=5)
    """Turns log-distance loss on. At `range_m` the mean signal is then just strong enough, and
    signals from further away interfere."""
    fading_m: float | None = Field(None, ge=0.5, le=100, title="Nakagami shape m")
    """Nakagami fading on top of log-distance loss, drawn for each frame. 1 is Rayleigh."""
    mobility: Literal["waypoint", "gauss-markov"] = "waypoint"
    """Steady-state random waypoint at one height, or Gauss-Markov in three dimensions."""
    min_speed_mps: float = Field(3, ge=0, le=100, title="Minimum speed (m/s)")
    """The lowest speed that is drawn for a leg, or for a node's mean under `gauss-markov`."""
    max_speed_mps: float = Field(10, ge=0, le=100, title="Maximum speed (m/s)")
    """The highest speed that is drawn. At 0, the nodes stand still."""
    pause_s: float | None = Field(None, ge=0, le=10_000, title="Pause time (s)")
    """How long a node rests at each waypoint."""
    height_m: float = Field(200, ge=1, le=5000)
    """The band of heights under `gauss-markov`."""
    movement_file: Path | None = None
    """An ns-2 movement file, as SUMO and BonnMotion export, to fly by instead."""
    movement_kind: Literal["sumo", "always-on"] | None = None
    """Whether that file's nodes enter and leave, or only pause. Unless set, the file tells."""
    flows: int = Field(20, ge=1, le=1000)
    """The number of UDP flows. Each moves to a new pair of nodes every 10 s."""
    packet_rate_hz: float = Field(1, ge=0.01, le=200, title="Packet rate per flow (1/s)")
    """The number of packets that each flow sends in a second."""
    payload_bytes: int = Field(125, ge=1, le=2000)
    """The payload of each UDP packet."""
    warm_up_s: float = Field(30, ge=0, le=10_000, title="Warm-up (s)")
    """The time before an evaluation's measurement, in which routes and trust form."""
    protocol: Literal["agent", "gpsr", "aodv", "olsr", "dsdv", "dsr"] = "agent"
    """Who chooses the hops. `--agent` sets it."""
    hop_limit: int = Field(32, ge=1, le=10_000)
    """The most hops that a packet may take under geographic routing."""
    predict: bool = Field(False, title="Predicted positions")
    """Whether neighbours' positions are moved along their beaconed velocity, so that those who have
    left the range are skipped."""
    ideal_beacons: bool = False
    """Whether the neighbour tables are filled without frames, which is faster."""
    train_ideal_beacons: bool = Field(True, title="Ideal beacons in training")
    """Whether the neighbour tables are filled without frames in training."""
    fast_phy: bool = Field(True, title="Fast PHY")
    """Whether FastDsssPhy replaces ns-3's YansWifiPhy, at about twice the speed."""
    trust_weight: float = Field(5, ge=0, le=1000)
    """The weight of distrust in the reward, the paper's tau. A hop earns -1 - tau (1 - trust)."""
    loss_penalty: float = Field(20, ge=0, le=1000)
    """The amount that is taken from the reward for choosing the node at which a packet is lost."""

    @property
    def is_geographic(self) -> bool:
        """Whether packets are forwarded by position."""
        return self.protocol in ("agent", "gpsr")

    def abnormal_among(self, nodes: int) -> int:
        """The number of abnormal nodes in a swarm of this size."""
        by_share = math.floor(self.abnormal_share * nodes + 0.5)
        return by_share if self.malicious is None else self.malicious

    @model_validator(mode="after")
    def _attack_makes_sense(self) -> "RoutingParams":
        attack, abnormal = self.attack, self.abnormal_among(self.nodes)
        protocol = "geographic routing" if self.is_geographic else self.protocol
        if abnormal > self.nodes and not self.movement_file:
            raise ValueError(f"malicious must be from 0 to nodes ({self.nodes})")
        if attack == "flooding" and self.protocol not in ("aodv", "dsr"):
            raise ValueError(
                f"flooding needs aodv or dsr, because {protocol} has no route requests"
            )
        if attack == "false-position" and not self.is_geographic:
            raise ValueError(
                f"false-position needs geographic routing: {protocol} uses no positions"
            )
        if attack == "wormhole" and abnormal % 2:
            raise ValueError(
                f"a wormhole has two ends, so set malicious to an even number, not {abnormal}"
            )
        if attack == "agent" and not abnormal:
            raise ValueError("an agent that attacks needs at least one malicious node")
        if self.ideal_beacons and self.is_geographic and (needs := self.needs_frames):
            raise ValueError(f"{needs} needs real beacons, so leave ideal_beacons unset")
        return self

    @property
    def needs_frames(self) -> str | None:
        """The setting that ideal beacons would bypass, if there is one."""
        settings = {
            "a wormhole": self.attack == "wormhole",
            "trust=watchdog": self.trust == "watchdog",
            "path_loss_exponent": self.path_loss_exponent,
        }
        return next((name for name, is_set in settings.items() if is_set), None)

    @model_validator(mode="after")
    def _fit_together(self) -> "RoutingParams":
        if self.min_speed_mps > self.max_speed_mps > 0:
            raise ValueError(f"min_speed_mps is above max_speed_mps ({self.max_speed_mps:g})")
        if self.max_speed_mps and self.min_speed_mps < 0.01:
            raise ValueError("moving nodes need min_speed_mps of 0.01 or more")
        if self.fading_m and not self.path_loss_exponent:
            raise ValueError("fading_m needs a path_loss_exponent, such as 3")
        if self.protocol == "dsr" and self.nodes > MAX_DSR_NODES:
            raise ValueError(f"ns-3's DSR takes at most {MAX_DSR_NODES} nodes")
        if self.flows * self.packet_rate_hz > MAX_PACKETS_PER_S:
            raise ValueError(f"flows times packet_rate_hz must be at most {MAX_PACKETS_PER_S}")
        if self.movement_file and self.mobility != "waypoint":
            raise ValueError("movement_file replaces mobility, so set only one of them")
        neighbours = (self.nodes - 1) * min(1, math.pi * (self.range_m / self.area_m) ** 2)
        load = self.nodes**2 * neighbours
        if self.protocol == "olsr" and not self.movement_file and load > MAX_OLSR_LOAD:
            raise ValueError(
                f"under OLSR, nodes squared times neighbours must be at most {MAX_OLSR_LOAD:,}, "
                f"not {load:,.0f}: lower nodes or range_m, or raise area_m"
            )
        return self


def reach_m(params: RoutingParams) -> float:
    """The longest link that `delivery_bound` counts. With fading, one frame in 20 crosses it."""
    if not (params.fading_m and params.path_loss_exponent):
        return params.range_m
    from scipy import special  # slow to import

    gain = special.gammainccinv(params.fading_m, 0.05) / params.fading_m
    return float(params.range_m * gain ** (1 / params.path_loss_exponent))
