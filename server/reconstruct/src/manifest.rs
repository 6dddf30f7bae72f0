//! The episode's manifest, before the pass and after the fits.

use nalgebra::Vector3;
use recording::Recording;
use shared::episode::{FORMAT_VERSION, HandIdentity, Manifest};
use shared::hand::HandModel;

pub fn provisional(recording: &Recording, hand: &HandModel) -> Manifest {
    let stamps_ns = &recording.stamps_ns;
    let frame_rate_hz = recording.frame_rate_hz();
    // A head's accelerations cancel over a clip, and leave the push against gravity.
    let pushed: Vector3<f64> = recording.imu.iter().map(|sample| sample.accel_m_s2).sum();
    let picture_up = recording.rig.cameras[0].head_from_camera * -Vector3::y();
    Manifest {
        format_version: FORMAT_VERSION,
        made_by: concat!("megovista ", env!("CARGO_PKG_VERSION")).into(),
        name: recording.name.clone(),
        rig: recording.rig.clone(),
        frame_count: stamps_ns.len(),
        first_stamp_ns: stamps_ns[0],
        duration_s: (stamps_ns[stamps_ns.len() - 1] - stamps_ns[0]) as f64 / 1e9 + 1.0 / frame_rate_hz,
        frame_rate_hz,
        gravity_aligned: !recording.imu.is_empty(),
        up_in_head: pushed.try_normalize(0.0).unwrap_or(picture_up),
        segment_count: 1,
        hand: HandIdentity { model: hand.name.clone(), shape: Vec::new() },
        review: video::review_layout(&recording.rig, frame_rate_hz),
    }
}

pub fn finished(provisional: Manifest, head: &head::Solution, shape: Vec<f64>) -> Manifest {
    let posed = || head.samples.iter().flatten();
    let up: Vector3<f64> = posed().map(|sample| sample.world_from_head.inverse_transform_vector(&Vector3::z())).sum();
    Manifest {
        rig: head.rig.clone(),
        gravity_aligned: head.gravity_aligned,
        up_in_head: up.try_normalize(0.0).unwrap_or(provisional.up_in_head),
        segment_count: posed().map(|sample| sample.segment + 1).max().unwrap_or(0),
        hand: HandIdentity { shape, ..provisional.hand },
        ..provisional
    }
}
