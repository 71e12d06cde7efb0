"""What netduel knows of my_scenario: its parameters, roles, messages and metrics."""

from typing import ClassVar, Literal

import numpy as np
from gymnasium import spaces
from pydantic import Field

import netduel


class Params(netduel.Settings):
    channels: int = Field(4, ge=3, le=16)
    """The jammer covers two of them in each slot."""
    jammer: Literal["sweep", "slow-sweep", "random", "reactive", "agent"] = "sweep"
    """How it picks them. With `agent`, the attacker does."""
    jammer_power_dbm: float = Field(10, ge=-60, le=40, title="Jammer's power (dBm)")
    """The sender has 0 dBm."""


def scripted(pattern):
    """An attacker that the program plays itself."""
    return netduel.Preset(
        f"The {pattern} jammer.", None, params={"jammer": pattern}, roles=("attacker",)
    )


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
    measures: ClassVar = {  # their names in reports, their ranges, and what is better
        "delivery_rate": netduel.Measure("Delivery rate", 0, 1, "higher"),
        "delivered": netduel.Measure("Delivery rate", 0, 1),
    }
    handover: ClassVar = {"attacker": {"jammer": "agent"}}  # what --attacker sets for an agent
    presets: ClassVar = {"sweep": scripted("sweep"), "reactive": scripted("reactive")}
    tasks: ClassVar = {  # for `netduel bench`
        "sweep": netduel.Task(
            version=1,
            asks="How many frames get through a sweep, after training against it?",
            metric="delivery_rate",
            floor="random",
            ceiling=1.0,
            steps=3000,
            eval_steps=500,
            seeds=5,
        )
    }

    def roles(self):
        """The sender sees its last channel, one-hot, and whether an ACK came.

        Each of the jammer's two units sees on which channels there was traffic.
        """
        channels = self.params.channels
        seen = spaces.Box(0, 1, (channels + 1,), np.float32)
        roles = {"defender": netduel.Role(1, seen, spaces.Discrete(channels))}
        if self.params.jammer == "agent":
            heard = spaces.Box(0, 1, (channels,), np.float32)
            roles["attacker"] = netduel.Role(2, heard, spaces.Discrete(channels))
        return roles

    def read(self, message, last):
        """The decisions that are due, and what came of those before. A row for each node."""
        seen, slot = message["seen"].copy(), self.turn
        views = {"defender": (seen, seen[:, -1])}
        if self.params.jammer == "agent":  # a unit earns 1 if its channel had traffic
            views["attacker"] = (np.tile(message["heard"], (2, 1)), message["hits"].copy())
        asks = {role: netduel.Ask(slot, view) for role, (view, _) in views.items()}
        if slot == 0:
            return asks, {}
        return asks, {
            role: [netduel.Outcome(slot - 1, reward=reward, next_observation=view)]
            for role, (view, reward) in views.items()
        }

    def write(self, actions, message):
        message["channel"] = actions["defender"]
        if "attacker" in actions:
            message["targets"] = actions["attacker"]

    def metrics(self, series, totals):
        return {"delivery_rate": series["delivered"].mean()}


SCENARIO = Description
