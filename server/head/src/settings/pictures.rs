//! Finding things in pictures.

pub struct Patches {
    /// Lenses sharper than this are read at half size.
    pub sharpest_px_per_rad: f64,
    /// Squared grey levels a pixel; weaker corners are mostly a codec's blocks.
    pub weakest_corner: f32,
    /// In a picture whose mean grey is lower than this, corners are as much fainter.
    pub usual_grey: f32,
    pub iterations: usize,
    /// In a patch's own pixels, as are the next three. Beyond it, a match is a different thing that looks alike.
    pub longest_slide_px: f32,
    pub settled_px: f32,
    /// Enough for the next finer patch to take over.
    pub roughly_settled_px: f32,
    /// What interpolation and a surface that is not quite flat leave, however sharp the corner.
    pub min_sigma_px: f32,
    pub min_correlation: f32,
    pub usual_correlation: f32,
    /// A finest patch that correlates this well is taken without trying the next.
    pub clear_correlation: f32,
    /// The most that exposure may change a patch's contrast, either way.
    pub largest_gain: f32,
    pub min_noise_grey: f32,
    /// Compression and interpolation make this many neighbouring pixels err together.
    pub pixels_a_sample: f32,
    /// Corners are taken to be no fainter than at this share of the usual grey; beyond it noise passes for them.
    pub min_grey_share: f32,
    /// A patch whose values' norm is lower is blank.
    pub min_contrast_grey: f32,
    /// Alignment is given up at this correlation.
    pub lost_correlation: f32,
}

pub const PATCHES: Patches = Patches {
    sharpest_px_per_rad: 1000.0,
    weakest_corner: 4.0,
    usual_grey: 90.0,
    iterations: 8,
    longest_slide_px: 5.0,
    settled_px: 0.04,
    roughly_settled_px: 0.25,
    min_sigma_px: 0.015,
    min_correlation: 0.8,
    clear_correlation: 0.95,
    usual_correlation: 0.97,
    largest_gain: 3.0,
    min_noise_grey: 1.5,
    pixels_a_sample: 5.0,
    min_grey_share: 0.3,
    min_contrast_grey: 1.0,
    lost_correlation: 0.1,
};

pub struct Search {
    /// 1.25 is a square squeezed to half its width.
    pub max_distortion: f32,
    /// A patch that shrinks further holds detail that the picture cannot show.
    pub min_scale: f32,
    /// Doubt in a landmark's position, from its range, that the finest patch can take up alone.
    pub sure_within_px: f64,
    /// Doubt beyond which the epipolar curve is scanned.
    pub scanned_beyond_px: f64,
    pub scanned_sigmas: f64,
    /// In the scanning patch's pixels; under the width of a peak of correlation.
    pub scan_step_px: f32,
    pub longest_scan: usize,
    pub min_peak: f32,
    pub peaks: usize,
    /// A match is ambiguous, as on tiles, if another misfits less than this many times as much.
    pub rival_misfit: f32,
    /// What is nearer than this to a worn camera is nearly always the wearer.
    pub nearest_m: f64,
    /// How negative a far point's inverse depth may be made by a slightly turned camera, in 1/m.
    pub beyond_infinity: f64,
    /// Beyond this, parallax no longer matters.
    pub farthest_m: f64,
    /// A patch's form changes slowly along the epipolar curve, so this many steps share one footprint.
    pub steps_a_footprint: usize,
}

pub const SEARCH: Search = Search {
    max_distortion: 1.25,
    min_scale: 0.65,
    sure_within_px: 0.7,
    scanned_beyond_px: 3.0,
    scanned_sigmas: 3.0,
    scan_step_px: 1.5,
    longest_scan: 200,
    min_peak: 0.5,
    peaks: 3,
    rival_misfit: 2.0,
    nearest_m: 0.3,
    beyond_infinity: 0.1,
    farthest_m: 100.0,
    steps_a_footprint: 6,
};

pub struct Matching {
    /// Corners are described in about this many cells of a picture.
    pub cells: usize,
    /// A descriptor's samples lie this far apart, so that it spans 5.5° through any lens sharp enough.
    pub sample_rad: f64,
    pub min_sample_px: f64,
    /// Of 256.
    pub max_bits: u32,
    /// Lowe's test against the second best.
    pub ratio: f64,
    /// How far a corner may lie from where another view found it, in pixels of the finest level.
    pub sigma_px: f32,
    pub max_correspondences: usize,
    pub ransac_iterations: usize,
    pub min_inliers: usize,
}

pub const MATCHING: Matching = Matching {
    cells: 5000,
    sample_rad: 0.006,
    min_sample_px: 1.7,
    max_bits: 64,
    ratio: 0.85,
    sigma_px: 2.0,
    max_correspondences: 600,
    ransac_iterations: 1000,
    min_inliers: 8,
};
