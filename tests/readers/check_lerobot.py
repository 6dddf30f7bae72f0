"""The data set's last episode is the clip, so that offsets past the first are checked too."""

import expected as e
import numpy as np
from lerobot.datasets.compute_stats import aggregate_stats
from lerobot.datasets.lerobot_dataset import LeRobotDataset

STATE = "observation.state."
dataset = LeRobotDataset("local/export", root=e.export)
last = dataset.meta.episodes[dataset.num_episodes - 1]
assert (last["length"], last["tasks"], last["dataset_to_index"]) == (len(e.frames), [e.task], len(dataset))

rows = dataset.hf_dataset.with_format(None)[:]
first = last["dataset_from_index"]
assert rows["stamp_ns"][first:] == e.stamps_ns.tolist()
e.same(rows["timestamp"][first:], np.arange(len(e.frames)) / dataset.fps)
e.check_arrays(lambda name: np.array(rows[STATE + name][first:]))

items = {place: dataset[first + place] for place in [*range(0, len(e.frames), 23), len(e.frames) - 1]}
assert {item["task"] for item in items.values()} == {e.task}
e.same(items[92][f"{STATE}hand_right_visibility"], np.nan_to_num(e.seen["right"][92] + 1))
for camera in range(len(e.cameras)):
    key = f"observation.images.cam{camera}"
    e.check_pictures({place: item[key].permute(1, 2, 0).numpy() * 255 for place, item in items.items()}, camera)
    e.same(dataset.meta.stats[key]["mean"], e.source(camera)[::9].mean((0, 1, 2))[:, None, None] / 255, within=0.02)

for side in e.SIDES:
    there = np.array(rows[f"{STATE}hand_{side}_state"]) > 0
    points = np.array(rows[f"{STATE}hand_{side}_world"])[there].reshape(-1, 3)
    stats = dataset.meta.stats[f"{STATE}hand_{side}_world"]
    for name in ["min", "max", "mean", "std"]:
        e.same(stats[name], getattr(points, name)(0))
    e.same(stats["q90"], np.quantile(points, 0.9, axis=0), within=0.003)
aggregate_stats([dataset.meta.stats, dataset.meta.stats])

window = LeRobotDataset("local/export", root=e.export, delta_timestamps={f"{STATE}head_world": [0, 1 / dataset.fps]})
assert window[len(window) - 1][f"{STATE}head_world_is_pad"].tolist() == [False, True]
print(f"lerobot read {dataset.num_episodes} episodes and {len(dataset)} frames, and they agree with the episode")
