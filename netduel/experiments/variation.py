"""Parameters that each training episode draws anew."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from netduel.experiments.validation import validate
from netduel.interface import Phase, UserError
from netduel.ns3_scenarios.runtime.scenario import BaseScenario
from netduel.ns3_scenarios.runtime.simulation import stream_key
from netduel.settings import Settings

MOST_CHECKED = 200
"""Combinations of values that are checked before a run. Any other is checked when it is drawn."""

_NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}")


def parse(name: str, written: Any) -> list[Any] | dict[str, Any]:
    """A list of values as it is, or the ends of a range that is written `LOW..HIGH`."""
    if isinstance(written, (list, tuple)) and written:
        return [*written]
    if not (isinstance(written, str) and (ends := _RANGE.fullmatch(written))):
        raise UserError(
            f"To vary '{name}', give a list such as [1, 2] or a range such as 20..60, "
            f"not {written!r:.60}."
        )
    low, high = map(float, ends.groups())
    if not low < high:
        raise UserError(f"The range of '{name}' must rise, unlike {written}.")
    return {"low": low, "high": high}


def draw(phase: Phase, seed: int, episode: int) -> dict[str, Any]:
    """One episode's values of the varied parameters.

    Each parameter has a stream of its own, and a range of whole numbers includes both ends.
    """
    drawn = {}
    for name, among in phase.vary.items():
        rng = np.random.default_rng(
            stream_key(seed, "vary", phase.streams or phase.name, episode, name)
        )
        if isinstance(among, list):
            drawn[name] = among[rng.integers(len(among))]
        elif isinstance(among["low"], int):
            drawn[name] = int(rng.integers(among["low"], among["high"], endpoint=True))
        else:
            drawn[name] = float(rng.uniform(among["low"], among["high"]))
    return drawn


def corners(vary: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Combinations of the listed values and of the ranges' ends, in which each of them occurs."""
    values = [among if isinstance(among, list) else [*among.values()] for among in vary.values()]
    diagonal = (
        [own[n % len(own)] for own in values] for n in range(max(map(len, values), default=0))
    )
    for chosen in itertools.chain(
        diagonal, itertools.islice(itertools.product(*values), MOST_CHECKED)
    ):
        yield dict(zip(vary, chosen, strict=True))


def params_in(kind: type[BaseScenario], values: Mapping[str, Any], phase: Phase) -> Settings:
    """The parameters of an episode with drawn values.

    A phase's own settings may follow from the parameters, so the scenario makes them anew.
    """
    phases = kind(validate(kind.Params, values, "parameter")).phases(phase.length, 1)
    settings = next((own.settings for own in phases if own.name == phase.name), phase.settings)
    return validate(kind.Params, {**values, **settings}, "parameter")
