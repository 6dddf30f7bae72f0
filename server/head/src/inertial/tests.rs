use nalgebra::Vector6;
use rand::prelude::*;
use rand_distr::StandardNormal;
use scene::{ImuFaults, Scene, still};
use shared::finding::Code;

use super::*;
use crate::map::stepped;

fn scene(noise: f64, clock_ahead_s: f64) -> Scene {
    Scene { rate_hz: 60.0, seconds: 6.0, imu: Some(ImuFaults { noise, clock_ahead_s }), ..Scene::default() }
}

/// The true poses, off by `noise` metres and radians.
fn measured(scene: &Scene, noise: f64) -> Vec<Option<Measured>> {
    let mut random = StdRng::seed_from_u64(1);
    let information = Matrix6::identity() / noise.max(1e-5).powi(2);
    let poses = (0..scene.stamps_ns().len()).map(|frame| {
        stepped(&scene.truth(frame), &Vector6::from_fn(|_, _| noise * random.sample::<f64, _>(StandardNormal)))
    });
    poses.map(|world_from_head| Some(Measured { world_from_head, information })).collect()
}

fn fused(scene: &Scene, imu: &Imu, measured: &[Option<Measured>]) -> Result<Fused, Finding> {
    fuse(imu, &scene.stamps_ns(), measured, 0.0)
}

fn error_mm(scene: &Scene, fused: &Fused) -> f64 {
    scene.error_mm(fused.poses.iter().enumerate().filter_map(|(frame, pose)| Some((frame, (*pose)?.0))))
}

fn tilt_deg(fused: &Fused) -> f64 {
    fused.up.angle(&Vector3::z()).to_degrees()
}

#[test]
fn exact_data_give_gravity_the_clock_and_the_scale() {
    let scene = scene(0.0, 0.0337);
    let fused = fused(&scene, &Imu::new(&scene.imu()), &measured(&scene, 0.0)).unwrap();
    assert!(tilt_deg(&fused) < 1e-3 && error_mm(&scene, &fused) < 1e-3);
    assert!((fused.clock_offset_s.unwrap() + 0.0337).abs() < 1e-6 && (fused.scale.unwrap() - 1.0).abs() < 1e-3);
}

#[test]
fn noise_is_smoothed_and_what_is_left_is_predicted() {
    let scene = scene(1.0, -0.2);
    let fused = fused(&scene, &Imu::new(&scene.imu()), &measured(&scene, 5e-4)).unwrap();
    let error_mm = error_mm(&scene, &fused);
    let predicted_mm = fused.poses[180].unwrap().1.sqrt() * 1e3;
    assert!(error_mm < 0.25 && (0.6..1.6).contains(&(error_mm / predicted_mm)), "{error_mm} against {predicted_mm}");
    assert!(tilt_deg(&fused) < 0.05 && (fused.clock_offset_s.unwrap() - 0.2).abs() < 2e-4);
}

#[test]
fn a_poor_imu_or_a_knock_does_not_harm_good_poses() {
    let scene = scene(1.0, 0.0);
    let mut stretched = scene.imu();
    let mut knocked = scene.imu();
    stretched.iter_mut().for_each(|sample| {
        sample.gyro_rad_s *= 1.02;
        sample.accel_m_s2 *= 1.02;
    });
    knocked[1000].accel_m_s2.x += 100.0;
    for imu in [stretched, knocked] {
        let fused = fused(&scene, &Imu::new(&imu), &measured(&scene, 1e-4)).unwrap();
        assert!(
            error_mm(&scene, &fused) < 0.17 && tilt_deg(&fused) < 0.5,
            "{} {}",
            error_mm(&scene, &fused),
            tilt_deg(&fused)
        );
    }
}

#[test]
fn only_short_gaps_that_the_imu_covers_are_bridged() {
    let scene = scene(1.0, 0.0);
    let mut measured = measured(&scene, 1e-4);
    [30..90, 120..240, 320..330].into_iter().for_each(|gap| measured[gap].fill(None));
    let fused = fused(&scene, &Imu::new(&scene.imu()[..2200]), &measured).unwrap();
    assert_eq!([60, 180, 325, 340].map(|frame| fused.poses[frame].is_some()), [true, false, false, true]);
    assert!(error_mm(&scene, &fused) < 0.3 && fused.poses[60].unwrap().1 > 4.0 * fused.poses[15].unwrap().1);
}

#[test]
fn a_clock_of_its_own_is_found_if_it_was_declared() {
    let scene = scene(1.0, 2.7);
    let mut imu = Imu::new(&scene.imu());
    let measured = measured(&scene, 1e-4);
    assert_eq!(fused(&scene, &imu, &measured).err().unwrap().code, Code::ImuDisagrees);
    imu.clock_doubt_s = 4.0;
    assert!((fused(&scene, &imu, &measured).unwrap().clock_offset_s.unwrap() + 2.7).abs() < 2e-4);
}

#[test]
fn a_still_head_has_gravity_but_no_clock() {
    let scene = Scene { path: still, ..scene(1.0, 0.0) };
    let fused = fused(&scene, &Imu::new(&scene.imu()), &measured(&scene, 1e-4)).unwrap();
    assert!(tilt_deg(&fused) < 0.3 && fused.clock_offset_s.is_none() && fused.scale.is_none());
}

#[test]
fn an_imu_that_is_not_this_heads_is_refused() {
    let scene = scene(1.0, 0.0);
    type Fault = fn(&mut shared::imu::ImuSample);
    let faults: [(Fault, &str); 4] = [
        (|sample| sample.gyro_rad_s = sample.gyro_rad_s.yzx(), "gyro"),
        (|sample| sample.accel_m_s2 *= -1.0, "accelerometer"),
        (|sample| sample.accel_m_s2 /= 9.81, "accelerometer"),
        (|sample| sample.stamp_ns += 100_000_000_000, "no samples"),
    ];
    for (fault, said) in faults {
        let mut imu = scene.imu();
        imu.iter_mut().for_each(fault);
        assert!(fused(&scene, &Imu::new(&imu), &measured(&scene, 1e-4)).err().unwrap().message.contains(said));
    }
}
