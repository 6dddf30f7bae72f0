import re

import expected as e
import numpy as np
from evo.tools.file_interface import read_tum_trajectory_file


def poses(name, key):
    path, states = e.export / f"{name}.tum", np.full(len(e.frames), -1)
    for state, frame in re.findall(r"^# (\w+) from frame (\d+)$", path.read_text(), re.MULTILINE):
        states[int(frame) - e.frames.start :] = e.STATES.index(state)
    e.same(states, e.states[key])
    trajectory = read_tum_trajectory_file(path)
    assert trajectory.check()[0]
    e.same(trajectory.timestamps, e.stamps_ns[states > 0] / 1e9)
    return np.hstack([trajectory.positions_xyz, np.roll(trajectory.orientations_quat_wxyz, -1, 1)])


e.same(e.matrices(poses("head", "head")), e.world_from_head[e.states["head"] > 0])
for side in e.SIDES:
    e.check_wrists(side, poses(f"wrist_{side}_world", side), poses(f"wrist_{side}_head", side))
