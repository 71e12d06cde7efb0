"""The agents of the leach scenario. Its protocols live in the simulator."""

from functools import partial

from netduel.interface import DEFENDER
from netduel.py_agents.presets.common import ppo, protocol, scripted

_attack = partial(scripted, "attack")

PRESETS = {
    "leach": protocol("leach", "Nodes elect themselves heads in turn.", (DEFENDER,)),
    "leach-c": protocol("leach-c", "The base station picks central heads with energy to spare."),
    "direct": protocol("direct", "Every reading goes straight to the base station."),
    "sep": protocol("sep", "LEACH, in which nodes with larger batteries lead more often."),
    "deec": protocol("deec", "LEACH, in which nodes with more energy left lead more often."),
    "heed": protocol("heed", "Heads elect themselves by energy, and no two are near each other."),
    "pegasis": protocol("pegasis", "Readings merge along one chain, whose nodes lead in turn."),
    "robust": protocol("robust", "Ours: LEACH, in which nodes avoid heads that have misbehaved."),
    "ppo": ppo(shared=True),
    "black-hole": _attack("black-hole", "Leads in every round, and passes nothing on."),
    "grey-hole": _attack("grey-hole", "Leads in every round, and drops some of the readings."),
    "flooding": _attack("flooding", "Advertises itself as a head many times, at a high power."),
    "scheduling": _attack("scheduling", "Leads in every round, and gives all members one slot."),
}
