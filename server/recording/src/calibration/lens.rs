//! Lens models by the names that calibration tools give them.

use nalgebra::{Matrix3, Vector3};
use shared::finding::Flaw;
use shared::lens::{Lens, LensModel};
use shared::pose::Pose;

use crate::settings::CALIBRATION;
use crate::tree::Node;
use crate::words::keyword;

/// The lens that `node` describes. `terms` are in the order of the model's own paper or library.
pub fn named(node: &Node, model: &str, [fx, fy, cx, cy]: [f64; 4], terms: &[f64]) -> Result<Lens, Flaw> {
    // Tools pad with zeros, and leave out terms that are zero.
    let used = terms.iter().rposition(|&term| term != 0.0).map_or(0, |last| last + 1);
    let mut t = [0.0; 12];
    t.iter_mut().zip(terms).for_each(|(padded, term)| *padded = *term);
    let (counts, lens): (&[usize], _) = match keyword(model).as_str() {
        "" | "none" | "pinhole" | "rectified" => (&[0], LensModel::PINHOLE),
        "radtan" | "radialtangential" | "plumbbob" | "brownconrady" | "rationalpolynomial" | "radtan8"
        | "radialtangential8" | "pinholeradtan8" => {
            (&[0, 4, 5, 8], LensModel::RadialTangential { k: [t[0], t[1], t[4], t[5], t[6], t[7]], p: [t[2], t[3]] })
        }
        "equidistant" | "equi" | "fisheye" | "kannalabrandt" | "kannalabrandt4" | "kannalabrandt8"
        | "kannalabrandtk3" | "kb4" | "kb8" => (&[4], LensModel::KannalaBrandt { k: [t[0], t[1], t[2], t[3]] }),
        "ds" | "doublesphere" => (&[2], LensModel::DoubleSphere { xi: t[0], alpha: t[1] }),
        "dsradtan" | "dsrt" | "doublesphereradtan" => {
            let k = [t[2], t[3], t[4]];
            let p = [t[5], t[6]];
            (&[7], LensModel::DoubleSphereRadialTangential { xi: t[0], alpha: t[1], k, p })
        }
        "eucm" => (&[2], LensModel::ExtendedUnified { alpha: t[0], beta: t[1] }),
        "ucm" => (&[1], LensModel::ExtendedUnified { alpha: t[0], beta: 1.0 }),
        "omni" | "omniradtan" | "mei" => (&[1, 5], LensModel::Unified { xi: t[0], k: [t[1], t[2]], p: [t[3], t[4]] }),
        // Foxglove's has four radial terms, and may end with an angle that is no term.
        "fisheye62" if matches!(terms.len(), 6 | 7) => {
            (&[6, 7], LensModel::Fisheye624 { k: [t[0], t[1], t[2], t[3], 0.0, 0.0], p: [t[4], t[5]], s: [0.0; 4] })
        }
        "fisheye62" | "fisheye624" | "fisheyeradtanthinprism" => {
            let k = [t[0], t[1], t[2], t[3], t[4], t[5]];
            (&[8, 12], LensModel::Fisheye624 { k, p: [t[6], t[7]], s: [t[8], t[9], t[10], t[11]] })
        }
        _ => return Err(node.problem(Flaw::LensModel { model: model.into() })),
    };
    if !counts.iter().any(|count| (used..=terms.len()).contains(count)) {
        return Err(node.problem(Flaw::Terms { count: terms.len(), model: model.into() }));
    }
    Ok(Lens::new([fx, fy], [cx, cy], lens))
}

/// The focal lengths and the centre in a 3×3 camera matrix.
pub fn from_camera_matrix(node: &Node) -> Result<[f64; 4], Flaw> {
    match node.array()? {
        [fx, skew, cx, _, fy, cy, 0.0, 0.0, _] if skew.abs() <= CALIBRATION.max_skew * fx => Ok([fx, fy, cx, cy]),
        _ => Err(node.problem(Flaw::CameraMatrix)),
    }
}

/// One of a stereo pair, from its rectifying rotation and its 3×4 rectified projection, in the frame of the
/// rectified first camera.
pub fn rectified_from_camera(rotation: &Node, projection: &Node) -> Result<Pose, Flaw> {
    let [fx, _, _, across, _, fy, _, down, ..] = projection.array::<12>()?;
    if fx <= 0.0 || fy <= 0.0 {
        return Err(projection.problem(Flaw::NoFocalLengths));
    }
    let rotation = rotation.rotation(Matrix3::from_row_slice(&rotation.array::<9>()?))?;
    Ok(Pose::from_parts(Vector3::new(-across / fx, -down / fy, 0.0).into(), rotation))
}
