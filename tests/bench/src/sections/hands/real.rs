//! Real hands, in recordings that are not from a rig like ours, so each takes only the stages that it can.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::Context;
use episode::Episode;
use evaluate::Truth;
use hands::settings::Settings;
use hands::{Clip, Followed, Models, Trail};
use nalgebra::{Vector2, Vector3};
use recording::{Recording, RigFrame};
use shared::episode::{Frame, HeadSample, State};
use shared::hand::{Joints, Side, joint};
use shared::lens::{Lens, LensModel, Pixel};
use shared::pose::Pose;
use shared::rig::{Camera, Rig};
use vision::colour::Encoding;
use vision::image::Image;
use vision::plane::PlaneBuffer;

use crate::context::Bench;

/// Not head-worn, so every hand is taken for the wearer's.
pub fn two_fixed_cameras(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    const CASE: &str = "real/handpose3d";
    /// By the case's notes, the first camera does not show the hand before this.
    const FIRST_SHOWN: usize = 18;
    let recording = Recording::open(&bench.case(CASE).join("recording"), &Default::default())?;
    let mut settings = settings.clone();
    settings.following.others_views = settings.following.views;
    let clip = Clip::new(&recording.rig, &recording.stamps_ns, models, &settings);
    let followed = super::follow_recording(clip, &recording, &|_| looking_down(40.0))?.without_ownership();
    let head = HeadSample {
        world_from_head: Pose::identity(),
        state: State::Measured,
        segment: 0,
        sigma_mm: 0.0,
        keyframe: false,
    };
    let mut frames = vec![Frame { head: Some(head), ..Frame::default() }; recording.stamps_ns.len()];
    let solution = hands::solve(clip, &followed, &mut frames, &|_| Ok(()))?;
    let share_of = |side: Side| {
        frames[FIRST_SHOWN..].iter().filter(|frame| frame.hands[side as usize].is_some()).count() as f64
            / frames[FIRST_SHOWN..].len() as f64
    };
    let reprojection_px = solution.reprojection_px.unwrap_or(f64::NAN);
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

/// One camera gives no range, so this is finding and following only. A trail's side is what the network makes of it.
pub fn one_worn_camera(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    let rig = pinhole([1920, 1080], 736.6339);
    let (mut in_view, mut boxed, mut rightly_sided, mut side_changes) = (0.0, 0.0, 0.0, 0.0);
    for name in ["add_remove_lid-0", "assemble_disassemble_furniture_bench_stool-14", "basic_pick_and_place-0"] {
        let (folder, number) = (bench.case("real/egodex").join(name), name.rsplit('-').next().unwrap_or_default());
        let truth = Truth::read(&folder.join("truth"), 0.0)?;
        let world_from_head = |frame: usize| truth.head.values[frame].unwrap_or_default();
        let (followed, step) =
            follow_file(&folder.join(format!("{number}.mp4")), &rig, models, settings, &world_from_head)?;
        // For each trail, the sides of the reference's hands that it alone held.
        let mut held = vec![BTreeSet::new(); followed.trails().len()];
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
                let holds = |trail: &Trail| {
                    trail.at(frame).is_some_and(|sample| {
                        sample.frame == frame && Area::of(&rig, &sample.observation.landmarks).holds(&knuckle)
                    })
                };
                let holders: Vec<usize> = (0..held.len()).filter(|&trail| holds(&followed.trails()[trail].0)).collect();
                if let [only] = holders[..] {
                    held[only].insert(side);
                }
                in_view += 1.0;
                boxed += f64::from(!holders.is_empty());
                rightly_sided +=
                    f64::from(holders.iter().any(|&trail| followed.trails()[trail].0.side() == Some(side)));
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
    let (folder, rig) = (bench.case("real/egohands"), pinhole([1280, 720], 915.0));
    let labels = std::fs::read_to_string(folder.join("labels.csv"))?;
    let rows: Vec<Vec<&str>> = labels.lines().skip(1).map(|line| line.split(',').collect()).collect();
    // For the wearer's and for the partner's: how many there are, are found, and are given to the wearer on the right side.
    let mut counts = [[0.0; 3]; 2];
    for picture in rows.chunk_by(|a, b| a[0] == b[0]) {
        let (followed, _) = follow_file(&folder.join(picture[0][0]), &rig, models, settings, &|_| looking_down(30.0))?;
        for row in picture {
            let corners: Vec<f64> = row[2..].iter().map(|cell| cell.parse()).collect::<Result<_, _>>()?;
            let labelled = Area(Pixel::from_slice(&corners[..2]), Pixel::from_slice(&corners[2..]));
            let found = followed
                .trails()
                .iter()
                .find(|(trail, _)| labelled.holds(&Area::of(&rig, &trail.last().observation.landmarks).middle()));
            let (others, side) = (row[1].starts_with("your"), found.and_then(|(_, side)| *side));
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

/// A lone video at 30 Hz or a picture, which is no recording; and the frames between samples.
fn follow_file(
    path: &Path,
    rig: &Rig,
    models: &Models,
    settings: &Settings,
    world_from_head: &dyn Fn(usize) -> Pose,
) -> anyhow::Result<(Followed, usize)> {
    let raw = ["-vf", "scale=out_color_matrix=bt709:out_range=tv", "-pix_fmt", "yuv420p", "-f", "rawvideo", "-"];
    let bytes =
        Command::new("ffmpeg").args(["-v", "error", "-i"]).arg(path).args(raw).output().context("ffmpeg")?.stdout;
    let [width, height] = rig.cameras[0].size_px.map(|side| side as usize);
    let pictures: Vec<&[u8]> = bytes.chunks_exact(width * height * 3 / 2).collect();
    let stamps_ns: Vec<i64> = (0..pictures.len() as i64).map(|frame| frame * 1_000_000_000 / 30).collect();
    let replay = |range: Range<usize>, take: &mut dyn FnMut(RigFrame)| {
        for index in range {
            let plane = |quarters: Range<usize>, shrink: usize| {
                let data =
                    pictures[index][quarters.start * width * height / 4..quarters.end * width * height / 4].to_vec();
                PlaneBuffer { data, width: width / shrink, height: height / shrink }
            };
            let image = Image::new([plane(0..4, 1), plane(4..5, 2), plane(5..6, 2)], Encoding::HD_VIDEO);
            take(RigFrame { index, stamp_ns: stamps_ns[index], images: vec![Some(image)] });
        }
        Ok(())
    };
    let clip = Clip::new(rig, &stamps_ns, models, settings);
    Ok((super::follow(clip, &replay, world_from_head)?, clip.step))
}

/// A box in the first camera's picture.
struct Area(Pixel, Pixel);

impl Area {
    /// The landmarks' box, and a tenth of its longer side all round for the flesh.
    fn of(rig: &Rig, landmarks: &Joints) -> Self {
        let pixels = || landmarks.iter().filter_map(|landmark| rig.cameras[0].project(landmark));
        let [least, most] =
            [Pixel::inf, Pixel::sup].map(|keep| pixels().reduce(|a, b| keep(&a, &b)).unwrap_or_default());
        let flesh = Vector2::repeat((most - least).max() / 10.0);
        Self(least - flesh, most + flesh)
    }

    fn middle(&self) -> Pixel {
        nalgebra::center(&self.0, &self.1)
    }

    fn holds(&self, pixel: &Pixel) -> bool {
        self.0 <= *pixel && *pixel <= self.1
    }
}
