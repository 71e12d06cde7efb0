"""The agents of the spoofing scenario."""

from gymnasium import spaces

from netduel.interface import ATTACKER, DEFENDER
from netduel.py_agents.preset import Needs, Preset
from netduel.py_agents.presets.common import ppo

# A noise of 1 is half the action's range: 0.05 on the threshold.
_PAPER = {
    "hidden": (256,),
    "input_scale": 0.1,
    "input_limit": 2,
    "warm_up": 20_000,
    "noise": 1,
    "noise_decay": 0.9995,
}
_FAST = _PAPER | {
    "input_centre": 0.1,
    "input_limit": 1,
    "sort_inputs": True,
    "discount": 0,
    "replay": 2_000,
    "warm_up": 300,
    "noise_decay": 0.998,
    "noise_floor": 0.2,
}
_EVE = {"hidden": (32, 32), "input_scale": 30, "discount": 0.5, "random_steps": 300, "noise": 0.3}
_MATCHED = {"eve_matches": True}

_A_THRESHOLD = Needs(
    "a threshold as its action, so leave the parameter `decision` unset",
    lambda role: isinstance(role.action_space, spaces.Box),
)

PRESETS = {
    "ddpg": Preset(
        "The paper's DDPG. It learns from step 20,000 on.",
        "ddpg:Ddpg",
        _PAPER,
        steps=40_000,
        as_attacker=Preset("DDPG on what Eve knows.", "ddpg:Ddpg", _EVE),
        needs=_A_THRESHOLD,
    ),
    "ddpg-fast": Preset(
        "DDPG on sorted distances and without a discount; a tenth of the steps.",
        "ddpg:Ddpg",
        _FAST,
        {"reward": "loss"},
        default_for=(DEFENDER,),
        needs=_A_THRESHOLD,
    ),
    "ddpg-mixed": Preset(
        "ddpg-fast, trained with and without an attacker.",
        "ddpg:Ddpg",
        _FAST,
        {"reward": "loss", "train_attack_rates": (0, 0.2, 0.4, 0.4, 0.6)},
        needs=_A_THRESHOLD,
    ),
    "ppo": ppo((DEFENDER, ATTACKER)),
    "fixed": Preset(
        "The paper's baseline: always 0.07.",
        "spoofing_rules:Fixed",
        trains=False,
        needs=_A_THRESHOLD,
    ),
    "window": Preset(
        "The best threshold over the last 50 labelled steps.",
        "spoofing_rules:Window",
        steps=500,
        needs=_A_THRESHOLD,
    ),
    "gap": Preset(
        "The middle of the step's widest gap; no training.",
        "spoofing_rules:Gap",
        trains=False,
        needs=_A_THRESHOLD,
    ),
    "power": Preset(
        "Compares each frame's received power with the reference's.",
        "frame_detectors:Power",
        trains=False,
    ),
    "robust": Preset(
        "Ours: follows Alice's channel, and holds a chosen false-alarm rate.",
        "robust_detector:RobustDetector",
        steps=200,
    ),
    "oracle": Preset(
        "Upper bound for thresholds: knows the step's labels.",
        "spoofing_rules:Oracle",
        params={"reference": "audited"},
        trains=False,
        needs=_A_THRESHOLD,
    ),
    "steady": Preset("Sends the share `attack_rate` throughout.", None, roles=(ATTACKER,)),
    "matched": Preset(
        "Stays beside Alice, and matches her power at Bob.",
        None,
        params=_MATCHED,
        roles=(ATTACKER,),
    ),
    "ddpg-matched": Preset(
        "DDPG that stays beside Alice, and also chooses its power.",
        "ddpg:Ddpg",
        _EVE,
        _MATCHED,
        (ATTACKER,),
    ),
    "silent": Preset(
        "Never sends.", "intrusion_rules:Fixed", {"probability": 0}, roles=(ATTACKER,), trains=False
    ),
    "random": Preset(
        "A uniformly drawn share.", "uniform:Uniform", roles=(ATTACKER,), trains=False
    ),
}
