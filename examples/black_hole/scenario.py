"""Describes main.cc, in which AODV decides and no agent is asked."""

from typing import ClassVar

from pydantic import Field

import netduel


class Params(netduel.Settings):
    strength: float = Field(1, ge=0, le=1)
    """At 0, the black hole is an honest node."""


class BlackHole(netduel.Scenario):
    """AODV on a grid of nine nodes, of which one is a black hole."""

    name = "black_hole"
    version = 1
    program = "CMakeLists.txt"
    Params = Params
    unit = "seconds"
    steps = 0
    eval_steps = 30
    headline = ("delivery_ratio",)
    curves = ("delivered",)
    labels: ClassVar = {"delivery_ratio": "Delivery ratio", "delivered": "Packets delivered"}
    presets: ClassVar = {"aodv": netduel.Preset("ns-3's AODV.", None, default_for=("defender",))}

    def roles(self):
        return {}

    def read(self, message, last):
        return {}, {}

    def write(self, actions, message):
        """No role is asked, so there is nothing to write."""

    def metrics(self, series, totals):
        return {"delivery_ratio": series["delivered"].mean()}


SCENARIO = BlackHole
