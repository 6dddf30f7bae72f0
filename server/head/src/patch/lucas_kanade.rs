//! Lucas-Kanade in its inverse compositional form. The unknown is the patch's translation, and the cost the sum of
//! squared differences from the picture, once gain, offset and ramps of brightness are projected out.

use nalgebra::{Matrix2, Matrix4, Vector2, Vector4};
use vision::image::Image;

use super::grid::{AREA, Grid, OFFSETS, Patch, dot, flatten, gradients, grid_of};
use super::{Footprint, vectorised};
use crate::settings::PATCHES;

/// A patch made ready for searching.
pub struct Aligner {
    /// Flattened and of unit length.
    pattern: Grid,
    /// The length that the pattern had, in grey levels.
    contrast: f32,
    /// The pattern's gradients, less what a change of lighting could explain.
    gradients: [Grid; 2],
    inverse_normal: Matrix2<f32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Aligned {
    pub footprint: Footprint,
    pub correlation: f32,
    /// Of the footprint's centre, in full-size pixels.
    pub covariance: Matrix2<f32>,
}

impl Aligner {
    /// `None` for a patch that does not fix a position.
    pub fn new(patch: &Patch) -> Option<Self> {
        vectorised(
            #[inline(always)]
            || {
                let mut flat = grid_of(|y, x| f32::from(patch[y][x]));
                flatten(&mut flat);
                let contrast = dot(&flat, &flat).sqrt();
                let shrink = Some(contrast).filter(|&contrast| contrast > PATCHES.min_contrast_grey)?.recip();
                let pattern = grid_of(|y, x| flat[y][x] * shrink);
                let [mut across, mut down] = gradients(&pattern);
                discount_lighting(&mut across, &pattern);
                discount_lighting(&mut down, &pattern);
                let mixed = dot(&across, &down);
                let inverse_normal =
                    Matrix2::new(dot(&across, &across), mixed, mixed, dot(&down, &down)).try_inverse()?;
                Some(Self { pattern, contrast, gradients: [across, down], inverse_normal })
            },
        )
    }

    /// The picture under `footprint`, flattened; its share of the pattern; and the two's correlation.
    #[inline(always)]
    fn compare(&self, image: &Image, footprint: &Footprint) -> Option<(Grid, f32, f32)> {
        let mut seen = footprint.sample(image)?;
        flatten(&mut seen);
        let gain = dot(&seen, &self.pattern);
        Some((seen, gain, gain / dot(&seen, &seen).sqrt().max(1.0)))
    }

    pub fn correlation(&self, image: &Image, footprint: &Footprint) -> Option<f32> {
        vectorised(
            #[inline(always)]
            || Some(self.compare(image, footprint)?.2),
        )
    }

    /// Slides the footprint until a step is under `within_px` of the patch's own pixels.
    pub fn align(&self, image: &Image, start: &Footprint, within_px: f32) -> Option<Aligned> {
        vectorised(
            #[inline(always)]
            || {
                let mut footprint = *start;
                let mut slid = Vector2::zeros();
                for _ in 0..PATCHES.iterations {
                    let (seen, gain, correlation) = self.compare(image, &footprint)?;
                    let rhs = Vector2::new(dot(&seen, &self.gradients[0]), dot(&seen, &self.gradients[1]));
                    let step = self.inverse_normal * rhs / gain;
                    footprint.centre -= footprint.linear * step;
                    slid += step;
                    if !(correlation > PATCHES.lost_correlation && slid.norm() < PATCHES.longest_slide_px) {
                        return None;
                    }
                    if step.norm() < within_px {
                        let lit_alike = (gain / self.contrast).max(self.contrast / gain) < PATCHES.largest_gain;
                        return lit_alike
                            .then(|| Aligned { correlation, ..self.at(footprint, self.noise(correlation)) });
                    }
                }
                None
            },
        )
    }

    /// The patch where it was cut, as certain as a good match would be.
    pub fn unmoved(&self, footprint: Footprint) -> Aligned {
        self.at(footprint, self.noise(PATCHES.usual_correlation))
    }

    fn at(&self, footprint: Footprint, noise: f32) -> Aligned {
        // A patch that covers more pixels has more of them averaged into each of its own.
        let own =
            self.inverse_normal * (noise / footprint.scale()) + Matrix2::identity() * PATCHES.min_sigma_px.powi(2);
        Aligned { footprint, correlation: 1.0, covariance: footprint.linear * own * footprint.linear.transpose() }
    }

    /// The variance of one of the pattern's values, judged by what a match leaves unexplained.
    fn noise(&self, correlation: f32) -> f32 {
        let unexplained = (correlation.powi(-2) - 1.0) / AREA as f32;
        (unexplained + (PATCHES.min_noise_grey / self.contrast).powi(2)) * PATCHES.pixels_a_sample
    }

    /// The normal equations of a shear that moves the point at offset `o` by `along * shear.dot(o)` full-size pixels,
    /// with the position left free: what a view from the side tells of the surface's tilt.
    pub fn shear(&self, image: &Image, at: &Aligned, along: &Vector2<f32>) -> Option<(Matrix2<f32>, Vector2<f32>)> {
        let [right, down]: [f32; 2] = (at.footprint.linear.try_inverse()? * along).into();
        let (normal, rhs) = vectorised(
            #[inline(always)]
            || {
                let (seen, gain, _) = self.compare(image, &at.footprint)?;
                let gradient = grid_of(|y, x| self.gradients[0][y][x] * right + self.gradients[1][y][x] * down);
                let mut by_column = grid_of(|y, x| gradient[y][x] * OFFSETS[x]);
                let mut by_row = grid_of(|y, x| gradient[y][x] * OFFSETS[y]);
                discount_lighting(&mut by_column, &self.pattern);
                discount_lighting(&mut by_row, &self.pattern);
                let columns = [&self.gradients[0], &self.gradients[1], &by_column, &by_row];
                let mut normal = Matrix4::zeros();
                let mut rhs = Vector4::zeros();
                for row in 0..4 {
                    rhs[row] = -dot(columns[row], &seen) / gain;
                    for column in 2..4 {
                        normal[(row, column)] = dot(columns[row], columns[column]);
                    }
                }
                Some((normal, rhs))
            },
        )?;
        let mixed = normal.fixed_view::<2, 2>(0, 2);
        let noise = self.noise(at.correlation);
        let through_position = mixed.transpose() * self.inverse_normal;
        let information = normal.fixed_view::<2, 2>(2, 2) - through_position * mixed;
        Some((information / noise, (rhs.fixed_rows::<2>(2) - through_position * rhs.xy()) / noise))
    }
}

#[inline(always)]
fn discount_lighting(change: &mut Grid, pattern: &Grid) {
    flatten(change);
    let gain = dot(change, pattern);
    for (value, pattern) in change.as_flattened_mut().iter_mut().zip(pattern.as_flattened()) {
        *value -= gain * pattern;
    }
}
