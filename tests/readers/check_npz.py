import json

import expected as e
import numpy as np
from scipy.spatial.transform import Rotation

data = np.load(e.export, allow_pickle=False)
about = json.loads(str(data["about"]))
assert (str(data["task"]), str(data["hand_model"])) == (e.task, e.manifest["hand"]["model"])
assert data["joint_names"][8] == "index_tip" and "metres" in about["conventions"][0]
assert data["stamp_ns"].tolist() == e.stamps_ns.tolist() and data["frame"].tolist() == list(e.frames)
e.check_arrays(lambda name: data[name])
for side in e.SIDES:
    assert np.isnan(data[f"hand_{side}_world"][e.states[side] == 0]).all()


def posed(root, fingers):
    """The right hand's joints about its wrist, from rotation vectors in MANO's order."""
    turns = dict(zip(about["bone_joints"], np.concatenate([root[:, None], fingers], 1).swapaxes(0, 1), strict=True))
    rest, places, rotations = data["rest_joints"], [np.zeros_like(root)], [Rotation.from_rotvec(root)]
    for joint, parent in list(enumerate(about["joint_parents"]))[1:]:
        places.append(places[parent] + rotations[parent].apply(rest[joint] - rest[parent]))
        rotations.append(rotations[parent] * Rotation.from_rotvec(turns.get(joint, np.zeros(3))))
    return np.stack(places, 1), rotations


there = e.states["right"] > 0
wrist = data["wrist_right_world"][there]
places, rotations = posed(Rotation.from_quat(wrist[:, 3:]).as_rotvec(), data["hand_right_fingers"][there])
e.same(places + wrist[:, None, :3], e.joints["right"][there])
for joint, rotation in enumerate(rotations):
    e.same(Rotation.from_quat(data["hand_right_world_rotation"][there, joint]).as_matrix(), rotation.as_matrix())

mano_keys = {"trans", "root_orient", "pose_body", "betas", "is_right", "cam_R", "cam_t", "intrins"}
assert mano_keys & set(data) == (mano_keys if data["hand_model"] == "MANO" else set())
if data["hand_model"] == "MANO":
    for track, side in enumerate(e.SIDES):
        there = e.states[side] > 0
        places, _ = posed(data["root_orient"][track, there], data["pose_body"][track, there])
        places += data["trans"][track, there, None] + data["rest_wrist_in_model"]
        places[..., 0] *= 2 * data["is_right"][track, there, None] - 1
        e.same(places, e.joints[side][there])
        camera_from_world = np.linalg.inv(e.world_from_head[there] @ e.head_from_camera[0])
        e.same(data["cam_R"][track, there], camera_from_world[:, :3, :3])
        e.same(data["cam_t"][track, there], camera_from_world[:, :3, 3])
        e.same(data["betas"][track], e.manifest["hand"]["shape"])
