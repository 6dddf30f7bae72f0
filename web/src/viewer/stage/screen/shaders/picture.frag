uniform sampler2D picture;
uniform vec4 cutout;
// Half a texel: any nearer the edge, the neighbouring camera would bleed in.
uniform vec2 margin;
uniform float opacity;
in vec2 share;
out vec4 result;

void main() {
    vec2 inside = step(abs(share - 0.5), vec2(0.5));
    vec2 at = cutout.xy + cutout.zw * clamp(share, margin, 1.0 - margin);
    result = texture(picture, at) * opacity * inside.x * inside.y;
}
