//! Recordings on their way in: named, uploaded, checked.

mod fingerprint;
pub mod status;
pub mod submissions;
pub mod tus;
pub mod uploads;

pub use fingerprint::fingerprint;
