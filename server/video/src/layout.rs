//! Where each camera lies in one picture.

use shared::episode::{ReviewLayout, Tile};
use shared::rig::Rig;

/// Encoding costs in step with the pixels. A rig of three has this many for each camera, a rig of two shares
/// out the third camera's, and a larger rig pays for more, since a smaller tile shows no fingers.
const REVIEW_TILE_PIXELS: f64 = 480.0 * 390.0;

/// Tiles start on H.264's macroblocks, so that no block holds two cameras.
const MACROBLOCK_PX: u32 = 16;

pub fn review_layout(rig: &Rig, frame_rate_hz: f64) -> ReviewLayout {
    let pixels = REVIEW_TILE_PIXELS * (3.0 / rig.cameras.len() as f64).max(1.0);
    let sizes: Vec<[u32; 2]> = rig.cameras.iter().map(|camera| shrunk(camera.size_px, pixels)).collect();
    let ([width, height], tiles) = tiled(&sizes);
    let size_px = [width, height.next_multiple_of(ReviewLayout::NUMBER_ROWS) + ReviewLayout::NUMBER_ROWS];
    ReviewLayout { size_px, frame_rate_hz: (frame_rate_hz.round() as u32).max(1), tiles }
}

/// The even size of the same shape that has about `pixels`, unless it has fewer already.
pub(crate) fn shrunk(size_px: [u32; 2], pixels: f64) -> [u32; 2] {
    let scale = (pixels / (f64::from(size_px[0]) * f64::from(size_px[1]))).sqrt().min(1.0);
    size_px.map(|side| ((f64::from(side) * scale / 2.0).round() as u32).max(1) * 2)
}

/// The size of a picture that holds pictures of these sizes, up to three in one row and more in two.
pub fn tiled(sizes_px: &[[u32; 2]]) -> ([u32; 2], Vec<Tile>) {
    let columns = if sizes_px.len() <= 3 { 3 } else { sizes_px.len().div_ceil(2) };
    let mut whole = [0, 0u32];
    let mut tiles = Vec::new();
    for row in sizes_px.chunks(columns) {
        let mut corner_px = [0, whole[1].next_multiple_of(MACROBLOCK_PX)];
        for &size_px in row {
            tiles.push(Tile { corner_px, size_px });
            whole = [0, 1].map(|axis| whole[axis].max(corner_px[axis] + size_px[axis]));
            corner_px[0] += size_px[0].next_multiple_of(MACROBLOCK_PX);
        }
    }
    (whole, tiles)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_of_any_rig_keep_their_shape_and_lie_apart_inside_the_picture() {
        let sizes =
            [[1600, 1300], [641, 479], [1080, 1920], [4000, 3000], [320, 240], [1408, 1408], [752, 480], [9, 9]];
        for count in 2..=8 {
            let cameras = sizes[..count].iter().map(|&size| scene::example_rig(size).cameras.remove(0));
            let layout = review_layout(&Rig { cameras: cameras.collect() }, 29.97);
            assert_eq!((layout.tiles.len(), layout.frame_rate_hz), (count, 30));
            let end = |tile: &Tile, axis: usize| tile.corner_px[axis] + tile.size_px[axis];
            for (index, (tile, [width, height])) in layout.tiles.iter().zip(sizes).enumerate() {
                assert!((tile.size_px[0] * height / width).abs_diff(tile.size_px[1]) <= 3);
                assert!((0..2).all(|axis| end(tile, axis) <= layout.size_px[axis] && end(tile, axis) % 2 == 0));
                let before = |other: &Tile| (0..2).any(|axis| end(other, axis) <= tile.corner_px[axis]);
                assert!(layout.tiles[..index].iter().all(before));
            }
        }
    }
}
