"""The built-in hand as JSON for `shared::hand::HandModel`: MakeHuman's skin, an anatomical skeleton, and shapes."""

import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
from makehuman import BONE_JOINTS, Floats, Hand, MakeHuman, unit

KNUCKLES = [5, 9, 13, 17]
# MakeHuman hinges each finger at its web, but a knuckle lies further back. These are adults' first
# phalanges, from joint centre to joint centre, for a hand of this one's length.
FIRST_PHALANGES_M = [0.043, 0.048, 0.0445, 0.036]
# It also hinges the thumb level with the fingers' bones, but the trapezium lies toward the palm.
THUMB_BASE_SHIFT_M = [0.004, -0.01, 0.002]
# A tip joint is the centre of the fingertip's round, as every other joint is a centre.
FINGERTIP_RADIUS_M = 0.0065
KNUCKLE_BLEND_M = 0.022


def anatomical(hand: Hand, weights: Floats) -> Hand:
    """MakeHuman's joints lie just under the back of each digit; ours are on its axis."""
    joints = hand.joints.copy()
    for base in (1, *KNUCKLES):
        skin = hand.vertices[weights[:, BONE_JOINTS.index(base) :][:, :3].sum(axis=1) > 0.7]
        along = unit(joints[base + 3] - joints[base])
        across = np.linalg.svd(along[None])[2][1:]
        joints[base + 3] += along * (((skin - joints[base + 3]) @ along).max() - FINGERTIP_RADIUS_M)
        # The thumb's first two joints are buried in the palm's muscles.
        for joint in range(max(base + 1, 3), base + 4):
            ring = (skin[np.abs((skin - joints[joint]) @ along) < 0.004] - joints[joint]) @ across.T
            joints[joint] += (ring.min(axis=0) + ring.max(axis=0)) / 2 @ across
    for knuckle, length_m in zip(KNUCKLES, FIRST_PHALANGES_M, strict=True):
        joints[knuckle] = joints[knuckle + 1] + length_m * unit(hand.joints[knuckle] - hand.joints[knuckle + 1])
    joints[1] += THUMB_BASE_SHIFT_M
    return Hand(hand.vertices, joints)


def weights_about_knuckles(hand: Hand, weights: Floats) -> Floats:
    """Gives the skin between a knuckle and its web to the finger."""
    weights = weights.copy()
    across = hand.vertices[:, [2]] - hand.joints[KNUCKLES, 2]
    nearness = np.exp(-((across / 0.009) ** 2) + (across**2).min(axis=1, keepdims=True) / 0.009**2)
    shares = nearness / nearness.sum(axis=1, keepdims=True)
    beyond = np.clip((hand.joints[KNUCKLES, 0] - hand.vertices[:, [0]]) / KNUCKLE_BLEND_M + 0.4, 0, 1)
    given = weights[:, [0]] * shares * beyond**2 * (3 - 2 * beyond)
    weights[:, [BONE_JOINTS.index(knuckle) for knuckle in KNUCKLES]] += given
    weights[:, 0] -= given.sum(axis=1)
    # Graphics formats carry four bones a vertex.
    weights[weights < np.maximum(np.sort(weights)[:, [-4]], 0.02)] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


