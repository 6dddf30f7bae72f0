"""The built-in hand as JSON for `shared::hand::HandModel`: MakeHuman's skin, an anatomical skeleton, and shapes."""

import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
from makehuman import BONE_JOINTS, Floats, Hand, MakeHuman, unit

KNUCKLES = [5, 9, 13, 17]
TIPS = [4, 8, 12, 16, 20]
# MakeHuman hinges each finger at its web, but a knuckle lies further back. These are the lengths of the first
# phalanx over the second, from joint centre to joint centre, in adults' radiographs.
FIRST_PHALANX_RATIOS = [1.84, 1.74, 1.66, 1.87]
# A tip joint is the centre of the fingertip's round, as every other joint is a centre.
FINGERTIP_RADIUS_M = 0.0065
KNUCKLE_BLEND_M = 0.022


def anatomical(hand: Hand) -> Hand:
    joints = hand.joints.copy()
    for knuckle, ratio in zip(KNUCKLES, FIRST_PHALANX_RATIOS, strict=True):
        joints[knuckle] = joints[knuckle + 1] + ratio * (joints[knuckle + 1] - joints[knuckle + 2])
    for tip in TIPS:
        along = unit(joints[tip] - joints[tip - 1])
        near = np.linalg.norm(hand.vertices - joints[tip], axis=1) < 0.012
        joints[tip] += along * (((hand.vertices[near] - joints[tip]) @ along).max() - FINGERTIP_RADIUS_M)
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
    hand = anatomical(source.hand())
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
