//! A user's MANO file as a hand model. The pickle is only parsed: none of its code is run.

use std::path::Path;

use nalgebra::Vector3;
use serde_pickle::{DeOptions, HashableValue, Value};
use shared::finding::{Finding, OfModels};
use shared::hand::{BONE_JOINTS, BONES, HandMesh, HandModel, JOINTS, ShapeDirection, joint};

const VERTICES: usize = 778;
const SHAPES: usize = 10;
const CORRECTIVES: usize = 9 * (BONES - 1);
/// MANO has no joints at the fingertips; these vertices stand for them, from thumb to little finger.
const TIP_VERTICES: [usize; 5] = [744, 320, 443, 554, 671];
/// The real file has under 4 MB.
const MOST_BYTES: u64 = 64 << 20;

pub fn read_mano(path: &Path) -> Result<HandModel, Finding> {
    read(path).map_err(|cause| OfModels::ManoUnreadable { path, cause: &cause }.into())
}

fn read(path: &Path) -> Result<HandModel, String> {
    if std::fs::metadata(path).is_ok_and(|file| file.len() > MOST_BYTES) {
        return Err(format!("it is larger than {} MB", MOST_BYTES >> 20));
    }
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let options = DeOptions::new().replace_unresolved_globals().replace_recursive_structures();
    let file = serde_pickle::value_from_slice(&bytes, options).map_err(|error| error.to_string())?;
    let numbers = |name: &str, kind: Kind, count: usize| {
        let values = entry(&file, name).and_then(|value| array(value, kind));
        values
            .filter(|values| values.len() == count && values.iter().all(|value| value.is_finite()))
            .ok_or(format!("`{name}` is missing, or is not {count} numbers"))
    };
    let regressor =
        entry(&file, "J_regressor").and_then(regressor).ok_or("`J_regressor` is missing, or is not 16 by 778")?;
    let with_joints = |vertices: Vec<Vector3<f32>>| {
        let mut joints = [Vector3::zeros(); JOINTS];
        for (&joint, weights) in BONE_JOINTS.iter().zip(regressor.chunks_exact(VERTICES)) {
            joints[joint] = vertices.iter().zip(weights).map(|(vertex, weight)| vertex.cast() * *weight).sum();
        }
        (0..5).for_each(|digit| joints[4 * digit + 4] = vertices[TIP_VERTICES[digit]].cast());
        ShapeDirection { vertices, joints }
    };
    let mean = with_joints(slice(&numbers("v_template", Kind::Real, 3 * VERTICES)?, 0));
    // The left hand's file lies the other way, and has a known mistake in its shapes. Ours is the right one mirrored.
    if mean.joints[joint::MIDDLE_KNUCKLE].x > mean.joints[joint::WRIST].x {
        return Err("it is a left hand".into());
    }
    let corners = entry(&file, "f")
        .and_then(|value| array(value, Kind::Whole))
        .filter(|corners| corners.iter().all(|&corner| corner < VERTICES as f64));
    let shapes = numbers("shapedirs", Kind::Real, 3 * VERTICES * SHAPES)?;
    let correctives = numbers("posedirs", Kind::Real, 3 * VERTICES * CORRECTIVES)?;
    let influences = |weights: &[f64]| {
        (0..).zip(weights).filter(|(_, weight)| **weight != 0.0).map(|(bone, &weight)| (bone, weight as f32)).collect()
    };
    let template = HandMesh {
        vertices: mean.vertices.into_iter().map(Into::into).collect(),
        faces: corners
            .ok_or("`f` is missing, or is not a list of faces")?
            .as_chunks::<3>()
            .0
            .iter()
            .map(|face| face.map(|corner| corner as u16))
            .collect(),
        influences: numbers("weights", Kind::Real, VERTICES * BONES)?.chunks_exact(BONES).map(influences).collect(),
        joints: mean.joints.map(Into::into),
        pose_correctives: (0..CORRECTIVES).map(|index| slice(&correctives, index)).collect(),
        wrist_in_model: Vector3::zeros(),
    };
    Ok(HandModel {
        name: HandModel::MANO.into(),
        template,
        shape_basis: (0..SHAPES).map(|index| with_joints(slice(&shapes, index))).collect(),
    })
}

/// Of an array of vertices by 3 by anything, what lies at `index` of the last axis.
fn slice(values: &[f64], index: usize) -> Vec<Vector3<f32>> {
    let depth = values.len() / (3 * VERTICES);
    (0..VERTICES).map(|vertex| Vector3::from_fn(|axis, _| values[(3 * vertex + axis) * depth + index] as f32)).collect()
}

/// The parser keeps an object's state and drops its class, and with it an array's type.
#[derive(Clone, Copy)]
enum Kind {
    Real,
    Whole,
}

/// Python 2 wrote its keys as bytes.
fn entry<'a>(dictionary: &'a Value, name: &str) -> Option<&'a Value> {
    let Value::Dict(entries) = dictionary else { return None };
    entries.get(&HashableValue::String(name.into())).or(entries.get(&HashableValue::Bytes(name.into())))
}

/// The numbers of a NumPy array or of a chumpy object, the last axis changing fastest.
fn array(value: &Value, kind: Kind) -> Option<Vec<f64>> {
    if let Some(inner) = entry(value, "x") {
        return array(inner, kind);
    }
    // A slice of a chumpy object is the whole, and the indices that were taken.
    if let Some((whole, taken)) = entry(value, "a").zip(entry(value, "idxs")) {
        let whole = array(whole, kind)?;
        return array(taken, Kind::Whole)?.iter().map(|&index| whole.get(index as usize).copied()).collect();
    }
    let Value::Tuple(state) = value else { return None };
    let [_, Value::Tuple(sides), _, Value::Bool(first_axis_fastest), Value::Bytes(bytes)] = &state[..] else {
        return None;
    };
    let sides: Vec<usize> = sides
        .iter()
        .map(|side| if let Value::I64(side) = side { usize::try_from(*side).ok() } else { None })
        .collect::<Option<_>>()?;
    let count = sides.iter().try_fold(1usize, |count, &side| count.checked_mul(side))?;
    let values: Vec<f64> = match (kind, bytes.len().checked_div(count)?) {
        (Kind::Real, 8) => bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect(),
        (Kind::Real, 4) => bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect(),
        (Kind::Whole, 8) => bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes) as f64).collect(),
        (Kind::Whole, 4) => bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes).into()).collect(),
        _ => return None,
    };
    let stored_at =
        |index: usize| sides.iter().rev().fold((0, index), |(at, rest), side| (at * side + rest % side, rest / side)).0;
    Some((0..count).map(|index| values[if *first_axis_fastest { stored_at(index) } else { index }]).collect())
}

/// Row by row, from SciPy's compressed columns or from a plain array.
fn regressor(value: &Value) -> Option<Vec<f64>> {
    let Some(data) = entry(value, "data") else {
        return array(value, Kind::Real).filter(|dense| dense.len() == BONES * VERTICES);
    };
    let data = array(data, Kind::Real)?;
    let rows = array(entry(value, "indices")?, Kind::Whole)?;
    let starts = array(entry(value, "indptr")?, Kind::Whole)?;
    let mut dense = vec![0.0; BONES * VERTICES];
    for column in 0..VERTICES {
        for index in *starts.get(column)? as usize..*starts.get(column + 1)? as usize {
            *dense.get_mut((*rows.get(index)? as usize).min(BONES) * VERTICES + column)? = *data.get(index)?;
        }
    }
    Some(dense)
}