class Shapes:
    """Ways in which hands differ. Each step is about one standard deviation among adults."""

    def __init__(self, hand: Hand, weights: Floats) -> None:
        self.hand = hand
        # Each vertex as a blend of joints: along its bones, or among the palm's corners.
        self.blend = np.zeros((len(hand.vertices), len(hand.joints)))
        for bone, joint in list(enumerate(BONE_JOINTS))[1:]:
            along = hand.joints[joint + 1] - hand.joints[joint]
            share = np.clip((hand.vertices - hand.joints[joint]) @ along / (along @ along), 0, 1)
            self.blend[:, [joint, joint + 1]] += weights[:, [bone]] * np.stack([1 - share, share], axis=1)
        corners = [0, 1, *KNUCKLES]
        nearness = np.linalg.norm(hand.vertices[:, None] - hand.joints[corners], axis=2) ** -3
        self.blend[:, corners] += weights[:, [0]] * nearness / nearness.sum(axis=1, keepdims=True)
        self.digit_weights = weights[:, 1:].sum(axis=1, keepdims=True)
        self.thumb_weights = weights[:, 13:].sum(axis=1, keepdims=True)

    def moved(self, joints: list[int], step: Floats) -> Hand:
        """The skin goes with the joints."""
        steps = np.zeros_like(self.hand.joints)
        steps[joints] = step
        return Hand(self.blend @ steps, steps)

    def along(self, joints: list[int], length_m: float) -> Floats:
        """A step of each joint along its digit."""
        knuckles = [joint - (joint - 1) % 4 for joint in joints]
        return unit(self.hand.joints[np.add(knuckles, 3)] - self.hand.joints[knuckles]) * length_m

    def skin(self, step: Floats) -> Hand:
        return Hand(step, np.zeros_like(self.hand.joints))

    def directions(self) -> Iterator[Hand]:
        vertices, joints = self.hand.vertices, self.hand.joints
        digits = [list(range(first, first + 4)) for first in (1, *KNUCKLES)]
        fingers = [joint for digit in digits[1:] for joint in digit]
        yield Hand(vertices * 0.08, joints * 0.08)
        yield Hand(vertices * [0, 0, 0.05], joints * [0, 0, 0.05])
        yield self.moved(fingers, np.array([-0.003, 0, 0]))
        yield self.moved(fingers, 0.04 * (joints[fingers] - joints[np.repeat(KNUCKLES, 4)]))

        off_axis = vertices - self.blend @ joints
        yield self.skin(0.08 * off_axis * (self.digit_weights - self.thumb_weights))
        yield self.skin(0.08 * off_axis * self.thumb_weights)
        palm, near_wrist = 1 - self.digit_weights, np.exp(-((vertices[:, [0]] / 0.035) ** 2))
        yield self.skin(0.1 * palm * np.maximum(off_axis, 0) * [0, 1, 0])
        yield self.skin(0.1 * palm * np.minimum(off_axis, 0) * [0, 1, 0])
        yield self.skin(0.07 * palm * np.minimum(vertices, 0) * [0, 0, 1])
        yield self.skin(0.08 * near_wrist * vertices * [0, 1, 0])
        yield self.skin(0.08 * near_wrist * vertices * [0, 0, 1])

        for digit in digits:
            yield self.moved(digit, 0.025 * (joints[digit] - joints[digit[0]]))
        for step in np.eye(3) * 0.003:
            yield self.moved(digits[0], step)
        for digit in (digits[1], digits[3], digits[4]):
            for step in np.diag([0.002, 0.002, 0.0012]):
                yield self.moved(digit, step)
        # Where the hinges lie inside the same skin.
        for hinges in ([1], [2], [3], KNUCKLES, [6, 10, 14, 18], [7, 11, 15, 19]):
            yield Hand(0 * vertices, self.moved(hinges, self.along(hinges, 0.002)).joints)


def hand_model(folder: zipfile.Path) -> dict[str, Any]:
    source = MakeHuman(folder)
    hand = anatomical(source.hand(), source.weights)
    weights = weights_about_knuckles(hand, source.weights)

    def listed(shape: Hand) -> dict[str, Any]:
        return {"vertices": shape.vertices.round(6).tolist(), "joints": shape.joints.round(6).tolist()}

    template = listed(hand) | {
        "faces": source.faces.tolist(),
        "influences": [[(bone, weight) for bone, weight in enumerate(row) if weight] for row in weights.tolist()],
        "pose_correctives": [],
        "wrist_in_model": [0, 0, 0],
    }
    shape_basis = [listed(direction) for direction in Shapes(hand, weights).directions()]
    return {"name": "MEgoVista hand 1", "template": template, "shape_basis": shape_basis}
