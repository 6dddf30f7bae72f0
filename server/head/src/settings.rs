//! Every threshold, with its unit and its reason.

pub struct Patches {
    /// Lenses sharper than this are read at half size.
    pub sharpest_px_per_rad: f64,
    /// Squared grey levels a pixel; weaker corners are mostly a codec's blocks.
    pub weakest_corner: f32,
    pub iterations: usize,
    /// In a patch's own pixels, as are the next three. Beyond it, a match is a different thing that looks alike.
    pub longest_slide_px: f32,
    pub settled_px: f32,
    /// Enough for the next finer patch to take over.
    pub roughly_settled_px: f32,
    /// What interpolation and a surface that is not quite flat leave, however sharp the corner.
    pub least_sigma_px: f32,
    pub least_correlation: f32,
    pub usual_correlation: f32,
    /// The most that exposure may change a patch's contrast, either way.
    pub largest_gain: f32,
    pub least_noise_grey: f32,
    /// Compression and interpolation make this many neighbouring pixels err together.
    pub pixels_a_sample: f32,
}

pub const PATCHES: Patches = Patches {
    sharpest_px_per_rad: 1000.0,
    weakest_corner: 2.0,
    iterations: 8,
    longest_slide_px: 5.0,
    settled_px: 0.04,
    roughly_settled_px: 0.25,
    least_sigma_px: 0.03,
    least_correlation: 0.85,
    usual_correlation: 0.97,
    largest_gain: 3.0,
    least_noise_grey: 1.0,
    pixels_a_sample: 4.0,
};

pub struct Search {
    /// 1.25 is a square squeezed to half its width.
    pub most_distortion: f32,
    /// A patch that shrinks further holds detail that the picture cannot show.
    pub least_scale: f32,
    /// Doubt in a landmark's position, from its range, that the finest patch can take up alone.
    pub sure_within_px: f64,
    /// Doubt beyond which the epipolar curve is scanned.
    pub scanned_beyond_px: f64,
    pub scanned_sigmas: f64,
    /// In the scanning patch's pixels; under the width of a peak of correlation.
    pub scan_step_px: f32,
    pub longest_scan: usize,
    pub least_peak: f32,
    pub peaks: usize,
    /// A match is ambiguous, as on tiles, if another misfits less than this many times as much.
    pub rival_misfit: f32,
    /// What is nearer than this to a worn camera is nearly always the wearer.
    pub nearest_m: f64,
    /// How negative a far point's nearness may be made by a slightly turned camera, in 1/m.
    pub beyond_infinity: f64,
}

pub const SEARCH: Search = Search {
    most_distortion: 1.25,
    least_scale: 0.65,
    sure_within_px: 0.7,
    scanned_beyond_px: 3.0,
    scanned_sigmas: 3.0,
    scan_step_px: 1.5,
    longest_scan: 200,
    least_peak: 0.5,
    peaks: 3,
    rival_misfit: 2.0,
    nearest_m: 0.3,
    beyond_infinity: 0.1,
};

pub struct Matching {
    /// Corners are described in about this many cells of a picture.
    pub cells: usize,
    /// A descriptor's samples lie this far apart, so that it spans 5.5° through any lens sharp enough.
    pub sample_rad: f64,
    pub least_sample_px: f64,
    /// Of 256.
    pub most_bits: u32,
    /// Lowe's test against the second best.
    pub ratio: f64,
    /// How far a corner may lie from where another view found it, in pixels of the finest level.
    pub sigma_px: f32,
    pub most_ties: usize,
    pub draws: usize,
    pub least_agreeing: usize,
}

pub const MATCHING: Matching = Matching {
    cells: 5000,
    sample_rad: 0.006,
    least_sample_px: 1.7,
    most_bits: 64,
    ratio: 0.85,
    sigma_px: 2.0,
    most_ties: 600,
    draws: 1000,
    least_agreeing: 8,
};

/// Misses are in standard deviations, after scaling by the noise that is measured.
pub struct Fitting {
    pub loss_scale: f64,
    /// A sighting that misses by more is wrong, or of something that moved.
    pub gate: f64,
    /// A rolling shutter or a poor calibration raises the noise; beyond this factor nothing is being tracked.
    pub most_noise: f64,
    /// With this share of the weight in close agreement, no other pose is tried.
    pub clear_majority: f64,
    pub draws: usize,
    pub first_drawn_among: usize,
    /// The mean and standard deviation, in 1/m, of a point that nothing else is known of.
    pub nearness_prior: [f64; 2],
    /// The tangent of a usual tilt of a surface from facing the camera.
    pub tilt_prior: f32,
    /// A track is taken to be usual with the weight of this many residuals.
    pub track_prior: f64,
    pub most_trust: f64,
}

