//! Where the landmark network marks our own hand model.

use nalgebra::{Matrix3, Point3, Vector3};
use rand::prelude::*;
use rayon::prelude::*;
use shared::finding::Finding;
use shared::hand::{JOINT_CARRIERS, JOINTS, Side};
use shared::lens::{Lens, LensModel};
use shared::pose::{self, Pose, Rotation};
use shared::rig::{Camera, Rig};

use super::{Scene, likely_angles};
use crate::Models;
use crate::model::{Articulated, Grip};
use crate::settings::Settings;

/// For each landmark, how far from its joint the network marks it, in millimetres along the axes of a right hand at
/// rest: the robust mean over `pictures` of hands of many shapes, grips and skins, seen as from a head.
pub fn measure_landmark_offsets(
    models: &Models,
    settings: &Settings,
    pictures: u64,
) -> Result<[Vector3<f64>; JOINTS], Finding> {
    /// Misses larger than this are mistakes and not offsets.
    const USUAL_MISS_MM: f64 = 5.0;
    let [_, hand] = models.hands();
    let seen =
        (0..pictures).into_par_iter().map(|seed| misses(models, settings, &hand, &mut StdRng::seed_from_u64(seed)));
    let seen: Vec<[Miss; JOINTS]> = seen.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    Ok(std::array::from_fn(|joint| {
        (0..10).fold(Vector3::zeros(), |offset, _| {
            let (mut normal, mut target) = (Matrix3::identity(), Vector3::zeros());
            for Miss { across, miss_mm } in seen.iter().map(|misses| &misses[joint]) {
                let weight = 1.0 / (1.0 + (across * (miss_mm - offset)).norm_squared() / USUAL_MISS_MM.powi(2));
                normal += across * weight;
                target += across * miss_mm * weight;
            }
            normal.try_inverse().unwrap_or_default() * target
        })
    }))
}

/// From a joint to its landmark's ray, at rest. Only the part `across` the ray is known.
struct Miss {
    across: Matrix3<f64>,
    miss_mm: Vector3<f64>,
}

fn misses(
    models: &Models,
    settings: &Settings,
    hand: &Articulated,
    random: &mut StdRng,
) -> Result<Option<[Miss; JOINTS]>, Finding> {
    let lens = Lens::new([random.random_range(300.0..520.0); 2], [149.5; 2], LensModel::PINHOLE);
    let rig = Rig {
        cameras: vec![Camera { name: String::new(), size_px: [300; 2], lens, head_from_camera: Pose::identity() }],
    };
    let mut within = |limit: f64| random.random_range(-limit..limit);
    let shape: Vec<f64> = (0..hand.shape_count()).map(|_| within(1.2)).collect();
    // The fingers point up the picture and somewhat away, and the hand rolls about them from palm down to palm up.
    let roll = pose::exp(&(Vector3::x() * (within(1.9) - 0.37)));
    let upright = Rotation::from_basis_unchecked(&[Vector3::y(), -Vector3::x(), Vector3::z()]);
    let rotation = pose::exp(&(Vector3::x() * (within(0.6) - 0.45))) * upright * roll;
    let position = Point3::new(0.0, 0.0, 0.47 + within(0.1)) + rotation * Vector3::x() * 0.08;
    let to_elbow = (rotation * Vector3::new(1.0, within(0.4), within(0.25))).normalize();
    let light = Vector3::new(within(0.7), within(0.5) - 0.5, -0.7).normalize();
    let skin = Vector3::new(0.92, 0.7 + within(0.04), 0.6 + within(0.05)) * (0.75 + within(0.3));
    let backdrop = (Vector3::new(1.0, 0.9, 0.8) + Vector3::from_fn(|_, _| within(0.2))) * (0.5 + within(0.35));
    let curl = 0.42 + within(0.5);

    let grip =
        Grip { world_from_wrist: Pose::from_parts(position.into(), rotation), angles: likely_angles(curl, random) };
    let (mesh, pose, mut scene) = (models.hand.shaped(&shape, Side::Right), hand.pose(&grip), Scene::default());
    scene.add_hand(&mesh, &pose, to_elbow.cast(), skin.cast(), light.cast());
    let (image, joints, bones) =
        (scene.picture(&rig.cameras[0], backdrop.cast()), mesh.posed_joints(&pose), mesh.bones(&pose));
    // As in following, the window is framed on what the network saw before.
    let (mut expected, mut sighting) = (joints, None);
    for _ in 0..2 {
        let window = settings.following.framings[0].window(&rig, 0, &expected, crate::sighting::size(&joints));
        let seen = models.landmarks.look(&window, &rig, &image, false)?;
        expected = seen.at_range(&rig, crate::sighting::centre(&joints).coords.norm());
        sighting = Some(seen).filter(|seen| seen.presence.min(seen.rightness) >= settings.following.sure_presence);
    }
    Ok(sighting.map(|sighting| {
        let rays = sighting.rays(&rig);
        std::array::from_fn(|joint| {
            let to_rest = bones[JOINT_CARRIERS[joint]].rotation.inverse();
            let along = to_rest * rays[joint].direction;
            Miss {
                across: Matrix3::identity() - along * along.transpose(),
                miss_mm: to_rest * (rays[joint].origin - joints[joint]) * 1e3,
            }
        })
    }))
}
