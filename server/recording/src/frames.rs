//! Decoding: a stream of the rig's frames, or a few scattered ones.

use std::ops::Range;
use std::sync::{Arc, PoisonError};

use rayon::prelude::*;
use shared::finding::{Finding, OfFiles};
use tempfile::TempDir;
use vision::image::{Image, RigFrame};

use crate::Recording;
use crate::limits::LIMITS;
use crate::video::{Decoder, Gpu, Track};

pub struct Frames {
    /// `None` for a camera that is not wanted.
    cameras: Vec<Option<Reading>>,
    /// The index and the stamp of each frame to come.
    stamps: std::vec::IntoIter<(usize, i64)>,
    _unpacked: Option<Arc<TempDir>>,
}

struct Reading {
    track: Arc<Track>,
    decoder: Decoder,
    frames: std::vec::IntoIter<Option<u32>>,
}

impl Reading {
    fn new(track: &Arc<Track>, frames: Vec<Option<u32>>, gpu: Option<&Gpu>) -> Result<Option<Self>, Finding> {
        let present: Vec<u32> = frames.iter().flatten().copied().collect();
        if present.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { decoder: Decoder::new(track, present, gpu)?, track: track.clone(), frames: frames.into_iter() }))
    }

    fn next(&mut self) -> Result<Option<Image>, Finding> {
        self.frames.next().flatten().map_or(Ok(None), |frame| self.decoder.picture(&self.track, frame as usize))
    }
}

impl Iterator for Frames {
    type Item = Result<RigFrame, Finding>;

    fn next(&mut self) -> Option<Self::Item> {
        let (index, stamp_ns) = self.stamps.next()?;
        let images: Vec<_> =
            self.cameras.par_iter_mut().map(|camera| camera.as_mut().map_or(Ok(None), Reading::next)).collect();
        Some(images.into_iter().collect::<Result<_, _>>().map(|images| RigFrame { index, stamp_ns, images }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.stamps.size_hint()
    }
}

impl Recording {
    /// For ranges of frames. Scattered ones are not worth starting the card's decoder for.
    pub fn decode_on_gpu(&mut self) -> Result<(), Finding> {
        self.gpu = Some(Gpu::open()?);
        Ok(())
    }

    /// Decodes a range of frames, the cameras side by side on the current rayon pool. It costs the frames
    /// themselves and those back to the key frame before them, wherever they lie.
    pub fn frames(&self, range: Range<usize>) -> Result<Frames, Finding> {
        self.frames_among(range)
    }

    /// As [`Self::frames`], for rising `indices` that may skip frames. Those are decoded only as far as they must be.
    pub fn frames_among(&self, indices: impl IntoIterator<Item = usize>) -> Result<Frames, Finding> {
        self.frames_of(indices, &(0..self.tracks.len()).collect::<Vec<_>>())
    }

    /// As [`Self::frames_among`], with pictures from `cameras` only.
    pub fn frames_of(&self, indices: impl IntoIterator<Item = usize>, cameras: &[usize]) -> Result<Frames, Finding> {
        let stamps: Vec<(usize, i64)> =
            indices.into_iter().map_while(|index| Some((index, *self.stamps_ns.get(index)?))).collect();
        let reading = |(camera, track): (usize, _)| {
            let own = stamps.iter().map(|&(index, _)| self.timeline.pictures[camera][index]);
            if cameras.contains(&camera) { Reading::new(track, own.collect(), self.gpu.as_ref()) } else { Ok(None) }
        };
        let cameras = self.tracks.iter().enumerate().map(reading).collect::<Result<_, _>>()?;
        Ok(Frames { cameras, stamps: stamps.into_iter(), _unpacked: self.unpacked.clone() })
    }

    /// Up to `count` frames, rising and spread over the recording, that lie at or just after key frames.
    pub fn cheap_frames(&self, count: usize) -> Vec<usize> {
        let cost = |&frame: &usize| {
            let cameras = self.tracks.iter().zip(&self.timeline.pictures);
            let since_key = cameras.map(|(track, pictures)| {
                pictures[frame].map(|own| own as usize - track.start_of(own as usize).0.min(own as usize))
            });
            since_key.fold((0, 0), |(absent, work), frames| {
                (absent + usize::from(frames.is_none()), work + frames.unwrap_or(0))
            })
        };
        let border = |part: usize| part * self.stamps_ns.len() / count;
        (0..count)
            .filter_map(|part| (border(part)..border(part + 1)).take(LIMITS.frames_weighed).min_by_key(cost))
            .collect()
    }

    /// The frames at rising `indices`; those between them are decoded only as far as they must be.
    pub fn frames_at(&self, indices: &[usize]) -> Result<Vec<RigFrame>, Finding> {
        let indices: Vec<usize> = indices.iter().copied().filter(|&index| index < self.stamps_ns.len()).collect();
        let of_camera = |(track, pictures): (&Arc<Track>, &Vec<Option<u32>>)| {
            let own: Vec<Option<u32>> = indices.iter().map(|&index| pictures[index]).collect();
            let key = |frame: &Option<u32>| frame.map(|frame| track.start_of(frame as usize));
            let mut images = Vec::new();
            for together in own.chunk_by(|a, b| key(a) == key(b)) {
                let mut reading = Reading::new(track, together.into(), None)?;
                for _ in together {
                    images.push(reading.as_mut().map_or(Ok(None), Reading::next)?);
                }
            }
            Ok(images)
        };
        let images: Vec<Result<_, Finding>> =
            self.tracks.par_iter().zip(&self.timeline.pictures).map(of_camera).collect();
        let images = images.into_iter().collect::<Result<Vec<_>, _>>()?;
        let frame = |(place, &index): (usize, &usize)| RigFrame {
            index,
            stamp_ns: self.stamps_ns[index],
            images: images.iter().map(|camera| camera[place].clone()).collect(),
        };
        Ok(indices.iter().enumerate().map(frame).collect())
    }

    /// The pictures that were asked for so far and would not decode. They came as `None`, like dropped ones.
    pub fn damage(&self) -> Vec<Finding> {
        let report = |track: &Arc<Track>| {
            let damaged = track.damaged.lock().unwrap_or_else(PoisonError::into_inner);
            let first_s = (track.stamps_ns[*damaged.first()?] - track.stamps_ns[0]) as f64 * 1e-9;
            Some(OfFiles::PicturesDamaged { source: &track.source, count: damaged.len(), first_s }.into())
        };
        self.tracks.iter().filter_map(report).collect()
    }
}
