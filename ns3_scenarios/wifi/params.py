"""The wifi scenario's parameters."""

import math
from typing import Literal, NamedTuple

from pydantic import Field, model_validator

from netduel.settings import Settings

MANAGERS = {
    "agent": "ns3::ConstantRateWifiManager",
    "minstrel": "ns3::MinstrelHtWifiManager",
    "thompson": "ns3::ThompsonSamplingWifiManager",
}
PHY_MBPS = {
    "802.11n": (6.5, 13, 19.5, 26, 39, 52, 58.5, 65),
    "802.11a": (6, 9, 12, 18, 24, 36, 48, 54),
}
SCRIPTS = ("constant", "pulsed", "reactive")
"""In the order of the series `jammer_kind`."""
AGENT_GAINS_DB = (0, 5, 10, 15)
"""The powers that an agent chooses among, above the one that its budget pays for all the time."""
AGENT_BURSTS = ((True, 50e-6), (False, 100e-6), (False, 1e-3), (False, 50e-3))
"""Whether frames trigger its bursts, and their length in seconds."""


class JammingKind(NamedTuple):
    """One way to spend the jammer's energy. Triggered bursts begin when a frame is heard."""

    is_triggered: bool
    power_dbm: float
    burst_s: float


class WifiParams(Settings):
    """The parameters of the wifi scenario."""

    stations: int = Field(4, ge=1, le=50)
    """The number of stations that send to the access point."""
    channels: int = Field(4, ge=1, le=16)
    """The number of channels that the network can move among."""
    standard: Literal["802.11n", "802.11a"] = "802.11n"
    """Both use 20 MHz at 5 GHz. 802.11n has one stream, and aggregates frames."""
    manager: Literal["agent", "minstrel", "thompson"] = Field("agent", title="Rate manager")
    """Who chooses the rate. With one of ns-3's managers, the agent chooses only the channel."""
    thompson_decay_hz: float = Field(1, ge=0, le=1000, title="Thompson sampling's decay (Hz)")
    """How fast `manager=thompson` forgets."""
    step_ms: float = Field(50, ge=5, le=1000, title="Length of a step (ms)")
    """The time between two decisions."""
    hop_ms: float = Field(5, ge=0, le=1000, title="Pause after a hop (ms)")
    """After a change of channel, no radio begins an exchange for this long."""
    packet_bytes: int = Field(1500, ge=100, le=2000, title="Packet size (bytes)")
    """The payload of each packet."""
    load_mbps: float | None = Field(None, ge=0.01, le=100, title="Offered load (Mb/s)")
    """What all stations offer together, as Poisson streams. Unless set, they are saturated."""
    layout: Literal["matrix", "field"] = "matrix"
    """`matrix` gives every link one loss. In a `field`, the stations walk about."""
    loss_db: float = Field(80, ge=50, le=100, title="Path loss (dB)")
    """In a matrix, every link's loss. In a field, that from the jammer to the access point. The
    radios send at 20 dBm, and their noise is -94 dBm."""
    field_m: float = Field(40, ge=2, le=200, title="Side of the field (m)")
    """The stations are drawn uniformly in this square. The loss grows with the distance cubed."""
    speed_mps: float = Field(1, ge=0, le=20, title="Stations' speed (m/s)")
    """In a field, each station walks at this speed, and turns every 5 s."""
    fading_m: float | None = Field(None, ge=0.5, le=100, title="Nakagami m")
    """In a field, each signal fades by a draw with this shape. 1 is Rayleigh fading."""
    jammer: Literal["none", "constant", "pulsed", "reactive", "changing", "agent"] = "changing"
    """How the jammer spends its energy. Choosing the attacker sets it."""
    jammed: int = Field(1, ge=1, le=16, title="Jammed channels")
    """The number of channels that the jammer covers at once. They share its budget."""
    jammer_budget_mw: float = Field(10, ge=0, le=10_000, title="Jammer's mean power (mW)")
    """The energy that any jammer may radiate in a second. `constant` has just this power."""
    jammer_power_dbm: float = Field(25, ge=-20, le=50, title="Power of a burst (dBm)")
    """The power of `pulsed` and `reactive`. The budget decides how often they can afford it."""
    burst_us: float | None = Field(None, ge=10, le=1e6, title="Length of a burst (µs)")
    """The length of one burst. Unless set, it is 100 for `pulsed` and 50 for `reactive`."""
    change_every: int = Field(40, ge=1, le=10**8, title="Time between changes (steps)")
    """After this many steps, `changing` moves to one of the other two kinds of jamming."""

    @model_validator(mode="after")
    def _jammer_fits(self) -> "WifiParams":
        if self.jammed > self.channels:
            raise ValueError(f"jammed can be at most the number of channels, {self.channels}")
        return self

    def jamming_kinds(self) -> list[JammingKind]:
        """What the jammer chooses among in a step."""
        steady_dbm = 10 * math.log10(max(self.jammer_budget_mw, 1e-9) / self.jammed)
        if self.jammer == "agent":
            return [
                JammingKind(is_triggered, steady_dbm + gain_db, burst_s)
                for gain_db in AGENT_GAINS_DB
                for is_triggered, burst_s in AGENT_BURSTS
            ]
        return [
            JammingKind(False, steady_dbm, self.step_ms / 1e3),
            JammingKind(False, self.jammer_power_dbm, (self.burst_us or 100) / 1e6),
            JammingKind(True, self.jammer_power_dbm, (self.burst_us or 50) / 1e6),
        ]
