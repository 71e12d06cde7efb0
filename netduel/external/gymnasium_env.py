"""Any Gymnasium environment as a scenario, with its maker's keywords as the parameters."""

import contextlib
import functools
import inspect
import math
import random
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import numpy as np
import pydantic

from netduel.bridge.ns3ai.env import Ns3AiEnv
from netduel.external.gymnasium_spaces import Translation
from netduel.external.modules import USER_MODULE, exits_refused
from netduel.interface import DEFENDER, Ask, Outcome, Phase, Role, UserError, unknown
from netduel.ns3_scenarios.runtime.actions import checked_action
from netduel.ns3_scenarios.runtime.scenario import BaseScenario, Metrics, Series
from netduel.ns3_scenarios.runtime.simulation import Options, Step, stream_key
from netduel.settings import Settings

_Plain = bool | int | float | str | list | dict | None
_LABELS = {
    "episode_return": "Return of an episode",
    "episode_length": "Length of an episode (steps)",
    "mean_reward": "Reward per step",
    "reward": "Reward per step",
    "last_return": "Return of the latest episode",
}
_RESERVED = ("phase", "episode", "clock", "reward", "last_return")
_OPTIONS = ("steps", "eval_steps", "lower_is_better", "repeatable")
_NUMBERS = (int, float, np.integer, np.floating, np.bool_)


class GymnasiumScenario(BaseScenario[Settings]):
    """The caller of a Gymnasium environment is the defender, with one node."""

    version = 1
    unit = "steps"
    steps = 10_000
    eval_steps = 2_000
    headline = ("episode_return", "mean_reward")
    curves = ("last_return", "reward")
    refills = True
    has_features = False
    asks_once_per_unit = True
    make: ClassVar[Callable[..., gymnasium.Env]]

    def new_env(self) -> gymnasium.Env:
        """Makes the user's environment with these parameters."""
        env = type(self).make(**dict(self.params))
        if not isinstance(env, gymnasium.Env):
            raise UserError(f"{self.name} must give a gymnasium.Env, not {env!r:.80}.")
        return env

    def translation(self) -> Translation:
        """How this environment's spaces look to an agent."""
        return _translation(type(self), self.params.model_dump_json())

    def roles(self) -> dict[str, Role]:
        return {DEFENDER: self.translation().role}

    def running_metric(self, means: Mapping[str, float]) -> Metrics:
        name = self.headline[0]
        series = "last_return" if name == "episode_return" else name.partition("_")[2]
        return {name: means[series]}

    def metrics(self, series: Series, totals: Mapping[str, Any]) -> Metrics:
        episodes = series["episode"].astype(int)
        # The end of the phase cuts the last episode short, so it counts only if it is the only one.
        counted = max(totals["finished"], 1)
        metrics = {
            "episode_return": np.bincount(episodes, series["reward"])[:counted].mean(),
            "episode_length": np.bincount(episodes)[:counted].mean(),
            "episodes": totals["finished"],
            "mean_reward": series["reward"].mean(),
        }
        for name, values in series.items():
            known = ~np.isnan(values)
            if name in _RESERVED or name.startswith(f"{DEFENDER}."):
                continue
            if not known.any():
                undefined = () if name == "time_s" else (f"mean_{name}", f"final_{name}")
                metrics |= dict.fromkeys(undefined, math.nan)
                continue
            owners, values = episodes[known], values[known]
            last = values[np.append(np.diff(owners) > 0, True) & (owners < counted)]
            metrics[f"mean_{name}"] = values.mean()
            metrics[f"final_{name}"] = last.mean() if last.size else math.nan
        for name in self.headline:
            if name not in metrics and totals["finished"]:
                raise unknown(f"metric in the headline of {self.name}", name, metrics)
        for name in self.curves:
            if name not in series:
                raise unknown(f"series in the curves of {self.name}", name, series)
        return dict.fromkeys(self.headline, math.nan) | metrics


@functools.cache
def _translation(kind: type[GymnasiumScenario], params: str) -> Translation:
    """Kept, since making an environment may start a simulator."""
    scenario = kind(kind.Params.model_validate_json(params))
    with exits_refused(), contextlib.closing(scenario.new_env()) as env:
        return Translation(*_spaces_of(env))


def _spaces_of(env: gymnasium.Env) -> tuple[Any, Any]:
    return getattr(env, "observation_space", None), getattr(env, "action_space", None)


