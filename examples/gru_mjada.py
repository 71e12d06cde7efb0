"""MJADA with a GRU and the double-DQN loss: netduel campaign examples/gru_mjada.toml --out DIR"""

import torch
from torch import nn

from netduel.py_agents.mjada import Mjada
from netduel.py_agents.networks import LastStep


class GruMjada(Mjada):
    def make_network(self, features, actions):
        """One node's network, from (batch, time, features) to (batch, actions)."""
        hidden = self.settings.hidden
        gru = LastStep(nn.GRU(features, hidden, batch_first=True))
        return nn.Sequential(gru, nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, actions))

    def loss(self, batch):
        """The online network picks the next action, and the target network values it."""
        with torch.no_grad():
            best = self.online(batch.next_observation).argmax(2, keepdim=True)
            later = self.target(batch.next_observation).gather(2, best)[..., 0]
        value = self.online(batch.observation).gather(2, batch.action[..., None])[..., 0]
        return nn.functional.mse_loss(value, batch.reward + batch.discount * later)
