//! The hands' errors, each hand in the frame of its own head, so that none is aligned to the reference.
//!
//! Only PA-MPJPE aligns a hand: by Procrustes analysis, the similarity that minimises its joints' squared distances.

use episode::figures::{jitter_mm, violation_rate};
use nalgebra::Point3;
use serde::Serialize;
use shared::finding::Finding;
use shared::hand::{HandMesh, JOINTS, Joints, Side, joint};
use shared::pose::Pose;
use vision::align::Alignment;
use vision::statistics::mean;

use crate::Estimate;
use crate::clock::Clock;
use crate::figures::{Figures, figures};
use crate::settings::SCORING;
use crate::track::Track;
use crate::truth::TrueHand;

#[derive(Clone, Copy, Serialize)]
pub struct Placeholder {
    pub mm: f64,
    pub px: f64,
}

/// As much as the worst hand that still counts as found, so that leaving out a hard frame never pays.
pub const PLACEHOLDER: Placeholder = Placeholder { mm: SCORING.same_hand_mm, px: 100.0 };

/// One hand at one frame that the reference has a word on.
#[derive(Clone, Copy)]
struct Outcome {
    wanted: bool,
    given: bool,
    /// If ours is the reference's hand.
    errors: Option<Errors>,
}

#[derive(Clone, Copy)]
struct Errors {
    joints_mm: f64,
    shape_mm: f64,
    wrist_mm: f64,
    pixels: Option<f64>,
}

pub(crate) struct Scorer<'a> {
    estimate: &'a Estimate,
    meshes: [HandMesh; 2],
    true_head: &'a Track<Pose>,
    clock: Clock,
}

impl<'a> Scorer<'a> {
    pub fn new(estimate: &'a Estimate, true_head: &'a Track<Pose>, clock: Clock) -> Result<Self, Finding> {
        Ok(Self { estimate, meshes: estimate.episode.hands()?, true_head, clock })
    }

    /// Also gives each hand's mean joint error at each frame.
    pub fn score(&self, truth: &[Track<TrueHand>; 2]) -> (Figures, [Vec<Option<f64>>; 2]) {
        let frames = || 0..self.estimate.frames.len();
        let outcomes: [Vec<Option<Outcome>>; 2] =
            Side::BOTH.map(|side| frames().map(|frame| self.outcome(frame, side, &truth[side as usize])).collect());
        let mut figures = detection(&outcomes.iter().flatten().flatten().copied().collect::<Vec<_>>());
        // A gap after each side, so that no second difference spans the two.
        let jitter = |joints: &dyn Fn(usize, Side) -> Option<Joints>| {
            let counts =
                |frame: usize, side: Side| outcomes[side as usize][frame].is_some_and(|it| it.wanted && it.given);
            let track = |side: Side| frames().map(move |frame| joints(frame, side).filter(|_| counts(frame, side)));
            jitter_mm(Side::BOTH.into_iter().flat_map(|side| track(side).chain([None])))
        };
        let true_joints = |frame: usize, side: Side| {
            let joints: Option<Vec<_>> = self.true_hand(frame, &truth[side as usize])??.joints.into_iter().collect();
            joints?.try_into().ok()
        };
        let own =
            Side::BOTH.into_iter().flat_map(|side| frames().filter_map(move |at| Some((self.joints(at, side)?, side))));
        figures.extend(self::figures([
            ("jitter_mm", jitter(&|frame, side| self.joints(frame, side).filter(|_| !self.starts_segment(frame)))),
            ("reference_jitter_mm", jitter(&true_joints)),
            ("violation_rate", violation_rate(own)),
        ]));
        (figures, outcomes.map(|side| side.iter().map(|outcome| Some(outcome.as_ref()?.errors?.joints_mm)).collect()))
    }

    /// In the world.
    fn joints(&self, frame: usize, side: Side) -> Option<Joints> {
        Some(self.meshes[side as usize].posed_joints(&self.estimate.frames[frame].hands[side as usize]?.pose))
    }

    fn starts_segment(&self, frame: usize) -> bool {
        let segment = |frame: usize| Some(self.estimate.frames.get(frame)?.head?.segment);
        segment(frame.wrapping_sub(1)).is_some_and(|before| Some(before) != segment(frame))
    }

