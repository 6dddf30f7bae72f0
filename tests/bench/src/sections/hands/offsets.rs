//! Where the stock landmark network marks a hand's joints. On our own hand, the result is `STOCK_OFFSETS_MM`.

use hands::nets::{STOCK_OFFSETS_MM, StockLandmarker};
use hands::window::Window;
use hands::{Models, View};
use nalgebra::{Matrix3, Point3, Vector3};
use rayon::prelude::*;
use shared::finding::Finding;
use shared::hand::{HandMesh, HandPose, JOINT_CARRIERS, JOINTS, Side};
use shared::pose::Pose;
use studio::attire::Attire;
use studio::dice::Dice;
use studio::examples::{Studio, pinhole};
use studio::grasp::curled;
use studio::limb::Anatomy;
use studio::stage::{Player, picture};
use vision::statistics::mean;

use crate::context::Bench;

/// From a joint to its landmark's ray, along the axes of the hand at rest. Only the part `across` the ray is known.
pub struct Residual {
    across: Matrix3<f64>,
    offset_mm: Vector3<f64>,
    range_mm: f64,
}

impl Residual {
    pub fn of_each_joint(mesh: &HandMesh, pose: &HandPose, view: &View) -> [Self; JOINTS] {
        let bones = mesh.bones(pose);
        let joints = mesh.joints_on(&bones);
        std::array::from_fn(|joint| {
            let rest_from_world = bones[JOINT_CARRIERS[joint]].rotation.inverse();
            let ray = rest_from_world * view.landmarks[joint].bearing();
            let offset_mm = rest_from_world * (view.origin - joints[joint]) * 1e3;
            Self { across: Matrix3::identity() - ray * ray.transpose(), offset_mm, range_mm: offset_mm.norm() }
        })
    }

    fn left_mm(&self, offset_mm: &Vector3<f64>) -> f64 {
        (self.across * (self.offset_mm - offset_mm)).norm()
    }

    /// The angle that is left once the landmark is taken to lie at an offset from its joint.
    pub fn left_rad(&self, offset_mm: &Vector3<f64>) -> f64 {
        self.left_mm(offset_mm) / self.range_mm
    }
}

/// Each joint's robust mean offset, by iteratively reweighted least squares.
pub fn steady(seen: &[[Residual; JOINTS]]) -> [Vector3<f64>; JOINTS] {
    /// Residuals larger than this are mistakes and not offsets.
    const USUAL_MM: f64 = 5.0;
    std::array::from_fn(|joint| {
        (0..10).fold(Vector3::zeros(), |so_far, _| {
            let mut normal = Matrix3::identity();
            let mut target = Vector3::zeros();
            for residual in seen.iter().map(|residuals| &residuals[joint]) {
                let weight = 1.0 / (1.0 + (residual.left_mm(&so_far) / USUAL_MM).powi(2));
                normal += residual.across * weight;
                target += residual.across * residual.offset_mm * weight;
            }
            normal.try_inverse().unwrap_or_default() * target
        })
    })
}

pub fn run(bench: &mut Bench, models: &Models) -> anyhow::Result<()> {
    let studio = Studio { anatomy: Anatomy::new(&models.hand), textures: Default::default() };
    let pictures = (0..if bench.long { 3000 } else { 300 }).into_par_iter();
    let seen = pictures.filter_map(|seed| residuals(models, &studio, &mut Dice::new(seed)).transpose());
    let measured = steady(&seen.collect::<Result<Vec<_>, _>>()?);
    let apart =
        measured.iter().zip(STOCK_OFFSETS_MM).map(|(measured, built_in)| (measured - Vector3::from(built_in)).norm());
    bench.record("own-hand", mean(apart).map(|apart_mm| ("offsets_apart_mm", apart_mm)));
    if bench.long {
        println!("offsets as measured: {:.1?}", measured.map(<[f64; 3]>::from));
    }
    Ok(())
}

/// For a bare right hand of any shape and pose, seen as from a head.
fn residuals(models: &Models, studio: &Studio, dice: &mut Dice) -> Result<Option<[Residual; JOINTS]>, Finding> {
    let wrist = Point3::new(0.0, 0.05, dice.between(0.3, 0.5));
    let player = Player {
        side: Side::Right,
        mesh: studio.anatomy.any_mesh(dice),
        attire: Attire::any(false, dice),
        wrist,
        elbow: wrist + Vector3::new(0.0, 1.0, dice.between(-1.0, 0.3)),
        roll_rad: dice.normal(1.2),
        angles: curled(dice.between(0.0, 0.8), dice),
    };
    let joints = player.joints(studio);
    let window = StockLandmarker::window(&Window::framing(0, &joints, hands::joints::size(&joints)));
    let camera = pinhole(window.camera_from_window, window.half_width, window.side_px);
    let picture = picture(studio, &camera, &[player.surface(studio)]);
    let ours = View { origin: Point3::origin(), ..studio::known::observation(0, &joints, 1.0).views.remove(0) };
    let view = models.stock.opinion(&window, &Pose::identity(), &picture, Side::Right, dice.chance(0.5), &ours)?;
    let pose =
        HandPose { world_from_wrist: player.head_from_wrist(), ..studio.anatomy.hand.pose(&player.parameters()) };
    Ok(view.map(|view| Residual::of_each_joint(&player.mesh, &pose, &view)))
}
