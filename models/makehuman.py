"""Cuts the right hand from MakeHuman's body and lays it flat, in the frame that `shared::hand` describes."""

import gzip
import json
import zipfile
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Floats = NDArray[np.float64]

METRES_PER_UNIT = 0.1
FOREARM_KEPT_M = 0.016
# The joint that each bone turns about, in MANO's order. A finger bone ends at the next joint.
BONE_JOINTS = [0, 5, 6, 7, 9, 10, 11, 17, 18, 19, 13, 14, 15, 1, 2, 3]
ADULT = [
    f"macrodetails/{people}-{sex}-young" for people in ("african", "asian", "caucasian") for sex in ("female", "male")
]


@dataclass
class Hand:
    vertices: Floats
    joints: Floats


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


class MakeHuman:
    def __init__(self, folder: zipfile.Path) -> None:
        self.folder = folder
        rows = [line.split() for line in (folder / "3dobjs/base.obj").read_text().splitlines() if line]
        base = np.array([row[1:] for row in rows if row[0] == "v"], float) * METRES_PER_UNIT
        self.adult = base + np.mean([self.morph(name, len(base)) for name in ADULT], axis=0)

        groups = json.loads((folder / "mesh_metadata/basemesh_vertex_groups.json").read_text())
        cubes = ["joint-r-hand"] + [f"joint-r-finger-{digit}-{joint}" for digit in range(1, 6) for joint in range(1, 5)]
        self.cubes = [range(groups[cube][0][0], groups[cube][0][1] + 1) for cube in cubes]

        quads = np.array([[int(corner.split("/")[0]) - 1 for corner in row[1:]] for row in rows if row[0] == "f"])
        wrist, knuckle = self.joints()[[0, 9]]
        from_wrist = self.adult - wrist
        in_hand = (from_wrist @ unit(knuckle - wrist) > -FOREARM_KEPT_M) & (np.linalg.norm(from_wrist, axis=1) < 0.22)
        in_hand[groups["body"][0][1] + 1 :] = False
        self.kept, corners = np.unique(quads[in_hand[quads].all(axis=1)], return_inverse=True)
        self.faces = closed(corners.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
        self.cap_faces = len(self.faces) - corners.size // 2
        self.weights = self.skin_weights()

    def morph(self, name: str, count: int) -> Floats:
        rows = np.loadtxt(gzip.decompress((self.folder / f"targets/{name}.target.gz").read_bytes()).splitlines())
        steps = np.zeros((count, 3))
        steps[rows[:, 0].astype(int)] = rows[:, 1:] * METRES_PER_UNIT
        return steps

    def joints(self) -> Floats:
        return np.array([self.adult[cube].mean(axis=0) for cube in self.cubes])

    def skin_weights(self) -> Floats:
        """The forearm and the metacarpals, which MANO's tree lacks, go with the palm."""
        by_bone = json.loads((self.folder / "rigs/standard/weights.default.json").read_text())["weights"]
        bones = {f"finger{(joint + 3) // 4}-{(joint - 1) % 4 + 1}.R": bone for bone, joint in enumerate(BONE_JOINTS)}
        weights = np.zeros((len(self.adult), len(BONE_JOINTS)))
        for name, entries in by_bone.items():
            for vertex, weight in entries:
                weights[vertex, bones.get(name, 0)] += weight
        weights = weights[self.kept]
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def hand(self) -> Hand:
        joints = self.joints()
        x = unit(joints[0] - joints[9])
        y = unit(np.cross(joints[5] - joints[17], x))
        axes = np.stack([x, y, np.cross(x, y)], axis=1)
        vertices = (self.adult[self.kept] - joints[0]) @ axes
        rim = np.unique(self.faces[len(self.faces) - self.cap_faces :])
        vertices[rim, 0] = vertices[rim, 0].max()
        return straightened(Hand(vertices, (joints - joints[0]) @ axes), self.weights)


def closed(faces: NDArray[np.int64]) -> NDArray[np.int64]:
    """With a fan of faces over the cut through the forearm."""
    edges = {(int(a), int(b)) for face in faces for a, b in zip(face, np.roll(face, -1), strict=True)}
    rim = sorted((b, a) for a, b in edges if (b, a) not in edges)
    hub = rim[0][0]
    return np.vstack([faces, [(hub, a, b) for a, b in rim if hub not in (a, b)]])


def straightened(hand: Hand, weights: Floats) -> Hand:
    """MakeHuman's hand rests with its fingers curled and spread."""
    vertices, joints = weights[:, [0]] * hand.vertices, hand.joints.copy()
    for bone, joint in list(enumerate(BONE_JOINTS))[1:]:
        along = hand.joints[joint + 1] - hand.joints[joint]
        if joint % 4 == 1:
            turn = Rotation.identity()
            aim = along if joint == 1 else np.array([-1, 0, 0.25 * joints[joint, 2] / -joints[joint, 0]])
        turn = Rotation.align_vectors(unit(aim), unit(turn.apply(along)))[0] * turn
        joints[joint + 1] = joints[joint] + turn.apply(along)
        vertices += weights[:, [bone]] * (joints[joint] + turn.apply(hand.vertices - hand.joints[joint]))
    return Hand(vertices, joints)
