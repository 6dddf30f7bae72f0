//! Looking for one hand where it is expected, in as many cameras as it takes.

use nalgebra::{Point3, Vector3};
use shared::episode::Gate;
use shared::finding::Finding;
use shared::hand::{JOINTS, Joints, Side};
use shared::pose::{self, Pose};
use shared::rig::Camera;
use vision::image::{Image, RigFrame};

use super::lift::lift;
use crate::nets::{Prediction, Regressor, StockLandmarker};
use crate::observation::{Observation, View};
use crate::window::Window;
use crate::{Clip, joints};

/// What is known of a hand before looking, in the world.
#[derive(Clone)]
pub struct Expectation {
    pub side: Side,
    pub joints: Joints,
    pub velocity: Vector3<f64>,
    pub size_m: f64,
}

/// How much is spent on an observation.
#[derive(Clone, Copy)]
pub struct Effort {
    /// No more cameras are asked once this many agree.
    pub views: usize,
    pub second_opinions: usize,
    pub stereo: bool,
}

#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub clip: Clip<'a>,
    pub frame: &'a RigFrame,
}

/// A camera that shows the expected hand.
struct Vantage<'a> {
    camera: usize,
    image: &'a Image,
    world_from_camera: Pose,
    /// How many of the joints.
    shown: usize,
}

impl Vantage<'_> {
    fn origin(&self) -> Point3<f64> {
        self.world_from_camera.translation.vector.into()
    }

    fn window(&self, joints: &Joints, size_m: f64) -> Window {
        let seen = joints.map(|joint| self.world_from_camera.inverse_transform_point(&joint));
        Window::framing(self.camera, &seen, size_m).snapped()
    }
}

