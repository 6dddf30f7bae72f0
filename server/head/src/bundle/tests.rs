use nalgebra::{Vector3, Vector6};
use scene::Scene;

use super::*;
use crate::testing::HeadScene;

/// More keyframes than one cluster of the preconditioner.
fn scene() -> Scene {
    Scene { rate_hz: 5.0, seconds: 4.0, ..Scene::default() }
}

fn adjusted(mut map: Map, cameras: Vec<usize>) -> (Map, Bundle) {
    let shake = |index: usize| Vector6::from_fn(|row, _| 2e-3 * ((index * (row + 2)) as f64).sin());
    map.keyframes
        .iter_mut()
        .enumerate()
        .for_each(|(index, keyframe)| keyframe.world_from_head = stepped(&keyframe.world_from_head, &shake(index)));
    map.landmarks
        .iter_mut()
        .enumerate()
        .for_each(|(index, landmark)| landmark.shape.place = landmark.shape.place.stepped(&shake(index).xyz()));
    let mut bundle = Bundle::new(&map, Scope { cameras, ..Scope::whole(&map) });
    (0..4).for_each(|_| bundle.adjust(3));
    bundle.apply(&mut map);
    (map, bundle)
}

fn error_mm(map: &Map) -> f64 {
    scene().error_mm(map.keyframes.iter().map(|keyframe| (keyframe.frame, keyframe.world_from_head)))
}

#[test]
fn exact_observations_give_back_the_poses_and_a_turned_camera() {
    let mut map = scene().map(0.0);
    map.rig.cameras[2].head_from_camera.rotation *= exp(&Vector3::new(2e-3, -3e-3, 1e-3));
    let (map, _) = adjusted(map, vec![1, 2]);
    // The observations are stored in single precision, and far points are held by a faint prior.
    assert!(error_mm(&map) < 2e-3, "{}", error_mm(&map));
    assert!(
        map.rig.cameras[2].head_from_camera.rotation.angle_to(&scene().rig.cameras[2].head_from_camera.rotation) < 1e-6
    );
}

#[test]
fn noise_and_wrong_matches_leave_an_error_of_the_size_that_resampling_predicts() {
    let mut map = scene().map(0.2);
    for observation in map.keyframes.iter_mut().flat_map(|keyframe| &mut keyframe.observations).step_by(17) {
        observation.across *= exp(&Vector3::new(0.03, 0.02, 0.0)).to_rotation_matrix().matrix().cast::<f32>();
    }
    let (map, bundle) = adjusted(map, Vec::new());
    let shifts = bundle.probe(None).plausible_errors().into_iter().flat_map(|error| error.shifts);
    let predicted_mm = 1e3 * vision::statistics::root_mean_square(shifts.map(|shift| shift.norm())).unwrap();
    assert!(
        error_mm(&map) < 0.5 && (0.3..1.5).contains(&(error_mm(&map) / predicted_mm)),
        "{} against {predicted_mm}",
        error_mm(&map)
    );
    assert!((bundle.noise - 2.0).abs() < 0.3);
}
