//! A window as a network's input: planes of red, green and blue, 0 to 1.

use vision::image::Image;

/// The stock networks learned from well-lit colour photographs, so a window is made to look like one.
const BRIGHT_SKIN: f32 = 0.7;
const MAX_GAIN: f32 = 6.0;
const SKIN_TINT: [f32; 3] = [1.0, 0.8, 0.68];

pub fn rgb_planes(window: &Image, mirrored: bool) -> Vec<f32> {
    let [side, _] = window.size();
    let luma = window.luma();
    let encoding = window.encoding();
    let middle = (side / 4..side * 3 / 4).step_by(4);
    let samples = middle.clone().flat_map(|y| middle.clone().map(move |x| f64::from(luma.row(y)[x])));
    let bright = encoding.rgb([vision::statistics::quantile(samples, 0.8).unwrap_or(0.0) as f32, 128.0, 128.0])[0];
    let gain = (BRIGHT_SKIN / bright).clamp(1.0, MAX_GAIN);
    let roll_off = (gain - 1.0) / (gain - BRIGHT_SKIN);
    let tint = if window.chroma().is_some() { [1.0; 3] } else { SKIN_TINT };

    let mut planes = vec![0.0; 3 * side * side];
    let neutral = vec![128; side / 2];
    let mut rows: Vec<&mut [f32]> = planes.chunks_exact_mut(side).collect();
    vision::simd::vectorised(
        #[inline(always)]
        || {
            for y in 0..side {
                let chroma = window.chroma().map_or([&neutral[..]; 2], |planes| planes.map(|plane| plane.row(y / 2)));
                let [red, green, blue] = rows.get_disjoint_mut([y, side + y, 2 * side + y]).expect("three planes");
                for (x, &code) in luma.row(y).iter().enumerate() {
                    let rgb = encoding.rgb([code, chroma[0][x / 2], chroma[1][x / 2]].map(f32::from));
                    // Highlights roll off, and white stays white.
                    let past = (rgb[0].max(rgb[1]).max(rgb[2]) * gain - BRIGHT_SKIN).max(0.0);
                    let scale = gain / (1.0 + past * roll_off);
                    [red[x], green[x], blue[x]] = [0, 1, 2].map(|channel| rgb[channel] * scale * tint[channel]);
                }
            }
        },
    );
    if mirrored {
        rows.iter_mut().for_each(|row| row.reverse());
    }
    planes
}