    /// `None` where the reference has no hand, and `Some(None)` where it does not know.
    fn true_hand(&self, frame: usize, truth: &Track<TrueHand>) -> Option<Option<TrueHand>> {
        Some(truth.around(self.clock.reference_s(self.estimate.times_s[frame]))?.map(|(from, to, share)| TrueHand {
            joints: std::array::from_fn(|joint| Some(from.joints[joint]?.lerp(&to.joints[joint]?, share))),
            views: if share < 0.5 { from.views } else { to.views },
        }))
    }

    fn outcome(&self, frame: usize, side: Side, truth: &Track<TrueHand>) -> Option<Outcome> {
        let true_head = self.true_head.values[frame]?;
        let own = self.joints(frame, side).zip(self.estimate.frames[frame].head);
        let Some(hand) = self.true_hand(frame, truth) else {
            return Some(Outcome { wanted: false, given: own.is_some(), errors: None });
        };
        let TrueHand { joints, views } = hand?;
        let theirs = joints.map(|joint| Some(true_head.inverse_transform_point(&joint?)));
        let cameras = &self.estimate.episode.manifest.rig.cameras;
        let in_view = cameras.iter().filter(|camera| theirs.iter().flatten().all(|joint| camera.sees(joint).is_some()));
        let errors = own.and_then(|(joints, head)| {
            self.errors(&joints.map(|joint| head.world_from_head.inverse_transform_point(&joint)), &theirs)
        });
        Some(Outcome {
            wanted: views.map_or_else(|| in_view.count(), usize::from) >= SCORING.needed_views,
            given: own.is_some(),
            errors,
        })
    }

    fn errors(&self, ours: &Joints, theirs: &[Option<Point3<f64>>; JOINTS]) -> Option<Errors> {
        let wrist_mm = 1e3 * (ours[joint::WRIST] - theirs[joint::WRIST]?).norm();
        let (ours, theirs): (Vec<_>, Vec<_>) =
            ours.iter().zip(theirs).filter_map(|(&own, &other)| Some((own, other?))).unzip();
        let pairs = || ours.iter().zip(&theirs);
        let joints_mm =
            mean(pairs().map(|(own, other)| 1e3 * (own - other).norm())).filter(|&mm| mm < SCORING.same_hand_mm)?;
        let procrustes = Alignment::similar(&ours, &theirs)?;
        let shape_mm = mean(pairs().map(|(own, other)| 1e3 * (procrustes.apply(own) - other).norm()))?;
        let pixels = mean(self.estimate.episode.manifest.rig.cameras.iter().flat_map(|camera| {
            pairs().filter_map(|(own, other)| Some((camera.sees(other)? - camera.project(own)?).norm()))
        }));
        Some(Errors { joints_mm, shape_mm, wrist_mm, pixels })
    }
}

fn detection(outcomes: &[Outcome]) -> Figures {
    let share_right =
        |among: fn(&&Outcome) -> bool| mean(outcomes.iter().filter(among).map(|it| it.errors.is_some().into()));
    let precision = share_right(|it| it.given);
    let recall = share_right(|it| it.wanted);
    let wanted = || outcomes.iter().filter(|outcome| outcome.wanted).map(|outcome| outcome.errors);
    let of_found = |error: fn(Errors) -> Option<f64>| mean(wanted().flatten().filter_map(error));
    let charged = |error: fn(Errors) -> Option<f64>, penalty: f64| {
        mean(wanted().filter_map(|it| it.map_or(Some(penalty), error)))
    };
    let f1 =
        |recall: f64| if recall == 0.0 { Some(0.0) } else { precision.map(|it| 2.0 * it * recall / (it + recall)) };
    figures([
        ("reference_hands", Some(wanted().count() as f64)),
        ("precision", precision),
        ("recall", recall),
        ("f1", recall.and_then(f1)),
        ("pa_mpjpe_p_mm", charged(|errors| Some(errors.shape_mm), PLACEHOLDER.mm)),
        ("ct_p_mm", charged(|errors| Some(errors.wrist_mm), PLACEHOLDER.mm)),
        ("epe_p_px", charged(|errors| errors.pixels, PLACEHOLDER.px)),
        ("mpjpe_mm", of_found(|errors| Some(errors.joints_mm))),
        ("pa_mpjpe_mm", of_found(|errors| Some(errors.shape_mm))),
        ("ct_mm", of_found(|errors| Some(errors.wrist_mm))),
        ("epe_px", of_found(|errors| errors.pixels)),
    ])
}