impl Observer<'_> {
    pub fn observe(&self, expected: &Expectation, effort: Effort) -> Result<Option<Observation>, Finding> {
        let settings = &self.clip.settings.following;
        let vantages = self.vantages(expected);
        let mut expected = expected.clone();
        let mut predictions: Vec<Prediction> = Vec::new();
        let mut agreed = None;
        for vantage in &vantages {
            let is_needed = predictions.iter().all(|found| found.view.presence < settings.lone_presence);
            let Some(prediction) = self.look(vantage, &expected, is_needed)? else { continue };
            predictions.push(prediction);
            let (members, joints) = agreed.insert(self.agreeing(&predictions, expected.size_m));
            let sure =
                members.iter().filter(|&&member| predictions[member].view.presence >= settings.sure_presence).count();
            if sure >= effort.views {
                break;
            }
            if sure > 0 {
                // The next camera is aimed at where the hand turned out to be.
                expected.joints = self.kept_in_range(joints, members.len(), &predictions[members[0]].view, &expected);
            }
        }
        let Some((members, joints)) = agreed else { return Ok(None) };
        let kept: Vec<&Prediction> = members.iter().map(|&member| &predictions[member]).collect();
        let owed = vantages.iter().filter(|vantage| vantage.shown >= settings.whole_joints).count().clamp(1, 2);
        let sure = kept.iter().filter(|kept| kept.view.presence >= settings.sure_presence).count();
        let gate = if kept.len() < predictions.len() { Gate::JointSpread } else { Gate::Confidence };
        let is_vouched =
            kept[0].view.presence >= settings.lone_presence || sure > 0 && kept.len() >= owed.min(effort.views);
        let mut views: Vec<View> = kept.iter().map(|kept| kept.view.clone()).collect();
        self.regress(&mut views, &vantages, &joints, expected.side)?;
        Ok(Some(Observation {
            second_opinions: self.second_opinions(&views, &vantages, &joints, &expected, effort)?,
            frame: self.frame.index,
            surface: if effort.stereo { self.surface(&kept, &vantages, &joints)? } else { None },
            views,
            joints,
            doubt: (!is_vouched).then_some(gate),
        }))
    }

    /// One view says little of the range, so the expected one stands.
    fn kept_in_range(&self, joints: &Joints, views: usize, first: &View, expected: &Expectation) -> Joints {
        if views > 1 { *joints } else { first.at_range((joints::centre(&expected.joints) - first.origin).norm()) }
    }

    /// Those that show all of the hand first, and of those the furthest apart.
    fn vantages(&self, expected: &Expectation) -> Vec<Vantage<'_>> {
        let settings = &self.clip.settings.following;
        let middle = joints::centre(&expected.joints);
        let vantage = |(camera, own): (usize, &Camera)| {
            let world_from_camera = self.clip.world_from_camera(self.frame.index, camera, &middle, &expected.velocity);
            let pixels = expected
                .joints
                .iter()
                .filter_map(|joint| own.lens.project(&world_from_camera.inverse_transform_point(joint).coords));
            let shown = pixels.filter(|pixel| own.contains(pixel, 0.0)).count().min(settings.whole_joints);
            let image = self.frame.images[camera].as_ref().filter(|_| shown >= settings.min_joints)?;
            Some(Vantage { camera, image, world_from_camera, shown })
        };
        let mut left: Vec<Vantage> = self.clip.rig.cameras.iter().enumerate().filter_map(vantage).collect();
        let mut chosen: Vec<Vantage> = Vec::new();
        while !left.is_empty() && chosen.len() < settings.max_views {
            let merit = |vantage: &Vantage| {
                let sight = (middle - vantage.origin()).normalize();
                let parallaxes = chosen.iter().map(|other| sight.angle(&(middle - other.origin())));
                let on_axis = sight.dot(&(vantage.world_from_camera * Vector3::z()));
                parallaxes.reduce(f64::min).unwrap_or(1.0 + on_axis) * (vantage.shown as f64 / JOINTS as f64).powi(2)
            };
            let best = (0..left.len()).max_by(|&a, &b| merit(&left[a]).total_cmp(&merit(&left[b])));
            chosen.extend(best.map(|best| left.remove(best)));
        }
        chosen
    }

    /// The hand in one camera, looked at again if it turns out to sit badly in its window. If it `is_needed`,
    /// because no other camera is sure of it, a doubt is worth another try.
    fn look(&self, vantage: &Vantage, expected: &Expectation, is_needed: bool) -> Result<Option<Prediction>, Finding> {
        let settings = &self.clip.settings.following;
        let predict = |window: &Window| {
            let picture = window.cut(self.clip.rig, vantage.image);
            self.clip.models.landmarks.predict(window, &vantage.world_from_camera, &picture, expected.side)
        };
        let range_m = (joints::centre(&expected.joints) - vantage.origin()).norm();
        let centred = |mut best: Prediction| {
            for _ in 0..settings.reframings {
                let better = vantage.window(&best.view.at_range(range_m), expected.size_m);
                if best.view.presence < settings.hopeless_presence
                    || misframing(&best.window, &better) < settings.max_misframing
                {
                    break;
                }
                let again = predict(&better)?;
                if again.view.presence < best.view.presence.min(settings.lone_presence) {
                    break;
                }
                best = again;
            }
            Ok::<_, Finding>(best)
        };
        let window = vantage.window(&expected.joints, expected.size_m);
        let mut best = centred(predict(&window)?)?;
        // The network takes a hint of the hand's size from its window, so a window that has shrunk would stay so.
        if is_needed && (settings.hopeless_presence..settings.sure_presence).contains(&best.view.presence) {
            let wider = centred(predict(&Window { half_width: window.half_width * settings.widening, ..window })?)?;
            best = if wider.view.presence > best.view.presence { wider } else { best };
        }
        let seen = best.view.landmarks.iter().filter(|landmark| landmark.visibility > 0.5).count();
        Ok(Some(best).filter(|best| best.view.presence >= settings.min_presence && seen >= settings.min_seen_joints))
    }

    /// The weightiest set of predictions that show one hand of a likely size, the surest first; and its joints.
    fn agreeing(&self, predictions: &[Prediction], size_m: f64) -> (Vec<usize>, Joints) {
        let settings = &self.clip.settings.following;
        let mut order: Vec<usize> = (0..predictions.len()).collect();
        order.sort_by(|&a, &b| predictions[b].view.presence.total_cmp(&predictions[a].view.presence));
        let subsets = (1..1u32 << order.len()).filter_map(|bits| {
            let members: Vec<usize> =
                (0..order.len()).filter(|place| bits >> place & 1 == 1).map(|place| order[place]).collect();
            let views: Vec<&View> = members.iter().map(|&member| &predictions[member].view).collect();
            let lifted = lift(&views, size_m);
            let is_likely = (joints::size(&lifted.joints) / size_m).ln().abs() < settings.max_size_ratio.ln();
            let weight: f64 = views.iter().map(|view| view.presence - settings.hopeless_presence).sum();
            (views.len() == 1 || is_likely && lifted.disagreement < settings.max_disagreement).then_some((
                weight,
                members,
                lifted.joints,
            ))
        });
        let (_, members, joints) = subsets.max_by(|a, b| a.0.total_cmp(&b.0)).expect("one view agrees with itself");
        (members, joints)
    }

    /// Stereo from the surest view, kept where its mask says hand.
    fn surface(
        &self,
        kept: &[&Prediction],
        vantages: &[Vantage],
        joints: &Joints,
    ) -> Result<Option<Vec<Point3<f32>>>, Finding> {
        let settings = &self.clip.settings.surface;
        let placed = |vantage: &Vantage| Camera {
            head_from_camera: vantage.world_from_camera,
            ..self.clip.rig.cameras[vantage.camera].clone()
        };
        let is_partner = |vantage: &&Vantage| (vantage.origin() - kept[0].view.origin).norm() > settings.min_baseline_m;
        let reference = vantages.iter().filter(|vantage| vantage.camera == kept[0].view.camera);
        let views: Vec<(Camera, &Image)> = reference
            .chain(vantages.iter().filter(is_partner))
            .map(|vantage| (placed(vantage), vantage.image))
            .collect();
        if views.len() < 2 {
            return Ok(None);
        }
        let views: Vec<(&Camera, &Image)> = views.iter().map(|(camera, image)| (camera, *image)).collect();
        let middle = joints::centre(joints);
        let radius_m = joints.iter().map(|joint| (joint - middle).norm()).fold(0.0, f64::max) + settings.margin_m;
        let points =
            depth::around(&views, middle, radius_m, &self.clip.models.matcher)?.into_iter().map(|point| point.position);
        let skin: Vec<Point3<f32>> =
            points.filter(|point| kept[0].hand_at(&point.cast()) > settings.min_hand_probability).collect();
        let count = skin.len().min(settings.max_points);
        Ok(Some((0..count).map(|index| skin[index * skin.len() / count]).collect()))
    }

    /// The cameras and the mirror take turns from step to step, since the errors differ between them.
    fn second_opinions(
        &self,
        views: &[View],
        vantages: &[Vantage],
        joints: &Joints,
        expected: &Expectation,
        effort: Effort,
    ) -> Result<Vec<View>, Finding> {
        let count = if self.clip.models.regressor.is_some() { 0 } else { effort.second_opinions.min(views.len()) };
        let opinions = (self.frame.index / self.clip.step..).take(count).filter_map(|turn| {
            let ours = &views[turn % views.len()];
            let vantage = vantages.iter().find(|vantage| vantage.camera == ours.camera)?;
            let window = StockLandmarker::window(&vantage.window(joints, expected.size_m));
            let picture = window.cut(self.clip.rig, vantage.image);
            let mirrored = turn / views.len() % 2 == 1;
            self.clip
                .models
                .stock
                .opinion(&window, &vantage.world_from_camera, &picture, expected.side, mirrored, ours)
                .transpose()
        });
        opinions.collect()
    }

    /// Puts the user's own network's landmarks in place of ours, if there is one.
    fn regress(&self, views: &mut [View], vantages: &[Vantage], joints: &Joints, side: Side) -> Result<(), Finding> {
        let Some(regressor) = &self.clip.models.regressor else { return Ok(()) };
        for vantage in vantages {
            let Some(view) = views.iter_mut().find(|view| view.camera == vantage.camera) else { continue };
            let window = Regressor::window(&vantage.window(joints, joints::size(joints)));
            let picture = window.cut(self.clip.rig, vantage.image);
            let offsets =
                regressor.offsets(&window, &vantage.world_from_camera, &picture, side, &self.clip.models.hand)?;
            view.landmarks
                .iter_mut()
                .zip(offsets.into_iter().flatten())
                .for_each(|(landmark, offset)| landmark.offset = offset);
        }
        Ok(())
    }
}

/// How far the picture in one window lies from that in another, as a share of its width.
fn misframing(used: &Window, wanted: &Window) -> f64 {
    /// A hand fills about this share of the way from a window's middle to its edge.
    const LEVER: f64 = 0.6;
    let turn = pose::log(&(wanted.camera_from_window.inverse() * used.camera_from_window));
    let zoom = (used.half_width / wanted.half_width).ln();
    (turn.xy().norm() / wanted.half_width).hypot(LEVER * zoom).hypot(LEVER * turn.z / 2.0) / 2.0
}
