uniform mat4 clip_from_place;
uniform vec2 half_pane_px;
in vec4 start;
in vec3 end;
in vec4 colour;
out vec4 tint;
// Pixels along the stroke from its start and across it; then its length and half its width.
out vec4 shape;

const float NEAR = 0.025;

void main() {
    int corner = gl_VertexID % 6;
    bool at_end = corner == 1 || corner == 3 || corner == 4;
    float side = corner == 2 || corner >= 4 ? 1.0 : -1.0;
    vec4 a = clip_from_place * vec4(start.xyz, 1.0);
    vec4 b = clip_from_place * vec4(end, 1.0);
    bool behind = max(a.w, b.w) <= NEAR;
    if (a.w < NEAR && !behind) a = mix(a, b, (NEAR - a.w) / (b.w - a.w));
    if (b.w < NEAR && !behind) b = mix(b, a, (NEAR - b.w) / (a.w - b.w));
    vec2 from = a.xy / a.w * half_pane_px;
    vec2 to = b.xy / b.w * half_pane_px;
    float length_px = distance(from, to);
    vec2 along = length_px > 1e-3 ? (to - from) / length_px : vec2(1.0, 0.0);
    float reach = 0.5 * start.w + 1.0;
    shape = vec4(at_end ? length_px + reach : -reach, side * reach, length_px, 0.5 * start.w);
    tint = colour;
    vec2 at = from + along * shape.x + vec2(-along.y, along.x) * shape.y;
    gl_Position = behind ? vec4(0.0, 0.0, 2.0, 1.0) : vec4(at / half_pane_px, at_end ? b.z / b.w : a.z / a.w, 1.0);
}
