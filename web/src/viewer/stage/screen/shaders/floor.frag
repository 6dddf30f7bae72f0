in vec2 across;
in vec2 ground_m;
out vec4 result;

// Lines one pixel wide, which fade before they crowd into a haze.
float lines(vec2 cells) {
    vec2 cells_per_px = fwidth(cells);
    vec2 off_px = abs(fract(cells + 0.5) - 0.5) / cells_per_px;
    return (1.0 - min(min(off_px.x, off_px.y), 1.0)) * (1.0 - smoothstep(0.05, 0.25, max(cells_per_px.x, cells_per_px.y)));
}

void main() {
    float strength = max(0.5 * lines(ground_m), 0.18 * lines(ground_m * 5.0));
    result = vec4(0.5, 0.53, 0.6, 1.0) * strength * (1.0 - smoothstep(0.35, 1.0, length(across)));
}
