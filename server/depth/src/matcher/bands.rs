//! The built-in matcher, band by band: a semi-global search, then refinement.

use std::ops::Range;

use rayon::prelude::*;
use vision::image::Image;

use super::{Matches, paths, refine};
use crate::field::Field;
use crate::rectify::{BLOCK, Pair};
use crate::settings::SEARCHING;

pub fn run(pair: &Pair, images: [&Image; 2]) -> Matches {
    let [width, height] = pair.warps[0].size();
    let rows = height.div_ceil((height / SEARCHING.band_rows).max(1));
    // Made now, or one band would wait for another to make them.
    for (image, level) in images.iter().zip(pair.levels) {
        image.level(level);
    }
    let mut all = Matches::unknown([width, height]);
    let [shifts, confidences] =
        [&mut all.shift, &mut all.confidence].map(|field| field.values_mut().par_chunks_mut(rows * width));
    shifts.zip(confidences).enumerate().for_each(|(band, (shifts, confidences))| {
        let first = (band * rows).saturating_sub(SEARCHING.overlap_rows);
        let pictures = rectified(pair, images, first..height.min((band + 1) * rows + SEARCHING.overlap_rows));
        for columns in stretches_in_view(&pictures) {
            let part = [0, 1].map(|side| {
                let black = images[side].encoding().codes([0.0; 3])[0];
                pictures[side].cropped(columns.start..columns.end + pictures[side].width - width, black)
            });
            let rough =
                paths::best_shifts(&part, &pair.first_shifts[columns.start / BLOCK..columns.end / BLOCK], pair.shifts);
            let matches = refine::refined(&part, rough);
            for (all, part) in [(&mut *shifts, matches.shift), (&mut *confidences, matches.confidence)] {
                for (row, found) in all.chunks_exact_mut(width).zip(part.rows().skip(band * rows - first)) {
                    row[columns.clone()].copy_from_slice(found);
                }
            }
        }
    });
    all
}

fn rectified(pair: &Pair, images: [&Image; 2], rows: Range<usize>) -> [Field; 2] {
    let mut pictures =
        [0, 1].map(|side| Field::warped(images[side], &pair.warps[side], pair.levels[side], rows.clone()));
    // Halving a picture halves its noise; one that is read at full size needs that done for it.
    if pair.levels.contains(&0) {
        pictures.iter_mut().for_each(Field::blur);
    }
    pictures
}

/// The runs of blocks in which both cameras show something. Rows through a fisheye's corners are empty in the middle.
fn stretches_in_view([reference, partner]: &[Field; 2]) -> Vec<Range<usize>> {
    let shows = |picture: &Field, x: usize, length: usize| {
        picture.rows().step_by(4).any(|row| row[x..][..length].iter().step_by(4).any(|value| !value.is_nan()))
    };
    let blocks = (0..reference.width).step_by(BLOCK);
    let in_view: Vec<usize> = blocks
        .filter(|&x| shows(reference, x, BLOCK) && shows(partner, x, BLOCK + partner.width - reference.width))
        .collect();
    in_view.chunk_by(|left, right| left + BLOCK == *right).map(|run| run[0]..run[0] + run.len() * BLOCK).collect()
}
