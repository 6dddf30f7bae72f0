import json
import struct
import subprocess
import sys
from pathlib import Path

import expected as e
import numpy as np

VALIDATE = """
const [validator, file] = process.argv.slice(1);
require(validator).validateBytes(new Uint8Array(require("fs").readFileSync(file)))
  .then(report => console.log(JSON.stringify(report.issues)));
"""
prefix = Path(sys.prefix)
validator = prefix / "gltf/node_modules/gltf-validator"
issues = json.loads(subprocess.check_output([prefix / "bin/node", "-e", VALIDATE, validator, e.export]))
assert issues["numErrors"] == issues["numWarnings"] == 0, issues

raw = e.export.read_bytes()
(length,) = struct.unpack_from("<I", raw, 12)
gltf, buffer = json.loads(raw[20 : 20 + length]), raw[28 + length :]
nodes, animation = gltf["nodes"], gltf["animations"][0]
named = {node["name"]: index for index, node in enumerate(nodes)}
parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", [])}
times = ((e.stamps_ns - e.stamps_ns[0]) / 1e9).astype(np.float32)
assert animation["name"] == e.task


def accessor(index):
    item = gltf["accessors"][index]
    view, dtype = gltf["bufferViews"][item["bufferView"]], {5121: "u1", 5126: "<f4"}[item["componentType"]]
    return np.frombuffer(buffer[view["byteOffset"] :][: view["byteLength"]], dtype).reshape(item["count"], -1)


def played(node, path, default):
    """At each frame, the last key's value."""
    for channel in animation["channels"]:
        if channel["target"] == {"node": node, "path": path}:
            sampler = animation["samplers"][channel["sampler"]]
            keys = np.searchsorted(accessor(sampler["input"])[:, 0], times, "right") - 1
            return accessor(sampler["output"])[keys.clip(0)]
    return np.tile(nodes[node].get(path, default), (len(times), 1))


def in_world(node):
    """In our world: glTF's y is our z."""
    local = e.matrices(np.hstack([played(node, "translation", [0, 0, 0]), played(node, "rotation", [0, 0, 0, 1])]))
    z_up = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
    return (in_world(parents[node]) if node in parents else z_up) @ local


for key, name in [("head", "head"), *[(side, f"{side}_wrist") for side in e.SIDES]]:
    e.same(played(named[name], "scale", [1, 1, 1])[:, 0], e.states[key] > 0)
    spans = nodes[named[name]]["extras"]["bridged"]
    e.same([any(first <= time <= last for first, last in spans) for time in times], e.states[key] == 1)
there = e.states["head"] > 0
for camera, head_from_camera in enumerate(e.head_from_camera):
    e.same(in_world(named[f"cam{camera}"])[there], e.world_from_head[there] @ head_from_camera * [1, -1, -1, 1])
for side in e.SIDES:
    there, hand = e.states[side] > 0, nodes[named[f"{side}_hand"]]
    skin, attributes = gltf["skins"][hand["skin"]], gltf["meshes"][hand["mesh"]]["primitives"][0]["attributes"]
    joints = np.stack([in_world(node)[there] for node in skin["joints"]], 1)
    e.same(joints[..., :3, 3], e.joints[side][there])
    e.same(in_world(named[f"{side}_wrist_in_head"])[there], joints[:, 0])
    bones = joints[-1] @ accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    blended = np.einsum("vk,vkij->vij", accessor(attributes["WEIGHTS_0"]), bones[accessor(attributes["JOINTS_0"])])
    skinned = e.moved(blended, accessor(attributes["POSITION"])[:, None])
    # Every joint lies just under the skin.
    assert np.linalg.norm(skinned - e.joints[side][there][-1], axis=-1).min(0).max() < 0.025
