//! Video, calibration, IMU, transforms and hands in Foxglove's schemas. The file is also a recording.

mod log;
mod messages;

use std::path::Path;

use foxglove::messages::{CompressedVideo, FrameTransforms, Timestamp};
use rayon::prelude::*;
use shared::finding::{Finding, Writing};
use shared::hand::Side;
use video::{Canvas, Encoder};

use crate::settings::SETTINGS;
use crate::take::{Sample, Take, VIDEO};
use log::Log;
use messages::{HEAD, WORLD};

pub fn write(take: &Take, path: &Path) -> Result<(), Finding> {
    let mut log = Log::create(path)?;
    let mut source = take.source()?;
    let manifest = &take.episode.manifest;
    let offset_ns = (take.episode.report()?.head.imu_clock_offset_ms.unwrap_or(0.0) * 1e6).round() as i64;
    source.imu.iter_mut().for_each(|sample| sample.stamp_ns += offset_ns);
    let start = |camera: &shared::rig::Camera| {
        let canvas = Canvas::for_video(camera.size_px);
        Ok((Encoder::new(&canvas, manifest.review.frame_rate_hz, VIDEO).writing(path)?, canvas))
    };
    let mut encoders = manifest.rig.cameras.iter().map(start).collect::<Result<Vec<_>, Finding>>()?;
    let [first_ns, last_ns] = [take.part.frames.start, take.part.frames.end - 1].map(|frame| source.stamps_ns[frame]);
    let mut imu = &source.imu
        [source.imu.partition_point(|sample| sample.stamp_ns < (first_ns - SETTINGS.imu_margin_ns).max(0))..];
    let mut write_imu = |log: &mut Log, until_ns: i64| {
        let due = imu.split_off(..imu.partition_point(|sample| sample.stamp_ns <= until_ns)).unwrap_or_default();
        due.iter().try_for_each(|sample| {
            let time = log.time(sample.stamp_ns)?;
            log.write("/imu", time, &messages::imu(time, sample))
        })
    };
    take.for_each_picture(&source, &take.all_cameras(), |sample, pictures| {
        let time = log.time(sample.frame.stamp_ns)?;
        write_imu(&mut log, sample.frame.stamp_ns)?;
        if sample.index == take.part.frames.start {
            write_setting(&mut log, time, take)?;
        }
        let encode = encoders.par_iter_mut().zip(&pictures.images).map(|((encoder, canvas), image)| {
            canvas.copy(image.as_ref()?);
            Some(encoder.encode(canvas))
        });
        for (camera, packet) in encode.collect::<Vec<_>>().into_iter().enumerate() {
            let Some(packet) = packet.transpose().writing(path)? else { continue };
            let frame_id = format!("cam{camera}");
            let data = packet.data().unwrap_or_default().to_vec().into();
            let video = CompressedVideo { timestamp: Some(time), frame_id, data, format: "h264".into() };
            log.write(&format!("/cam{camera}/video"), time, &video)?;
        }
        write_tracks(&mut log, time, sample)
    })?;
    write_imu(&mut log, last_ns + SETTINGS.imu_margin_ns)?;
    log.finish()
}

/// What holds for the whole file. Foxglove knows few lens models, so the exact rig is attached as well.
fn write_setting(log: &mut Log, time: Timestamp, take: &Take) -> Result<(), Finding> {
    let rig = &take.episode.manifest.rig;
    let facts =
        [("episode", &take.part.name), ("task", &take.part.task), ("conventions", &take.conventions().join("\n"))];
    log.describe("megovista", facts.map(|(key, value)| (key.into(), value.clone())).into())?;
    log.attach_json("about.json", &take.about())?;
    log.attach_json("calibration.json", rig)?;
    let mut transforms = Vec::new();
    for (index, camera) in rig.cameras.iter().enumerate() {
        let name = format!("cam{index}");
        log.write(&format!("/{name}/calibration"), time, &messages::calibration(time, &name, camera))?;
        transforms.push(messages::transform(time, [HEAD, &name], &camera.head_from_camera));
    }
    log.write("/tf_static", time, &FrameTransforms { transforms })
}

fn write_tracks(log: &mut Log, time: Timestamp, sample: &Sample) -> Result<(), Finding> {
    log.write("/states", time, &messages::states(time, sample))?;
    let mut poses = vec![("/head/world".into(), WORLD, sample.world_from_head())];
    for side in Side::BOTH {
        log.write(&format!("/hand_{}", side.name()), time, &messages::hand(time, sample, side))?;
        poses.push((format!("/wrist_{}/world", side.name()), WORLD, sample.world_from_wrist(side)));
        poses.push((format!("/wrist_{}/head", side.name()), HEAD, sample.head_from_wrist(side)));
    }
    for (topic, frame_id, pose) in poses {
        pose.map_or(Ok(()), |pose| log.write(&topic, time, &messages::pose_in(time, frame_id, &pose)))?;
    }
    sample
        .world_from_head()
        .map_or(Ok(()), |pose| log.write("/tf", time, &messages::transform(time, [WORLD, HEAD], &pose)))
}
