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


class RoutingParams(Settings):
    nodes: int = Field(80, ge=2, le=MAX_NODES, title="Nodes")
    """UAVs. Each sends, relays and receives. A movement file gives their number."""
    abnormal_share: float = Field(0.15, ge=0, le=1, title="Share of abnormal nodes")
    """The share that drops and delays what it should relay, with a quality from 0.3 to 0.6."""
    graded: bool = Field(False, title="Graded normal nodes")
    """Gives the other nodes a quality from 0.7 to 1 instead of 1."""
    suspect_below: float = Field(0.65, ge=0, le=1, title="Trust threshold")
    """The trust under which the metrics count a node as caught or accused."""
    area_m: float = Field(2000, ge=100, le=50_000, title="Side of the area (m)")
    """Side of the square that they fly in. Its diagonal scales the `distance` feature."""
    range_m: float = Field(350, ge=10, le=750, title="Radio range (m)")
    """Nothing is heard beyond it, not even as interference."""
    mobility: Literal["waypoint", "gauss-markov"] = "waypoint"
    """Steady-state random waypoint at one height, or Gauss-Markov in three dimensions."""
    min_speed_mps: float = Field(3, ge=0.01, le=100, title="Minimum speed (m/s)")
    """Of a leg, or of a node's mean under `gauss-markov`."""
    max_speed_mps: float = Field(10, ge=0.01, le=100, title="Maximum speed (m/s)")
    """The other end of that uniform draw."""
    height_m: float = Field(200, ge=1, le=5000)
    """The band of heights under `gauss-markov`."""
    movement_file: Path | None = None
    """An ns-2 movement file, as SUMO and BonnMotion export, to fly by instead."""
    movement_kind: Literal["sumo", "always-on"] | None = None
    """Whether that file's nodes enter and leave, or only pause. Unless set, the file tells."""
    flows: int = Field(20, ge=1, le=1000)
    """Each moves to a new pair of nodes every 10 s."""
    packet_rate_hz: float = Field(1, ge=0.01, le=200, title="Packet rate per flow (1/s)")
    """Of each flow."""
    payload_bytes: int = Field(125, ge=1, le=2000)
    """Of each UDP packet."""
    warm_up_s: float = Field(30, ge=0, le=10_000, title="Warm-up (s)")
    """Traffic before an evaluation's measurement, in which routes and trust form."""
    protocol: Literal["agent", "gpsr", "aodv", "olsr"] = "agent"
    """Who chooses the hops. `--agent` sets it."""
    hop_limit: int = Field(32, ge=1, le=10_000)
    """Of geographic forwarding."""
    predict: bool = Field(False, title="Predicted positions")
    """Moves neighbours along their beaconed velocity, and skips those that have left the range."""
    ideal_beacons: bool = False
    """Fills the neighbour tables without frames, which is faster."""
    train_ideal_beacons: bool = Field(True, title="Ideal beacons in training")
    """The same, in training only."""
    fast_phy: bool = Field(True, title="Fast PHY")
    """Uses FastDsssPhy in place of ns-3's YansWifiPhy, at about twice the speed."""
    trust_weight: float = Field(5, ge=0, le=1000)
    """The paper's tau. A hop earns -1 - tau (1 - trust)."""
    loss_penalty: float = Field(20, ge=0, le=1000)
    """Taken from the reward for choosing the node at which a packet is lost."""

    @model_validator(mode="after")
    def _fit_together(self) -> "RoutingParams":
        if self.min_speed_mps > self.max_speed_mps:
            raise ValueError(f"min_speed_mps is above max_speed_mps ({self.max_speed_mps:g})")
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
