//! Each frame of the review video carries its own number, as a row of black and white cells under the tiles.
//!
//! While a video plays, the time that a browser reports is often a frame away from the picture that it hands over.
//! Only the picture itself can say which overlay belongs on it.

use super::{ReviewLayout, Tile};

/// Enough for three days at 60 Hz.
const BITS: u32 = 24;

impl ReviewLayout {
    /// The height of the cells, which are the picture's last rows: one of H.264's transform blocks.
    pub const NUMBER_ROWS: u32 = 8;

    /// Each cell, lowest bit first, and whether it is white in `frame`.
    pub fn number_cells(&self, frame: usize) -> impl Iterator<Item = (Tile, bool)> {
        let width = self.size_px[0] / BITS / 2 * 2;
        let top = self.size_px[1].saturating_sub(Self::NUMBER_ROWS);
        let cell = move |bit: u32| Tile { corner_px: [bit * width, top], size_px: [width, Self::NUMBER_ROWS] };
        (0..BITS).map(move |bit| (cell(bit), frame >> bit & 1 == 1))
    }

    /// The row to read a number from.
    pub fn number_row(&self) -> u32 {
        self.size_px[1].saturating_sub(Self::NUMBER_ROWS / 2)
    }

    /// The number of a frame, given the brightness in each column of its [`Self::number_row`].
    pub fn read_number(&self, brightness_at: impl Fn(usize) -> u8) -> usize {
        let is_white = |cell: Tile| brightness_at((cell.corner_px[0] + cell.size_px[0] / 2) as usize) >= 128;
        self.number_cells(0).enumerate().map(|(bit, (cell, _))| usize::from(is_white(cell)) << bit).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_painted_number_reads_back() {
        let layout = ReviewLayout { size_px: [290, 104], frame_rate_hz: 60, tiles: Vec::new() };
        for frame in [0, 1, 36_000, (1 << BITS) - 1] {
            let mut row = [0; 290];
            for (cell, white) in layout.number_cells(frame) {
                row[cell.corner_px[0] as usize..][..cell.size_px[0] as usize].fill(if white { 220 } else { 30 });
            }
            assert_eq!(layout.read_number(|column| row[column]), frame);
        }
    }
}
