"""What an export must hold, from the episode's own text tables.

Every check here is run as: check_FORMAT.py EPISODE EXPORT FIRST_FRAME END_FRAME TASK
"""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

SIDES = ["left", "right"]
STATES = ["missing", "bridged", "measured"]
POSE = ["x", "y", "z", "qx", "qy", "qz", "qw"]

episode, export, task = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[5]
frames = range(int(sys.argv[3]), int(sys.argv[4]))
manifest = json.loads((episode / "episode.json").read_text())
cameras = manifest["rig"]["cameras"]


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def numbers(rows, columns):
    return np.array([[float(row.get(column) or "nan") for column in columns] for row in rows])


def matrices(poses):
    """From x y z qx qy qz qw along the last axis."""
    poses = np.asarray(poses, float)
    axis, w = poses[..., 3:6], poses[..., 6, None, None]
    cross = np.cross(np.eye(3), axis[..., None, :])
    result = np.tile(np.eye(4), (*poses.shape[:-1], 1, 1))
    result[..., :3, :3] += 2 * w * cross + 2 * cross @ cross
    result[..., :3, 3] = poses[..., :3]
    return result


def moved(transforms, points):
    return points @ np.swapaxes(transforms[..., :3, :3], -1, -2) + transforms[..., None, :3, 3]


def same(found, wanted, within=1e-5):
    assert np.shape(found) == np.shape(wanted), (np.shape(found), np.shape(wanted))
    np.testing.assert_allclose(found, wanted, rtol=0, atol=within)


_heads = table(episode / "head.csv")[frames.start : frames.stop]
_hands = {(row["time_s"], row["side"]): row for path in episode.glob("hands*.csv") for row in table(path)}
_rows = {side: [_hands.get((head["time_s"], side), {}) for head in _heads] for side in SIDES}

stamps_ns = np.array([int(row["time_s"].replace(".", "")) for row in _heads])
world_from_head = matrices(numbers(_heads, POSE))
head_from_camera = [matrices(c["head_from_camera"]["translation"] + c["head_from_camera"]["rotation"]) for c in cameras]
joints = {s: numbers(_rows[s], [a + str(j) for j in range(21) for a in "xyz"]).reshape(-1, 21, 3) for s in SIDES}
# 1, 0, or NaN where the hand is missing or the episode does not say.
seen = {side: numbers(_rows[side], [f"seen{joint}" for joint in range(21)]) for side in SIDES}
says_seen = manifest["format_version"] >= 2
states = {"head": np.array([STATES.index(row["state"]) for row in _heads])}
for _side in SIDES:
    states[_side] = np.minimum(states["head"], [STATES.index(row.get("state", "missing")) for row in _rows[_side]])


def check_wrists(side, in_world, in_head):
    """Takes the poses of the frames that have the hand."""
    there = states[side] > 0
    same(np.asarray(in_world)[:, :3], joints[side][there, 0])
    same(world_from_head[there] @ matrices(in_head), matrices(in_world))


def check_arrays(array):
    """The arrays that npz and lerobot share, where they have values."""
    there = states["head"] > 0
    same(matrices(array("head_world")[there]), world_from_head[there])
    for name, key in [("head", "head"), *[(f"hand_{side}", side) for side in SIDES]]:
        same(array(f"{name}_state"), states[key])
        same(array(f"{name}_valid"), states[key] == 2)
    for side in SIDES:
        there = states[side] > 0
        same(array(f"hand_{side}_visibility"), np.nan_to_num(seen[side] + 1))
        same(array(f"hand_{side}_world")[there], joints[side][there])
        same(moved(world_from_head[there], array(f"hand_{side}_head")[there]), joints[side][there])
        same(array(f"hand_{side}_world_rotation")[there, 0], array(f"wrist_{side}_world")[there, 3:])
        check_wrists(side, array(f"wrist_{side}_world")[there], array(f"wrist_{side}_head")[there])


def decode(video, camera, chosen=""):
    """RGB frames of a camera's size."""
    command = ["ffmpeg", "-v", "error", "-i", video, *chosen.split(), *["-f", "rawvideo", "-pix_fmt", "rgb24", "-"]]
    width, height = cameras[camera]["size_px"]
    return np.frombuffer(subprocess.check_output(command), np.uint8).reshape(-1, height, width, 3)


def source(camera):
    chosen = f"-vf trim=start_frame={frames.start}:end_frame={frames.stop} -fps_mode passthrough"
    return decode(episode / f"source/cam{camera}.mp4", camera, chosen)


def check_pictures(pictures, camera):
    """Each picture, by its place in the clip, is the source's, and more like it than like the next."""
    originals = source(camera)
    assert pictures
    for place, picture in pictures.items():
        neighbour = place + 1 if place + 1 < len(originals) else place - 1
        own, other = (np.abs(originals[at].astype(int) - picture).mean() for at in (place, neighbour))
        assert own < min(3, other), (camera, place, own, other)