pub const FITTING: Fitting = Fitting {
    loss_scale: 2.5,
    gate: 5.0,
    most_noise: 15.0,
    clear_majority: 0.8,
    draws: 16,
    first_drawn_among: 30,
    nearness_prior: [0.5, 1.0],
    tilt_prior: 1.5,
    track_prior: 6.0,
    most_trust: 1.5,
};

pub struct Following {
    /// Patches a second between keyframes: the IMU averages fast frames, and slow ones each get more.
    pub patches_per_s: f64,
    pub patches_a_frame: [usize; 2],
    /// The few patches that correct the predicted pose before the others are looked for.
    pub scouts: usize,
    /// With this share of the weight found where one pose puts it, no wider search is made.
    pub sure_share: f64,
    pub least_share: f64,
    pub least_sightings: usize,
    /// A point's vote grows with its range up to here: people, and what they hold, are nearer than the room.
    pub full_vote_m: f64,
    pub unconfirmed_vote: f64,
    /// A head is not assumed to keep its speed for longer.
    pub coasting_s: f64,
}

pub const FOLLOWING: Following = Following {
    patches_per_s: 9000.0,
    patches_a_frame: [150, 400],
    scouts: 32,
    sure_share: 0.6,
    least_share: 0.15,
    least_sightings: 12,
    full_vote_m: 3.0,
    unconfirmed_vote: 0.5,
    coasting_s: 0.25,
};

pub struct Keyframes {
    pub least_interval_s: f64,
    /// Even a still head gets one this often, to take in what has changed around it.
    pub longest_interval_s: f64,
    /// Rotation since the last keyframe that proposes another.
    pub turn_rad: f64,
    /// The integral of (‖a‖ − g)² since the last keyframe that proposes another, in m²/s³.
    pub shake: f64,
    /// Travel that proposes a keyframe, as a share of the scene's median range.
    pub parallax: f64,
    /// A proposal is turned down if the picture has changed by less than this angle.
    pub least_change_rad: f64,
    /// With less of the last keyframe still followed, another is made at once.
    pub least_coverage: f64,
    /// New landmarks are spread over about this many cells of a picture.
    pub cells: usize,
    pub landmarks_a_cell: u8,
    /// Corners tried as new landmarks in one camera, once the map is under way.
    pub seeds: usize,
    /// Something that stays put this long is taken to be part of the room.
    pub probation_s: f64,
    /// A landmark whose nearness is less sure, in 1/m, cannot be predicted between keyframes.
    pub known_nearness: f64,
    /// The latest keyframes, which are adjusted when one is added.
    pub window: usize,
    /// Earlier keyframes from nearby, whose landmarks are looked for again.
    pub neighbours: usize,
    /// Landmarks seen by two cameras at once that give a segment its scale.
    pub least_stereo: usize,
    /// Without scale, a head can be followed only while it stays within this.
    pub unscaled_travel_m: f64,
    /// A segment that is shorter, and joins no other, is dropped.
    pub shortest_segment_s: f64,
}

pub const KEYFRAMES: Keyframes = Keyframes {
    least_interval_s: 0.09,
    longest_interval_s: 0.5,
    turn_rad: 0.2,
    shake: 0.5,
    parallax: 0.06,
    least_change_rad: 0.03,
    least_coverage: 0.6,
    cells: 1500,
    landmarks_a_cell: 2,
    seeds: 100,
    probation_s: 0.2,
    known_nearness: 0.1,
    window: 5,
    neighbours: 6,
    least_stereo: 12,
    unscaled_travel_m: 0.01,
    shortest_segment_s: 0.5,
};

pub struct Recall {
    /// Keyframes whose landmarks one attempt considers, and the length of the stretch that they are picked from.
    pub keyframes: usize,
    pub stretch: usize,
    /// An old place of which this share is being seen again needs no loop closed.
    pub linked_share: f64,
    /// After its first keyframes, a segment tries to join another or close a loop at every so many.
    pub every: usize,
    /// Patches that must be found, to a fraction of a pixel, before two stretches are held to be one place.
    pub least_sightings: usize,
    pub least_share: f64,
    /// Old keyframes this near, plus the drift, may close a loop.
    pub nearby_m: f64,
    /// The most drift that is believed, as a share of the path; more means that furniture was moved.
    pub drift: f64,
    /// A smaller correction needs no adjustment of the whole loop.
    pub slight_m: f64,
}

