"""Batches of the examples that the `studio` program draws."""

import subprocess
from pathlib import Path

import numpy as np
import skimage
import torch

# Of scikit-image's photographs, those that are CC0 or in the public domain and show no hands.
PHOTOGRAPHS = ["astronaut.png", "brick.png", "chelsea.png", "coffee.png", "grass.png", "gravel.png", "rocket.jpg"]
PHOTOGRAPHS += ["clock_motion.png", "coins.png", "ihc.png", "text.png"]
# Drawing costs nearly as much as learning, so each example is used about three times, far apart.
USES = 3
KEPT = 12_000


class Examples:
    def __init__(self, studio: Path, network: str, layout: np.dtype[np.void], seed: int) -> None:
        photographs = [Path(skimage.__file__).parent / "data" / name for name in PHOTOGRAPHS]
        self.command: list[Path | str] = [studio, network, *photographs]
        self.studio = subprocess.Popen([*self.command, f"--seed={seed}"], stdout=subprocess.PIPE)
        self.kept = np.zeros(KEPT, layout)
        self.drawn = 0
        self.random = np.random.default_rng(seed)

    def add_impostors(self, seed: int) -> None:
        self.studio.kill()
        self.studio = subprocess.Popen([*self.command, f"--seed={seed}", "--impostors"], stdout=subprocess.PIPE)

    def fresh(self, count: int) -> np.ndarray:
        assert self.studio.stdout
        return np.frombuffer(self.studio.stdout.read(count * self.kept.itemsize), self.kept.dtype, count)

    def batch(self, count: int) -> dict[str, torch.Tensor]:
        # Until there is a stock to draw from, all are new.
        fresh = self.fresh(count if self.drawn < KEPT // 4 else count // USES)
        self.kept[np.arange(self.drawn, self.drawn + len(fresh)) % KEPT] = fresh
        self.drawn += len(fresh)
        old = self.kept[self.random.integers(min(self.drawn, KEPT), size=count - len(fresh))]
        return tensors(np.concatenate([fresh, old]))


def tensors(examples: np.ndarray) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(examples[name].copy()) for name in examples.dtype.names or ()}


def recoloured(codes: torch.Tensor) -> torch.Tensor:
    """Pictures from 0 to 1, each with its own gain, saturation and black level, so that no use is like the last."""
    count = len(codes)
    grey = (torch.rand(count, 1, 1) * 0.7 - 0.3) * (torch.tensor([0.3, 0.55, 0.15]) - torch.eye(3))
    mix = (torch.eye(3) + grey) * (0.04 * torch.randn(count, 3, 1) + 0.12 * torch.randn(count, 1, 1)).exp() / 255
    black = 0.02 * torch.randn(count, 1, 1)
    mixed = torch.baddbmm(black.to(codes.device), mix.to(codes.device), codes.flatten(2).float())
    return mixed.clamp_(0, 1).view(codes.shape)
