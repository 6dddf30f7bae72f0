//! Bilinear resizing straight into part of a larger picture. It is on the path of every frame of a job.

use vision::plane::Plane;

/// For each output pixel along one axis: the source pixel before it, and 0 to 256 for how far past that it lies.
fn taps(source: usize, extent: f32, output: usize) -> (Vec<u16>, Vec<u16>) {
    let tap = |index: usize| {
        let at = ((index as f32 + 0.5) * extent / output as f32 - 0.5).clamp(0.0, (source - 1) as f32);
        (at as u16, (at.fract() * 256.0 + 0.5) as u16)
    };
    (0..output).map(tap).unzip()
}

#[inline(always)]
fn blend(first: u16, second: u16, weight: u16) -> u8 {
    ((first * (256 - weight) + second * weight + 128) >> 8) as u8
}

#[inline(always)]
fn prefetch(row: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    for cache_line in row.chunks(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has the instruction, and it reads nothing that the program can see.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(cache_line.as_ptr().cast()) };
    }
}

/// Fills `rows`, which are `size` in all, with the part of `source` that is `extent` pixels wide and high.
/// That is a fraction more than the plane where halving dropped an odd row or column.
pub fn resize<'a>(source: Plane, extent: [f32; 2], size: [usize; 2], rows: impl Iterator<Item = &'a mut [u8]>) {
    if size == [source.width, source.height] {
        return rows.zip(source.rows()).for_each(|(to, from)| to.copy_from_slice(from));
    }
    let (lefts, across) = taps(source.width, extent[0], size[0]);
    let (mut tops, mut down) = taps(source.height, extent[1], size[1]);
    // Most of the time goes in waiting for rows that are in no cache. Where they lie this close, the nearer will do.
    if extent[1] >= 3.0 * size[1] as f32 {
        tops.iter_mut().zip(&mut down).for_each(|(top, down)| *top += u16::from(std::mem::take(down) > 128));
    }
    let source_rows = |y: usize| {
        let top = usize::from(tops[y.min(size[1] - 1)]);
        let down = down[y.min(size[1] - 1)];
        [top, top + usize::from(down > 0)].map(|row| source.row(row.min(source.height - 1)))
    };
    // Long enough for any u16 index, which spares the gathering loop its bounds checks.
    let mut line = [0u8; u16::MAX as usize + 2];
    let mut pairs = vec![0u16; size[0]];
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for (y, (row, &down)) in rows.zip(&down).enumerate() {
                source_rows(y + 2).into_iter().for_each(prefetch);
                let [upper, lower] = source_rows(y);
                for ((out, &upper), &lower) in line.iter_mut().zip(upper).zip(lower) {
                    *out = blend(upper.into(), lower.into(), down);
                }
                for (pair, &left) in pairs.iter_mut().zip(&lefts) {
                    *pair = u16::from_le_bytes([line[usize::from(left)], line[usize::from(left) + 1]]);
                }
                for ((out, &pair), &across) in row.iter_mut().zip(&pairs).zip(&across) {
                    *out = blend(pair & 255, pair >> 8, across);
                }
            }
        },
    );
}
