"""The agents of the routing scenario."""

from netduel.interface import DEFENDER
from netduel.py_agents.preset import Preset
from netduel.py_agents.presets.baselines import ppo


def _protocol(name: str, summary: str) -> Preset:
    return Preset(summary, None, params={"protocol": name}, trains=False)


PRESETS = {
    "dtgr": Preset("The paper's trusted DQN, reconstructed.", "dtgr:Dtgr", default_for=(DEFENDER,)),
    "qngpsr": Preset(
        "The same network without trust; approximates QNGPSR.",
        "dtgr:Dtgr",
        {"use_trust": False},
        {"trust_weight": 0},
    ),
    "ppo": ppo(discount=0.99, standardise=False),
    "qgeo": Preset("Tables learned in flight; approximates QGeo.", "qgeo:Qgeo", trains=False),
    "trust-greedy": Preset(
        "The trusted neighbour nearest the destination.", "routing_rules:TrustGreedy", trains=False
    ),
    "trust-score": Preset(
        "A fixed weighted sum of trust and progress.", "routing_rules:TrustScore", trains=False
    ),
    "gpsr": _protocol("gpsr", "Greedy forwarding with perimeter mode."),
    "aodv": _protocol("aodv", "ns-3's AODV."),
    "olsr": _protocol("olsr", "ns-3's OLSR."),
}
