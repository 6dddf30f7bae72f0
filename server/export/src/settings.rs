//! The thresholds of exports.

pub struct Settings {
    /// OpenCV's models and COLMAP's divide by depth, and so end short of 90° off axis. This is the cosine of 88°.
    pub min_cosine: f64,
    /// IMU samples go out from this long before the first frame to this long after the last, so that they cover both.
    pub imu_margin_ns: i64,
    /// In video at a fixed rate, a longer gap is a pause, and is cut to this.
    pub max_gap_s: f64,
    /// Quantiles come from an evenly thinned sample of half this many values to this many.
    pub max_sampled: usize,
}

pub const SETTINGS: Settings =
    Settings { min_cosine: 0.035, imu_margin_ns: 20_000_000, max_gap_s: 2.0, max_sampled: 8192 };
