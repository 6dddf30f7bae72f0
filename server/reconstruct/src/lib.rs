//! From a recording to an episode: a pass over the pictures for the head, and then another for the hands.

mod assess;
mod manifest;
mod meter;
mod pass;
mod preview;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use episode::{Contents, Draft, Episode, Preview};
pub use hands::{Device, ModelChoice};
use recording::{OpenOptions, Recording};
use shared::episode::files;
use shared::finding::Finding;
use shared::hand::Side;
use shared::progress::{Progress, Stage};

use crate::meter::Meter;
use crate::preview::PreviewTracks;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub open: OpenOptions,
    pub models: ModelChoice,
    /// A folder for the part that can be played while the rest is being read.
    pub preview: Option<PathBuf>,
}

/// Writes the episode at `out`, whole or not at all. Setting `stop` ends it early.
pub fn reconstruct(
    source: &Path,
    out: &Path,
    options: &Options,
    report: &(dyn Fn(Progress) + Sync),
    stop: &AtomicBool,
) -> Result<Episode, Finding> {
    let meter = Meter::new(report, stop);
    meter.advance(Stage::Checking, 0.0)?;
    let draft = Draft::new(out)?;
    let mut recording = meter.run("check", || check::open(source, &options.open))?;
    if options.models.device == Device::Cuda {
        recording.decode_on_gpu()?;
    }
    let models = hands::Models::load(&options.models)?;

    let provisional = manifest::provisional(&recording, &models.hand);
    let start_preview =
        |folder: &PathBuf| Preview::new(folder, &provisional, &models.hand.shaped(&[], Side::Right), report);
    let preview = options.preview.as_ref().map(start_preview).transpose()?;
    let review = video::ReviewEncoder::new(draft.path(), &provisional, preview.as_ref().map(Preview::video_sink))?;
    let preview_tracks = preview.as_ref().map(|preview| PreviewTracks::new(preview, &recording, &models));
    let passed = pass::run(&recording, review, preview_tracks, &meter)?;

    meter.advance(Stage::Head, 0.0)?;
    let head = meter.run("head", || passed.head.finish())?;
    let settings = hands::settings::Settings::default();
    let clip =
        hands::Clip::new(&head.rig, &recording.stamps_ns, &head.samples, &models, &settings).timed(&head.timings);
    let hands::Solution { frames, shape } = meter
        .run("hands", || hands::reconstruct(clip, &footage(&recording), &|share| meter.advance(Stage::Hands, share)))?;

    meter.advance(Stage::Writing, 0.0)?;
    let hand = models.hand.shaped(&shape, Side::Right);
    let manifest = manifest::finished(provisional, &head, shape);
    let mut report = assess::report(&recording, &head, &frames, &hand);
    report.cpu_s = meter.cpu_s();
    recording.keep_source(&draft.path().join(files::SOURCE), &head.rig)?;
    draft.commit(&Contents {
        manifest: &manifest,
        report: &report,
        hand: &hand,
        frames: &frames,
        map: &head.map,
        observations: &head.observations,
        thumbnail_jpeg: &passed.thumbnail.jpeg(&manifest)?,
    })
}

/// A recording's pictures, as the hand stage takes them.
pub fn footage<'a>(recording: &'a Recording) -> impl Fn(Vec<usize>) -> Result<hands::Frames<'a>, Finding> + Sync + 'a {
    |indices| Ok(Box::new(recording.frames_among(indices)?))
}
