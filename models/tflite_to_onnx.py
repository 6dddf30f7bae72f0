"""Converts the two hand networks from TFLite to ONNX, with pictures channels-first throughout."""

from types import ModuleType
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

CHANNELS_FIRST = [0, 3, 1, 2]
CHANNELS_LAST = [0, 2, 3, 1]


def names_of(enumeration: type) -> dict[int, str]:
    return {value: name for name, value in vars(enumeration).items() if name.isupper()}


class Converter:
    def __init__(self, flatbuffer: bytes, schema: ModuleType) -> None:
        self.schema = schema
        self.model = schema.ModelT.InitFromObj(schema.Model.GetRootAs(flatbuffer))
        self.graph = self.model.subgraphs[0]
        self.nodes: list[onnx.NodeProto] = []
        self.initialisers: list[onnx.TensorProto] = []
        self.names = {index: self.graph.tensors[index].name.decode() for index in self.graph.inputs}
        self.constants: dict[int, NDArray[Any]] = {}
        for index, tensor in enumerate(self.graph.tensors):
            if (data := self.model.buffers[tensor.buffer].data) is not None:
                kind = names_of(schema.TensorType)[tensor.type].lower()
                self.constants[index] = np.frombuffer(data.tobytes(), kind).reshape(tensor.shape)

    def shape(self, tensor: int) -> list[int]:
        return [int(side) for side in self.graph.tensors[tensor].shape]

    def onnx_shape(self, tensor: int) -> list[int]:
        shape = self.shape(tensor)
        return [shape[axis] for axis in CHANNELS_FIRST] if len(shape) == 4 else shape

    def constant(self, values: Any, kind: type = np.float32) -> str:
        self.initialisers.append(numpy_helper.from_array(np.array(values, kind), f"constant{len(self.initialisers)}"))
        return self.initialisers[-1].name

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def window(self, options: Any, source: int, kernel: list[int]) -> dict[str, list[int]]:
        """TensorFlow's SAME padding puts the odd pixel at the end."""
        strides = [options.strideH, options.strideW]
        same = options.padding == self.schema.Padding.SAME
        sides = zip(self.shape(source)[1:3], strides, kernel, strict=True)
        totals = [max(size - (side % stride or stride), 0) * same for side, stride, size in sides]
        pads = [total // 2 for total in totals] + [total - total // 2 for total in totals]
        return {"kernel_shape": kernel, "strides": strides, "pads": pads}

    def operator(self, kind: str, inputs: list[int], output: int, options: Any) -> str:
        source = self.names[inputs[0]]
        given = [self.constants[index] for index in inputs[1:] if index in self.constants]
        match kind:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                weights = given[0].transpose(CHANNELS_FIRST if kind == "CONV_2D" else [3, 0, 1, 2])
                window = self.window(options, inputs[0], list(weights.shape[2:]))
                group = self.shape(inputs[0])[3] // weights.shape[1]
                return self.node("Conv", source, self.constant(weights), self.constant(given[1]), group=group, **window)
            case "FULLY_CONNECTED":
                return self.node("Gemm", source, *map(self.constant, given), transB=1)
            case "ADD":
                return self.node("Add", source, self.names[inputs[1]])
            case "PRELU":
                return self.node("PRelu", source, self.constant(given[0].reshape(-1, 1, 1)))
            case "MAX_POOL_2D":
                kernel = [options.filterHeight, options.filterWidth]
                return self.node("MaxPool", source, **self.window(options, inputs[0], kernel))
            case "PAD":
                return self.node("Pad", source, self.constant(given[0][CHANNELS_FIRST].T.ravel(), np.int64))
            case "RESIZE_BILINEAR":
                corners = "align_corners" if options.alignCorners else "asymmetric"
                mode = "half_pixel" if options.halfPixelCenters else corners
                sizes = self.constant(self.onnx_shape(output), np.int64)
                return self.node("Resize", source, "", "", sizes, mode="linear", coordinate_transformation_mode=mode)
            case "RESHAPE":
                channels_last = self.node("Transpose", source, perm=CHANNELS_LAST)
                return self.node("Reshape", channels_last, self.constant(self.shape(output), np.int64))
            case "CONCATENATION":
                return self.node("Concat", *(self.names[index] for index in inputs), axis=options.axis)
            case "MEAN":
                return self.node("Flatten", self.node("GlobalAveragePool", source))
            case "LOGISTIC":
                return self.node("Sigmoid", source)
        raise ValueError(f"no conversion for the operator {kind}")

    def activated(self, value: str, options: Any) -> str:
        match names_of(self.schema.ActivationFunctionType)[getattr(options, "fusedActivationFunction", 0)]:
            case "NONE":
                return value
            case "RELU6":
                return self.node("Clip", value, self.constant(0), self.constant(6))
            case other:
                raise ValueError(f"no conversion for the activation {other}")

    def port(self, tensor: int) -> onnx.ValueInfoProto:
        name = self.graph.tensors[tensor].name.decode()
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, self.onnx_shape(tensor))


def convert(flatbuffer: bytes, schema: ModuleType) -> onnx.ModelProto:
    converter, kinds = Converter(flatbuffer, schema), names_of(schema.BuiltinOperator)
    for operator in converter.graph.operators:
        code = converter.model.operatorCodes[operator.opcodeIndex]
        kind, (output,) = kinds[max(code.builtinCode, code.deprecatedBuiltinCode)], operator.outputs
        if kind == "DEQUANTIZE":
            converter.constants[output] = converter.constants[operator.inputs[0]]
        else:
            value = converter.operator(kind, list(operator.inputs), output, operator.builtinOptions)
            converter.names[output] = converter.activated(value, operator.builtinOptions)
    inputs, outputs = (list(map(converter.port, ends)) for ends in (converter.graph.inputs, converter.graph.outputs))
    for tensor, port in zip(converter.graph.outputs, outputs, strict=True):
        converter.nodes.append(helper.make_node("Identity", [converter.names[tensor]], [port.name]))
    graph = helper.make_graph(converter.nodes, "network", inputs, outputs, converter.initialisers)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    onnx.checker.check_model(model, full_check=True)
    return model
