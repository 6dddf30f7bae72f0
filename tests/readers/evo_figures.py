"""Prints evo's figures for a trajectory against a reference of the same rate: evo_figures.py TRUTH.tum OWN.tum"""

import copy
import json
import sys

import numpy as np
from evo.core import metrics, sync
from evo.tools.file_interface import read_tum_trajectory_file

truth, own = sync.associate_trajectories(*map(read_tum_trajectory_file, sys.argv[1:3]), max_diff=0.002)
second = round(1 / np.median(np.diff(own.timestamps)))


def rmse(metric):
    metric.process_data((truth, own))
    return metric.get_statistic(metrics.StatisticsType.rmse)


scale = copy.deepcopy(own).align(truth, correct_scale=True)[2]
own.align(truth)
shift, turn = metrics.PoseRelation.translation_part, metrics.PoseRelation.rotation_angle_deg
figures = {
    "ate_mm": 1e3 * rmse(metrics.APE(shift)),
    "rpe_1s_mm": 1e3 * rmse(metrics.RPE(shift, second, all_pairs=True)),
    "rpe_1s_deg": rmse(metrics.RPE(turn, second, all_pairs=True)),
    "scale_error": abs(scale - 1),
}
print(json.dumps(figures))
