"""Our defence against jamming: keyed hopping that follows a forecast for as long as that pays."""

import numpy as np
from pydantic import Field

import netduel.settings
from netduel.interface import Ask
from netduel.py_agents.agent import Agent
from netduel.py_agents.jam_forecast import JamForecast


class RobustSettings(netduel.settings.Settings):
    """The settings of our defence against jamming."""

    rate: float = Field(0.03, gt=0, le=1)
    """How strongly one ACK more or less shifts the odds of following the forecast."""
    least_share: float = Field(0.01, gt=0, lt=0.5)
    """The least probability of following the forecast, and of not following it."""
    margin: float = Field(0.15, ge=0, le=1)
    """Channels whose forecasts are this close to the best count as equal, and the key decides."""
    memory: float = Field(0.9, gt=0, le=1)
    """The factor by which a cell of the forecast's tables fades whenever it is heard again."""
    score_memory: float = Field(0.95, gt=0, le=1)
    """The factor by which a table's record of predictions fades in each slot."""


class RobustHopping(Agent):
    """In each slot the key deals the channels into one group for each user, so none collide.

    A user takes either its group's first channel, which is keyed hopping, or the channel of its
    group that its own forecast prefers. Exponential weights on its own ACKs choose between the two.
    `self.rng` stands for the stream that each user derives from the key. It needs no training, and
    starts afresh in each episode.
    """

    Settings = RobustSettings
    settings: RobustSettings
    given = ("key",)
    learns_online = True

    def reset(self) -> None:
        s, free = self.settings, self.role.facts["parts"]["free"]
        self._users, self._channels = np.arange(self.role.nodes), free.stop - free.start
        self._forecast = JamForecast(self.role.nodes, self._channels, s.memory, s.score_memory)
        self._log_odds = np.zeros(self.role.nodes)
        self._traffic = np.zeros((2, self.role.nodes, self._channels), int)
        """Where each user believes that some user sent, in the last slot and the one before."""
        self._last: tuple[np.ndarray, ...] | None = None

    def act(self, ask: Ask, explore: bool) -> np.ndarray:
        users, parts = self._users, self.role.facts["parts"]
        action, free, ack = (
            ask.observation[:, parts[name]] > 0 for name in ("action", "free", "ack")
        )
        used = action[:, 1:]
        if self._last:
            self._take_in(used, free, ack[:, 0])
        chances = self._forecast.predict(used + 2 * self._traffic[0] + 4 * self._traffic[1])

        # All that comes from the key: the groups, and a secret coin for each user.
        groups, coins = self._deal(), self.rng.random(users.size)
        # Each user works out what every user would choose if all shared its beliefs.
        offered = np.pad(chances, ((0, 0), (0, 1)), constant_values=-np.inf)[:, groups]
        is_good = offered >= offered.max(axis=2, keepdims=True) - self.settings.margin
        preferred = groups[users, is_good.argmax(axis=2)]
        trust = 1 / (1 + np.exp(-self._log_odds))
        expected = np.where(coins < trust[:, None], preferred, groups[:, 0])
        self._traffic[1] = self._traffic[0]
        self._traffic[0] = (expected[..., None] == np.arange(self._channels)).any(axis=1)

        self._last = chances, preferred[users, users], groups[:, 0], trust
        return (expected[users, users] + 1) % (self._channels + 1)

    def _deal(self) -> np.ndarray:
        """A row of channels for each user. The number of channels fills a short row up."""
        users, channels = self._users.size, self._channels
        deck = np.pad(
            self.rng.permutation(channels), (0, -channels % users), constant_values=channels
        )
        return deck.reshape(-1, users).T[self.rng.permutation(users)]

    def _take_in(self, used: np.ndarray, free: np.ndarray, ack: np.ndarray) -> None:
        assert self._last
        s, users, sensing = self.settings, self._users, self.role.facts["sensing"]
        chances, preferred, keyed, trust = self._last
        heard = used if sensing == "one" else np.ones_like(used)
        self._forecast.update(free | (used & ack[:, None]), heard)

        # What following gained over keyed hopping. The guess must not depend on the user's choice.
        # The ACK then corrects it, so that the estimate has no bias however wrong the guess is.
        guess = np.pad(free if sensing == "quiet" else chances, ((0, 0), (0, 1))).astype(float)
        played = used.argmax(axis=1)
        weight = np.where(played == preferred, 1 / trust, -1 / (1 - trust))
        gain = guess[users, preferred] - guess[users, keyed] + weight * (ack - guess[users, played])
        limit = np.log(1 / s.least_share - 1)
        self._log_odds = np.clip(
            self._log_odds + s.rate * gain * (preferred != keyed), -limit, limit
        )
