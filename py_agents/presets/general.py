"""The agents that a user's own scenario gets, each where its spaces fit."""

import dataclasses
from functools import partial

from gymnasium import spaces

from netduel.interface import DEFENDER, ROLES, Role
from netduel.py_agents.preset import Needs, Preset
from netduel.py_agents.presets.common import ppo

_FINITE = (spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)


def _bounded(space: spaces.Space) -> bool:
    return isinstance(space, spaces.Box) and space.is_bounded() and space.dtype.kind == "f"


def _can_draw(role: Role) -> bool:
    actions = role.action_space
    return isinstance(actions, _FINITE) or (
        isinstance(actions, spaces.Box) and actions.is_bounded()
    )


def _can_choose(role: Role) -> bool:
    seen, actions = role.observation_space, role.action_space
    flat = isinstance(seen, spaces.Box) and len(seen.shape) == 1
    return flat and isinstance(actions, spaces.Discrete) and bool(actions.start == 0)


def _can_steer(role: Role) -> bool:
    return isinstance(role.observation_space, spaces.Box) and _bounded(role.action_space)


_q_learner = partial(
    Preset,
    settings={"discount": 0.9},
    roles=ROLES,
    needs=Needs("a flat Box of observations and Discrete actions from 0", _can_choose),
)


def _can_sample(role: Role) -> bool:
    actions = role.action_space
    is_real = isinstance(actions, spaces.Box) and actions.low.dtype.kind == "f"
    return isinstance(role.observation_space, spaces.Box) and (
        is_real or isinstance(actions, _FINITE)
    )


# A duel takes the first two learners that fit, so these are of different kinds.
PRESETS = {
    "random": Preset(
        "Uniformly drawn actions.",
        "uniform:Uniform",
        roles=ROLES,
        default_for=(DEFENDER,),
        needs=Needs("discrete or bounded actions", _can_draw),
    ),
    "dqn": _q_learner("One DQN for each node.", "dqn:Dqn"),
    "ppo": dataclasses.replace(
        ppo(ROLES), needs=Needs("a Box of observations, and discrete or real actions", _can_sample)
    ),
    "mjada": _q_learner("A DQN with an LSTM over the last few observations.", "mjada:Mjada"),
    "ddpg": Preset(
        "DDPG, with one policy for all nodes.",
        "ddpg:Ddpg",
        roles=ROLES,
        needs=Needs("a Box of observations and a bounded Box of real actions", _can_steer),
    ),
}
