from pathlib import Path

import numpy as np
from helper import STRIDE

import netduel


class Mine(netduel.Agent):
    class Settings(netduel.Settings):
        channels: Path

    def act(self, ask, explore):
        first = np.loadtxt(self.settings.channels, int)
        return (first + STRIDE * ask.id + self.rng.integers(2)) % 6 + 1
