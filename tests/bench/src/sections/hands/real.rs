//! Real hands, in recordings that are not from a rig like ours, so each takes only the stages that it can.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::Context;
use episode::Episode;
use evaluate::Truth;
use hands::settings::Settings;
use hands::{Clip, Models, Solution, Track};
use nalgebra::{Vector2, Vector3};
use recording::{Recording, RigFrame};
use shared::hand::{Joints, Side, joint};
use shared::lens::{Lens, LensModel, Pixel};
use shared::pose::Pose;
use shared::rig::{Camera, Rig};
use vision::colour::Encoding;
use vision::image::Image;
use vision::plane::PlaneBuffer;
use vision::statistics::median;

use super::offsets::{self, Residual};
use crate::context::Bench;

/// Not head-worn, so every hand is taken for the wearer's.
pub fn two_fixed_cameras(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    const CASE: &str = "real/handpose3d";
    /// By the case's notes, the first camera does not show the hand before this.
    const FIRST_SHOWN: usize = 18;
    let recording = Recording::open(&bench.case(CASE).join("recording"), &Default::default())?;
    let heads = vec![super::head(looking_down(40.0)); recording.stamps_ns.len()];
    let mut settings = settings.clone();
    settings.ownership.wrist_reach_m = f64::INFINITY;
    settings.ownership.elbow_reach_m = f64::INFINITY;
    settings.ownership.elbow_side_m = f64::INFINITY;
    let clip = Clip::new(&recording.rig, &recording.stamps_ns, &heads, models, &settings);
    let tracks = hands::assign(clip, hands::track(clip, &reconstruct::footage(&recording), &|_| Ok(()))?);
    let solution = hands::solve(clip, &tracks, &|_| Ok(()))?;
    let frames = &solution.frames;
    let share_of = |side: Side| {
        frames[FIRST_SHOWN..].iter().filter(|frame| frame.hands[side as usize].is_some()).count() as f64
            / frames[FIRST_SHOWN..].len() as f64
    };
    // From the stock network's landmarks, less what is steady in where it marks this hand.
    let mesh = models.hand.shaped(&solution.shape, Side::Right);
    let right =
        tracks.iter().filter(|track| track.own && track.side == Side::Right).flat_map(|track| &track.observations);
    let views =
        right.filter_map(|seen| Some((frames[seen.frame].hands[Side::Right as usize]?.pose, &seen.second_opinions)));
    let mut residuals = Vec::new();
    let mut px_per_rad = Vec::new();
    for (pose, view) in views.flat_map(|(pose, views)| views.iter().map(move |view| (pose, view))) {
        residuals.push(Residual::of_each_joint(&mesh, &pose, view));
        px_per_rad.push(recording.rig.cameras[view.camera].lens.px_per_rad());
    }
    let steady = &offsets::steady(&residuals);
    let left_px = residuals.iter().zip(px_per_rad).flat_map(|(residuals, px_per_rad)| {
        residuals.iter().zip(steady).map(move |(residual, steady)| residual.left_rad(steady) * px_per_rad)
    });
    let reprojection_px = median(left_px).unwrap_or(f64::NAN);
    bench.record(
        CASE,
        [
            ("reprojection_px", reprojection_px),
            ("present", share_of(Side::Right)),
            ("taken_for_left", share_of(Side::Left)),
        ],
    );
    Ok(())
}

