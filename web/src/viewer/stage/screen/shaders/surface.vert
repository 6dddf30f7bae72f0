uniform mat4 clip_from_place;
uniform vec3 eye;
in vec3 place;
in vec3 position;
in vec3 normal;
out vec3 outward;
out vec3 to_eye;
// The depth pass and the colour pass must agree to the last bit.
invariant gl_Position;

void main() {
    outward = normal;
    to_eye = normalize(eye - position);
    gl_Position = clip_from_place * vec4(place, 1.0);
}
