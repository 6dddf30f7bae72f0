//! Telling skin from what surrounds it, by the colours of this one window.

use nalgebra::{Vector2, Vector3};
use vision::image::Image;
use vision::plane::to_level;

use super::drawn::Drawn;

const BINS: usize = 16;
/// Skin's colours lie close together, so chroma is binned finely around their mean.
const CHROMA_CODES_A_BIN: f32 = 3.0;
const MOST_LOG_ODDS: f32 = 2.5;
const LEAST_SHARE: f32 = 3e-4;
const UNSEEN_ODDS: f32 = 0.33;

/// Luma, Cb and Cr.
#[inline]
pub fn colour(image: &Image, at: Vector2<f32>) -> Vector3<f32> {
    let [blue, red] = image
        .chroma()
        .map_or([128.0; 2], |planes| planes.map(|plane| plane.sample(to_level(at.x, 1), to_level(at.y, 1))));
    Vector3::new(image.luma().sample(at.x, at.y), blue, red)
}

pub struct Skin {
    /// The colour at the corner of the first bin, and bins to the code.
    origin: Vector3<f32>,
    scale: Vector3<f32>,
    /// In each bin, in tenths.
    log_odds: Vec<i8>,
}

impl Skin {
    /// Learns skin from well inside the drawn mesh, and the surroundings from well outside it. `doubt_m` is
    /// how wrong the mesh may be.
    pub fn learn(image: &Image, drawn: &Drawn, doubt_m: f32) -> Option<Self> {
        const SAMPLES_ACROSS: usize = 48;
        let ([side, _], luma, chroma) = (image.size(), image.luma(), image.chroma());
        let margin_px = doubt_m / 2.0 * drawn.px_per_m();
        let mut samples = [Vec::new(), Vec::new()];
        for index in 0..SAMPLES_ACROSS * SAMPLES_ACROSS {
            let [x, y] = [index % SAMPLES_ACROSS, index / SAMPLES_ACROSS].map(|along| along * side / SAMPLES_ACROSS);
            let around = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].map(Vector2::from);
            let at = Vector2::new(x as f32, y as f32);
            let inside = drawn.depth_at(at).is_finite();
            let margin_px = if inside { margin_px / 2.0 } else { margin_px };
            if around.iter().all(|step| drawn.depth_at(at + step * margin_px).is_finite() == inside) {
                let [blue, red] = chroma.map_or([128; 2], |planes| planes.map(|plane| plane.row(y / 2)[x / 2]));
                samples[usize::from(!inside)].push(Vector3::from([luma.row(y)[x], blue, red].map(f32::from)));
            }
        }
        if samples.iter().any(|samples| samples.len() < 30) {
            return None;
        }
        let mean = samples[0].iter().sum::<Vector3<f32>>() / samples[0].len() as f32;
        let scale =
            Vector3::new(BINS as f32 / (1.6 * mean.x).max(32.0), 1.0 / CHROMA_CODES_A_BIN, 1.0 / CHROMA_CODES_A_BIN);
        let origin = mean - scale.map(|scale| BINS as f32 / 2.0 / scale);
        let binned = Self { origin, scale, log_odds: Vec::new() };
        let [skin, surroundings] = samples.map(|samples| binned.shares(&samples));
        // A colour that neither has shown is probably not skin.
        let log_odds = |(&skin, &surroundings): (&f32, &f32)| match skin + surroundings {
            0.0 => UNSEEN_ODDS.ln(),
            _ => ((skin + UNSEEN_ODDS * LEAST_SHARE) / (surroundings + LEAST_SHARE)).ln(),
        };
        let tenths = skin
            .iter()
            .zip(&surroundings)
            .map(|shares| (10.0 * log_odds(shares).clamp(-MOST_LOG_ODDS, MOST_LOG_ODDS)) as i8);
        Some(Self { log_odds: tenths.collect(), ..binned })
    }

    /// The share of `samples` in each bin, smoothed: shading moves skin along luma more than a few hundred samples show.
    fn shares(&self, samples: &[Vector3<f32>]) -> Vec<f32> {
        let mut shares = vec![0.0; BINS.pow(3)];
        samples.iter().for_each(|sample| shares[self.bin(sample)] += 1.0 / samples.len() as f32);
        for (stride, spill) in [(BINS * BINS, 0.3), (BINS, 0.1), (1, 0.1)] {
            let sharp = shares.clone();
            for (share, (below, above)) in shares[stride..].iter_mut().zip(sharp.iter().zip(&sharp[2 * stride..])) {
                *share += (below + above - 2.0 * *share) * spill;
            }
        }
        shares
    }

    #[inline]
    fn bin(&self, colour: &Vector3<f32>) -> usize {
        (colour - self.origin)
            .component_mul(&self.scale)
            .iter()
            .fold(0, |bin, &along| bin * BINS + (along as usize).min(BINS - 1))
    }

    /// The log odds that a colour is skin.
    #[inline]
    pub fn log_odds(&self, colour: &Vector3<f32>) -> f32 {
        f32::from(self.log_odds[self.bin(colour)]) / 10.0
    }
}
