"""Projects rays through OpenCV. The file named is a JSON list of [intrinsics, rays]; the output, each one's pixels."""

import json
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np


def project(intrinsics: dict[str, Any], listed: list[list[float]]) -> list[list[float]] | None:
    """None for a model that OpenCV does not have."""
    (fx, fy), (cx, cy) = intrinsics["focal_px"], intrinsics["centre_px"]
    [(model, terms)] = intrinsics["model"].items()
    rays, matrix, still = np.array(listed), np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), np.zeros(3)
    if model == "kannala_brandt":
        pixels = cv2.fisheye.projectPoints(rays[None], still, still, matrix, np.array(terms["k"]))[0]
    elif model in ("radial_tangential", "unified"):
        # The unified model is a pinhole behind the centre of the unit sphere.
        rays[:, 2] += terms.get("xi", 0)
        distortion = np.array(terms["k"][:2] + terms["p"] + terms["k"][2:])
        pixels = cv2.projectPoints(rays, still, still, matrix, distortion)[0]
    else:
        return None
    return [[float(u), float(v)] for u, v in pixels.reshape(-1, 2)]


if __name__ == "__main__":
    json.dump([project(*lens) for lens in json.loads(Path(sys.argv[1]).read_text())], sys.stdout)
