//! The thresholds by which files are understood. What is refused for its size is in [`crate::limits`].

pub struct Calibration {
    /// A shorter one is in millimetres, or normalised.
    pub min_focal_px: f64,
    /// A lens that folds its picture over nearer to its axis than this has wrong terms.
    pub min_half_field_rad: f64,
    /// No head-worn rig is wider.
    pub max_width_m: f64,
    /// How far a matrix may be from orthonormal, and a quaternion from unit length: files give as few as three decimals.
    pub rotation_tolerance: f64,
    pub quaternion_tolerance: f64,
    /// Of the focal length. No lens model here has skew.
    pub max_skew: f64,
    /// In radians and metres together: well above what two calibrations of one rig differ by.
    pub max_chain_misfit: f64,
    /// A link between frames that changes by more than this, in metres or radians, joins no rigid rig.
    pub max_link_change: f64,
    /// Scaling a picture rounds its sides to even numbers.
    pub shape_tolerance_px: f64,
}

pub const CALIBRATION: Calibration = Calibration {
    min_focal_px: 10.0,
    min_half_field_rad: 0.1,
    max_width_m: 2.0,
    rotation_tolerance: 0.02,
    quaternion_tolerance: 0.01,
    max_skew: 1e-4,
    max_chain_misfit: 0.1,
    max_link_change: 1e-4,
    shape_tolerance_px: 1.5,
};

pub struct Tables {
    /// More bad samples than one in this many are no accident.
    pub rows_per_fault: usize,
    /// More repeated times than one in this many have been rounded.
    pub rows_per_repeat: usize,
    /// Tenths of the sampled rows that must agree for an untitled column to be a clock, or three to be gravity.
    pub min_agreeing_tenths: usize,
    /// A time this many usual steps from all the others is garbled.
    pub stray_steps: f64,
    /// The form of a table is worked out from this much of its start.
    pub sample_bytes: u64,
    /// A header may have a row of groups above it and a row of units below.
    pub header_rows: usize,
    /// Titles and notes above a table are taken to be no longer than this.
    pub preamble_rows: usize,
}

pub const TABLES: Tables = Tables {
    rows_per_fault: 20,
    rows_per_repeat: 10,
    min_agreeing_tenths: 8,
    stray_steps: 10.0,
    sample_bytes: 1 << 15,
    header_rows: 3,
    preamble_rows: 40,
};

pub struct Timing {
    /// A step this many times the usual one has lost a picture.
    pub camera_gap: f64,
    /// An IMU's samples often arrive in bursts, and a few lost ones do no harm.
    pub imu_gap: f64,
    /// At 200°/s, pictures this far apart are 0.2° apart.
    pub synchronised_s: f64,
    /// A video that starts this near zero counts from its own start, and not by a clock that the IMU has too.
    pub own_clock_s: f64,
    /// How far apart a rig's recorders may have been started.
    pub start_doubt_s: f64,
    /// A container's rate may be nominal, as in a time lapse; but only a wrong unit is off by hundreds.
    pub odd_rate_ratio: f64,
    pub wrong_unit_ratio: f64,
    /// A stream may end this long before its container says, as when sound runs on.
    pub end_slack_s: f64,
}

pub const TIMING: Timing = Timing {
    camera_gap: 1.6,
    imu_gap: 10.0,
    synchronised_s: 1e-3,
    own_clock_s: 0.2,
    start_doubt_s: 1.0,
    odd_rate_ratio: 5.0,
    wrong_unit_ratio: 300.0,
    end_slack_s: 0.25,
};

pub struct Imu {
    /// How far a head's accelerations take the reading from gravity, as a share of it.
    pub gravity_tolerance: f64,
    /// 2000°/s: gyroscopes measure no more, and heads turn far slower.
    pub fastest_rad_s: f64,
    /// 32 g, likewise.
    pub hardest_m_s2: f64,
    /// Long enough for a wrong unit to turn gravity, and too short for a bias to.
    pub window_ns: i64,
    pub max_windows: usize,
    /// The scatter of gravity that a bias of 0.2 rad/s would cause in a window.
    pub bias_scatter: f64,
    /// How many times more gravity must scatter in the other unit: for degrees, for radians, and for radians to be doubted.
    /// Were it degrees, even a head at rest would seem to tumble.
    pub degrees_gain: f64,
    pub radians_gain: f64,
    pub radians_doubt: f64,
}

pub const IMU: Imu = Imu {
    gravity_tolerance: 0.25,
    fastest_rad_s: 35.0,
    hardest_m_s2: 320.0,
    window_ns: 500_000_000,
    max_windows: 400,
    bias_scatter: 4e-4,
    degrees_gain: 5.0,
    radians_gain: 2.0,
    radians_doubt: 1.5,
};
