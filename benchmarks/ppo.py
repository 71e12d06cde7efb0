"""Our PPO beside Stable-Baselines3's, at equal settings: python benchmarks/ppo.py [TASK...]

Both have Stable-Baselines3's defaults, except as TASKS says. Each score is the mean return of the
final policy, without exploration, on the same 20 episodes.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import stable_baselines3 as sb3
import torch

import netduel
from netduel.analysis import stats
from netduel.experiments.execution import execute
from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve

SEEDS = range(1001, 1006)
# Steps, the discount and the learning rate.
TASKS = {"CartPole-v1": (30_720, 0.99, 3e-4), "Pendulum-v1": (61_440, 0.9, 1e-3)}


def make(task: str = "CartPole-v1") -> gymnasium.Env:
    """Real actions lie in [-1, 1], so that both policies start with the same deviation."""
    env = gymnasium.make(task)
    is_real = isinstance(env.action_space, gymnasium.spaces.Box)
    return gymnasium.wrappers.RescaleAction(env, np.float32(-1), np.float32(1)) if is_real else env


def score(task: str, act) -> float:
    env, total = make(task), 0.0
    for episode in range(20):
        (observation, _), ended = env.reset(seed=episode), False
        while not ended:
            observation, reward, terminated, truncated, _ = env.step(act(observation))
            total, ended = total + reward, terminated or truncated
    return total / 20


def ours(task: str, seed: int) -> float:
    steps, discount, rate = TASKS[task]
    settings = {"rollout": 2048, "standardise": False, "discount": discount, "learning_rate": rate}
    values = {"task": task} | {f"agent.{name}": value for name, value in settings.items()}
    spec = resolve(f"{__file__}:make", Request({"defender": "ppo"}, values, seed, steps, 1))
    with tempfile.TemporaryDirectory() as folder:
        agent = netduel.load_agent(execute(spec, Path(folder, "run")).folder)
    return score(task, lambda seen: agent.act(netduel.Ask(0, seen[None]), False)[0])


def theirs(task: str, seed: int) -> float:
    torch.set_num_threads(1)
    steps, discount, rate = TASKS[task]
    model = sb3.PPO("MlpPolicy", make(task), rate, gamma=discount, seed=seed).learn(steps)
    return score(task, lambda seen: model.predict(seen, deterministic=True)[0])


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        for task in sys.argv[1:] or TASKS:
            jobs = [[pool.submit(who, task, seed) for seed in SEEDS] for who in (ours, theirs)]
            first, second = (np.array([job.result() for job in own]) for own in jobs)
            shown = map(stats.estimate, (first, second, first - second))
            print("{}: ours {}, Stable-Baselines3 {}, difference {}".format(task, *shown))
            print(f"  by seed: {first.round().tolist()} and {second.round().tolist()}", flush=True)
