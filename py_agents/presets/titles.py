"""Each built-in agent's name for people, and its look, which is the same in every scenario."""

import dataclasses

from netduel.py_agents.preset import Preset

# No two defenders of one scenario share a look. 8 is grey, and 9 is black.
_SHOWN = {
    "ppo": ("PPO", 2),
    "ddpg": ("DDPG", 3),
    "fixed": ("Fixed", 7),
    "random": ("Random", 8),
    "oracle": ("Oracle", 9),
    "mjada": ("MJADA", 0),
    "dqn": ("DQN", 1),
    "guarded": ("Guarded MJADA", 4),
    "follow": ("Follow", 5),
    "keyed": ("Keyed", 7),
    "robust": ("Robust", 12),
    "cycle": ("Cycle", 6),
    "leach": ("LEACH", 0),
    "leach-c": ("LEACH-C", 1),
    "sep": ("SEP", 3),
    "deec": ("DEEC", 4),
    "heed": ("HEED", 5),
    "pegasis": ("PEGASIS", 6),
    "direct": ("Direct", 8),
    "wpl-app": ("WPL-APP", 0),
    "ga-q": ("GA-Q", 1),
    "wpl": ("WPL", 3),
    "wpl-lookahead": ("WPL with look-ahead", 4),
    "pi": ("PI controller", 5),
    "always": ("Always", 6),
    "never": ("Never", 8),
    "nash": ("Nash", 9),
    "ddpg-fast": ("Fast DDPG", 0),
    "ddpg-mixed": ("Mixed DDPG", 1),
    "window": ("Window", 4),
    "power": ("Power", 6),
    "ddpg-matched": ("Matched DDPG", 1),
    "gap": ("Gap", 5),
    "dtgr": ("DTGR", 0),
    "qngpsr": ("QNGPSR", 1),
    "qgeo": ("QGeo", 3),
    "trust-greedy": ("Trust-greedy", 4),
    "trust-score": ("Trust-score", 5),
    "aodv": ("AODV", 6),
    "olsr": ("OLSR", 7),
    "dsdv": ("DSDV", 10),
    "dsr": ("DSR", 14),
    "gpsr": ("GPSR", 8),
    "ddpg-linear": ("Linear DDPG", 0),
    "q-learning": ("Q-learning", 1),
    "best-fixed": ("Best fixed", 4),
    "memoryless": ("Memoryless", 10),
    "myopic": ("Myopic", 5),
    "scaled": ("Scaled myopic", 6),
    "fixed-hop": ("Fixed, hopping", 17),
    "minstrel": ("Minstrel-HT", 3),
    "minstrel-hop": ("Minstrel-HT, hopping", 13),
    "thompson": ("Thompson", 0),
    "thompson-hop": ("Thompson, hopping", 4),
    "dqn-fast": ("Fast DQN", 3),
}


def titled(presets: dict[str, Preset]) -> dict[str, Preset]:
    """The presets, each with its name for people and its look."""
    shown = {name: _SHOWN.get(name, (name.capitalize(), None)) for name in presets}
    return {
        name: dataclasses.replace(preset, title=shown[name][0], look=shown[name][1])
        for name, preset in presets.items()
    }
