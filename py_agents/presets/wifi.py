"""The agents of the wifi scenario."""

from functools import partial

from netduel.interface import DEFENDER, ROLES
from netduel.py_agents.preset import Preset
from netduel.py_agents.presets.common import ppo, scripted

_HOPPING = {"hop_loss": 0.4}


def _rule(summary: str, manager: str, hops: bool) -> Preset:
    algorithm = "wifi_rules:Fixed" if manager == "agent" else "wifi_rules:Hopping"
    return Preset(summary, algorithm, _HOPPING if hops else {}, {"manager": manager}, trains=False)


_scripted = partial(scripted, "jammer")

PRESETS = {
    "dqn": Preset(
        "A DQN on the last step's counters.", "dqn:Dqn", roles=ROLES, default_for=(DEFENDER,)
    ),
    "ppo": ppo(ROLES, discount=0.5),
    "fixed": _rule("One rate, MCS 7 unless set, on one channel.", "agent", False),
    "fixed-hop": _rule("One rate, and a hop after each bad step.", "agent", True),
    "minstrel": _rule("ns-3's Minstrel-HT, on one channel.", "minstrel", False),
    "minstrel-hop": _rule("Minstrel-HT, and a hop after each bad step.", "minstrel", True),
    "thompson": _rule("ns-3's Thompson sampling, on one channel.", "thompson", False),
    "thompson-hop": _rule("Thompson sampling, and a hop after each bad step.", "thompson", True),
    "robust": Preset(
        "Ours: hops when a step falls short, and lowers the rate only if that fails.",
        "robust_wifi:RobustWifi",
        params={"manager": "agent"},
        trains=False,
    ),
    "none": _scripted("none", "No jammer."),
    "constant": _scripted("constant", "Weak noise all the time."),
    "pulsed": _scripted("pulsed", "Strong, short bursts at even intervals."),
    "reactive": _scripted("reactive", "A strong, short burst just after a frame begins."),
    "changing": _scripted("changing", "Moves among constant, pulsed and reactive."),
}
