"""The agents of the intrusion scenario. All but `pi` and `robust` can play either side."""

from functools import partial

from netduel.interface import ATTACKER, DEFENDER, ROLES
from netduel.py_agents.preset import Preset
from netduel.py_agents.presets.common import ppo

_learner = partial(Preset, algorithm="wpl:Wpl", roles=ROLES)
_fixed = partial(Preset, algorithm="intrusion_rules:Fixed", roles=ROLES)

PRESETS = {
    "wpl-app": _learner("The paper's learner, as printed.", default_for=(DEFENDER,)),
    "wpl": _learner("The paper's learner without its prediction term.", settings={"prediction": 0}),
    "wpl-lookahead": _learner(
        "Ours: WPL that steps against the opponent's predicted policy.",
        settings={"prediction": 0, "lookahead": 3000},
    ),
    "ga-q": _learner(
        "Plain gradient ascent on learned action values.",
        settings={"prediction": 0, "weighted": False},
        default_for=(ATTACKER,),
    ),
    "ppo": ppo(ROLES),
    "always": _fixed("Attacks, or inspects, every packet.", settings={"probability": 1}),
    "never": _fixed("Never attacks, or never inspects.", settings={"probability": 0}),
    "fixed": _fixed("One probability: 0.65 unless set.", settings={"probability": 0.65}),
    "nash": Preset(
        "This side's probability at the equilibrium.", "intrusion_rules:Nash", roles=ROLES
    ),
    "pi": Preset("A PI controller on the attack rate it finds.", "intrusion_rules:PiController"),
    "robust": Preset(
        "Ours: inspects enough to deter, and less while nobody attacks.",
        "robust_inspection:RobustInspection",
    ),
}
