//! The thresholds that the server and the page share.

pub struct Settings {
    /// Shares of view this close are a tie: they differ by sampling and by mounting tolerances.
    pub view_tie: f64,
    /// A rig whose optical axes add up to less looks all round.
    pub min_forward: f64,
    /// A camera that looks straight up or down has no upright, and is left as it is.
    pub min_lean: f64,
    /// Fewer images in a folder are photos or thumbnails, not a camera's frames.
    pub min_frames: usize,
    /// Before this much of a job is done, its pace means nothing.
    pub min_fraction: f32,
    /// No hand bends further: at each joint of the thumb, of a finger, and of a finger backwards.
    pub thumb_deg: [f64; 3],
    pub finger_deg: [f64; 3],
    pub backwards_deg: [f64; 3],
}

pub const SETTINGS: Settings = Settings {
    view_tie: 0.99,
    min_forward: 0.3,
    min_lean: 0.2,
    min_frames: 3,
    min_fraction: 0.03,
    thumb_deg: [80.0, 85.0, 100.0],
    finger_deg: [110.0, 125.0, 100.0],
    backwards_deg: [55.0, 25.0, 35.0],
};
