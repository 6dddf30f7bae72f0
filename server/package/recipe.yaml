# The conda package of a binary that is already built. `./run package` fills in the environment.
package:
  name: megovista
  version: ${{ env.get("MEGOVISTA_VERSION") }}

build:
  script:
    - install -D "$RECIPE_DIR/../../target/release/megovista" "$PREFIX/bin/megovista"
    - cp "$RECIPE_DIR"/../../{LICENSE,NOTICE} .
    - cd "$PREFIX"
    - mkdir -p share/bash-completion/completions share/zsh/site-functions share/fish/vendor_completions.d
    - bin/megovista completions bash > share/bash-completion/completions/megovista
    - bin/megovista completions zsh > share/zsh/site-functions/_megovista
    - bin/megovista completions fish > share/fish/vendor_completions.d/megovista.fish
    - patchelf --force-rpath --set-rpath '$ORIGIN/../lib' bin/megovista

requirements:
  build:
    - patchelf
  run:
    # FFmpeg keeps its binary interface from the version that was linked to the end of that major version.
    - ffmpeg >=${{ env.get("FFMPEG_VERSION") }},<${{ env.get("FFMPEG_NEXT_MAJOR") }} gpl*
    - onnxruntime-cpp >=1.24,<1.27 *cpu
    - libgcc

about:
  summary: The wearer's head and hands, in metres, from a head-worn multi-camera recording
  # Our source is Apache-2.0; the program links an FFmpeg that has x264.
  license: Apache-2.0 AND GPL-3.0-or-later
  license_file: [LICENSE, NOTICE]
