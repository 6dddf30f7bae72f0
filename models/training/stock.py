"""One of MediaPipe's networks, as a PyTorch module that can be fine-tuned."""

from pathlib import Path

import onnx
import torch
from layers import Leaky, Tuned
from onnx import helper, numpy_helper
from torch import nn
from torch.nn import functional


def number(node: str) -> int:
    return int(node.removeprefix("node"))


class Stock(nn.Module):
    """Runs the graph as far as the nodes `taps`, and gives their values. Nodes up to `frozen` do not learn."""

    def __init__(self, path: Path, taps: list[int], frozen: int) -> None:
        super().__init__()
        graph = onnx.load(path).graph
        self.constants = {item.name: torch.tensor(numpy_helper.to_array(item)) for item in graph.initializer}
        self.nodes = [
            node for node in graph.node[: max(taps) + 1] if node.op_type not in ("Transpose", "Reshape", "Concat")
        ]
        self.all_nodes = graph.node
        self.taps = [f"node{tap}" for tap in taps]
        self.layers = nn.ModuleDict()
        for node in self.nodes:
            given = [self.constants[name] for name in node.input if name in self.constants]
            if node.op_type == "Conv":
                options = {option.name: helper.get_attribute_value(option) for option in node.attribute}
                self.layers[node.output[0]] = Tuned(given[0], given[1], options, number(node.output[0]) > frozen)
            elif node.op_type == "PRelu":
                self.layers[node.output[0]] = Leaky(given[0])

    def linear(self, node: int) -> nn.Linear:
        weight, bias = (self.constants[name] for name in self.all_nodes[node].input[1:])
        layer = nn.Linear(weight.shape[1], weight.shape[0])
        layer.load_state_dict({"weight": weight, "bias": bias})
        return layer

    def forward(self, picture: torch.Tensor) -> list[torch.Tensor]:
        values = {"input_1": picture}
        for node in self.nodes:
            source = values[node.input[0]]
            match node.op_type:
                case "Conv" | "PRelu":
                    value = self.layers[node.output[0]](source)
                case "Clip":
                    value = functional.relu6(source, inplace=True)
                case "Add":
                    value = source + values[node.input[1]]
                case "MaxPool":
                    value = functional.max_pool2d(source, 2)
                case "Pad":
                    value = functional.pad(source, (0, 0, 0, 0, 0, int(self.constants[node.input[1]][5])))
                case "Resize":
                    value = functional.interpolate(source, scale_factor=2.0, mode="bilinear")
                case other:
                    raise ValueError(f"no layer for {other}")
            values[node.output[0]] = value
        return [values[tap] for tap in self.taps]
