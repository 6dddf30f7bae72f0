//! The few pieces of the tracks that are kept around the playhead.

use std::collections::BTreeMap;
use std::ops::Range;

use shared::episode::Frame;
use shared::episode::files::PIECE_FRAMES;

/// Half a minute at 60 Hz, or a megabyte: memory stays level however long the episode.
const MAX_PIECES: usize = 16;

#[derive(Default)]
pub struct Tracks(BTreeMap<usize, Vec<Frame>>);

/// The pieces that should be at hand at `frame`, of the first `pieces`; the most urgent first.
pub fn pieces_around(frame: usize, pieces: usize) -> impl Iterator<Item = usize> {
    [0, 1, -1, 2]
        .into_iter()
        .filter_map(move |step| (frame / PIECE_FRAMES).checked_add_signed(step))
        .filter(move |&piece| piece < pieces)
}

impl Tracks {
    pub fn has_piece(&self, piece: usize) -> bool {
        self.0.contains_key(&piece)
    }

    /// The piece that holds `frame`, and the frame's index in it.
    pub fn piece_at(&self, frame: usize) -> Option<(&[Frame], usize)> {
        let piece = self.0.get(&(frame / PIECE_FRAMES))?;
        (frame % PIECE_FRAMES < piece.len()).then_some((piece, frame % PIECE_FRAMES))
    }

    pub fn frame(&self, frame: usize) -> Option<&Frame> {
        self.piece_at(frame).map(|(piece, index)| &piece[index])
    }

    /// Those of `frames` that are at hand and lie in the world of `segment`.
    pub fn in_segment(&self, frames: Range<usize>, segment: u16) -> impl Iterator<Item = (usize, &Frame)> {
        let at_hand = frames.filter_map(|index| Some((index, self.frame(index)?)));
        at_hand.filter(move |(_, frame)| frame.head.is_some_and(|head| head.segment == segment))
    }

    /// Makes room by dropping the piece farthest from the playhead, but never the one on screen.
    pub fn insert(&mut self, piece: usize, frames: Vec<Frame>, playhead: usize, on_screen: Option<usize>) {
        self.0.insert(piece, frames);
        if self.0.len() > MAX_PIECES {
            let spare =
                self.0.keys().copied().filter(|&piece| on_screen.is_none_or(|frame| frame / PIECE_FRAMES != piece));
            spare.max_by_key(|piece| piece.abs_diff(playhead / PIECE_FRAMES)).map(|farthest| self.0.remove(&farthest));
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use synthetic::Synthetic;

    use super::*;

    pub fn loaded(scene: &Synthetic) -> Tracks {
        let frames: Vec<Frame> = (0..scene.frame_count).map(|index| scene.frame(index)).collect();
        Tracks(frames.chunks(PIECE_FRAMES).map(Vec::from).enumerate().collect())
    }

    #[test]
    fn a_long_play_keeps_what_is_near_and_what_is_on_screen() {
        let mut tracks = Tracks::default();
        for playhead in (0..36_000).step_by(100) {
            while let Some(piece) = pieces_around(playhead, 300).find(|&piece| !tracks.has_piece(piece)) {
                tracks.insert(piece, vec![Frame::default(); PIECE_FRAMES], playhead, Some(5));
            }
            assert!(tracks.0.len() <= MAX_PIECES && tracks.frame(5).is_some());
            assert!(tracks.frame(playhead.saturating_sub(100)).and(tracks.frame(playhead + 99)).is_some());
        }
    }
}
