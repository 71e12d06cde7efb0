"""An agent that learns: netduel run jamming --agent examples/bandit.py:Bandit --out runs/bandit"""

import numpy as np

import netduel


class Bandit(netduel.Agent):
    """Each node keeps a running mean of the reward for each observation and action."""

    def __init__(self, role, settings, rng):
        super().__init__(role, settings, rng)
        self.table = {}

    def values(self, node, seen):
        return self.table.setdefault(f"{node} {seen.tolist()}", [0.0] * self.role.action_space.n)

    def act(self, ask, explore):
        if explore and self.rng.random() < 0.05:
            return self.rng.integers(self.role.action_space.n, size=self.role.nodes)
        return [np.argmax(self.values(node, seen)) for node, seen in enumerate(ask.observation)]

    def learn(self, observation, action, outcome):
        for node, seen in enumerate(observation):
            values = self.values(node, seen)
            values[action[node]] += 0.1 * (outcome.reward[node] - values[action[node]])

    def state_dict(self):
        return self.table

    def load_state_dict(self, state):
        self.table = state
