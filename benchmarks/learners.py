"""The learners' updates per second beside Stable-Baselines3's, and the cost of a default run."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import gymnasium
import numpy as np
import stable_baselines3 as sb3
import threadpoolctl
import torch
from gymnasium import spaces

from netduel.interface import Ask, Outcome, Role
from netduel.py_agents.ddpg import Ddpg
from netduel.py_agents.dqn import Dqn
from netduel.py_agents.mjada import Mjada

UPDATES, REPEATS, FILLED = 100, 5, 300


class Noise(gymnasium.Env):
    def __init__(self, role: Role) -> None:
        self.observation_space, self.action_space = role.observation_space, role.action_space

    def reset(self, **_):
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 1.0, False, False, {}


def ours(algorithm, role: Role) -> Callable[[], None]:
    rng = np.random.default_rng(0)
    agent = algorithm(role, algorithm.Settings(warm_up=10**6), rng)
    agent.reset()
    seen = rng.random((FILLED + 1, role.nodes, *role.observation_space.shape), np.float32)
    for t in range(FILLED):
        action = agent.act(Ask(t, seen[t]), True)
        agent.learn(seen[t], action, Outcome(t, rng.random(role.nodes), seen[t + 1]))

    def update() -> None:
        for _ in range(UPDATES):
            agent.update()

    return update


def theirs(algorithm, role: Role, hidden: int) -> Callable[[], None]:
    layers = {"net_arch": [hidden, hidden]}
    options = {"learning_starts": 10**6, "buffer_size": 2000, "policy_kwargs": layers}
    model = algorithm("MlpPolicy", Noise(role), **options).learn(FILLED)
    return lambda: model.train(gradient_steps=UPDATES, batch_size=32)


def compare(name: str, first: Callable[[], None], second: Callable[[], None]) -> None:
    def rate(update: Callable[[], None]) -> float:
        before = time.process_time()
        update()
        return UPDATES / (time.process_time() - before)

    pairs = [(rate(first), rate(second)) for _ in range(REPEATS)]
    fast, slow = map(statistics.median, zip(*pairs, strict=True))
    print(f"{name}: {fast:,.0f} against {slow:,.0f} updates/s, {fast / slow:.1f} times")


def default_run(users: int, channels: int) -> None:
    with tempfile.TemporaryDirectory() as out:
        words = ["--agent=mjada", f"--set=users={users}", f"--set=channels={channels}"]
        command = [sys.executable, "-m", "netduel", "run", "jamming", *words, f"--out={out}/run"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(f"A default mjada run, {users} users: {usage.ru_utime + usage.ru_stime:.0f} CPU-seconds")


if __name__ == "__main__":
    torch.set_num_threads(1)
    threadpoolctl.threadpool_limits(1)
    hopping = Role(1, spaces.Box(0, 1, (14,)), spaces.Discrete(7))
    steering = Role(1, spaces.Box(0, 1, (30,)), spaces.Box(-1, 1, (1,)))
    compare("DQN, SB3", ours(Dqn, hopping), theirs(sb3.DQN, hopping, 32))
    compare("DDPG, SB3", ours(Ddpg, steering), theirs(sb3.DDPG, steering, 64))
    seen, choice = spaces.Box(0, 1, (42,)), spaces.Discrete(21)  # 20 channels
    apart = [ours(Mjada, Role(1, seen, choice)) for _ in range(10)]
    together = ours(Mjada, Role(10, seen, choice))
    compare("MJADA's ten users, one by one", together, lambda: [update() for update in apart])
    default_run(2, 6)
    default_run(10, 20)
