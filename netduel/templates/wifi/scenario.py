"""What netduel knows of my_scenario: its parameters, roles, messages and metrics."""

from typing import ClassVar, Literal

import numpy as np
from gymnasium import spaces
from pydantic import Field

import netduel

RATES = (3, 5, 7)
"""The MCS values that the defender chooses among."""


class Params(netduel.Settings):
    stations: int = Field(2, ge=1, le=20)
    """The number of stations that send to the access point."""
    channels: int = Field(3, ge=2, le=16)
    """The jammer covers one of them in each step."""
    load_mbps: float = Field(50, ge=1, le=60, title="Offered load (Mb/s)")
    """What the stations send together."""
    jammer: Literal["search", "sweep", "agent"] = "search"
    """How it picks its channel. `search` stays where it hears traffic."""
    jammer_budget_mw: float = Field(100, ge=0, le=1000, title="Jammer's mean power (mW)")
    """It spends this on pulses of 100 µs at 25 dBm."""


def jammer(pattern):
    """An attacker that the program plays itself."""
    return netduel.Preset(
        f"Picks by {pattern}.", None, params={"jammer": pattern}, roles=("attacker",)
    )


class Description(netduel.Scenario):
    """A Wi-Fi network chooses its channel and its rate under a jammer."""

    name = "my_scenario"
    version = 1
    program = "CMakeLists.txt"
    Params = Params
    unit = "steps"
    steps = 2000
    eval_steps = 200
    headline = ("goodput_mbps",)  # the metrics that reports show
    curves = ("goodput_mbps",)  # the series that they draw over time
    measures: ClassVar = {"goodput_mbps": netduel.Measure("Goodput (Mb/s)", 0, better="higher")}
    handover: ClassVar = {"attacker": {"jammer": "agent"}}  # what --attacker sets for an agent
    presets: ClassVar = {"search": jammer("search"), "sweep": jammer("sweep")}
    tasks: ClassVar = {  # for `netduel bench`
        "search": netduel.Task(
            version=1,
            asks="What goodput is left under a jammer that searches for the network?",
            metric="goodput_mbps",
            floor="random",
            ceiling=50.0,
            steps=2000,
            eval_steps=200,
            seeds=5,
        )
    }

    channel = target = 0  # each episode gets a new instance, which may keep such state

    def roles(self):
        """The defender sees its channel, one-hot, its share of lost frames and its busy time.

        It picks a channel and a rate as one number. The jammer sees its channel, one-hot, and for
        what share of the step it heard traffic there.
        """
        channels = self.params.channels
        seen, choices = spaces.Box(0, 1, (channels + 2,)), spaces.Discrete(channels * len(RATES))
        roles = {"defender": netduel.Role(1, seen, choices)}
        if self.params.jammer == "agent":
            heard = spaces.Box(0, 1, (channels + 1,))
            roles["attacker"] = netduel.Role(1, heard, spaces.Discrete(channels))
        return roles

    def read(self, message, last):
        """The decisions that are due, and what came of those before. A row for each node."""
        step, one_hot = message.series(), np.eye(self.params.channels)
        share = step["goodput_mbps"] / self.params.load_mbps
        views = {"defender": ([*one_hot[self.channel], step["loss"], step["busy"]], share)}
        if self.params.jammer == "agent":
            views["attacker"] = ([*one_hot[self.target], message["heard"]], 1 - share)
        asks, outcomes = {}, {}
        for role, (seen, reward) in views.items():
            asks[role] = netduel.Ask(self.turn, np.float32([seen]))
            if self.turn > 0:
                following = asks[role].observation
                outcomes[role] = [netduel.Outcome(self.turn - 1, np.array([reward]), following)]
        return asks, outcomes

    def write(self, actions, message):
        self.channel, rate = divmod(actions["defender"][0], len(RATES))
        message["channel"], message["rate"] = self.channel, RATES[rate]
        if "attacker" in actions:
            message["target"] = self.target = actions["attacker"][0]

    def metrics(self, series, totals):
        return {"goodput_mbps": series["goodput_mbps"].mean()}


SCENARIO = Description
