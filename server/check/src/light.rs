//! Whether there is light enough in the pictures.

use recording::RigFrame;
use shared::finding::{Finding, OfFiles, listed};
use vision::image::Image;
use vision::statistics::{median, quantile};

struct Settings {
    /// A picture is judged by this quantile, since a fisheye's corners are always black.
    bright_share: f64,
    /// Of white. Below it, noise and coding leave little of a hand's shading.
    dark_below: f64,
}

const SETTINGS: Settings = Settings { bright_share: 0.9, dark_below: 0.12 };

/// `sources` name the pictures of each frame.
pub fn darkness<'a>(sources: impl Iterator<Item = &'a str>, frames: &[RigFrame]) -> Option<Finding> {
    let is_dark = |camera: usize| {
        let levels = frames.iter().filter_map(|frame| brightness(frame.images[camera].as_ref()?));
        median(levels).is_some_and(|level| level < SETTINGS.dark_below)
    };
    let dark: Vec<&str> =
        sources.enumerate().filter(|&(camera, _)| is_dark(camera)).map(|(_, source)| source).collect();
    (!dark.is_empty()).then(|| OfFiles::PicturesDark { sources: listed(dark) }.into())
}

fn brightness(image: &Image) -> Option<f64> {
    const STRIDE: usize = 8;
    let codes = image.luma().rows().step_by(STRIDE).flat_map(|row| row.iter().step_by(STRIDE));
    let code = quantile(codes.map(|&code| code.into()), SETTINGS.bright_share)?;
    Some(image.encoding().rgb([code as f32, 128.0, 128.0])[1].into())
}
