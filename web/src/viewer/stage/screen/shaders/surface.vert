uniform mat4 clip_from_place;
uniform vec3 eye;
in vec3 place;
in vec3 position;
in vec3 normal;
in float fade;
out vec3 outward;
out vec3 to_eye;
out float faded;
// The depth pass and the colour pass must agree to the last bit.
invariant gl_Position;

void main() {
    outward = normal;
    faded = fade;
    to_eye = normalize(eye - position);
    gl_Position = clip_from_place * vec4(place, 1.0);
}
