//! The keyframes and the map as a COLMAP text model with a rig, beside their pictures.

use std::collections::BTreeMap;
use std::path::Path;

use episode::tables::Table;
use episode::{write_file, write_json};
use rayon::prelude::*;
use shared::episode::{MapObservation, MapPoint, State};
use shared::finding::Finding;
use shared::lens::{Intrinsics, LensModel};
use shared::pose::Pose;
use shared::rig::Camera;

use crate::lens::OpenCvLens;
use crate::settings::SETTINGS;
use crate::take::Take;

/// COLMAP's pixel centres lie this far from ours.
const PIXEL_CENTRE: f64 = 0.5;

/// By frame, then by camera. Ids count from 1, as COLMAP's do.
type Pictures = BTreeMap<(usize, usize), Picture>;

struct Picture {
    id: usize,
    world_from_head: Pose,
    seen: Vec<MapObservation>,
}

/// A point's observations: the picture's id, the place in its list, and the reprojection error in pixels.
type Track = Vec<(usize, usize, f64)>;

pub fn write(take: &Take, folder: &Path) -> Result<(), Finding> {
    let cameras = &take.episode.manifest.rig.cameras;
    let mut pictures = write_pictures(take, &folder.join("images"))?;
    let (points, observations) = take.episode.map()?;
    let tracks = link(cameras, &mut pictures, &points, observations);
    let table = |name: &str, columns: &str| -> Result<Table, Finding> {
        let mut table = Table::create(&folder.join("sparse/0").join(name), b' ')?;
        table.word("#").word(columns).end_row()?;
        Ok(table)
    };
    let lens_errors_px = write_cameras(table("cameras.txt", "camera model width height parameters")?, cameras)?;
    write_rig(table("rigs.txt", "rig cameras reference (camera, 1, camera_from_rig)...")?, cameras)?;
    write_frames(table("frames.txt", "frame rig rig_from_world images (camera, image)...")?, cameras, &pictures)?;
    write_images(
        table("images.txt", "image camera_from_world camera name; then (x, y, point)...")?,
        cameras,
        &pictures,
    )?;
    write_points(table("points3D.txt", "point x y z r g b error (image, index)...")?, &points, &tracks)?;
    let mut about = take.about();
    about["colmap"] = serde_json::json!({
        "conventions": "In sparse/0, pixel centres are at +0.5, quaternions are w x y z, and every pose was measured.",
        "lens_error_px": lens_errors_px,
    });
    write_json(&folder.join("about.json"), &about)
}

fn picture_name(frame: usize, camera: usize) -> String {
    format!("cam{camera}/{frame:06}.jpg")
}

/// Of the keyframes or, in a clip that has none, of its first measured frame.
fn write_pictures(take: &Take, folder: &Path) -> Result<Pictures, Finding> {
    let mut first = None;
    let mut keyframes = BTreeMap::new();
    for sample in take.samples() {
        let sample = sample?;
        let Some(head) = sample.frame.head.filter(|head| head.state == State::Measured) else { continue };
        first.get_or_insert((sample.index, head.world_from_head));
        keyframes.extend(head.keyframe.then_some((sample.index, head.world_from_head)));
    }
    keyframes.extend(first.filter(|_| keyframes.is_empty()));
    let mut pictures = Pictures::new();
    take.for_each_picture(&take.source()?, &take.all_cameras(), |sample, frame| {
        let Some(&world_from_head) = keyframes.get(&sample.index) else { return Ok(()) };
        let images: Vec<_> =
            (0..).zip(&frame.images).filter_map(|(camera, image)| Some((camera, image.as_ref()?))).collect();
        for (camera, _) in &images {
            pictures.insert((sample.index, *camera), Picture { id: pictures.len() + 1, world_from_head, seen: vec![] });
        }
        images.par_iter().try_for_each(|&(camera, image)| {
            let jpeg = video::jpeg(image, image.size().map(|side| side as u32))?;
            write_file(&folder.join(picture_name(sample.index, camera)), &jpeg)
        })
    })?;
    Ok(pictures)
}

/// Keeps the points that two of the pictures show within COLMAP's field of view.
fn link(
    cameras: &[Camera],
    pictures: &mut Pictures,
    points: &[MapPoint],
    observations: Vec<MapObservation>,
) -> BTreeMap<u32, Track> {
    let key = |seen: &MapObservation| (seen.frame as usize, usize::from(seen.camera));
    let error_px = |seen: &MapObservation| {
        let camera = &cameras[usize::from(seen.camera)];
        let world_from_camera = pictures.get(&key(seen))?.world_from_head * camera.head_from_camera;
        let ray = world_from_camera.inverse_transform_point(&points[seen.point as usize].position.cast()).coords;
        let pixel = camera.lens.project(&ray).filter(|_| ray.z > SETTINGS.min_cosine * ray.norm())?;
        Some((pixel - seen.pixel.cast()).norm())
    };
    let mut usable: Vec<_> = observations.into_iter().filter_map(|seen| Some((seen, error_px(&seen)?))).collect();
    usable.sort_by_key(|(seen, _)| seen.point);
    let tracks = usable.chunk_by(|(a, _), (b, _)| a.point == b.point).filter(|track| track.len() >= 2);
    let mut enter = |&(seen, error_px): &(MapObservation, f64)| {
        let picture = pictures.get_mut(&key(&seen))?;
        picture.seen.push(seen);
        Some((picture.id, picture.seen.len() - 1, error_px))
    };
    tracks.map(|track| (track[0].0.point, track.iter().filter_map(&mut enter).collect())).collect()
}