pub const RECALL: Recall = Recall {
    keyframes: 6,
    stretch: 18,
    linked_share: 0.1,
    every: 4,
    least_sightings: 25,
    least_share: 0.25,
    nearby_m: 1.5,
    drift: 0.03,
    slight_m: 0.005,
};

pub struct Inertial {
    /// The quietest IMU that is assumed, in rad/s/√Hz and m/s²/√Hz. The data decide how much noisier it is.
    pub gyro_noise: f64,
    pub accel_noise: f64,
    /// How fast the biases wander, in rad/s²/√Hz and m/s³/√Hz.
    pub gyro_walk: f64,
    pub accel_walk: f64,
    /// Usual biases of a consumer IMU, in rad/s and m/s².
    pub gyro_bias: f64,
    pub accel_bias: f64,
    /// Samples further apart leave a hole that nothing is integrated across.
    pub longest_step_s: f64,
    /// The clock is searched this far either way.
    pub widest_offset_s: f64,
    /// An offset that is known less well is not reported.
    pub known_offset_s: f64,
    /// Over this long, a consumer IMU held at both ends stays within millimetres.
    pub longest_bridge_s: f64,
    /// A gyro that leaves this share of the turning unexplained has wrong axes, units or stamps.
    pub most_unexplained: f64,
    /// Slower turning says nothing about the gyro, in rad/s.
    pub least_turning: f64,
}

pub const INERTIAL: Inertial = Inertial {
    gyro_noise: 1.5e-4,
    accel_noise: 2e-3,
    gyro_walk: 2e-5,
    accel_walk: 5e-4,
    gyro_bias: 0.1,
    accel_bias: 0.1,
    longest_step_s: 0.06,
    widest_offset_s: 1.0,
    known_offset_s: 1e-3,
    longest_bridge_s: 1.5,
    most_unexplained: 0.4,
    least_turning: 0.1,
};

pub struct Calibration {
    /// A camera's turn on its mount is corrected if it is this large and this many standard deviations.
    pub least_turn_deg: f64,
    pub least_turn_sigmas: f64,
    /// Resampled solutions that a standard deviation is taken from.
    pub draws: u64,
}

pub const CALIBRATION: Calibration = Calibration { least_turn_deg: 0.03, least_turn_sigmas: 5.0, draws: 6 };

pub struct Audit {
    /// Corners are described in about this many cells of a picture.
    pub cells: usize,
    /// A match is kept if more than half of this many of its neighbours come with it.
    pub neighbours: usize,
    /// Between two cameras at one instant.
    pub least_matches: usize,
    /// So many matches show a shared view whatever the calibration says; no more than this are used.
    pub beyond_lookalikes: usize,
    /// A point that two cameras see from further apart would not be matched.
    pub most_parallax_rad: f64,
    /// The most that a bump turns a camera by.
    pub largest_turn_rad: f64,
    /// Of a camera's matches, a calibration that fits explains about 0.8.
    pub least_share: f64,
    /// How many times more matches one explanation must account for than another.
    pub clear_lead: f64,
    /// The gyro is consulted over turns that are short enough, and large enough, for its bias not to matter.
    pub longest_turn_s: f64,
    pub least_turn_rad: f64,
    /// As a share of the turn; travel and bias account for up to this.
    pub most_gyro_miss: f64,
    /// The distance between a rig's furthest cameras.
    pub rig_width_m: [f64; 2],
    /// A smaller number might as well be centimetres.
    pub least_width_mm: f64,
}

pub const AUDIT: Audit = Audit {
    cells: 4000,
    neighbours: 10,
    least_matches: 12,
    beyond_lookalikes: 100,
    most_parallax_rad: 1.2,
    largest_turn_rad: 0.07,
    least_share: 0.45,
    clear_lead: 1.25,
    longest_turn_s: 0.5,
    least_turn_rad: 0.03,
    most_gyro_miss: 0.5,
    rig_width_m: [0.005, 2.0],
    least_width_mm: 30.0,
};
