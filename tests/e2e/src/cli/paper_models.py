"""Writes stand-ins with the layouts of MANO_RIGHT.pkl, HaMeR and WiLoR into a folder, made from the built-in hand."""

import json
import pickle
import sys
import types
from pathlib import Path

import numpy as np
import onnx
import scipy.sparse
from onnx import helper, numpy_helper
from scipy.spatial import KDTree

BONE_JOINTS = [0, 5, 6, 7, 9, 10, 11, 17, 18, 19, 13, 14, 15, 1, 2, 3]
TIP_VERTICES = [744, 320, 443, 554, 671]
WRIST = [0.096, 0.006, 0.006]


def chumpy(name, **state):
    """Pickles as the chumpy class of that name would."""
    module = sys.modules.setdefault("chumpy", types.ModuleType("chumpy"))
    instance = vars(module).setdefault(name, type(name, (), {"__module__": "chumpy"}))()
    vars(instance).update(state, _dirty_vars=set())
    return instance


def mano(hand, flip):
    template = hand["template"]
    vertices, joints = np.array(template["vertices"]), np.array(template["joints"])
    # The 778 vertices furthest apart, with the tips where MANO has them; every other one merges into the nearest.
    tips = list(KDTree(vertices).query(joints[4::4] + (joints[4::4] - joints[3::4]) / 2)[1])
    kept = list(tips)
    while len(kept) < 778:
        kept.append(KDTree(vertices[kept]).query(vertices)[0].argmax())
    for at, place in enumerate(TIP_VERTICES):
        kept[at], kept[place] = kept[place], kept[at]
    faces = KDTree(vertices[kept]).query(vertices)[1][template["faces"]]
    weights, regressor = np.zeros((778, 16)), np.zeros((16, 778))
    for row, vertex in zip(weights, kept, strict=True):
        for bone, weight in template["influences"][vertex]:
            row[bone] = weight
    for row, joint in zip(regressor, joints[BONE_JOINTS], strict=True):
        near = KDTree(vertices[kept]).query(joint, 40)[1]
        row[near] = np.linalg.lstsq(np.c_[vertices[kept][near], np.ones(40)].T, [*joint, 1])[0]
    shapes = np.stack([np.array(shape["vertices"])[kept] for shape in hand["shape_basis"][:20]], axis=-1)
    taken = np.arange(shapes.size).reshape(shapes.shape)[..., :10].ravel()
    return {
        "v_template": np.asfortranarray((vertices[kept] + WRIST) * [flip, 1, 1]),
        "f": faces[[len(set(face)) == 3 for face in faces]].astype(np.uint32),
        "weights": weights,
        "J_regressor": scipy.sparse.csc_matrix(regressor),
        "posedirs": np.random.default_rng(0).normal(0, 1e-5, (778, 3, 135)),
        "shapedirs": chumpy("Select", a=chumpy("Ch", x=shapes), idxs=taken, preferred_shape=(778, 3, 10)),
        "bs_style": "lbs",
    }


def network(path, picture, width, outputs):
    """Gives the same `outputs` for any picture."""
    nodes = [helper.make_node("ReduceMean", [picture], ["mean"], keepdims=0)]
    nodes += [helper.make_node("Sub", ["mean", "mean"], ["zero"])]
    nodes += [helper.make_node("Add", ["zero", f"{name}_value"], [name]) for name in outputs]
    values = {name: np.array(value, np.float32)[None] for name, value in outputs.items()}
    graph = helper.make_graph(
        nodes,
        "stand-in",
        [helper.make_tensor_value_info(picture, onnx.TensorProto.FLOAT, [1, 3, 256, width])],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, value.shape) for name, value in values.items()],
        [numpy_helper.from_array(value, f"{name}_value") for name, value in values.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7), path)


def main(hand_file, folder):
    hand = json.loads(hand_file.read_text())
    for name, flip in (("MANO_RIGHT.pkl", 1), ("MANO_LEFT.pkl", -1)):
        (folder / name).write_bytes(pickle.dumps(mano(hand, flip), protocol=2))
    # A flat hand in the middle of the window, with its fingers up and its back to the camera.
    rotations = np.array([[[0, 0, -1], [1, 0, 0], [0, -1, 0]], *[np.eye(3)] * 15])
    rest = {"betas": np.zeros(10), "pred_cam": [5.5, -WRIST[0], 0.085]}
    network(folder / "hamer.onnx", "img", 256, {"global_orient": rotations[:1], "hand_pose": rotations[1:]} | rest)
    network(folder / "wilor.onnx", "imgs", 192, {"pose": rotations.transpose(0, 2, 1)[:, :2].ravel()} | rest)
    network(folder / "other.onnx", "pixels", 256, rest)


main(*map(Path, sys.argv[1:]))
