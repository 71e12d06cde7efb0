"""The jamming scenario's parameters."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from netduel.settings import Settings

Pattern = Literal["sweep", "reverse-sweep", "slow-sweep", "random", "reactive"]
Metres = Annotated[float, Field(ge=-1e5, le=1e5)]


class JammingParams(Settings):
    """The parameters of the jamming scenario."""

    users: int = Field(2, ge=1, le=100, title="Users")
    """The number of users. Each is a pair of a sender and a receiver."""
    channels: int = Field(6, ge=2, le=32, title="Channels")
    """The number of channels. 802.15.4 has 16, and further ones are a fictional second band."""
    jammed: int = Field(2, ge=0, le=32, title="Jammed channels")
    """The number of channels that the jammer covers in each slot."""
    jammer: Pattern | Literal["agent"] = "sweep"
    """How the jammer picks its channels. Choosing an attacker sets it."""
    second_jammer: Pattern | None = None
    """A second pattern of the jammer, which takes turns with the first."""
    change_every: int = Field(2500, ge=1, le=10**9, title="Turn of each pattern (slots)")
    """The number of slots in each pattern's turn, if there is a `second_jammer`."""
    jammer_power_dbm: float = Field(0, ge=-60, le=40, title="Jammer's power (dBm)")
    """The jammer's power on each jammed channel. Users send at 0 dBm."""
    sensing: Literal["quiet", "all", "one"] = "quiet"
    """`quiet` measures every channel after the frames, so it hears only the jammer. `all` hears
    users too. `one` is as `quiet`, but only on the channel that the user was on."""
    sensing_threshold_dbm: float = Field(-90, ge=-130, le=0)
    """A channel is sensed busy above this power."""
    sensing_error_db: float = Field(0, ge=0, le=50)
    """The standard deviation of the Gaussian error on each measured power."""
    switch_cost: float = Field(0, ge=0, le=10, title="Cost of changing channel")
    """The amount that is taken from the reward of a user that changes its channel."""
    target_rate: float = Field(0.9, gt=0, le=1, title="Target success rate")
    """The success rate that `slots_to_target` waits for."""
    layout: Literal["matrix", "field"] = "matrix"
    """`matrix` has fixed losses; in a `field` they follow from the nodes' positions."""
    pair_loss_db: float = Field(70, ge=20, le=150, title="Loss within a pair (dB)")
    """Under `layout=matrix`, the loss between a sender and its receiver."""
    cross_loss_db: float = Field(60, ge=20, le=150, title="Loss between pairs (dB)")
    """Under `layout=matrix`, the loss on every path that is not within a pair."""
    field_m: float = Field(30, gt=0, le=1e5, title="Side of the field (m)")
    """The side of the square in which the senders are drawn. The jammer is at its centre."""
    pair_distance_m: float = Field(20, gt=0, le=1e5, title="Distance within a pair (m)")
    """In a field, the distance from a drawn sender to its receiver."""
    positions: tuple[tuple[Metres, Metres], ...] | None = None
    """Each node's [x, y] in metres, in place of a draw. Each sender is followed by its receiver,
    and the jammer comes last."""
    speed_mps: float | None = Field(None, ge=0.01, le=100)
    """In a `field`, each pair moves between random waypoints at this speed."""
    path_loss_exponent: float = Field(3, ge=1, le=6)
    """The exponent of the path loss in a field. The loss at 1 m is 40.2 dB."""
    fading_m: float | None = Field(None, ge=0.5, le=100, title="Nakagami shape m")
    """The shape of Nakagami fading, which is drawn anew for each signal. 1 is Rayleigh fading."""

    @model_validator(mode="after")
    def _fit_together(self) -> "JammingParams":
        if self.jammed > self.channels:
            raise ValueError(f"jammed must be from 0 to channels ({self.channels})")
        if self.jammer == "agent" and (self.jammed == 0 or self.second_jammer):
            raise ValueError("an agent that jams needs jammed above 0, and no second_jammer")
        if self.speed_mps and (self.layout != "field" or self.field_m < 1):
            raise ValueError("speed_mps needs layout=field, and field_m of 1 or more")
        if self.positions is not None:
            if self.layout != "field":
                raise ValueError("positions need layout=field")
            if len(self.positions) != 2 * self.users + 1:
                raise ValueError(
                    f"positions must hold {2 * self.users + 1} points: "
                    "each sender, then its receiver, and the jammer last"
                )
        return self
