"""Layers in the form that they learn best and fastest in."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional


class Halving(torch.autograd.Function):
    """A fixed depthwise filter with a stride of two. PyTorch's own gradient of it is ten times slower on a CPU."""

    @staticmethod
    def forward(context: Any, features: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, before: int) -> Any:
        context.weight = weight
        # TensorFlow pads one more at the end. Zeros in front of the filter do the same without a copy.
        return functional.conv2d(features, functional.pad(weight, (1, 0, 1, 0)), bias, 2, before + 1, groups=len(bias))

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> Any:
        count, channels, rows, columns = gradients[0].shape
        spread = gradients[0].new_zeros(count, 2 * rows, 2 * columns, channels).permute(0, 3, 1, 2)
        spread[..., 1::2, 1::2] = gradients[0]
        return functional.conv2d(spread, context.weight.flip(2, 3), padding="same", groups=channels), None, None, None


class Layer(nn.Module):
    def plain(self) -> nn.Module:
        """The same in PyTorch's own layers, for storing."""
        raise NotImplementedError


class Leaky(Layer):
    """A PReLU with fixed slopes, several times faster than PyTorch's on a CPU."""

    def __init__(self, slopes: torch.Tensor) -> None:
        super().__init__()
        self.slopes = nn.Buffer(slopes)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features.addcmul(functional.relu(-features, inplace=True), (1 - self.slopes).to(features.dtype))

    def plain(self) -> nn.Module:
        plain = nn.PReLU(len(self.slopes))
        plain.load_state_dict({"weight": self.slopes.flatten()})
        return plain


class Convolution(Layer):
    stride = 1
    groups = 1
    # Before and after, along both axes.
    padding = (0, 0)

    def filters(self) -> tuple[torch.Tensor, torch.Tensor]:
        """The weight and the bias."""
        raise NotImplementedError

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        weight, bias = self.filters()
        before, after = self.padding
        if self.stride > 1 and self.groups > 1:
            return Halving.apply(features, weight.to(features.dtype), bias.to(features.dtype), before)
        if before != after:
            features = functional.pad(features, 2 * self.padding)
        return functional.conv2d(features, weight, bias, self.stride, before * (before == after), groups=self.groups)

    def plain(self) -> nn.Module:
        weight, bias = self.filters()
        plain = nn.Conv2d(weight.shape[1] * self.groups, len(weight), weight.shape[2], self.stride, groups=self.groups)
        plain.load_state_dict({"weight": weight, "bias": bias})
        return nn.Sequential(nn.ZeroPad2d(2 * self.padding), plain) if any(self.padding) else plain


class Tuned(Convolution):
    """A stock one. Batch norm is folded into it, so its filters differ in size, and each learns in units of its own.

    Depthwise filters stay as they are: on a CPU, their gradient alone costs several times the rest of a step.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, options: dict[str, list[int]], learns: bool) -> None:
        super().__init__()
        self.stride = options["strides"][0]
        self.padding = options["pads"][0], options["pads"][2]
        self.groups = len(weight) if weight.shape[1] == 1 else 1
        sizes = weight.square().mean((1, 2, 3), keepdim=True).sqrt()
        self.unit = nn.Buffer(sizes.clamp(max=3 * sizes.median().item()))
        self.weight = nn.Buffer(weight)
        self.bias = nn.Buffer(bias)
        self.learns = learns and self.groups == 1
        self.weight_change = nn.Parameter(torch.zeros_like(weight).flatten(1), self.learns)
        self.bias_change = nn.Parameter(torch.zeros_like(bias), self.learns)

    def filters(self) -> tuple[torch.Tensor, torch.Tensor]:
        if not self.learns:
            return self.weight, self.bias
        return self.weight.addcmul(self.unit, self.weight_change.view_as(self.weight)), self.bias + self.bias_change


class Dense(Convolution):
    """A new one, whose weight is a matrix, as Muon takes it."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 1, gain: float = 1.0) -> None:
        super().__init__()
        self.kernel = kernel
        self.padding = kernel // 2, kernel // 2
        self.matrix = nn.Parameter(torch.randn(outputs, kernel**2 * inputs) * gain / (kernel**2 * inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def filters(self) -> tuple[torch.Tensor, torch.Tensor]:
        return self.matrix.view(len(self.matrix), self.kernel, self.kernel, -1).permute(0, 3, 1, 2), self.bias


class Lateral(Dense):
    """From stock features, whose scales are arbitrary and so are taken from `examples`, to a decoder's."""

    def __init__(self, examples: torch.Tensor, outputs: int) -> None:
        super().__init__(examples.shape[1], outputs, gain=0.7)
        spread = examples.std((0, 2, 3))
        self.mean = nn.Buffer(examples.mean((0, 2, 3)))
        self.spread = nn.Buffer(spread + 0.1 * spread.mean())

    def filters(self) -> tuple[torch.Tensor, torch.Tensor]:
        matrix = self.matrix / self.spread
        return matrix[..., None, None], self.bias - (matrix * self.mean).sum(1)


def doubled(features: torch.Tensor) -> torch.Tensor:
    return functional.interpolate(features, scale_factor=2.0)
