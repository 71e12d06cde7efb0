"""The agents of the deception scenario."""

from netduel.interface import ATTACKER, DEFENDER, ROLES
from netduel.py_agents.preset import Preset
from netduel.py_agents.presets.common import ppo

_PAPER = {
    "input_centre": 0.105,
    "input_scale": 0.095,
    "action_scale": "log-if-positive",
    "learning_rate": 0.00025,
    "batch": 64,
    "random_steps": 300,
}


def _rule(summary: str, name: str, **settings: float) -> Preset:
    return Preset(summary, f"deception_rules:{name}", settings, trains=False)


def _spread(summary: str, spread: float | str) -> Preset:
    return Preset(
        summary, "deception_rules:Cautious", params={"period_spread": spread}, trains=False
    )


PRESETS = {
    "ddpg": Preset(
        "The paper's DTG-DDPG, with the period on a log scale.",
        "ddpg:Ddpg",
        _PAPER,
        default_for=(DEFENDER,),
    ),
    "ddpg-linear": Preset(
        "DTG-DDPG, with the period on a linear scale.",
        "ddpg:Ddpg",
        _PAPER | {"action_scale": "linear"},
    ),
    "ppo": ppo(ROLES, action_scale="log-if-positive"),
    "q-learning": Preset("A table of stages by 13 periods.", "stage_q_learning:StageQLearning"),
    "random": _rule("Any period, uniform on a log scale.", "Random"),
    "fixed": _rule("The period that you set.", "Fixed"),
    "best-fixed": _rule("The model's best single period for all stages.", "BestFixed"),
    "myopic": _rule("The model's best period for each stage by itself.", "Myopic"),
    "scaled": _rule(
        "0.6 times myopic's period, a factor fitted to transitions=coupled.", "Myopic", factor=0.6
    ),
    "oracle": _rule("Upper bound: the model's optimal policy, for the true stage.", "Oracle"),
    "memoryless": _spread("Exponential periods, against which no timing gains.", "exponential"),
    "robust": _spread("Ours: periods that are drawn within 35% of a cautious mean.", 0.35),
    "steady": Preset("Scans at the attack rate throughout.", None, roles=(ATTACKER,), trains=False),
    "patient": Preset(
        "Bursts when it notices a loss, and then every 70 s.",
        "deception_rules:FixedBursts",
        roles=(ATTACKER,),
        trains=False,
    ),
    "bandit": Preset(
        "Learns how long to wait between bursts.", "burst_bandit:BurstBandit", roles=(ATTACKER,)
    ),
}
