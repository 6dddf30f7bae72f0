uniform mat4 clip_from_place;
uniform float size_px;
in vec3 point;
in vec4 colour;
out vec4 tint;

void main() {
    gl_Position = clip_from_place * vec4(point, 1.0);
    gl_PointSize = size_px * clamp(1.5 / gl_Position.w, 0.7, 1.3);
    tint = vec4(colour.rgb, 1.0) * colour.a;
}
