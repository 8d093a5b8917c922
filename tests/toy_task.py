"""A synthetic task for the training loop: tell how bright a noisy picture is."""

import numpy as np
import torch

from handspell.training.loop import Task


class Greys:
    signers = tuple(f"s{number % 8}" for number in range(64))
    recordings = range(64)
    signs = ((),) * 64

    def batch(self, indices, rng):
        levels = (indices / 64).astype(np.float32)
        noise = (rng or np.random.default_rng(0)).normal(0, 0.1, (len(indices), 3, 8, 8)).astype(np.float32)
        return {"pixels": levels[:, None, None, None] + noise, "levels": levels}


class Brightness(Task):
    name = "brightness"

    def __init__(self):
        super().__init__()
        layers = [torch.nn.Conv2d(3, 8, 3), torch.nn.BatchNorm2d(8), torch.nn.Dropout(0.1), torch.nn.Conv2d(8, 1, 3)]
        self.layers = torch.nn.Sequential(*layers)

    def forward(self, batch, epoch):
        guesses = self.layers(self.tensor(batch["pixels"])).mean(dim=(1, 2, 3))
        processes = torch.distributed.get_world_size() if torch.distributed.is_initialized() else 1
        return {"loss": ((guesses - self.tensor(batch["levels"])) ** 2).mean(), "processes": torch.tensor(processes)}
