uniform mat4 clip_from_place;
uniform vec3 middle;
uniform float radius_m;
in vec2 corner;
out vec2 across;
out vec2 ground_m;

void main() {
    across = corner;
    ground_m = corner * radius_m;
    gl_Position = clip_from_place * vec4(middle + vec3(ground_m, 0.0), 1.0);
}
