"""The agents of the routing scenario."""

import dataclasses
from functools import partial

from netduel.interface import ATTACKER, DEFENDER
from netduel.py_agents.preset import Preset
from netduel.py_agents.presets.common import ppo, protocol, scripted

_attack = partial(scripted, "attack")

# An attacker decides once in a second, so it has only some hundred steps to learn in.
_DROPPER = {"shared": True, "discount": 0.9, "warm_up": 10, "update_every": 1}
_DROPPER |= {"target_every": 10, "epsilon_steps": 60, "learning_rate": 3e-3}

PRESETS = {
    "dtgr": Preset("The paper's trusted DQN, reconstructed.", "dtgr:Dtgr", default_for=(DEFENDER,)),
    "qngpsr": Preset(
        "DTGR's network without trust; approximates QNGPSR.",
        "dtgr:Dtgr",
        {"use_trust": False},
        {"trust_weight": 0},
    ),
    "ppo": dataclasses.replace(
        ppo(discount=0.99, standardise=False), as_attacker=ppo((ATTACKER,), rollout=16, shared=True)
    ),
    "qgeo": Preset("Tables learned in flight; approximates QGeo.", "qgeo:Qgeo", trains=False),
    "trust-greedy": Preset(
        "The trusted neighbour nearest the destination.", "routing_rules:TrustGreedy", trains=False
    ),
    "trust-score": Preset(
        "A fixed weighted sum of trust and progress.", "routing_rules:TrustScore", trains=False
    ),
    "robust": Preset(
        "Ours: weighs what each node overhears, and checks positions against signals.",
        "robust_routing:RobustRouting",
        trains=False,
    ),
    "gpsr": protocol("gpsr", "Greedy forwarding with perimeter mode."),
    "aodv": protocol("aodv", "ns-3's AODV."),
    "olsr": protocol("olsr", "ns-3's OLSR."),
    "dsdv": protocol("dsdv", "ns-3's DSDV."),
    "dsr": protocol("dsr", "ns-3's DSR."),
    "grey-hole": _attack("grey-hole", "Drops and delays a share of what it should relay."),
    "black-hole": _attack("black-hole", "Attracts routes with a lie, and drops everything."),
    "on-off": _attack("on-off", "Relays honestly to regain trust, and then drops."),
    "flooding": _attack("flooding", "Floods route requests."),
    "wormhole": _attack("wormhole", "Pairs of nodes tunnel the broadcasts that they hear."),
    "false-position": _attack("false-position", "Beacons a position that attracts traffic."),
    "mixed": _attack("mixed", "Black holes, on-off attackers and grey holes in equal numbers."),
    "dqn": Preset("One DQN chooses each node's drop rate.", "dqn:Dqn", _DROPPER, roles=(ATTACKER,)),
}
