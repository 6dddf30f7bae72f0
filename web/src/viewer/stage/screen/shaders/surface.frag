uniform vec4 colour;
uniform float hatch_px;
in vec3 outward;
in vec3 to_eye;
in float faded;
out vec4 result;

void main() {
    vec3 normal = normalize(outward);
    float facing = max(dot(normal, to_eye), 0.0);
    float lit = max(dot(normal, normalize(to_eye + vec3(0.25, 0.15, 0.9))), 0.0);
    // What no camera saw is greyer and fainter.
    vec4 tint = mix(colour, vec4(mix(colour.rgb, vec3(0.75), 0.55), 0.3 * colour.a), faded);
    vec3 shade = tint.rgb * (0.36 + 0.26 * facing + 0.44 * lit) + 0.14 * pow(lit, 24.0);
    // A translucent surface is firmer at its outline, which is what a reviewer compares with the picture.
    float opacity = mix(tint.a, 1.0, (1.0 - facing) * (1.0 - facing));
    if (hatch_px > 0.0 && mod(gl_FragCoord.x + gl_FragCoord.y, hatch_px) < 0.4 * hatch_px) {
        shade = mix(shade, vec3(1.0), 0.55);
    }
    result = vec4(min(shade, 1.0), 1.0) * opacity;
}
