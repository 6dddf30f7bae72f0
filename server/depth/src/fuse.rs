//! The pairs' matches as ranges along the target's rays, arbitrated and fused.

use rayon::prelude::*;
use shared::finding::Finding;
use vision::image::Image;
use vision::plane::cell;
use vision::simd::vectorised;

use crate::field::{Field, combine};
use crate::matcher::{Matcher, Matches};
use crate::rectify::Pair;
use crate::settings::FUSING;

/// Rows are read this many pixels at a time: loops over whole batches have no scalar tail.
const BATCH: usize = 64;

/// Distance along each ray of a picture, row after row.
#[derive(Clone, Debug, PartialEq)]
pub struct RangeMap {
    /// Width and height.
    pub size: [usize; 2],
    /// From the camera's centre; 0 where unknown.
    pub range_m: Vec<f32>,
    /// Up to 1; 0 where unknown.
    pub confidence: Vec<f32>,
}

/// What one pair measured, on its rectified picture. Parallax measures inverse depth: one over the range.
struct Measured<'a> {
    pair: &'a Pair,
    inverse_depth_per_m: Field,
    confidence: Field,
    /// For each column, how much inverse depth one pixel of shift stands for.
    pixel_per_m: Vec<f32>,
}

/// One row of the target.
struct Row {
    inverse_depth_per_m: Vec<f32>,
    /// 0 where there is nothing.
    confidence: Vec<f32>,
    pixel_per_m: Vec<f32>,
}

/// Matches each pair's two pictures, and gives the range along each ray of the target, which is of `size`.
pub fn measure(size: [usize; 2], pairs: &[(&Pair, [&Image; 2])], matcher: &Matcher) -> Result<RangeMap, Finding> {
    let measured: Vec<Measured> = pairs
        .par_iter()
        .map(|&(pair, images)| Ok(Measured::new(pair, matcher.run(pair, images)?)))
        .collect::<Result<_, Finding>>()?;
    let [width, height] = size;
    let mut map = RangeMap { size, range_m: vec![0.0; width * height], confidence: vec![0.0; width * height] };
    let min = FUSING.min_confidence;
    let rows = map.range_m.par_chunks_mut(width).zip(map.confidence.par_chunks_mut(width)).enumerate();
    rows.for_each_init(
        || (Row::new(width), Row::new(width), [Vec::new(), Vec::new()]),
        |(fused, row, places), (y, (range_m, confidence))| {
            // Every row starts alike, or rounding would depend on which rows a thread had before.
            fused.inverse_depth_per_m.fill(0.0);
            fused.confidence.fill(0.0);
            fused.pixel_per_m.fill(0.0);
            for measured in &measured {
                vectorised(
                    #[inline(always)]
                    || {
                        measured.pair.from_target.source_row(y, places);
                        measured.read(places, row);
                        fused.absorb(row);
                    },
                );
            }
            let inputs = [&fused.inverse_depth_per_m[..], &fused.confidence];
            combine(
                range_m,
                inputs,
                move |[inverse_depth, trust]| if trust >= min { 1.0 / inverse_depth } else { 0.0 },
            );
            combine(confidence, inputs, move |[_, trust]| if trust >= min { trust } else { 0.0 });
        },
    );
    Ok(map)
}

impl<'a> Measured<'a> {
    fn new(pair: &'a Pair, Matches { mut shift, confidence }: Matches) -> Self {
        let baseline_m = pair.sphere.baseline_m as f32;
        let rad_per_px = (1.0 / pair.sphere.px_per_rad) as f32;
        let (sines, cosines): (Vec<f32>, Vec<f32>) =
            (0..shift.width).map(|x| (pair.sphere.column_rad(x as f64) as f32).sin_cos()).unzip();
        let infinity = pair.infinity();
        vectorised(
            #[inline(always)]
            || {
                for row in shift.rows_mut() {
                    for ((value, sine), cosine) in row.iter_mut().zip(&sines).zip(&cosines) {
                        let parallax_px = infinity - *value;
                        let tangent = tangent(parallax_px * rad_per_px);
                        let inverse_depth = tangent / (baseline_m * (cosine + sine * tangent));
                        *value = if (parallax_px > FUSING.min_parallax_px) & (inverse_depth > 0.0) {
                            inverse_depth
                        } else {
                            f32::NAN
                        };
                    }
                }
            },
        );
        let pixel_per_m =
            cosines.iter().map(|cosine| rad_per_px / (baseline_m * cosine.max(FUSING.min_cosine))).collect();
        Self { pair, inverse_depth_per_m: shift, confidence, pixel_per_m }
    }

