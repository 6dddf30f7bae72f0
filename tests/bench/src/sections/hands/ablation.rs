//! What each term of the fit is worth: the rendered cases' mean figures without it.

use std::collections::BTreeMap;

use episode::Episode;
use hands::settings::{Settings, Terms};
use hands::{Clip, Models};
use recording::Recording;
use shared::episode::Frame;
use shared::hand::Side;

use crate::context::Bench;

const CASES: [&str; 4] = ["rendered/workbench", "rendered/still", "rendered/visitor", "rendered/walk"];
const OFF: f64 = f64::INFINITY;

type LeaveOut = fn(&mut Terms);

const LEFT_OUT: [(&str, LeaveOut); 14] = [
    ("nothing", |_| ()),
    ("reprojection", |terms| terms.reprojection_boxes = OFF),
    ("depth", |terms| terms.depth_weight = 0.0),
    ("pose", |terms| terms.pose_m = OFF),
    ("silhouette", |terms| terms.silhouette_weight = 0.0),
    ("texture", |terms| terms.texture_weight = 0.0),
    ("all-pixels", |terms| (terms.depth_weight, terms.silhouette_weight, terms.texture_weight) = (0.0, 0.0, 0.0)),
    ("hidden-landmarks", |terms| terms.hidden_weight = 1.0),
    ("smooth", |terms| (terms.smooth_m_s2, terms.smooth_turn_rad_s2, terms.smooth_fingers_rad_s2) = (OFF, OFF, OFF)),
    ("root-velocity-and-turn", |terms| (terms.root_velocity_m_s, terms.root_turn_rad_s) = (OFF, OFF)),
    ("finger-velocity", |terms| terms.finger_velocity_rad_s = OFF),
    ("habits", |terms| terms.habits = 1e3),
    ("range", |terms| terms.range_deg = OFF),
    ("bend-and-angular-speed", |terms| (terms.bend_deg, terms.angular_speed_rad_s) = (OFF, OFF)),
];

pub fn run(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    let mut means = vec![BTreeMap::<&str, f64>::new(); LEFT_OUT.len()];
    for case in CASES {
        let episode = Episode::open(&bench.episode(case)?.0)?;
        let recording = Recording::open(&episode.folder, &Default::default())?;
        let heads = episode
            .frames(0..usize::MAX)
            .map(|frame| frame.map(|Frame { stamp_ns, head, .. }| Frame { stamp_ns, head, ..Frame::default() }));
        let heads: Vec<Frame> = heads.collect::<Result<_, _>>()?;
        let clip = Clip::new(&recording.rig, &recording.stamps_ns, models, settings);
        let followed = super::follow_recording(clip, &recording, &|frame| {
            heads[frame].head.map(|head| head.world_from_head).unwrap_or_default()
        })?;
        for ((_, leave_out), means) in LEFT_OUT.iter().zip(&mut means) {
            // Every frame is scored, however unsure.
            let (mut settings, mut frames, out) =
                (Settings { most_sigma_m: OFF, ..settings.clone() }, heads.clone(), bench.scratch("ablation"));
            leave_out(&mut settings.terms);
            let shape = hands::solve(Clip { settings: &settings, ..clip }, &followed, &mut frames, &|_| Ok(()))?.shape;
            let hand = models.hand.shaped(&shape, Side::Right);
            episode::tables::write_all(&out, &frames, &hand)?;
            let (scores, report) =
                (bench.score("score.py", &[&bench.case(case), &out])?, episode::figures::report(&frames, &hand));
            let violations =
                ("violation_rate", f64::from(report.hands[0].violation_rate + report.hands[1].violation_rate) / 2.0);
            for (name, value) in ["mpjpe_mm", "pa_mpjpe_mm", "wrist_mm", "jitter_ratio"]
                .map(|name| (name, scores[name]))
                .into_iter()
                .chain([violations])
            {
                *means.entry(name).or_default() += value / CASES.len() as f64;
            }
        }
    }
    LEFT_OUT.iter().zip(means).for_each(|((name, _), means)| bench.record(&format!("without-{name}"), means));
    Ok(())
}
