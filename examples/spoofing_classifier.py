"""A small PyTorch classifier as the spoofing detector. It learns from the checked tags.

netduel run spoofing --agent examples/spoofing_classifier.py:Classifier --out DIR
"""

from collections import deque

import numpy as np
import torch
from torch import nn

from netduel.py_agents.frame_detectors import FrameDetector, responses

BANDS = 16


class Classifier(FrameDetector):
    class Settings(FrameDetector.Settings):
        learning_rate: float = 0.003

    def __init__(self, role, settings, rng):
        super().__init__(role, settings, rng)
        inputs = role.observation_space.shape[1] * BANDS
        self.network = nn.Sequential(nn.Linear(inputs, 32), nn.ReLU(), nn.Linear(32, 1))
        self.optimiser = torch.optim.Adam(self.network.parameters(), settings.learning_rate)
        self.examples = deque(maxlen=5000)

    def features(self, observation):
        """How far each frame's magnitudes lie from the reference's, in each part of the band."""
        magnitudes = nn.functional.adaptive_avg_pool1d(
            torch.from_numpy(np.abs(responses(observation))), BANDS
        ).flatten(1)
        magnitudes /= magnitudes.mean(1, keepdim=True)
        return 10 * (magnitudes[1:] - magnitudes[0]).abs()

    @torch.no_grad()
    def act(self, ask, explore):
        return (self.network(self.features(ask.observation)).T > 0).numpy()

    def learn(self, observation, action, outcome):
        labelled = self.features(observation)[outcome.feedback["checked"]]
        self.examples.extend(zip(labelled.numpy(), outcome.feedback["authentic"], strict=True))
        batch = [self.examples[i] for i in self.rng.integers(len(self.examples), size=64)]
        inputs, labels = (torch.tensor(np.array(part)).float() for part in zip(*batch, strict=True))
        loss = nn.functional.binary_cross_entropy_with_logits(self.network(inputs)[:, 0], labels)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()

    def state_dict(self):
        return self.network.state_dict()

    def load_state_dict(self, state):
        self.network.load_state_dict(state)
