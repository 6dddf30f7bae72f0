//! Following the head and building the map.

/// Residuals are in standard deviations, after scaling by the noise that is measured.
pub struct Fitting {
    pub loss_scale: f64,
    /// An observation with a larger residual is wrong, or of something that moved.
    pub gate: f64,
    /// A rolling shutter or a poor calibration raises the noise; beyond this factor nothing is being tracked.
    pub max_noise: f64,
    /// With this share of the weight in close agreement, no other pose is tried.
    pub clear_majority: f64,
    pub ransac_iterations: usize,
    pub first_drawn_among: usize,
    /// The mean and standard deviation, in 1/m, of a point that nothing else is known of.
    pub inverse_depth_prior: [f64; 2],
    /// The tangent of a usual tilt of a surface from facing the camera.
    pub tilt_prior: f32,
    /// A track is taken to be usual with the weight of this many residuals.
    pub track_prior: f64,
    pub max_trust: f64,
    /// A keyframe that turns this fast counts half: blur and every error of timing grow with speed.
    pub hurried_rad_s: f64,
}

pub const FITTING: Fitting = Fitting {
    loss_scale: 2.5,
    gate: 5.0,
    max_noise: 15.0,
    clear_majority: 0.8,
    ransac_iterations: 16,
    first_drawn_among: 30,
    inverse_depth_prior: [0.5, 1.0],
    tilt_prior: 1.5,
    track_prior: 6.0,
    max_trust: 1.5,
    hurried_rad_s: 0.5,
};

pub struct Following {
    /// Patches a second between keyframes: the IMU averages fast frames, and slow ones each get more.
    pub patches_per_s: f64,
    pub patches_a_frame: [usize; 2],
    /// The few patches that correct the predicted pose before the others are looked for.
    pub scouts: usize,
    /// With this share of the weight found where one pose puts it, no wider search is made.
    pub sure_share: f64,
    pub min_share: f64,
    pub min_observations: usize,
    /// A point's vote grows with the square of its range up to here, which cancels a near point's hold on the
    /// position: people, and what they hold, are nearer than the room.
    pub full_vote_m: f64,
    pub unconfirmed_vote: f64,
    /// A head is not assumed to keep its speed for longer.
    pub coasting_s: f64,
    /// A little more support is only chance: another pose needs this many times that of the predicted one.
    pub clear_lead: f64,
    /// The time constant of the running means of the gyro's bias and lag.
    pub memory_s: f64,
}

pub const FOLLOWING: Following = Following {
    patches_per_s: 6000.0,
    patches_a_frame: [100, 400],
    scouts: 32,
    sure_share: 0.5,
    min_share: 0.15,
    min_observations: 12,
    full_vote_m: 2.0,
    unconfirmed_vote: 0.3,
    coasting_s: 0.25,
    clear_lead: 1.2,
    memory_s: 2.0,
};

pub struct Keyframes {
    pub min_interval_s: f64,
    /// Even a still head gets one this often, to take in what has changed around it.
    pub longest_interval_s: f64,
    /// Rotation since the last keyframe that proposes another.
    pub turn_rad: f64,
    /// The integral of (‖a‖ − g)² since the last keyframe that proposes another, in m²/s³.
    pub shake: f64,
    /// Travel that proposes a keyframe, as a share of the scene's median range.
    pub parallax: f64,
    /// A proposal is turned down if the picture has changed by less than this angle.
    pub min_change_rad: f64,
    /// With less of the last keyframe still followed, another is made at once.
    pub min_coverage: f64,
    /// New landmarks are spread over about this many cells of a picture.
    pub cells: usize,
    /// Patches that overlap only repeat one another's errors.
    pub min_cell_px: usize,
    pub landmarks_a_cell: u8,
    /// Corners tried as new landmarks in one camera, once the map is under way.
    pub seeds: usize,
    /// Something that stays put this long is taken to be part of the room.
    pub probation_s: f64,
    /// A landmark whose inverse depth is less sure, in 1/m, cannot be predicted between keyframes.
    pub known_inverse_depth: f64,
    /// The latest keyframes, which are adjusted when one is added.
    pub window: usize,
    /// The numbers of keyframes at which the cameras' mountings are reviewed on the way.
    pub reviews: [usize; 4],
    /// Earlier keyframes from nearby, whose landmarks are looked for again.
    pub neighbours: usize,
    /// Landmarks seen by two cameras at once that give a segment its scale.
    pub min_stereo: usize,
    /// Without scale, a head can be followed only while it stays within this.
    pub unscaled_travel_m: f64,
    /// A segment that is shorter, and joins no other, is dropped.
    pub shortest_segment_s: f64,
    /// Neighbours are more than this many keyframes apart, or they would repeat one another.
    pub neighbour_gap: usize,
    /// A hidden landmark is looked for half as often after each failure, up to this many times.
    pub max_halvings: u8,
}

pub const KEYFRAMES: Keyframes = Keyframes {
    min_interval_s: 0.09,
    longest_interval_s: 0.5,
    turn_rad: 0.2,
    shake: 0.5,
    parallax: 0.025,
    min_change_rad: 0.025,
    min_coverage: 0.6,
    cells: 1500,
    min_cell_px: 28,
    landmarks_a_cell: 2,
    seeds: 100,
    probation_s: 0.2,
    known_inverse_depth: 0.1,
    window: 5,
    reviews: [1, 2, 4, 16],
    neighbours: 6,
    min_stereo: 12,
    unscaled_travel_m: 0.01,
    shortest_segment_s: 0.5,
    neighbour_gap: 2,
    max_halvings: 3,
};

pub struct Relocalisation {
    /// Keyframes whose landmarks one attempt considers, and the length of the stretch that they are picked from.
    pub keyframes: usize,
    pub stretch: usize,
    /// An old place of which this share is being seen again needs no loop closed.
    pub linked_share: f64,
    /// A segment tries descriptors at this many of its first keyframes, and then only this often.
    pub eager: usize,
    pub interval_s: f64,
    /// Patches that must be found, to a fraction of a pixel, before two stretches are held to be one place.
    pub min_observations: usize,
    pub min_share: f64,
    /// Old keyframes this near, plus the drift, may close a loop.
    pub nearby_m: f64,
    /// The most drift that is believed, as a share of the path; more means that furniture was moved.
    pub drift: f64,
    /// A smaller correction needs no adjustment of the whole loop.
    pub slight_m: f64,
}

pub const RELOCALISATION: Relocalisation = Relocalisation {
    keyframes: 6,
    stretch: 18,
    linked_share: 0.1,
    eager: 4,
    interval_s: 0.75,
    min_observations: 25,
    min_share: 0.25,
    nearby_m: 1.5,
    drift: 0.03,
    slight_m: 0.005,
};
