"""The jamming scenario once more, on ns-3's Python bindings: its description."""

from typing import ClassVar, Literal

import numpy as np
from gymnasium import spaces
from pydantic import Field, model_validator

import netduel


class Params(netduel.Settings):
    users: int = Field(2, ge=1, le=100)
    """Pairs of a sender and a receiver."""
    channels: int = Field(6, ge=2, le=16)
    """Of 802.15.4."""
    jammed: int = Field(2, ge=0, le=16)
    """Channels that the jammer covers in each slot."""
    jammer: Literal["sweep", "reverse-sweep", "slow-sweep", "random", "reactive"] = "sweep"
    """How the jammer picks its channels."""
    jammer_power_dbm: float = Field(0, ge=-60, le=40)
    """On each jammed channel. Users send at 0 dBm."""
    fading_m: float | None = Field(None, ge=0.5, le=100)
    """Nakagami fading; 1 is Rayleigh."""

    @model_validator(mode="after")
    def _fit_together(self):
        if self.jammed > self.channels:
            raise ValueError(f"jammed must be from 0 to channels ({self.channels})")
        return self


class Jamming(netduel.Scenario):
    """Users hop between 802.15.4 channels to dodge a jammer and each other."""

    name = "jamming_in_python"
    version = 2
    program = "main.py"
    Params = Params
    unit = "slots"
    steps = 15_000
    eval_steps = 5_000
    headline = ("success_rate",)
    curves = ("success",)
    labels: ClassVar = dict.fromkeys(headline + curves, "Success rate (ACKs per user and slot)")
    presets: ClassVar = {
        "mjada": netduel.Preset("The paper's LSTM and DQN.", "mjada:Mjada"),
        "follow": netduel.Preset("Moves with the jammer's rotation.", "jamming_rules:Follow"),
    }

    def roles(self):
        """A user sees its last action one-hot, the channels that it sensed free, and its ACK."""
        n = self.params.channels
        parts = {"action": slice(n + 1), "free": slice(n + 1, 2 * n + 1), "ack": slice(-1, None)}
        seen = spaces.Box(0, 1, (2 * n + 2,), np.float32)
        facts = {"parts": parts, "idle": 0}  # action 0 is silence, and c + 1 is channel c
        return {"defender": netduel.Role(self.params.users, seen, spaces.Discrete(n + 1), facts)}

    def read(self, message, last):
        seen, slot = message["seen"].copy(), self.turn
        outcomes = {"defender": [netduel.Outcome(slot - 1, seen[:, -1], seen)]} if slot else {}
        return {"defender": netduel.Ask(slot, seen)}, outcomes

    def write(self, actions, message):
        message["choice"] = actions["defender"]

    def metrics(self, series, totals):
        return {"success_rate": series["success"].mean()}


SCENARIO = Jamming
