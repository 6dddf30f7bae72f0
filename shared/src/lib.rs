//! What the server and the page both need: geometry, the hand model, the episode format and API types.
//!
//! The world is in metres, z up, right-handed. A camera has x right, y down and z forward, with pixel
//! centres at whole numbers. The head frame is the IMU's or, without an IMU, the first camera's.

pub mod api;
pub mod binary;
pub mod check;
pub mod episode;
pub mod file_name;
pub mod finding;
pub mod hand;
pub mod imu;
pub mod lens;
pub mod palette;
pub mod pose;
pub mod progress;
pub mod rig;
mod settings;
