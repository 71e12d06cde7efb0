"""The spoofing scenario's parameters."""

import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, model_validator

from netduel.settings import Settings

Metres = Annotated[float, Field(ge=-1e4, le=1e4)]
Point = tuple[Metres, Metres, Metres]
Share = Annotated[float, Field(ge=0, le=1)]

CARRIER_HZ = 5e9
BANDWIDTH_HZ = 1e7
NOISE_DBM_PER_HZ = -167.0
SUBCARRIERS = 512
NEAREST_M = 5.0


class SpoofingParams(Settings):
    """The parameters of the spoofing scenario."""

    attack_rate: float = Field(0.4, ge=0, le=1)
    """The chance that a slot's frame is Eve's."""
    train_attack_rates: tuple[Share, ...] | None = Field(
        None, min_length=1, max_length=1000, title="Attack rates in training"
    )
    """Attack rates of which each training step draws one. Evaluation keeps `attack_rate`."""
    eve: Literal["agent"] | None = None
    """Whether an agent plays Eve. Choosing an attacker sets it, and `attack_rate` then caps her
    mean share of the frames."""
    eve_matches: bool = Field(False, title="Eve matches Alice")
    """Eve stays beside Alice, and sets her power so that Bob receives both equally well."""
    eve_distance_m: float = Field(0.5, ge=0, le=100, title="Eve's distance from Alice (m)")
    """With `eve_matches`, how far from Alice Eve stays. A wavelength is 0.06 m."""
    decision: Literal["threshold", "frames"] = "threshold"
    """With `frames`, the agent sees each frame's response, and accepts or rejects that frame."""
    checked_share: float = Field(1, ge=0, le=1, title="Share of checked tags")
    """The chance that Bob checks a frame's tag after his verdict. Only these frames get labels."""
    frames_per_step: int = Field(30, ge=2, le=1000)
    """The number of decoded frames that Bob judges in one step."""
    reference: Literal["audited", "accepted", "verified"] = Field(
        "audited", title="Reference frame"
    )
    """Which frame the next ones are compared with."""
    max_threshold: float = Field(0.1, ge=0.001, le=2, title="Largest threshold")
    """The largest threshold that Bob may choose. No distance exceeds 2."""
    reward: Literal["payoff", "loss"] = "payoff"
    """`loss` is the payoff less that of a step without errors, so Eve's share adds no noise."""
    channel: Literal["scatterers", "3gpp", "measured"] = "scatterers"
    """`3gpp` is TR 38.901's urban street canyon in line of sight, drawn once for each seed.
    `measured` takes the responses from `alice_csi` and `eve_csi`."""
    alice_csi: Path | None = Field(None, title="Alice's recording")
    """Alice's measured responses, as an Intel 5300 log or a NumPy file."""
    eve_csi: Path | None = Field(None, title="Eve's recording")
    """Eve's measured responses, as an Intel 5300 log or a NumPy file."""
    random_phase: bool = False
    """Each frame's response is turned by an unknown phase."""
    timing_offset_ns: float = Field(0, ge=0, le=1000, title="Largest timing offset (ns)")
    """Bob samples each frame up to this much early or late. One sample lasts 100 ns."""
    gain_control: bool = False
    """Each frame's response is scaled to a mean power of 1, so its received power is hidden."""
    k_factor_db: float = Field(9, ge=-30, le=60, title="Rician K-factor (dB)")
    """Under `channel=scatterers`, the power of the direct path over that of all others."""
    scatterers: tuple[Point, ...] = Field(
        ((10, 40, 5), (60, -70, 5), (140, 110, 5), (230, -50, 5), (290, 60, 5)), max_length=1000
    )
    """Under `channel=scatterers`, the [x, y, z] of each scatterer in metres."""
    antennas: int = Field(1, ge=1, le=64, title="Bob's antennas")
    """Elements of Bob's square array: 1, 4, 9, ..., 64. A measured channel uses this many of its
    files' antennas, and all of them unless set."""
    alice_position: Point = Field((0, 0, 2), title="Alice's position (m)")
    """Alice's [x, y, z] in metres. She walks within 2 m of that place."""
    eve_position: Point = Field((200, 30, 2), title="Eve's position (m)")
    """Eve's [x, y, z] in metres. She walks within 2 m of that place."""
    bob_position: Point = Field((250, 7, 3), title="Bob's position (m)")
    """Bob's [x, y, z] in metres. He stands still."""
    alice_power_dbm: float = Field(12, ge=-60, le=60, title="Alice's power (dBm)")
    """Alice's transmit power, which is spread evenly over the band."""
    eve_power_dbm: float = Field(12, ge=-60, le=60, title="Eve's power (dBm)")
    """Eve's transmit power, which is spread evenly over the band."""
    alice_speed_mps: float = Field(0.5, ge=0, le=10, title="Alice's speed (m/s)")
    """Alice's walking speed. She turns every second."""
    eve_speed_mps: float = Field(0.5, ge=0, le=10, title="Eve's speed (m/s)")
    """Eve's walking speed. She turns every second."""
    change_at: int | None = Field(None, ge=1, le=10**8, title="Step of the change")
    """The training step at which Alice's power and speed change."""
    changed_power_dbm: float = Field(
        18, ge=-60, le=60, title="Alice's power after the change (dBm)"
    )
    """Alice's transmit power from the step `change_at` on."""
    changed_speed_mps: float = Field(0.3, ge=0, le=10, title="Alice's speed after the change (m/s)")
    """Alice's walking speed from the step `change_at` on."""
    export: Literal["distances", "responses"] | None = None
    """What each evaluation saves of its labelled frames. `responses` takes 4 kB for each frame and
    antenna."""

    def mean_snr_db(self, position: Point, power_dbm: float) -> float:
        """The signal-to-noise ratio at Bob, before fading, of a sender at this place."""
        wavelengths = math.dist(position, self.bob_position) * CARRIER_HZ / 299_792_458
        noise_dbm = NOISE_DBM_PER_HZ + 10 * math.log10(BANDWIDTH_HZ)
        return power_dbm - 20 * math.log10(4 * math.pi * wavelengths) - noise_dbm

    @model_validator(mode="after")
    def _fit_together(self) -> "SpoofingParams":
        if self.channel == "measured":
            if not (self.alice_csi and self.eve_csi):
                raise ValueError("channel=measured needs the files alice_csi and eve_csi")
            if self.change_at is not None:
                raise ValueError("change_at cannot change a measured channel")
            return self
        if math.isqrt(self.antennas) ** 2 != self.antennas:
            raise ValueError("antennas must be a square: 1, 4, 9, 16, 25, 36, 49 or 64")
        senders = [("alice_position", "alice_power_dbm")]
        if not self.eve_matches:
            senders.append(("eve_position", "eve_power_dbm"))
        if self.change_at is not None:
            senders.append(("alice_position", "changed_power_dbm"))
        for place, power in senders:
            position = getattr(self, place)
            if math.dist(position[:2], self.bob_position[:2]) < NEAREST_M:
                raise ValueError(f"{place} must be {NEAREST_M:g} m or more from Bob in x and y")
            if (snr := self.mean_snr_db(position, getattr(self, power))) < 0:
                raise ValueError(
                    f"Bob would hear {place} at {-snr:.1f} dB below the noise: "
                    f"move it nearer or raise {power}"
                )
        return self
