"""The agents of the jamming scenario."""

import dataclasses
from functools import partial

from netduel.interface import ATTACKER, DEFENDER
from netduel.py_agents.preset import Preset
from netduel.py_agents.presets.common import ppo, scripted

_scripted = partial(scripted, "jammer")

PRESETS = {
    "mjada": Preset(
        "The paper's LSTM and DQN.",
        "mjada:Mjada",
        roles=(DEFENDER, ATTACKER),
        default_for=(DEFENDER,),
    ),
    "dqn": Preset(
        "One DQN for each user, on the sensed map.",
        "dqn:Dqn",
        {"inputs": "free"},
        as_attacker=Preset("One DQN for each unit, on all that the jammer knows.", "dqn:Dqn"),
    ),
    # Like the Q-learners' defaults, its settings were the best of four trials against the sweep.
    "ppo": dataclasses.replace(
        ppo(discount=0.5), summary="Proximal policy optimisation.", as_attacker=ppo((ATTACKER,))
    ),
    "guarded": Preset(
        "Ours: MJADA that hops uniformly once it is predicted.", "guard:GuardedMjada"
    ),
    "random": Preset(
        "A uniformly drawn channel.",
        "uniform:Uniform",
        as_attacker=_scripted("random", "Different channels, drawn anew in each slot."),
    ),
    "follow": Preset("Moves with the jammer's rotation; no training.", "jamming_rules:Follow"),
    "cycle": Preset("A fixed hopping pattern.", "jamming_rules:Cycle", trains=False),
    "keyed": Preset("Hops on a secret permutation that all users share.", "jamming_rules:Keyed"),
    "robust": Preset(
        "Ours: keyed hopping that follows a forecast while that pays.",
        "robust_hopping:RobustHopping",
    ),
    "oracle": Preset("Upper bound: knows the pattern and coordinates.", "jamming_rules:Oracle"),
    "dqn-fast": Preset(
        "The DQN jammer at five times its learning rate.",
        "dqn:Dqn",
        {"learning_rate": 5e-3},
        roles=(ATTACKER,),
    ),
    "hedge": Preset(
        "Exponential weights over predictors of the users.", "hedge_jammer:Hedge", roles=(ATTACKER,)
    ),
    "sweep": _scripted("sweep", "Moves up the band in every slot."),
    "reverse-sweep": _scripted("reverse-sweep", "Moves down the band in every slot."),
    "slow-sweep": _scripted("slow-sweep", "Moves up the band in every second slot."),
    "reactive": _scripted("reactive", "Jams where it last heard traffic."),
}
