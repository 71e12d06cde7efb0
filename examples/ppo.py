"""A policy that Stable-Baselines3 has trained (see train_ppo.py), as a netduel agent."""

from pathlib import Path

from stable_baselines3 import PPO

import netduel


class TrainedPpo(netduel.Agent):
    class Settings(netduel.Settings):
        model: Path

    def __init__(self, role, settings, rng):
        super().__init__(role, settings, rng)
        self.model = PPO.load(settings.model, device="cpu")

    def act(self, ask, explore):
        # With one node, the policy takes the single row for a batch of one.
        return self.model.predict(ask.observation, deterministic=True)[0]
