"""The names of the built-in scenarios and their agents. Each is imported when it is used."""

from __future__ import annotations

from typing import TYPE_CHECKING

from netduel.interface import unknown

if TYPE_CHECKING:
    from netduel.ns3_scenarios.runtime.scenario import Scenario
    from netduel.py_agents.preset import Preset

SCENARIOS = {
    "jamming": "Users hop between 802.15.4 channels to dodge a jammer and each other.",
    "leach": "Battery-powered sensors report to a base station, through cluster heads or directly.",
    "intrusion": "Malicious sensors corrupt readings, and heads spend energy to inspect them.",
    "spoofing": "Bob tells Alice's frames from Eve's forgeries by their channel responses.",
    "routing": "UAVs forward packets by position, past relays that drop and delay them.",
    "deception": "A defender moves a service among decoys while an attacker scans for it.",
    "wifi": "Stations choose their 802.11 rate and channel under a jammer with an energy budget.",
}


def scenario(name: str) -> type[Scenario]:
    """A built-in scenario's description."""
    match name:
        case "jamming":
            from netduel.ns3_scenarios.jamming import Jamming

            return Jamming
        case "leach":
            from netduel.ns3_scenarios.leach import Leach

            return Leach
        case "intrusion":
            from netduel.ns3_scenarios.intrusion import Intrusion

            return Intrusion
        case "spoofing":
            from netduel.ns3_scenarios.spoofing import Spoofing

            return Spoofing
        case "routing":
            from netduel.ns3_scenarios.routing import Routing

            return Routing
        case "deception":
            from netduel.ns3_scenarios.deception import Deception

            return Deception
        case "wifi":
            from netduel.ns3_scenarios.wifi import Wifi

            return Wifi
    raise unknown("scenario", name, SCENARIOS)


def presets(name: str) -> dict[str, Preset]:
    """A built-in scenario's agents."""
    from netduel.py_agents.presets import (
        deception,
        intrusion,
        jamming,
        leach,
        routing,
        spoofing,
        wifi,
    )
    from netduel.py_agents.presets.titles import titled

    modules = (jamming, leach, intrusion, spoofing, routing, deception, wifi)
    return titled({module.__name__.rpartition(".")[2]: module.PRESETS for module in modules}[name])
