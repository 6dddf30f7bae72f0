//! Real calibration files: whether they load, and whether their lenses project as others' code says.

use std::path::Path;

use anyhow::Context;
use nalgebra::{Point3, Vector3};
use shared::lens::Pixel;
use shared::rig::{Camera, Rig};

use crate::context::Bench;

/// Files that describe one rig, from one calibration or from several.
const SAME_RIGS: [(&str, &[&str]); 5] = [
    (
        "euroc",
        &[
            "openvins-euroc-radtan.yaml",
            "okvis2-euroc-radtan.yaml",
            "orbslam3-euroc-radtan.yaml",
            "asl-euroccam0-radtan.yaml",
        ],
    ),
    (
        "tumvi",
        &[
            "kalibr-tumvi512-equidistant.yaml",
            "openvins-tumvi512-equidistant.yaml",
            "orbslam3-tumvi512-kb8.yaml",
            "orbslam3old-tumvi512-kb8.yaml",
        ],
    ),
    ("hilti", &["okvis2-hilti2022-equidistant.yaml", "kalibr-hilti2022front-equidistant.yaml"]),
    ("euroc-recalibrated", &["kalibr-euroc-equidistant.yaml", "basalt-euroc-eucm.json", "basalt-euroc-radtan8.json"]),
    ("tumvi-recalibrated", &["kalibr-tumvi512-equidistant.yaml", "kalibr-tumvi-omni.yaml", "basalt-tumvi512-ds.json"]),
];

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let folder = bench.case("real/calibrations");
    let files = folder.read_dir()?.flatten().map(|file| file.path()).filter(|path| !path.ends_with("SOURCE.md"));
    let rigs: Vec<Rig> = files.map(|path| rig(&path)).collect::<Result<_, _>>()?;
    let cameras: Vec<&Camera> = rigs.iter().flat_map(|rig| &rig.cameras).collect();
    let round_trips = cameras.iter().flat_map(|camera| {
        rays(camera).map(|(pixel, ray)| camera.lens.project(&ray).map_or(f64::INFINITY, |back| (back - pixel).norm()))
    });
    let min_seen = cameras.iter().map(|camera| rays(camera).count() as f64 / GRID.pow(2) as f64).fold(1.0, f64::min);
    bench.record(
        "real/calibrations",
        [("loaded", rigs.len() as f64), ("round_trip_px", largest(round_trips)), ("least_share_unprojected", min_seen)],
    );
    let opencv = against_opencv(bench, &cameras)?;
    let aria = against_aria(&bench.case("real/aria-gen2-hands"))?;
    bench.record("real/calibrations", opencv.into_iter().chain([("aria_px", aria)]));
    for (name, files) in SAME_RIGS {
        let rigs: Vec<Rig> = files.iter().map(|file| rig(&folder.join(file))).collect::<Result<_, _>>()?;
        let pairs = rigs[1..].iter().flat_map(|other| rigs[0].cameras.iter().zip(&other.cameras));
        bench.record(&format!("same-rig/{name}"), [("apart_px", largest(pairs.map(|(a, b)| apart_px(a, b))))]);
    }
    Ok(())
}

fn rig(file: &Path) -> anyhow::Result<Rig> {
    let checked = e2e::take::check(file);
    Ok(checked.calibration.with_context(|| format!("{:?}", checked.findings))?.rig)
}

fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().reduce(f64::max).unwrap_or(f64::NAN)
}

const GRID: u32 = 15;

/// A grid of pixels out to the corners, with their rays.
fn rays(camera: &Camera) -> impl Iterator<Item = (Pixel, Vector3<f64>)> {
    let along = |axis: usize, step: u32| f64::from((camera.size_px[axis] - 1) * step) / f64::from(GRID - 1);
    let pixels = (0..GRID * GRID).map(move |index| Pixel::new(along(0, index % GRID), along(1, index / GRID)));
    pixels.filter_map(|pixel| Some((pixel, camera.lens.unproject(&pixel)?)))
}

/// The mean distance between two cameras' pixels of points a metre from the first, in the head's frame.
fn apart_px(a: &Camera, b: &Camera) -> f64 {
    let within_60_deg = rays(a).filter(|(_, ray)| ray.z > 0.5);
    let misses = within_60_deg.map(|(pixel, ray)| {
        b.project(&(a.head_from_camera * Point3::from(ray))).map_or(f64::INFINITY, |other| (other - pixel).norm())
    });
    let misses: Vec<f64> = misses.collect();
    misses.iter().sum::<f64>() / misses.len() as f64
}

fn against_opencv(bench: &Bench, cameras: &[&Camera]) -> anyhow::Result<[(&'static str, f64); 2]> {
    // OpenCV's fisheye stops at 90°.
    let ahead = |camera: &Camera| rays(camera).filter(|(_, ray)| ray.z > 0.0).unzip::<_, _, Vec<_>, Vec<_>>();
    let asked: Vec<_> = cameras.iter().map(|camera| (&camera.lens, ahead(camera).1)).collect();
    std::fs::write(bench.scratch("rays.json"), serde_json::to_vec(&asked)?)?;
    let script = e2e::in_checkout("tests/bench/opencv_projections.py");
    let printed = e2e::succeed(e2e::readers_python().arg(script).arg(bench.scratch("rays.json")));
    let answers: Vec<Option<Vec<Pixel>>> = serde_json::from_str(&printed)?;
    let misses = cameras.iter().zip(&answers).flat_map(|(camera, theirs)| {
        ahead(camera).0.into_iter().zip(theirs.iter().flatten()).map(|(a, b)| (a - b).norm())
    });
    Ok([("opencv_px", largest(misses)), ("opencv_lenses", answers.iter().flatten().count() as f64)])
}

fn against_aria(case: &Path) -> anyhow::Result<f64> {
    let rig = rig(&case.join("aria-calibration.json"))?;
    let table = std::fs::read_to_string(case.join("aria-projections.csv"))?;
    let miss = |row: &str| {
        let cells = row.trim_start_matches("cam").split(',').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let [camera, x, y, z, u, v] = cells[..] else { anyhow::bail!("{row} is no projection") };
        Ok(rig.cameras[camera as usize]
            .lens
            .project(&Vector3::new(x, y, z))
            .map_or(f64::INFINITY, |pixel| (pixel - Pixel::new(u, v)).norm()))
    };
    Ok(largest(table.lines().skip(1).map(miss).collect::<Result<Vec<_>, _>>()?))
}
