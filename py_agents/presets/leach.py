"""The agents of the leach scenario. Its protocols live in the simulator."""

from netduel.interface import ATTACKER, DEFENDER
from netduel.py_agents.preset import Preset
from netduel.py_agents.presets.baselines import ppo


def _protocol(name: str, summary: str, default_for: tuple[str, ...] = ()) -> Preset:
    return Preset(summary, None, params={"protocol": name}, default_for=default_for, trains=False)


def _attack(name: str, summary: str) -> Preset:
    return Preset(summary, None, params={"attack": name}, roles=(ATTACKER,), trains=False)


PRESETS = {
    "leach": _protocol("leach", "Nodes elect themselves heads in turn.", (DEFENDER,)),
    "leach-c": _protocol("leach-c", "The base station picks central heads with energy to spare."),
    "direct": _protocol("direct", "Every reading goes straight to the base station."),
    "sep": _protocol("sep", "LEACH, in which nodes with larger batteries lead more often."),
    "deec": _protocol("deec", "LEACH, in which nodes with more energy left lead more often."),
    "heed": _protocol("heed", "Heads elect themselves by energy, and no two are near each other."),
    "pegasis": _protocol("pegasis", "Readings merge along one chain, whose nodes lead in turn."),
    "robust": _protocol("robust", "Ours: LEACH, in which nodes avoid heads that have misbehaved."),
    "ppo": ppo(shared=True),
    "black-hole": _attack("black-hole", "Leads in every round, and passes nothing on."),
    "grey-hole": _attack("grey-hole", "Leads in every round, and drops some of the readings."),
    "flooding": _attack("flooding", "Advertises itself as a head many times, at a high power."),
    "scheduling": _attack("scheduling", "Leads in every round, and gives all members one slot."),
}
