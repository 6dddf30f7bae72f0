in vec4 corner;
out vec2 share;

void main() {
    share = corner.zw;
    gl_Position = vec4(corner.xy, 0.0, 1.0);
}
