"""The palm detector: MediaPipe's, with its boxes retrained to be the landmark network's windows."""

from pathlib import Path

import numpy as np
import torch
from layers import Lateral, doubled
from stock import Stock
from torch import nn
from torch.nn import functional

SIDE = 192
CELLS = SIDE // 8
# As `studio::examples::tile` writes it: for each hand, the share that shows, its palm, and the seven values to find.
LAYOUT = np.dtype([("picture", "u1", (3, SIDE, SIDE)), ("hands", "<f4", (3, 10))])
# A hand of which less shows need not be found, and is no false alarm either.
MIN_SHOWN = 0.2


class Palm(nn.Module):
    """For each cell: a palm's logit, then its window's middle and log side, its wrist and its middle knuckle."""

    name = "palm"
    layout = LAYOUT
    outputs = ("cells",)

    def __init__(self, stock: Path, pictures: torch.Tensor) -> None:
        super().__init__()
        self.stock = Stock(stock, [116, 117, 134, 135], frozen=39)
        with torch.no_grad():
            coarse, _, fine, _ = self.stock(pictures)
        self.laterals = nn.ModuleList([Lateral(coarse, 64), Lateral(fine, 64)])
        self.last = nn.Conv2d(64, 8, 1)
        nn.init.zeros_(self.last.weight)
        along = (torch.arange(CELLS) + 0.5) * SIDE / CELLS
        self.cells = nn.Buffer(torch.cartesian_prod(along, along).flip(1))

    def forward(self, picture: torch.Tensor) -> dict[str, torch.Tensor]:
        coarse, large_palms, fine, small_palms = self.stock(picture)
        values = self.last((doubled(self.laterals[0](coarse)) + self.laterals[1](fine)).relu()).float()
        # The stock scores are the start, since they know real palms.
        stock = torch.maximum(doubled(large_palms.amax(1, keepdim=True)), small_palms.amax(1, keepdim=True))
        logit, middle, side, wrist, knuckle = values.flatten(2).transpose(1, 2).split([1, 2, 1, 2, 2], 2)
        parts = [logit + stock.flatten(1)[..., None], self.cells + 10 * middle, side + 4]
        return {"cells": torch.cat([*parts, self.cells + 10 * wrist, self.cells + 10 * knuckle], 2)}

    def losses(self, found: dict[str, torch.Tensor], truth: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        """Those whose names begin with `_` are only shown."""
        hands, cells = truth["hands"], found["cells"]
        side = hands[..., 5].clamp(min=1)
        # Each cell belongs to the nearest palm, in units of that hand's window.
        apart = torch.cdist(hands[..., 1:3], self.cells) / (0.12 * side[..., None]).clamp(min=6.5)
        apart, nearest = apart.masked_fill(hands[..., :1] == 0, 99).min(1)
        own = hands.gather(1, nearest[..., None].expand(-1, -1, 10))
        is_palm = (apart < 1) & (own[..., 0] > MIN_SHOWN)
        is_clear = apart > 2.2
        weight = is_palm / (0.12 * own[..., 5] / 6.5).clamp(min=1).square()
        total = weight.sum().clamp(min=1)
        chance = cells[..., 0].sigmoid()
        missed = weight * (1 - chance) * functional.softplus(-cells[..., 0])
        false = is_clear * chance * functional.softplus(cells[..., 0])
        own_side = own[..., 5:6].clamp(min=1)
        points = (cells[..., [1, 2, 4, 5, 6, 7]] - own[..., [3, 4, 6, 7, 8, 9]]).abs() / own_side
        return {
            "focal": (missed.sum() + false.sum()) / total,
            "points": 10 * (points.mean(2) * weight).sum() / total,
            "side": 2 * ((cells[..., 3] - own_side[..., 0].log()).abs() * weight).sum() / total,
            "_found": (weight * (chance > 0.5)).sum() / total,
            "_false_cells": (is_clear & (chance > 0.5)).sum() / len(hands),
        }
