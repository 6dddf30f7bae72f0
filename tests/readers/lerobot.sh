#!/usr/bin/env bash
# Exports two labelled clips of a made-up episode, and has LeRobot read them back.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

target/release/synthetic "$scratch/episode" 240 320
cat >"$scratch/episode/review.json" <<REVIEW
{"clips": [{"frames": {"start": 0, "end": 40}, "label": "reach"}, {"frames": {"start": 55, "end": 215}, "label": "pour 茶"}]}
REVIEW
target/release/megovista export "$scratch/episode" --format lerobot --out "$scratch/set"
HF_HOME=$scratch/cache HF_HUB_OFFLINE=1 .pixi/envs/lerobot/bin/python -B tests/readers/check_lerobot.py \
  "$scratch/episode" "$scratch/set" 55 215 "pour 茶"
