"""Writes a small ONNX graph with a stereo network's tensors: stand_in.py foundation|fast|ramp|other FILE

It matches blocks at half size, and gives zeros unless its input is scaled as that network wants it. `ramp` ignores the
pictures, and `other` has tensors of other names.
"""

import sys

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

DISPARITIES = 100
SIGNATURES = {
    "foundation": (["left", "right", "disp"], ["batch", 3, 448, 672], (60, 255.5)),
    "fast": (["left_image", "right_image", "disparity"], [1, 3, "height", "width"], (-0.9, 2.7)),
    "ramp": (["left", "right", "disp"], [1, 3, 448, 672], None),
    "other": (["a", "b", "depth"], [1, 3, 448, 672], None),
}
nodes, constants = [], []


def constant(value, kind=np.float32):
    constants.append(numpy_helper.from_array(np.asarray(value, kind), f"constant{len(constants)}"))
    return constants[-1].name


def op(kind, *inputs, **attributes):
    nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}"], **attributes))
    return nodes[-1].output[0]


def matched(left, right):
    left, right = (
        op("AveragePool", op("ReduceMean", picture, axes=[1]), kernel_shape=[2, 2], strides=[2, 2])
        for picture in (left, right)
    )
    moved = [op("Pad", right, constant([0, 0, 0, by, 0, 0, 0, -by], np.int64)) for by in range(DISPARITIES)]
    costs = op("Abs", op("Sub", op("Concat", *moved, axis=1), left))
    for shape, pads in (([9, 1], [4, 0, 4, 0]), ([1, 9], [0, 4, 0, 4])):
        costs = op("AveragePool", costs, kernel_shape=shape, pads=pads)
    best = op("Mul", op("Cast", op("ArgMin", costs, axis=1), to=TensorProto.FLOAT), constant(2))
    return op("Resize", best, "", constant([1, 1, 2, 2]))


def if_scaled(picture, brightest, value):
    most = op("ReduceMax", picture)
    scaled = op("And", op("Greater", most, constant(brightest[0])), op("Less", most, constant(brightest[1])))
    if brightest[0] < 0:
        scaled = op("And", scaled, op("Less", op("ReduceMin", picture), constant(-0.5)))
    return op("Where", scaled, value, constant(0))


kind, path = sys.argv[1:]
(left, right, output), shape, brightest = SIGNATURES[kind]
if brightest:
    result = if_scaled(left, brightest, matched(left, right))
else:
    result = op("Add", op("Mul", op("ReduceMean", left, axes=[1]), constant(0)), constant(np.arange(672) / 8))
nodes.append(helper.make_node("Identity", [result], [output]))
inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in (left, right)]
outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, [shape[0], 1, *shape[2:]])]
graph = helper.make_graph(nodes, kind, inputs, outputs, constants)
onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path)
