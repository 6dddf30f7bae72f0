import json
import subprocess

import cv2
import expected as e
import numpy as np

probe = json.loads(
    subprocess.check_output([*["ffprobe", "-v", "error", "-of", "json", "-show_streams", "-show_format"], e.export])
)
assert [stream["codec_type"] for stream in probe["streams"]] == ["video"]
tags = probe["format"]["tags"]
assert set(tags) == {"major_brand", "minor_version", "compatible_brands", "comment"}
about = json.loads(tags["comment"])
assert (about["cameras"], about["task"]) == (e.cameras, e.task)

camera = about["mp4"]["camera"]
lens, pictures, originals = e.cameras[camera]["lens"], e.decode(e.export, camera), e.source(camera)
assert len(pictures) == len(e.frames)
(fx, fy), (cx, cy), k = lens["focal_px"], lens["centre_px"], np.array(lens["model"]["kannala_brandt"]["k"])
greys: dict[bool, list[float]] = {True: [], False: []}
for place, (picture, original) in enumerate(zip(pictures, originals, strict=True)):
    drawn = np.abs(picture.astype(int) - original).max(-1) > 40
    margin = round(max(drawn.shape) / 40)
    for side, column in zip(e.SIDES, [margin, -margin], strict=True):
        assert (picture[-margin, column].max() > 170) == (e.states[side][place] == 2) or e.states[side][place] == 0
    drawn[-2 * margin :] = False
    hull = np.zeros(drawn.shape, np.uint8)
    for side in [side for side in e.SIDES if e.states[side][place]]:
        points = e.moved(np.linalg.inv(e.world_from_head[place] @ e.head_from_camera[camera]), e.joints[side][place])
        intrinsics = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
        pixels = (
            cv2.fisheye.projectPoints(points[None], np.zeros(3), np.zeros(3), intrinsics, k)[0][0].round().astype(int)
        )
        cv2.fillConvexPoly(hull, cv2.convexHull(pixels), 1)
        assert np.mean([drawn[y - 1 : y + 2, x - 1 : x + 2].any() for x, y in pixels]) > 0.7, (place, side)
        if e.states[side][place] == 2:
            # The picture itself is white at the wrist and the tips.
            for joint, (x, y) in [(joint, pixel) for joint, pixel in enumerate(pixels) if joint % 4]:
                greys[bool(e.seen[side][place, joint] == 0)].append(picture[y, x].mean())
    assert (drawn & (cv2.dilate(hull, np.ones((3 * margin,) * 2)) == 0)).sum() < 5, place
# Only a seen joint has a white dot.
if greys[True]:
    assert np.quantile(greys[True], 0.9) < np.quantile(greys[False], 0.1), [np.median(of) for of in greys.values()]
