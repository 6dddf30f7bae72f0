//! The pairs' matches as ranges along the target's rays, arbitrated and fused.

use rayon::prelude::*;
use shared::finding::Finding;
use vision::image::Image;
use vision::plane::cell;

use crate::field::{Field, combine, vectorised};
use crate::matcher::{Matcher, Matches};
use crate::rectify::Pair;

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

/// What one pair measured, on its rectified picture. Nearness, one over the range, is what parallax measures.
struct Measured<'a> {
    pair: &'a Pair,
    nearness_per_m: Field,
    confidence: Field,
    /// For each column, how much nearness one pixel of shift stands for.
    pixel_per_m: Vec<f32>,
}

/// One row of the target.
#[derive(Clone)]
struct Row {
    nearness_per_m: Vec<f32>,
    /// 0 where there is nothing.
    confidence: Vec<f32>,
    pixel_per_m: Vec<f32>,
}

pub fn measure(size: [usize; 2], pairs: &[(&Pair, [&Image; 2])], matcher: &Matcher) -> Result<RangeMap, Finding> {
    let measured: Vec<Measured> = pairs
        .par_iter()
        .map(|&(pair, images)| Ok(Measured::new(pair, matcher.run(pair, images)?)))
        .collect::<Result<_, Finding>>()?;
    let [width, height] = size;
    let mut map = RangeMap { size, range_m: vec![0.0; width * height], confidence: vec![0.0; width * height] };
    let least = 0.2;
    let (agree, against) = (1.0, 0.7);
    let blank = Row { nearness_per_m: vec![0.0; width], confidence: vec![0.0; width], pixel_per_m: vec![1.0; width] };
    let rows = map.range_m.par_chunks_mut(width).zip(map.confidence.par_chunks_mut(width)).enumerate();
    rows.for_each_init(
        || (blank.clone(), blank.clone(), [Vec::new(), Vec::new()]),
        |(fused, row, places), (y, (range_m, confidence))| {
            fused.confidence.fill(0.0);
            for measured in &measured {
                vectorised(
                    #[inline(always)]
                    || {
                        measured.pair.from_target.source_row(y, places);
                        measured.read(places, row);
                        fused.absorb(row, agree, against);
                    },
                );
            }
            let inputs = [&fused.nearness_per_m[..], &fused.confidence];
            combine(range_m, inputs, move |[nearness, trust]| if trust >= least { 1.0 / nearness } else { 0.0 });
            combine(confidence, inputs, move |[_, trust]| if trust >= least { trust } else { 0.0 });
        },
    );
    Ok(map)
}

impl<'a> Measured<'a> {
    fn new(pair: &'a Pair, Matches { mut shift, confidence }: Matches) -> Self {
        let (baseline_m, rad_per_px) = (pair.sphere.baseline_m as f32, (1.0 / pair.sphere.px_per_rad) as f32);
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
                        let nearness = tangent / (baseline_m * (cosine + sine * tangent));
                        *value = if (parallax_px > 1.0) & (nearness > 0.0) { nearness } else { f32::NAN };
                    }
                }
            },
        );
        let pixel_per_m = cosines.iter().map(|cosine| rad_per_px / (baseline_m * cosine.max(0.1))).collect();
        Self { pair, nearness_per_m: shift, confidence, pixel_per_m }
    }

    /// Interpolates within a surface, and takes the nearest pixel at its edge.
    #[inline(always)]
    fn read(&self, [xs, ys]: &[Vec<f32>; 2], row: &mut Row) {
        let (width, nearness, confidence) =
            (self.confidence.width, self.nearness_per_m.values(), self.confidence.values());
        let (right, bottom) = ((width - 1) as f32, (self.confidence.height - 1) as f32);
        for (i, (&x, &y)) in xs.iter().zip(ys).enumerate().take(row.confidence.len()) {
            row.confidence[i] = 0.0;
            if !(x >= 0.0 && x < right && y >= 0.0 && y < bottom) {
                continue;
            }
            let ((left, across), (top, down)) = (cell(x, right), cell(y, bottom));
            let corner = top as usize * width + left as usize;
            let nearest = corner + usize::from(across > 0.5) + usize::from(down > 0.5) * width;
            let (own, trust, pixel) = (nearness[nearest], confidence[nearest], self.pixel_per_m[left as usize]);
            if !(own > 0.0 && trust > 0.0) {
                continue;
            }
            let at = |index: usize| if (nearness[index] - own).abs() < 2.0 * pixel { nearness[index] } else { own };
            let along = |index: usize| at(index) + (at(index + 1) - at(index)) * across;
            let (upper, lower) = (along(corner), along(corner + width));
            (row.nearness_per_m[i], row.confidence[i], row.pixel_per_m[i]) =
                (upper + (lower - upper) * down, trust, pixel);
        }
    }
}

impl Row {
    /// Where the two agree, their mean by precision, trusted more than either. Where they do not, the more trusted one,
    /// trusted less for it.
    #[inline(always)]
    fn absorb(&mut self, other: &Row, agree: f32, against: f32) {
        let own = self.nearness_per_m.iter_mut().zip(&mut self.confidence).zip(&mut self.pixel_per_m);
        let others = other.nearness_per_m.iter().zip(&other.confidence).zip(&other.pixel_per_m);
        for (((nearness, trust), pixel), ((&other_nearness, &other_trust), &other_pixel)) in own.zip(others) {
            let both = (*trust > 0.0) & (other_trust > 0.0);
            let agreed = both & ((other_nearness - *nearness).abs() < agree * (*pixel + other_pixel));
            let (weight, other_weight) = (*trust * other_pixel * other_pixel, other_trust * *pixel * *pixel);
            let outvoted = other_trust > *trust;
            let share = if agreed { other_weight / (weight + other_weight) } else { f32::from(outvoted) };
            let (more, less) = if outvoted { (other_trust, *trust) } else { (*trust, other_trust) };
            *nearness += (other_nearness - *nearness) * share;
            *pixel += (other_pixel - *pixel) * share;
            *trust = more + less * if agreed { 1.0 - more } else { -against };
        }
    }
}

/// Within a millionth, up to the widest parallax that is searched.
#[inline(always)]
fn tangent(angle: f32) -> f32 {
    let squared = angle * angle;
    angle * (105.0 - 10.0 * squared) / (105.0 - (45.0 - squared) * squared)
}
