"""Our defence in routing: a node weighs what it overhears, and checks its neighbours' claims."""

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import Ask
from netduel.py_agents.agent import Agent

DROP_RATES = np.array([0.3, 0.6, 0.95])
"""The kinds of attacker that a node considers, beside an honest neighbour."""
_LOG_RATIO_LIMITS = (-4, 12)
"""Good conduct earns less credit than bad conduct earns suspicion."""
_NEAREST, _WEAKEST, _FARTHEST = 0.1, 0.93, 1.5
"""In ranges. Only the stronger frames arrive, so no neighbour seems further away than the second.
No honest neighbour is further away than the third."""
Columns = dict[str, np.ndarray]


class RobustSettings(netduel.settings.Settings):
    """The settings of our defence in routing."""

    progress_weight: float = Field(0.1, ge=0, le=100)
    """The worth of one range of progress, in the logarithm of the chance of being forwarded."""
    two_hop_weight: float = Field(0.3, ge=0, le=100)
    """The worth of the progress that the neighbour's own neighbours promise, in the unit of
    `progress_weight`."""
    prior_odds: float = Field(0.07, gt=0, le=100)
    """The odds that a stranger is each one of the kinds of attacker."""
    good_memory_s: float = Field(60, gt=0)
    """The time in which evidence for a neighbour fades by the factor e."""
    bad_memory_s: float = Field(300, gt=0)
    """The time in which evidence against a neighbour fades by the factor e."""
    tolerance: float = Field(0.3, gt=0)
    """The logarithm of the factor by which a beaconed and a measured distance may differ."""
    lie_evidence: float = Field(4, ge=0, le=100)
    """What a beacon with a false position adds to the log odds of the worst kind of attacker."""


class RobustRouting(Agent):
    """The neighbour with the best sum of its log chance of forwarding and its progress.

    With watchdogs, each node keeps for each neighbour the likelihood of some drop rates against
    that of honesty. A missed packet counts for less if the link is weak, since the watchdog then
    misses honest frames too. With a third party, the published trust stands for the chance. It
    needs no training, reads only its observations, and starts afresh in each episode.
    """

    Settings = RobustSettings
    settings: RobustSettings

    def reset(self) -> None:
        self._records: dict[tuple[float, float], np.ndarray] = {}
        """By node and neighbour: the last counts, time and beacon, and the log ratios."""

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        assert ask.mask is not None
        s, (allowed,) = self.settings, ask.mask[0].nonzero()
        rows = ask.observation[0, allowed]
        seen = {name: rows[:, index] for name, index in self.role.facts["columns"].items()}
        chance = seen["trust"]
        if "missed" in seen:
            odds = s.prior_odds * np.exp(self._weigh(seen))
            chance = 1 - odds @ DROP_RATES / (1 + odds.sum(axis=1))
        gain = s.progress_weight * seen["progress"] + s.two_hop_weight * seen["two_hop_progress"]
        return allowed[(np.log(chance + 1e-6) + gain).argmax(keepdims=True)]

    def _weigh(self, seen: Columns) -> np.ndarray:
        """Takes in what the node has overheard since it last looked. Gives the log ratios."""
        s, now = self.settings, seen["time_s"]
        keys = [*zip(seen["node"].tolist(), seen["neighbour"].tolist(), strict=True)]
        stranger = np.zeros(4 + DROP_RATES.size)
        records = np.array([self._records.get(key, stranger) for key in keys])
        (forwarded, missed, then, last_beacon_s), ratios = records[:, :4].T, records[:, 4:]

        memory_s = np.where(ratios < 0, s.good_memory_s, s.bad_memory_s)
        ratios = ratios * np.exp((then - now)[:, None] / memory_s)
        # The share of an honest relay's packets that a watchdog misses, as measured under fading.
        unheard = np.interp(seen["signal_distance"], [0.55, 0.95], [0.06, 0.25])[:, None]
        ratios += (seen["missed"] - missed)[:, None] * np.log(DROP_RATES / unheard + 1 - DROP_RATES)
        ratios += (seen["forwarded"] - forwarded)[:, None] * np.log(1 - DROP_RATES)
        ratios = ratios.clip(*_LOG_RATIO_LIMITS)

        beacon_s = now - seen["beacon_age_s"]
        ratios[:, -1] += s.lie_evidence * self._lies(seen) * (beacon_s > last_beacon_s + 0.01)
        records = np.column_stack([seen["forwarded"], seen["missed"], now, beacon_s, ratios])
        self._records.update(zip(keys, records, strict=True))
        return ratios

    def _lies(self, seen: Columns) -> np.ndarray:
        """Whether each neighbour's beaconed position contradicts the strength of its signal."""
        claimed, measured = seen["beacon_distance"], seen["signal_distance"].clip(_NEAREST)
        error = abs(np.log(measured / claimed.clip(_NEAREST, _WEAKEST)))
        return (error > self.settings.tolerance) | (claimed > _FARTHEST)
