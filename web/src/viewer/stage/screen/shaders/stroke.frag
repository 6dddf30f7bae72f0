uniform float pixel_ratio;
in vec4 tint;
in vec4 shape;
out vec4 result;

void main() {
    float off_px = length(vec2(shape.x - clamp(shape.x, 0.0, shape.z), shape.y));
    result = vec4(tint.rgb, 1.0) * tint.a * clamp((shape.w - off_px) * pixel_ratio + 0.5, 0.0, 1.0);
}
