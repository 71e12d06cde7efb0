"""The agents of the leach scenario. Its protocols live in the simulator."""

from netduel.interface import DEFENDER
from netduel.py_agents.preset import Preset
from netduel.py_agents.presets.baselines import ppo


def _protocol(name: str, summary: str, default_for: tuple[str, ...] = ()) -> Preset:
    return Preset(summary, None, params={"protocol": name}, default_for=default_for, trains=False)


PRESETS = {
    "leach": _protocol("leach", "Nodes elect themselves heads in turn.", (DEFENDER,)),
    "leach-c": _protocol("leach-c", "The base station picks central heads with energy to spare."),
    "direct": _protocol("direct", "Every reading goes straight to the base station."),
    "ppo": ppo(shared=True),
}