    /// Interpolates within a surface, and takes the nearest pixel at its edge.
    #[inline(always)]
    fn read(&self, [xs, ys]: &[Vec<f32>; 2], row: &mut Row) {
        let width = self.confidence.width;
        let inverse_depth = self.inverse_depth_per_m.values();
        let confidence = self.confidence.values();
        let (right, bottom) = ((width - 1) as f32, (self.confidence.height - 1) as f32);
        let [mut lefts, mut corners, mut nearests] = [[0u32; BATCH]; 3];
        let [mut across, mut down] = [[0f32; BATCH]; 2];
        let (mut uppers, mut lowers) = ([[0f32; 2]; BATCH], [[0f32; 2]; BATCH]);
        let [values, trusts, pixels] = [&mut row.inverse_depth_per_m, &mut row.confidence, &mut row.pixel_per_m]
            .map(|list| list.as_chunks_mut::<BATCH>().0);
        for (((values, trusts), pixels), (xs, ys)) in
            values.iter_mut().zip(trusts).zip(pixels).zip(xs.chunks(BATCH).zip(ys.chunks(BATCH)))
        {
            across[..xs.len()].copy_from_slice(xs);
            down[..ys.len()].copy_from_slice(ys);
            for i in 0..BATCH {
                let (x, y) = (across[i], down[i]);
                let (left, dx) = cell(x, right);
                let (top, dy) = cell(y, bottom);
                let inside = (x >= 0.0) & (x <= right) & (y >= 0.0) & (y <= bottom);
                lefts[i] = left;
                corners[i] = top * width as u32 + left;
                nearests[i] = corners[i] + u32::from(dx > 0.5) + if dy > 0.5 { width as u32 } else { 0 };
                across[i] = if inside { dx } else { f32::NAN };
                down[i] = dy;
            }
            for i in 0..BATCH {
                let square = &inverse_depth[corners[i] as usize..][..width + 2];
                uppers[i] = [square[0], square[1]];
                lowers[i] = [square[width], square[width + 1]];
                trusts[i] = confidence[nearests[i] as usize];
                pixels[i] = self.pixel_per_m[lefts[i] as usize];
            }
            for i in 0..BATCH {
                let nearer = |[left, right]: [f32; 2]| if across[i] > 0.5 { right } else { left };
                let own = if down[i] > 0.5 { nearer(lowers[i]) } else { nearer(uppers[i]) };
                let near = |value: f32| if (value - own).abs() < FUSING.surface_px * pixels[i] { value } else { own };
                let along = |[left, right]: [f32; 2]| near(left) + (near(right) - near(left)) * across[i];
                let between = along(uppers[i]) + (along(lowers[i]) - along(uppers[i])) * down[i];
                (values[i], trusts[i]) =
                    if (between > 0.0) & (trusts[i] > 0.0) { (between, trusts[i]) } else { (0.0, 0.0) };
            }
        }
    }
}

impl Row {
    fn new(width: usize) -> Self {
        let [inverse_depth_per_m, confidence, pixel_per_m] = [(); 3].map(|()| vec![0.0; width.next_multiple_of(BATCH)]);
        Self { inverse_depth_per_m, confidence, pixel_per_m }
    }

    /// Where the two agree, their mean by precision, trusted more than either. Where they do not, the more trusted one,
    /// trusted less for it.
    #[inline(always)]
    fn absorb(&mut self, other: &Row) {
        let own = self.inverse_depth_per_m.iter_mut().zip(&mut self.confidence).zip(&mut self.pixel_per_m);
        let others = other.inverse_depth_per_m.iter().zip(&other.confidence).zip(&other.pixel_per_m);
        for (((inverse_depth, trust), pixel), ((&other_inverse_depth, &other_trust), &other_pixel)) in own.zip(others) {
            let both = (*trust > 0.0) & (other_trust > 0.0);
            let agreed =
                both & ((other_inverse_depth - *inverse_depth).abs() < FUSING.agreement_px * (*pixel + other_pixel));
            let (weight, other_weight) = (*trust * other_pixel * other_pixel, other_trust * *pixel * *pixel);
            let outvoted = other_trust > *trust;
            let share = if agreed { other_weight / (weight + other_weight) } else { f32::from(outvoted) };
            let (more, less) = if outvoted { (other_trust, *trust) } else { (*trust, other_trust) };
            *inverse_depth += (other_inverse_depth - *inverse_depth) * share;
            *pixel += (other_pixel - *pixel) * share;
            *trust = more + less * if agreed { 1.0 - more } else { -1.0 };
        }
    }
}

/// Within a hundred-thousandth, up to the widest parallax that is searched.
#[inline(always)]
fn tangent(angle: f32) -> f32 {
    let squared = angle * angle;
    angle * (105.0 - 10.0 * squared) / (105.0 - (45.0 - squared) * squared)
}
