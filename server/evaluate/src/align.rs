//! Brings the reference onto the episode's clock and into the head's frame. Unless told to, it fits neither while
//! the two agree already: whatever is fitted to the scored recording takes some of its error away.

use serde::Serialize;
use shared::finding::{Finding, OfReference};
use shared::pose::Pose;
use vision::statistics::mean;

use crate::clock::{Clock, Matcher};
use crate::figures::{Figures, figures};
use crate::hand_eye::{self, HandEye, Instant};
use crate::settings::{CLOCK, HAND_EYE, READING};
use crate::track::{Track, angle_rad};
use crate::truth::{BoardPoint, Truth};
use crate::{Estimate, Options};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ClockChoice {
    /// The episode's clock, unless the motion shows that the reference has another.
    #[default]
    Auto,
    Fit,
    /// The reference's time less the episode's.
    Offset(f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum HandEyeChoice {
    /// The head's frame, unless the motion shows that the markers have another.
    #[default]
    Auto,
    Fit,
    Given(HandEye),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The reference's is taken to be the episode's.
    Shared,
    Given,
    /// To this recording.
    Fitted,
}

#[derive(Serialize)]
pub struct Aligned {
    pub clock: Clock,
    pub clock_origin: Origin,
    pub hand_eye: HandEye,
    pub hand_eye_origin: Origin,
    /// Mean errors of points that the transform was not solved on: `held_out_px`, `board_still_px`, `board_moving_px`.
    pub hand_eye_check: Figures,
}

/// Also gives the reference's world from head at each frame.
pub(crate) fn align(
    estimate: &Estimate,
    truth: &Truth,
    options: &Options,
    findings: &mut Vec<Finding>,
) -> Result<(Aligned, Track<Pose>), Finding> {
    let own = estimate.head();
    let rig = &estimate.episode.manifest.rig;
    let (clock, clock_origin) = choose_clock(&own, truth, options.clock)?;
    let marker_at = |time_s: f64| truth.head.at(clock.reference_s(time_s));
    let instant =
        |(&time_s, head): (&f64, &Option<Pose>)| Some(Instant { time_s, marker: marker_at(time_s)?, head: (*head)? });
    let instants: Vec<Instant> = own.times_s.iter().zip(&own.values).filter_map(instant).collect();
    check_overlap(&instants, truth)?;
    let (marker_from_head, hand_eye_origin) = choose_hand_eye(&instants, truth, options.hand_eye, findings)?;
    let true_head =
        own.times_s.iter().map(|&time_s| (time_s, marker_at(time_s).map(|marker| marker * marker_from_head)));
    let true_head = Track::new(true_head.collect());
    let held_out_px =
        (hand_eye_origin == Origin::Fitted).then(|| hand_eye::held_out_px(&instants, &rig.cameras[rig.middle()]));
    let [still_px, moving_px] = board_px(estimate, &true_head, &truth.board)?;
    let hand_eye_check =
        figures([("held_out_px", held_out_px.flatten()), ("board_still_px", still_px), ("board_moving_px", moving_px)]);
    Ok((
        Aligned { clock, clock_origin, hand_eye: HandEye { marker_from_head }, hand_eye_origin, hand_eye_check },
        true_head,
    ))
}

fn choose_clock(own: &Track<Pose>, truth: &Truth, choice: ClockChoice) -> Result<(Clock, Origin), Finding> {
    if let ClockChoice::Offset(offset_s) = choice {
        return Ok((Clock { offset_s, drift: 0.0 }, Origin::Given));
    }
    let matcher = Matcher::new(own, &truth.head);
    let shared = Clock::default();
    let differs = |found: Clock| {
        own.span_s().iter().any(|&time_s| (found.reference_s(time_s) - time_s).abs() > CLOCK.min_offset_s)
            && CLOCK.offset_gain * matcher.misfit(found) < matcher.misfit(shared)
    };
    match matcher.best().filter(|&found| matcher.misfit(found) < CLOCK.max_misfit) {
        Some(found) if choice == ClockChoice::Fit || differs(found) => Ok((found, Origin::Fitted)),
        None if choice == ClockChoice::Fit => Err(OfReference::NoClockFits { name: &truth.name }.into()),
        _ => Ok((shared, Origin::Shared)),
    }
}

fn check_overlap(instants: &[Instant], truth: &Truth) -> Result<(), Finding> {
    let Some(first) = instants.first() else {
        return Err(OfReference::NoOverlap { name: &truth.name }.into());
    };
    let reach_m = |pose: fn(&Instant) -> &Pose| {
        instants.iter().map(|at| pose(first).inv_mul(pose(at)).translation.vector.norm()).fold(0.0, f64::max)
    };
    let own_m = reach_m(|at| &at.head);
    let true_m = reach_m(|at| &at.marker);
    if true_m > READING.min_reach && true_m > READING.max_scale * own_m {
        return Err(OfReference::HeadNotMetres { name: &truth.name, reach: true_m, episode_m: own_m }.into());
    }
    Ok(())
}

fn choose_hand_eye(
    instants: &[Instant],
    truth: &Truth,
    choice: HandEyeChoice,
    findings: &mut Vec<Finding>,
) -> Result<(Pose, Origin), Finding> {
    let misfit_m = |marker_from_head: &Pose| hand_eye::misfit_m(instants, marker_from_head).unwrap_or(0.0);
    let solved = hand_eye::solve(instants);
    let shared = Pose::identity();
    let beats =
        |solved: &Pose, other: &Pose| misfit_m(other) > HAND_EYE.misfit_m[0].max(HAND_EYE.gain * misfit_m(solved));
    match (choice, solved) {
        (HandEyeChoice::Given(HandEye { marker_from_head }), _) => {
            if solved.is_some_and(|solved| beats(&solved, &marker_from_head)) {
                findings.push(OfReference::HandEyeStale.into());
            }
            Ok((marker_from_head, Origin::Given))
        }
        (HandEyeChoice::Fit, Some(solved)) => Ok((solved, Origin::Fitted)),
        (HandEyeChoice::Fit, None) => Err(OfReference::HandEyeUnobservable { name: &truth.name }.into()),
        (HandEyeChoice::Auto, Some(solved)) if beats(&solved, &shared) => {
            findings.push(OfReference::HandEyeFitted.into());
            Ok((solved, Origin::Fitted))
        }
        (HandEyeChoice::Auto, _) => {
            if misfit_m(&shared) > HAND_EYE.misfit_m[1] {
                findings.push(OfReference::Unlike.into());
            }
            Ok((shared, Origin::Shared))
        }
    }
}

/// Projects the board's points through the reference's poses alone. Still frames test the geometry, and moving
/// ones the clock as well.
fn board_px(estimate: &Estimate, true_head: &Track<Pose>, board: &[BoardPoint]) -> Result<[Option<f64>; 2], Finding> {
    let mut errors_px = [Vec::new(), Vec::new()];
    for point in board {
        let camera = estimate.episode.manifest.rig.camera(point.camera)?;
        let Some(Some(world_from_head)) = true_head.values.get(point.frame) else { continue };
        let Some(pixel) = camera.project(&world_from_head.inverse_transform_point(&point.in_world)) else { continue };
        let time_s = true_head.times_s[point.frame];
        let mut turns = [-HAND_EYE.still_for_s, HAND_EYE.still_for_s]
            .into_iter()
            .filter_map(|step| true_head.motion(time_s, time_s + step));
        let moving = turns.any(|turn| angle_rad(&turn).to_degrees() > HAND_EYE.still_deg_s * HAND_EYE.still_for_s);
        errors_px[usize::from(moving)].push((pixel - point.pixel).norm());
    }
    Ok(errors_px.map(mean))
}
