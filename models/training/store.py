"""Writes a trained network as ONNX, with its large weights in a byte each."""

import copy
import io
from pathlib import Path

import numpy as np
import onnx
import torch
from layers import Layer
from onnx import helper, numpy_helper
from torch import nn

# Smaller tensors, and so every depthwise filter and output layer, keep their precision.
MIN_PACKED = 30_000


class Outputs(nn.Module):
    def __init__(self, network: nn.Module, names: tuple[str, ...]) -> None:
        super().__init__()
        self.network = network
        self.names = names

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, ...]:
        found = self.network(picture)
        return tuple(found[name] for name in self.names)


def store(network: nn.Module, outputs: tuple[str, ...], picture: torch.Tensor, path: Path) -> None:
    written = io.BytesIO()
    module = Outputs(copy.deepcopy(network).cpu(), outputs).eval()
    for name, layer in list(module.named_modules()):
        if isinstance(layer, Layer):
            module.set_submodule(name, layer.plain())
    torch.onnx.export(
        module, (picture,), written, input_names=["picture"], output_names=outputs, opset_version=17, dynamo=False
    )
    model = onnx.load_from_string(written.getvalue())
    for tensor in list(model.graph.initializer):
        if np.prod(tensor.dims) >= MIN_PACKED:
            pack(model.graph, tensor)
    onnx.save(model, path)


def pack(graph: onnx.GraphProto, tensor: onnx.TensorProto) -> None:
    """As bytes times a scale for each row and each column. ONNX Runtime multiplies them out when it loads."""
    weight, name = numpy_helper.to_array(tensor), tensor.name
    rest = tuple(range(2, weight.ndim))
    columns = np.sqrt(np.square(weight).mean((0, *rest), keepdims=True)) + 1e-12
    rows = np.abs(weight / columns).max((1, *rest), keepdims=True) / 127 + 1e-12
    parts: dict[str, np.ndarray] = {
        "codes": np.round(weight / columns / rows).astype(np.int8),
        "rows": rows,
        "columns": columns,
    }
    graph.initializer.remove(tensor)
    graph.initializer.extend(numpy_helper.from_array(values, f"{name}.{part}") for part, values in parts.items())
    graph.node.insert(0, helper.make_node("Cast", [f"{name}.codes"], [f"{name}.floats"], to=onnx.TensorProto.FLOAT))
    graph.node.insert(1, helper.make_node("Mul", [f"{name}.floats", f"{name}.rows"], [f"{name}.scaled"]))
    graph.node.insert(2, helper.make_node("Mul", [f"{name}.scaled", f"{name}.columns"], [name]))