/// One camera gives no range, so the hands are scored only in its picture.
pub fn one_worn_camera(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    let rig = pinhole([1920, 1080], 736.6339);
    let [mut in_view, mut boxed, mut rightly_sided, mut side_changes] = [0.0; 4];
    for name in ["add_remove_lid-0", "assemble_disassemble_furniture_bench_stool-14", "basic_pick_and_place-0"] {
        let folder = bench.case("real/egodex").join(name);
        let number = name.rsplit('-').next().unwrap_or_default();
        let truth = Truth::read(&folder.join("truth"), 0.0)?;
        let world_from_head = |frame: usize| truth.head.values[frame].unwrap_or_default();
        let (tracks, solution, step) =
            follow_file(&folder.join(format!("{number}.mp4")), &rig, models, settings, &world_from_head)?;
        let meshes = Side::BOTH.map(|side| models.hand.shaped(&solution.shape, side));
        // For each track, the sides of the reference's hands that it alone held.
        let mut held = vec![BTreeSet::new(); tracks.len()];
        for (side, track) in Side::BOTH.into_iter().zip(truth.hands.iter().flatten()) {
            for (time_s, hand) in track.times_s.iter().zip(&track.values) {
                let frame = (time_s * 30.0).round() as usize;
                let knuckle = hand
                    .as_ref()
                    .filter(|hand| hand.views == Some(1) && frame.is_multiple_of(step))
                    .and_then(|hand| hand.joints[joint::MIDDLE_KNUCKLE]);
                let Some(knuckle) =
                    knuckle.and_then(|knuckle| rig.cameras[0].project(&(world_from_head(frame).inverse() * knuckle)))
                else {
                    continue;
                };
                let in_head = |joint| world_from_head(frame).inverse_transform_point(&joint);
                let holds = |track: &Track| {
                    let hand = solution.frames[frame].hands[track.side as usize];
                    let fitted = hand.filter(|_| track.own && track.near(frame).is_some());
                    fitted.is_some_and(|hand| {
                        Area::of(&rig, &meshes[track.side as usize].posed_joints(&hand.pose).map(in_head))
                            .holds(&knuckle)
                    })
                };
                let holders: Vec<usize> = (0..held.len()).filter(|&track| holds(&tracks[track])).collect();
                if let [only] = holders[..] {
                    held[only].insert(side);
                }
                in_view += 1.0;
                boxed += f64::from(!holders.is_empty());
                rightly_sided += f64::from(holders.iter().any(|&track| tracks[track].side == side));
            }
        }
        side_changes += held.iter().filter(|sides| sides.len() > 1).count() as f64;
    }
    bench.record(
        "real/egodex",
        [("boxed", boxed / in_view), ("rightly_sided", rightly_sided / boxed), ("side_changes", side_changes)],
    );
    Ok(())
}

/// Single pictures with no calibration: a lens of 70° and a head that looks at the table are assumed.
pub fn stills(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    let folder = bench.case("real/egohands");
    let rig = pinhole([1280, 720], 915.0);
    let labels = std::fs::read_to_string(folder.join("labels.csv"))?;
    let rows: Vec<Vec<&str>> = labels.lines().skip(1).map(|line| line.split(',').collect()).collect();
    // For the wearer's and for the partner's: how many there are, are found, and are given to the wearer on the right
    // side.
    let mut counts = [[0.0; 3]; 2];
    for picture in rows.chunk_by(|a, b| a[0] == b[0]) {
        let (tracks, ..) = follow_file(&folder.join(picture[0][0]), &rig, models, settings, &|_| looking_down(30.0))?;
        for row in picture {
            let corners: Vec<f64> = row[2..].iter().map(|cell| cell.parse()).collect::<Result<_, _>>()?;
            let labelled = Area(Pixel::from_slice(&corners[..2]), Pixel::from_slice(&corners[2..]));
            let in_head = |joint| looking_down(30.0).inverse_transform_point(&joint);
            let found =
                tracks.iter().find(|track| labelled.holds(&Area::of(&rig, &track.last().joints.map(in_head)).middle()));
            let others = row[1].starts_with("your");
            let side = found.filter(|track| track.own).map(|track| track.side);
            let taken = side.is_some_and(|side| others || row[1].ends_with(side.name()));
            counts[usize::from(others)]
                .iter_mut()
                .zip([true, found.is_some(), taken])
                .for_each(|(count, is)| *count += f64::from(is));
        }
    }
    for (whose, counts) in ["own", "others"].iter().zip(counts) {
        bench.record(
            "real/egohands",
            ["labelled", "found", "taken"].map(|what| format!("{whose}_{what}")).into_iter().zip(counts),
        );
    }
    Ok(())
}

/// One camera with no calibration and no reference: a lens of 100° and a head that looks at the table are assumed.
pub fn gloves(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    const CASE: &str = "real/gloves";
    let rig = pinhole([480, 270], 200.0);
    let mut followed = 0;
    let mut possible = 0;
    for name in ["egotouch-1.mp4", "egotouch-2.mp4", "egotouch-3.mp4"] {
        let (tracks, solution, _) =
            follow_file(&bench.case(CASE).join(name), &rig, models, settings, &|_| looking_down(45.0))?;
        followed += tracks
            .iter()
            .filter(|track| track.own)
            .map(|track| track.last().frame + 1 - track.first().frame)
            .sum::<usize>();
        possible += 2 * solution.frames.len();
    }
    bench.record(CASE, [("followed", followed as f64 / possible as f64)]);
    Ok(())
}

