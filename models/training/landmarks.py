"""The landmark network: MediaPipe's backbone under a new decoder, for right hands only."""

from pathlib import Path

import numpy as np
import torch
from layers import Dense, Lateral, doubled
from stock import Stock
from torch import nn
from torch.nn import functional

SIDE = 160
JOINTS = 21
CELLS = SIDE // 8
MASK_SIDE = SIDE // 2
# As `studio::examples::crop` writes it.
LAYOUT = np.dtype(
    [
        ("picture", "u1", (3, SIDE, SIDE)),
        ("left", "<f4"),
        ("right", "<f4"),
        ("joints", "<f4", (JOINTS, 4)),
        ("forearm", "<f4", 3),
        ("mask", "u1", (2, MASK_SIDE, MASK_SIDE)),
    ]
)


class Residual(nn.Sequential):
    def __init__(self, channels: int, inner: int, kernel: int) -> None:
        super().__init__(Dense(channels, inner, 3, 1.2), nn.ReLU(inplace=True), Dense(inner, channels, kernel, 0.3))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + super().forward(features)


class Landmarks(nn.Module):
    """Each joint is the mean of a heatmap (integral regression), corrected from the features under all the joints."""

    name = "landmarks"
    layout = LAYOUT
    outputs = ("joints", "sides", "forearm", "mask")

    def __init__(self, stock: Path, pictures: torch.Tensor) -> None:
        super().__init__()
        self.stock = Stock(stock, [15, 26, 60, 83, 87], frozen=15)
        with torch.no_grad():
            fourth, eighth, sixteenth, coarsest, last = self.stock(pictures)
        self.laterals = nn.ModuleList(
            [Lateral(coarsest, 96), Lateral(sixteenth, 96), Lateral(eighth, 64), Lateral(fourth, 16)]
        )
        self.context = Lateral(last.mean((2, 3), keepdim=True), 96)
        self.coarse = nn.Sequential(Residual(96, 96, 3), Dense(96, 64))
        self.middle = nn.Sequential(Residual(64, 64, 1), Residual(64, 64, 1), Dense(64, 96), nn.ReLU(inplace=True))
        self.heat = Dense(96, JOINTS, gain=0.3)
        self.to_fine = Dense(96, 16)
        self.fine = nn.Sequential(
            nn.ReLU(), Dense(16, 32, 3), nn.ReLU(inplace=True), Dense(32, 3 * 4), nn.PixelShuffle(2)
        )
        self.under_joint = nn.Parameter(torch.zeros(JOINTS, 96, 6))
        self.summary = nn.Linear(96, 16)
        self.whole = nn.Sequential(nn.Linear(JOINTS * 19 + 96, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU())
        self.last = nn.Linear(256, JOINTS * 6 + 5)
        nn.init.zeros_(self.last.weight)
        # What the stock network knows of real hands: whether there is one, and of which side.
        self.presence = self.stock.linear(92).requires_grad_(False)
        self.rightness = self.stock.linear(90).requires_grad_(False)
        self.stock_shares = nn.Parameter(torch.tensor([[0.3, 0.3], [-0.3, 0.3]]))
        along = (torch.arange(CELLS) + 0.5) * SIDE / CELLS
        self.cells = nn.Buffer(torch.cartesian_prod(along, along).flip(1))

    def forward(self, picture: torch.Tensor) -> dict[str, torch.Tensor]:
        """`joints` are x, y and depth, the logs of the sigmas across and in depth, and the logit that it shows."""
        fourth, eighth, sixteenth, coarsest, last = self.stock(picture)
        pooled = last.mean((2, 3), keepdim=True)
        context = self.context(pooled)
        coarse = self.coarse(doubled(self.laterals[0](coarsest) + context) + self.laterals[1](sixteenth))
        middle = self.middle(doubled(coarse) + self.laterals[2](eighth))
        mask = self.fine(doubled(self.to_fine(middle)) + self.laterals[3](fourth))
        logits = self.heat(middle).flatten(2)
        with torch.autocast(picture.device.type, enabled=False):
            log_heat = logits.float().log_softmax(2)
            heat = log_heat.exp()
            place = heat @ self.cells
            entropy = -(heat * log_heat).sum(2, keepdim=True)
            under = heat @ middle.flatten(2).transpose(1, 2).float()
            summary = torch.cat([self.summary(under), (place - SIDE / 2) / 30, entropy - 3], 2)
            whole = self.last(self.whole(torch.cat([summary.flatten(1), context.flatten(1).float()], 1)))
            joints = whole[:, 5:].view(-1, JOINTS, 6) + (under.transpose(0, 1) @ self.under_joint).transpose(0, 1)
            pooled = pooled.flatten(1).float()
            stock = torch.cat([self.presence(pooled), self.rightness(pooled)], 1)
            return {
                "joints": torch.cat([place + 2 * joints[..., :2], 10 * joints[..., 2:3], joints[..., 3:] + 1.5], 2),
                "sides": whole[:, :2] + stock @ self.stock_shares,
                "forearm": whole[:, 2:5],
                "mask": mask,
                "log_heat": log_heat,
            }

    def losses(self, found: dict[str, torch.Tensor], truth: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        """Those whose names begin with `_` are only shown."""

        def of_hands(values: torch.Tensor) -> torch.Tensor:
            return (values.flatten(1).mean(1) * truth["right"]).sum() / truth["right"].sum().clamp(min=1)

        joints, true = found["joints"], truth["joints"]
        across = ((joints[..., :2] - true[..., :2]).square().sum(2) + 0.1).sqrt()
        deep = (joints[..., 2] - true[..., 2]).abs()
        log_sigmas = joints[..., 3:5].clamp(-1, 4)
        true_heat = (-torch.cdist(true[..., :2], self.cells).square() / (2 * 4.5**2)).softmax(2)
        shares = truth["mask"].float() / 255
        shares = torch.cat([1 - shares.sum(1, keepdim=True), shares], 1)
        sides = torch.stack([truth["left"], truth["right"]], 1)
        return {
            # Laplace distributions, in the plane and along the line of sight.
            "across": of_hands(across / log_sigmas[..., 0].exp() + 2 * log_sigmas[..., 0]),
            "depth": 0.6 * of_hands(deep / log_sigmas[..., 1].exp() + log_sigmas[..., 1]),
            "heat": 0.6 * of_hands(-(true_heat * found["log_heat"]).sum(2)),
            "shows": 0.6
            * of_hands(functional.binary_cross_entropy_with_logits(joints[..., 5], true[..., 3], reduction="none")),
            "forearm": 1.5 * of_hands((found["forearm"] - truth["forearm"]).abs()),
            "mask": 6 * of_hands(functional.cross_entropy(found["mask"].float(), shares, reduction="none")),
            "sides": 2 * functional.binary_cross_entropy_with_logits(found["sides"], sides, weight=1.5 - 0.5 * sides),
            "_px": of_hands(across),
            "_shown_px": (across * true[..., 3]).sum() / true[..., 3].sum(),
            "_depth_px": of_hands(deep),
        }
