//! The thresholds of scoring.

pub struct Timing {
    /// Turns are measured over this long: enough to rise above noise, and short enough to tell instants apart.
    pub window_s: f64,
    /// The spacing of the offsets that are all tried.
    pub grid_s: f64,
    /// Enough for a match to be more than chance; and no more are compared, however long the episode.
    pub min_turns: f64,
    pub max_turns: usize,
    /// Of the shorter of the two tracks.
    pub min_overlap: f64,
    /// Motion that repeats matches in several places on the grid; this many of the best are looked at closely.
    pub candidates: usize,
    /// A day: past that the reference has a wrong time in it, and only its start is searched.
    pub max_span_s: f64,
    /// Two quartz clocks differ by less than a tenth of this.
    pub max_drift: f64,
    /// By default an offset, and then a drift, is taken only if it divides the misfit by this.
    pub offset_gain: f64,
    pub drift_gain: f64,
    /// Turns that fit worse than this do not fix the clock.
    pub max_misfit: f64,
    /// An offset under this is within what the turns can tell.
    pub min_offset_s: f64,
}

pub const CLOCK: Timing = Timing {
    window_s: 0.3,
    grid_s: 0.02,
    min_turns: 25.0,
    max_turns: 1000,
    min_overlap: 0.5,
    candidates: 8,
    max_span_s: 86_400.0,
    max_drift: 2e-3,
    offset_gain: 1.5,
    drift_gain: 2.0,
    max_misfit: 0.1,
    min_offset_s: 1e-3,
};

pub struct Mounting {
    /// Every pair of this many instants gives a motion.
    pub max_instants: usize,
    /// Root mean square, about a second axis. Turns about one axis alone say nothing of the shift along it.
    pub min_turn_deg: f64,
    /// Near half a turn, noise can flip a rotation vector.
    pub max_turn_deg: f64,
    /// A motion that fits this many times worse than the median is left out of the next round.
    pub outlier_ratio: f64,
    /// A turn counts by what it moves at arm's length.
    pub arm_m: f64,
    /// As the clock's, but six numbers can soak up more of the episode's own error than one.
    pub gain: f64,
    /// A misfit under the first needs no explaining, and one over the second does.
    pub misfit_m: [f64; 2],
    /// A board's point is seen from a still head if that turns slower than this, for a while on each side.
    pub still_deg_s: f64,
    pub still_for_s: f64,
}

pub const HAND_EYE: Mounting = Mounting {
    max_instants: 150,
    min_turn_deg: 2.0,
    max_turn_deg: 150.0,
    outlier_ratio: 3.0,
    arm_m: 0.5,
    gain: 3.0,
    misfit_m: [0.5e-3, 30e-3],
    still_deg_s: 3.0,
    still_for_s: 0.05,
};

pub struct Reading {
    /// A value counts for times this close to its own, even beside a gap.
    pub same_instant_s: f64,
    /// Rows may be this many usual steps apart, which bridges one lost row; and a rate down to 4 Hz is believed.
    pub max_steps: f64,
    pub max_step_s: f64,
    /// More repeated times than one in this many have been rounded.
    pub rows_per_repeat: usize,
    /// How far from unit length a quaternion with few decimals may be.
    pub quaternion_tolerance: f64,
    /// No hand is half as long.
    pub max_hand_m: f64,
    /// Centimetres would give 100, and no reconstruction is wrong by this much; judged on a head that goes this far.
    pub max_scale: f64,
    pub min_reach: f64,
}

pub const READING: Reading = Reading {
    same_instant_s: 0.002,
    max_steps: 2.5,
    max_step_s: 0.26,
    rows_per_repeat: 10,
    quaternion_tolerance: 0.02,
    max_hand_m: 0.6,
    max_scale: 30.0,
    min_reach: 1.0,
};

pub struct Scoring {
    /// The steady figures leave out this much, in which a system that starts from its IMU settles.
    pub steady_from_s: f64,
    /// A shorter path says little about scale.
    pub min_extent_m: f64,
    /// A hand whose joints are further than this from the reference's, on average, is not that hand.
    pub same_hand_mm: f64,
    /// A hand that this many cameras see must be found.
    pub needed_views: usize,
}

pub const SCORING: Scoring = Scoring { steady_from_s: 5.0, min_extent_m: 0.2, same_hand_mm: 100.0, needed_views: 2 };

pub struct Audit {
    /// Fingers that move less than this from row to row, relative to the hand, are frozen; live ones move ten times it.
    pub frozen_mm: f64,
    /// For this long, since any motion pauses where it turns back.
    pub frozen_s: f64,
    /// Or for at least this many steps, if they start or end with a step of this much: a pause sets in gently.
    pub abrupt: (usize, f64),
    /// A second difference this many times the median of those around it is a spike.
    pub spike_ratio: f64,
    /// If it is at least this: beside a hand at rest, any start of motion is many times the median.
    pub spike_mm: f64,
    /// The rows on each side that give that median.
    pub baseline_rows: usize,
    /// Jumps no more rows apart than this are the two ends of one excursion.
    pub spike_rows: usize,
    /// A fingertip further than this from its marker has slipped; the marker's stalk accounts for half of it.
    pub marker_mm: f64,
}

pub const AUDIT: Audit = Audit {
    frozen_mm: 0.02,
    frozen_s: 0.2,
    abrupt: (3, 0.1),
    spike_ratio: 6.0,
    spike_mm: 3.0,
    baseline_rows: 15,
    spike_rows: 6,
    marker_mm: 40.0,
};
