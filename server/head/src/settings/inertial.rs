//! The IMU.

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
    pub max_unexplained: f64,
    /// Slower turning says nothing about the gyro, in rad/s.
    pub min_turning: f64,
    /// Gentler motion says nothing about scale, in m/s².
    pub min_acceleration: f64,
    /// The noise that smoothing starts from, in multiples of the quietest; and how often the quietest may be doubled.
    pub first_noise: f64,
    pub noise_doublings: i32,
    /// A step's residual of this many standard deviations counts half.
    pub loss_scale: f64,
    /// How far smoothing is expected to move the offset that the search found.
    pub offset_sigma_s: f64,
    /// Rates are means over this long either way: a gyro's noise would pass for motion and pin the clock.
    pub rate_span_s: f64,
    /// Gravity's size varies this much over the earth; a head's own acceleration tilts it by about the other.
    pub gravity_size_sigma_m_s2: f64,
    pub gravity_direction_sigma_m_s2: f64,
    /// A first guess at up averages over this long; a sample whose size is this far from g counts half.
    pub up_span_s: f64,
    pub up_loss_scale_m_s2: f64,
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
    max_unexplained: 0.4,
    min_turning: 0.1,
    min_acceleration: 0.15,
    first_noise: 8.0,
    noise_doublings: 12,
    loss_scale: 5.0,
    offset_sigma_s: 0.01,
    rate_span_s: 0.01,
    gravity_size_sigma_m_s2: 0.02,
    gravity_direction_sigma_m_s2: 1.0,
    up_span_s: 0.5,
    up_loss_scale_m_s2: 1.0,
};

/// Whether the IMU and the pictures tell of the same motion.
pub struct Comparing {
    /// The median of a worn accelerometer is within this share of g.
    pub max_gravity_error: f64,
    /// An IMU that tilts less says where up is, whatever its clock.
    pub steady_tilt_deg: f64,
    /// Between the clock offsets that are tried; smoothing finds the rest.
    pub offset_step_s: f64,
    /// Long enough to stand clear of the poses' noise, for a turn and for an acceleration.
    pub min_turn_s: f64,
    pub min_span_s: f64,
    /// Fewer may agree by chance; more only cost time.
    pub min_turns: usize,
    pub max_turns: usize,
    pub min_spans: usize,
    /// Accelerations seen and sensed are unrelated below the first, and give a scale from the second.
    pub scale_correlation: [f64; 2],
}

pub const COMPARING: Comparing = Comparing {
    max_gravity_error: 0.2,
    steady_tilt_deg: 1.0,
    offset_step_s: 0.01,
    min_turn_s: 0.04,
    min_span_s: 0.15,
    min_turns: 4,
    max_turns: 150,
    min_spans: 8,
    scale_correlation: [0.5, 0.97],
};
