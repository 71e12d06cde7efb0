"""A defender that imitates the decisions in a data set, by behaviour cloning.

netduel dataset runs/dqn --transitions --out data
netduel run jamming --agent examples/clone_policy.py:Clone --steps 0 --out runs/clone \
    --set agent.transitions=data/all/transitions-defender.parquet
"""

from pathlib import Path

import numpy as np
import pandas as pd
import torch

import netduel


class Clone(netduel.Agent):
    class Settings(netduel.Settings):
        transitions: Path
        """A data set's file of transitions, with discrete actions."""
        updates: int = 300
        """The number of gradient steps, each on all of a node's rows."""

    def __init__(self, role, settings, rng):
        super().__init__(role, settings, rng)
        rows = pd.read_parquet(settings.transitions, columns=["node", "observation", "action"])
        # Each node has learned to keep out of the others' way, so each gets its own network.
        self.networks = [self.imitate(rows[rows.node == node]) for node in range(role.nodes)]

    def imitate(self, rows):
        observations = torch.tensor(np.stack(rows.observation), dtype=torch.float32)
        actions = torch.tensor(rows.action.to_numpy())
        network = torch.nn.Sequential(
            torch.nn.Linear(observations.shape[1], 64),
            torch.nn.ReLU(),
            torch.nn.Linear(64, int(self.role.action_space.n)),
        )
        optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
        for _ in range(self.settings.updates):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(network(observations), actions).backward()
            optimiser.step()
        return network

    def act(self, ask, explore):
        seen = torch.tensor(ask.observation, dtype=torch.float32)
        return [int(network(seen[node]).argmax()) for node, network in enumerate(self.networks)]
