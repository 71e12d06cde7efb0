"""What netduel knows of my_scenario: its parameters, roles, messages and metrics."""

from typing import ClassVar, Literal

import numpy as np
from gymnasium import spaces
from pydantic import Field

import netduel


class Params(netduel.Settings):
    channels: int = Field(4, ge=3, le=16)
    """The jammer covers two of them in each slot."""
    jammer: Literal["sweep", "slow-sweep", "random", "reactive"] = "sweep"
    """How it picks them."""
    jammer_power_dbm: float = Field(10, ge=-60, le=40)
    """The sender has 0 dBm."""


class Description(netduel.Scenario):
    """One 802.15.4 link hops between channels to dodge a jammer."""

    name = "my_scenario"
    version = 1
    program = "CMakeLists.txt"
    Params = Params
    unit = "slots"
    steps = 3000
    eval_steps = 500
    headline = ("delivery_rate",)  # the metrics that reports show
    curves = ("delivered",)  # the series that they draw over time
    labels: ClassVar = {
        "delivery_rate": "Delivery rate (ACKs per slot)",
        "delivered": "Delivery rate (ACKs per slot)",
    }

    def roles(self):
        """The sender sees its last channel, one-hot, and whether an ACK came."""
        seen = spaces.Box(0, 1, (self.params.channels + 1,), np.float32)
        return {"defender": netduel.Role(1, seen, spaces.Discrete(self.params.channels))}

    def read(self, message, last):
        """The decision that is due, and what came of the one before. A row for each node."""
        seen, slot = message["seen"].copy(), self.turn
        asks = {"defender": netduel.Ask(slot, seen)}
        if slot == 0:
            return asks, {}
        outcome = netduel.Outcome(slot - 1, reward=seen[:, -1], next_observation=seen)
        return asks, {"defender": [outcome]}

    def write(self, actions, message):
        message["channel"] = actions["defender"]

    def metrics(self, series, totals):
        return {"delivery_rate": series["delivered"].mean()}


SCENARIO = Description
