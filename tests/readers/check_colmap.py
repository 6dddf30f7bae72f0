import cv2
import expected as e
import numpy as np
import pycolmap

model = pycolmap.Reconstruction(e.export / "sparse/0")
assert (model.num_rigs(), model.num_cameras()) == (1, len(e.cameras)) and model.num_points3D() > 50
assert model.num_images() == model.num_frames() * len(e.cameras) > 0

pictures = [{} for _ in e.cameras]
for image in model.images.values():
    camera, place = image.camera_id - 1, image.frame_id - 1 - e.frames.start
    camera_from_world = np.linalg.inv(e.world_from_head[place] @ e.head_from_camera[camera])
    e.same(image.cam_from_world().matrix(), camera_from_world[:3])
    assert e.states["head"][place] == 2
    pictures[camera][place] = cv2.imread(str(e.export / "images" / image.name), cv2.IMREAD_COLOR_RGB)
for camera, own in enumerate(pictures):
    e.check_pictures(own, camera)

# COLMAP's own lenses must give the errors that ours gave.
ours = {key: point.error for key, point in model.points3D.items()}
model.update_point_3d_errors()
e.same([model.points3D[key].error for key in ours], list(ours.values()), within=0.02)
