"""A fixed test of a scenario, on which any two defenders can be compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from netduel.interface import UserError


@dataclass(frozen=True, kw_only=True)
class Task:
    """One task of `netduel bench`. Raise `version` whenever you change anything else."""

    version: int
    asks: str
    """The question that it answers, in a sentence."""
    metric: str
    """The score, such as `success_rate`, or `train.success_rate` for the training phase's."""
    floor: str
    """A naive agent, whose score is the position 0."""
    ceiling: str | float
    """An oracle or the game's value, whose score is the position 1."""
    steps: int
    eval_steps: int
    seeds: int = 10
    params: Mapping[str, Any] = field(default_factory=dict)
    attacker: str | None = None
    """The attacker in training and evaluation. With a pool, a scripted one to train against."""
    unseen: Sequence[Mapping[str, Any]] = ()
    """Changes to the parameters, under which the trained agent is scored. The score is the mean."""
    pool: Sequence[str] = ()
    """Attackers, of which one or more learn. The score is then the worst case of a duel."""
    attack_steps: int | None = None
    """How long each attacker of the pool learns, if not for `steps`."""
    attack_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Settings for attackers of the pool, by the attacker's name."""
    published_in: str | None = None
    """The campaign of the scenario's published study that has these settings, or `duel`."""

    def __post_init__(self) -> None:
        if self.pool and (self.unseen or not self.attacker):
            raise UserError(
                "A task with a pool needs an attacker, and cannot have unseen settings."
            )