pub fn no_hands(bench: &mut Bench) -> anyhow::Result<()> {
    for case in ["real/euroc-mh01", "real/euroc-v101-static"] {
        let report = Episode::open(&bench.episode(case)?.0)?.report()?;
        let own: usize = report.hands.iter().map(|hand| hand.measured_frames + hand.bridged_frames).sum();
        bench.record(case, [("hands", own as f64), ("others", report.frames_with_other_hands as f64)]);
    }
    Ok(())
}

fn looking_down(degrees: f64) -> Pose {
    Pose::rotation(Vector3::x() * -(90.0 + degrees).to_radians())
}

fn pinhole(size_px: [u32; 2], focal_px: f64) -> Rig {
    let lens = Lens::new([focal_px; 2], size_px.map(|side| f64::from(side) / 2.0), LensModel::PINHOLE);
    Rig { cameras: vec![Camera { name: "cam0".into(), size_px, lens, head_from_camera: Pose::identity() }] }
}

/// A lone video at 30 Hz or a picture, which is no recording: its tracks, their fit, and the frames between steps.
fn follow_file(
    path: &Path,
    rig: &Rig,
    models: &Models,
    settings: &Settings,
    world_from_head: &dyn Fn(usize) -> Pose,
) -> anyhow::Result<(Vec<Track>, Solution, usize)> {
    let raw = ["-vf", "scale=out_color_matrix=bt709:out_range=tv", "-pix_fmt", "yuv420p", "-f", "rawvideo", "-"];
    let bytes =
        Command::new("ffmpeg").args(["-v", "error", "-i"]).arg(path).args(raw).output().context("ffmpeg")?.stdout;
    let [width, height] = rig.cameras[0].size_px.map(|side| side as usize);
    let pictures = bytes.chunks_exact(width * height * 3 / 2);
    let stamps_ns = super::stamps_at_30_hz(pictures.len());
    let frame = |(index, picture): (usize, &[u8])| {
        let plane = |quarters: Range<usize>, shrink: usize| {
            let data = picture[quarters.start * width * height / 4..quarters.end * width * height / 4].to_vec();
            PlaneBuffer { data, width: width / shrink, height: height / shrink }
        };
        let image = Image::new([plane(0..4, 1), plane(4..5, 2), plane(5..6, 2)], Encoding::HD_VIDEO);
        RigFrame { index, stamp_ns: stamps_ns[index], images: vec![Some(image)] }
    };
    let frames: Vec<RigFrame> = pictures.enumerate().map(frame).collect();
    let heads: Vec<_> = (0..frames.len()).map(|frame| super::head(world_from_head(frame))).collect();
    let clip = Clip::new(rig, &stamps_ns, &heads, models, settings);
    let tracks = hands::assign(clip, hands::track(clip, &hands::in_memory(&frames), &|_| Ok(()))?);
    let solution = hands::solve(clip, &tracks, &|_| Ok(()))?;
    Ok((tracks, solution, clip.step))
}

/// A box in the first camera's picture.
struct Area(Pixel, Pixel);

impl Area {
    /// The landmarks' box, and a tenth of its longer side all round for the flesh.
    fn of(rig: &Rig, landmarks: &Joints) -> Self {
        let pixels = || landmarks.iter().filter_map(|landmark| rig.cameras[0].project(landmark));
        let [min, max] = [Pixel::inf, Pixel::sup].map(|keep| pixels().reduce(|a, b| keep(&a, &b)).unwrap_or_default());
        let flesh = Vector2::repeat((max - min).max() / 10.0);
        Self(min - flesh, max + flesh)
    }

    fn middle(&self) -> Pixel {
        nalgebra::center(&self.0, &self.1)
    }

    fn holds(&self, pixel: &Pixel) -> bool {
        self.0 <= *pixel && *pixel <= self.1
    }
}