/// Gives how far each written lens is from the true one, at worst.
fn write_cameras(mut table: Table, cameras: &[Camera]) -> Result<Vec<f64>, Finding> {
    let mut errors_px = Vec::new();
    for (id, camera) in (1..).zip(cameras) {
        let (model, lens) = match *camera.lens.intrinsics() {
            Intrinsics { focal_px, centre_px, model: LensModel::Fisheye624 { k, p, s } } => {
                let distortion = [&k[..], &p, &s].concat();
                (
                    "RAD_TAN_THIN_PRISM_FISHEYE",
                    OpenCvLens { focal_px, centre_px, is_fisheye: true, distortion, worst_px: 0.0 },
                )
            }
            _ => match OpenCvLens::of(camera) {
                lens if lens.is_fisheye => ("OPENCV_FISHEYE", lens),
                lens => ("FULL_OPENCV", lens),
            },
        };
        table.integer(id).word(model).integer(camera.size_px[0]).integer(camera.size_px[1]);
        let parameters = [&lens.focal_px[..], &lens.centre_px.map(|centre| centre + PIXEL_CENTRE), &lens.distortion];
        parameters.concat().iter().fold(&mut table, |table, value| table.word(&value.to_string())).end_row()?;
        errors_px.push(lens.worst_px);
    }
    table.finish().map(|()| errors_px)
}

/// COLMAP's rig has the frame of its first camera.
fn write_rig(mut table: Table, cameras: &[Camera]) -> Result<(), Finding> {
    table.integer(1).integer(cameras.len()).word("CAMERA 1");
    for (id, camera) in (1..).zip(cameras).skip(1) {
        let camera_from_rig = camera.head_from_camera.inv_mul(&cameras[0].head_from_camera);
        pose(table.word("CAMERA").integer(id).integer(1), &camera_from_rig);
    }
    table.end_row().and_then(|()| table.finish())
}

fn write_frames(mut table: Table, cameras: &[Camera], pictures: &Pictures) -> Result<(), Finding> {
    for group in pictures.iter().collect::<Vec<_>>().chunk_by(|(a, _), (b, _)| a.0 == b.0) {
        let ((frame, _), first) = group[0];
        let rig_from_world = (first.world_from_head * cameras[0].head_from_camera).inverse();
        pose(table.integer(frame + 1).integer(1), &rig_from_world).integer(group.len());
        for ((_, camera), picture) in group {
            table.word("CAMERA").integer(camera + 1).integer(picture.id);
        }
        table.end_row()?;
    }
    table.finish()
}

fn write_images(mut table: Table, cameras: &[Camera], pictures: &Pictures) -> Result<(), Finding> {
    for (&(frame, camera), picture) in pictures {
        let camera_from_world = (picture.world_from_head * cameras[camera].head_from_camera).inverse();
        pose(table.integer(picture.id), &camera_from_world)
            .integer(camera + 1)
            .word(&picture_name(frame, camera))
            .end_row()?;
        for seen in &picture.seen {
            let [x, y] = [seen.pixel.x, seen.pixel.y].map(|at| f64::from(at) + PIXEL_CENTRE);
            table.number(x, 3).number(y, 3).integer(seen.point + 1);
        }
        table.end_row()?;
    }
    table.finish()
}

fn write_points(mut table: Table, points: &[MapPoint], tracks: &BTreeMap<u32, Track>) -> Result<(), Finding> {
    for (&index, track) in tracks {
        let MapPoint { position, rgb: [red, green, blue], .. } = points[index as usize];
        table.integer(index + 1).metres(&position.coords.cast()).integer(red).integer(green).integer(blue);
        table.number(track.iter().map(|(_, _, error_px)| error_px).sum::<f64>() / track.len() as f64, 3);
        track.iter().fold(&mut table, |table, &(picture, place, _)| table.integer(picture).integer(place)).end_row()?;
    }
    table.finish()
}

/// qw, qx, qy, qz, x, y, z.
fn pose<'a>(table: &'a mut Table, pose: &Pose) -> &'a mut Table {
    let turn = pose.rotation;
    let values = [turn.w, turn.i, turn.j, turn.k].into_iter().chain(pose.translation.vector.iter().copied());
    values.fold(table, |table, value| table.number(value, 12))
}
