//! Both callers on a synthetic scene, whose true depth is known.

mod frame;
mod network;
mod window;

/// Where the ball usually is.
const BALL: [f64; 3] = [0.05, 0.1, 0.4];
