#!/usr/bin/env bash
# Leaves one conda package in target/package.
set -euo pipefail
MEGOVISTA_VERSION=$(target/release/megovista --version | cut -d ' ' -f 2)
FFMPEG_VERSION=$(ffmpeg -version | sed -n '1s/^ffmpeg version \([0-9.]*\).*/\1/p')
export MEGOVISTA_VERSION FFMPEG_VERSION FFMPEG_NEXT_MAJOR=$((${FFMPEG_VERSION%%.*} + 1))
rm -rf target/package
.pixi/envs/package/bin/rattler-build build --recipe server/package/recipe.yaml --output-dir target/package/work --test skip
install -m 644 target/package/work/linux-64/megovista-*.conda target/package/
rm -rf target/package/work
echo "Install it with: pixi global install --path $PWD/$(ls target/package/*.conda)"