class EnvSimulation:
    """The Simulation of an environment, which is made anew for each phase."""

    scenario: GymnasiumScenario
    roles: dict[str, Role]

    def __init__(self, kind: type[GymnasiumScenario], options: Options) -> None:
        if options.attributes or options.pcap or options.wrapper:
            raise UserError(
                f"{kind.name} is a Gymnasium environment, which --pcap, --gdb and ns3:: attributes "
                "cannot reach. Give its function a parameter for what you need."
            )
        self._kind = kind
        self._env: gymnasium.Env | None = None
        self._ask: Ask | None = None
        self._last_return = math.nan

    @property
    def starts_afresh(self) -> bool:
        """Any other environment may keep something between episodes, as many wrappers do."""
        return type(self._env) is Ns3AiEnv

    def reset(
        self, params: Settings, seed: int, phase: Phase, episode: int = 0, length: int | None = None
    ) -> Step:
        """Starts an episode, with a seed that follows from the run's, the phase and the episode."""
        # Small enough for any seed argument, and never 0, which some take for "pick one".
        key = 1 + stream_key(seed, phase.streams or phase.name, episode) % (2**31 - 1)
        random.seed(key)  # for environments that draw from the global generators
        np.random.seed(key)  # noqa: NPY002
        if episode == 0 or self._env is None or params != self.scenario.params:
            self.close()
            self.scenario = self._kind(params)
            self.roles, self._translation = self.scenario.roles(), self.scenario.translation()
            self._env = self.scenario.new_env()
        if episode == 0:
            self._last_return = math.nan
        observation, _ = self._unpack(self._env.reset(seed=key), "reset", "observation, info")
        self._episode_length = phase.episode_length
        self._length, self._return = length or phase.longest_episode, 0.0
        self._ask = Ask(0, self._translation.to_row(observation))
        return Step(math.nan, 0, {DEFENDER: self._ask}, {}, {}, None)

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Passes the defender's action to the environment."""
        if not (ask := self._ask) or self._env is None:
            raise UserError("No episode is running. Reset the environment first.")
        action = checked_action(DEFENDER, self.roles[DEFENDER], ask, actions[DEFENDER])
        observation, reward, terminated, truncated, info = self._unpack(
            self._env.step(self._translation.to_action(action)),
            "step",
            "observation, reward, terminated, truncated, info",
        )
        clock, earned = ask.id + 1, _number(reward)
        if earned is None or not math.isfinite(earned):
            raise UserError(f"{self._kind.name} gave the reward {reward!r} at step {ask.id}.")
        self._return += earned
        if finished := bool(terminated or truncated or clock == self._episode_length):
            self._last_return = self._return
        series = dict(_numbers_in(info)) | {"reward": earned, "last_return": self._last_return}
        seen = self._translation.to_row(observation)
        outcome = Outcome(ask.id, np.array([earned]), seen, terminal=bool(terminated))
        self._ask = None if finished or clock == self._length else Ask(clock, seen)
        asks, totals = ({DEFENDER: self._ask}, None) if self._ask else ({}, {"finished": +finished})
        time_s = series.pop("time_s", math.nan)
        return Step(time_s, clock, asks, {DEFENDER: [outcome]}, series, totals)

    def close(self) -> None:
        """Closes the environment."""
        env, self._env, self._ask = self._env, None, None
        if env is not None:
            env.close()

    def _unpack(self, result: Any, method: str, names: str) -> tuple:
        fits = isinstance(result, tuple) and len(result) == len(names.split())
        if not (fits and isinstance(result[-1], Mapping)):
            raise UserError(
                f"In {self._kind.name}, {method}() must return ({names}), with a dict as info. "
                f"It returned {result!r:.120}."
            )
        return result


def _number(value: Any) -> float | None:
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    return float(value) if isinstance(value, _NUMBERS) else None


def _numbers_in(info: Mapping, prefix: str = "") -> Iterator[tuple[str, float]]:
    for key, value in info.items():
        name = f"{prefix}{key}".replace(".", "_")
        if (number := _number(value)) is not None:
            yield f"info_{name}" if name in _RESERVED else name, number
        elif isinstance(value, Mapping) and name != "episode":  # Gymnasium's, with a wall time
            yield from _numbers_in(value, f"{name}_")


def _parameters(make: Callable[..., Any]) -> dict[str, Any]:
    """The keywords that a command line can give and a run can record, as pydantic's fields."""
    try:
        signature = inspect.signature(make, eval_str=True)
    except NameError:  # an annotation that is imported for type checkers only
        signature = inspect.signature(make)
    fields = {}
    for name, parameter in signature.parameters.items():
        default = ... if parameter.default is parameter.empty else parameter.default
        plain = default is ... or isinstance(default, _Plain | tuple | Path)
        named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if plain and named and not name.startswith("_"):
            fields[name] = (_type_of(parameter), pydantic.Field(default, validate_default=True))
    return fields


def _type_of(parameter: inspect.Parameter) -> Any:
    declared, default = parameter.annotation, parameter.default
    if declared not in (parameter.empty, Any) and not isinstance(declared, str):
        with contextlib.suppress(pydantic.PydanticUserError):
            pydantic.TypeAdapter(declared).json_schema()
            return declared | None if default is None else declared
    if type(default) is int:
        return int | float
    return next((k for k in (bool, float, tuple, Path) if isinstance(default, k)), _Plain)


def as_scenario(make: Callable[..., Any], name: str) -> type[GymnasiumScenario]:
    """The scenario for a function or a class that makes an environment.

    The attributes of `make`, such as `headline`, replace our defaults.
    """
    file = getattr(make, "__module__", "").partition(USER_MODULE)[2]
    name = file if file and name in ("make", "make_env") else name
    options = {key: getattr(make, key) for key in _OPTIONS if hasattr(make, key)}
    for key in ("headline", "curves"):
        names = getattr(make, key, getattr(GymnasiumScenario, key))
        options[key] = (names,) if isinstance(names, str) else tuple(names)
        if not names:
            raise UserError(f"The {key} of {name} must hold at least one name.")
    members = {
        "__doc__": make.__doc__,
        "name": name,
        "make": staticmethod(make),
        "simulation_class": EnvSimulation,
        "checks_seeds": not getattr(make, "deterministic", False),
        "Params": pydantic.create_model("Params", __base__=Settings, **_parameters(make)),
        "labels": _LABELS | dict(getattr(make, "labels", {})),
        "measures": dict(getattr(make, "measures", {})),
        "tasks": dict(getattr(make, "tasks", {})),
    }
    return type(name, (GymnasiumScenario,), options | members)
