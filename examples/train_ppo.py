"""Trains Stable-Baselines3's PPO on the jamming scenario: python examples/train_ppo.py [STEPS]"""

import sys
from pathlib import Path

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

import netduel  # noqa: F401  (registers netduel/jamming)

if __name__ == "__main__":
    torch.set_num_threads(1)
    envs = make_vec_env(
        lambda: gymnasium.make("netduel/jamming", steps=1000),
        2,
        seed=1,
        vec_env_cls=SubprocVecEnv,
        vec_env_kwargs={"start_method": "fork"},
    )
    model = PPO("MlpPolicy", envs, n_steps=256, learning_rate=3e-3, gamma=0.5, seed=1, verbose=1)
    model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 15_000, log_interval=10)
    model.save(Path(__file__).with_name("ppo.zip"))
    envs.close()
