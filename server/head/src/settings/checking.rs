//! The calibration and the stated error.

pub struct Calibration {
    /// Resampled solutions that a standard deviation is taken from.
    pub resamples: u64,
    /// Nothing is corrected that is not this many standard deviations large.
    pub min_sigmas: f64,
    /// Smaller turns are within what a good calibration leaves.
    pub min_turn_deg: f64,
    /// Shorter ones are what a codec's lag or a lens that is slightly off can feign.
    pub min_delay_s: f64,
    pub min_readout_s: f64,
    pub min_brisk_keyframes: usize,
    /// The share of the map's residuals that a timing must explain.
    pub min_explained: f64,
    pub timing_rounds: usize,
    /// The part of the median residual that other lenses would explain, at which a calibration is doubted and refused.
    /// Careful calibrations of real rigs leave under half of the first.
    pub lens_misfit_px: [f64; 2],
    /// It is also doubted if they would explain this share of the residuals and move the path by this much.
    pub lens_share: f64,
    pub lens_shift_m: f64,
    /// An accelerometer's own error of scale.
    pub accel_scale_error: f64,
    /// The disagreement with it about scale at which a calibration is doubted and refused.
    pub scale_misfit: [f64; 2],
    /// The most that a lens's centre or focal length is expected to be off, as a share of the focal length.
    pub lens_sigma: f64,
    /// The longest delay or readout that is expected.
    pub timing_sigma_s: f64,
    /// Another camera is taken for the steady one only if it disagrees with the rest by under this share as much.
    pub steadier_share: f64,
    /// A camera does not move with the rig if, of at least so many corners, under this share is found again.
    pub stray_min_corners: usize,
    pub stray_kept_share: f64,
}

pub const CALIBRATION: Calibration = Calibration {
    resamples: 6,
    min_sigmas: 5.0,
    min_turn_deg: 0.03,
    min_delay_s: 1e-3,
    min_readout_s: 3e-3,
    min_brisk_keyframes: 5,
    min_explained: 0.03,
    timing_rounds: 3,
    lens_misfit_px: [0.13, 0.6],
    lens_share: 0.08,
    lens_shift_m: 0.0015,
    accel_scale_error: 0.015,
    scale_misfit: [0.03, 0.1],
    lens_sigma: 0.02,
    timing_sigma_s: 0.02,
    steadier_share: 0.9,
    stray_min_corners: 300,
    stray_kept_share: 0.03,
};

pub struct Audit {
    /// Corners are described in about this many cells of a picture.
    pub cells: usize,
    /// A match is kept if more than half of this many of its neighbours come with it.
    pub neighbours: usize,
    /// Between two cameras at one instant.
    pub min_matches: usize,
    /// So many matches show a shared view whatever the calibration says; no more than this are used.
    pub beyond_lookalikes: usize,
    /// A point that two cameras see from further apart would not be matched.
    pub max_parallax_rad: f64,
    /// The most that a bump turns a camera by.
    pub largest_turn_rad: f64,
    /// Of a camera's matches, a calibration that fits explains about 0.8.
    pub min_share: f64,
    /// How many times more matches one explanation must account for than another.
    pub clear_lead: f64,
    /// The gyro is consulted over turns that are short enough, and large enough, for its bias not to matter.
    pub longest_turn_s: f64,
    pub min_turn_rad: f64,
    /// As a share of the turn; travel and bias account for up to this.
    pub max_gyro_residual: f64,
    /// The distance between a rig's furthest cameras.
    pub rig_width_m: [f64; 2],
    /// A smaller number might as well be centimetres.
    pub min_width_mm: f64,
    /// A video may belong to another camera if their aspect ratios are within this share.
    pub max_aspect_error: f64,
    /// The loss's scale at each iteration of fitting a bump, in standard deviations.
    pub turn_loss_scales: [f64; 7],
}

pub const AUDIT: Audit = Audit {
    cells: 4000,
    neighbours: 10,
    min_matches: 12,
    beyond_lookalikes: 100,
    max_parallax_rad: 1.2,
    largest_turn_rad: 0.07,
    min_share: 0.45,
    clear_lead: 1.25,
    longest_turn_s: 0.5,
    min_turn_rad: 0.03,
    max_gyro_residual: 0.5,
    rig_width_m: [0.005, 2.0],
    min_width_mm: 30.0,
    max_aspect_error: 0.01,
    turn_loss_scales: [16.0, 16.0, 8.0, 4.0, 2.0, 1.0, 1.0],
};

/// How `sigma_mm` is made up.
pub struct Doubt {
    /// Resampling misses the errors that neighbouring landmarks share; it is multiplied by this.
    pub resampled: f64,
    /// A codec's errors last for many frames, so this share of a frame's own error is not averaged away.
    pub lasting: f64,
    /// Of a frame's own error, what is added for the rest of a rolling shutter's.
    pub rolling: f64,
    /// A larger median gets a warning, in millimetres.
    pub notable_mm: f32,
    /// A smaller clock offset is usual between an exposure and its stamp, and gets no note.
    pub notable_offset_ms: f64,
    /// Points whose range is known to this share of itself are shown.
    pub shown_range_share: f64,
}

pub const DOUBT: Doubt = Doubt {
    resampled: 1.5,
    lasting: 0.5,
    rolling: 2.0,
    notable_mm: 3.0,
    notable_offset_ms: 5.0,
    shown_range_share: 0.1,
};
