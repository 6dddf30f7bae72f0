//! NumPy arrays in a zip. No array needs pickle.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use nalgebra::Vector3;
use shared::finding::{Finding, Writing};
use shared::hand::{BONES, HandModel, JOINT_NAMES, JOINTS, Side};
use shared::pose::{self, Pose};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::fields::{self, Kind};
use crate::take::{Sample, Take};

pub fn write(take: &Take, path: &Path) -> Result<(), Finding> {
    let mut npz = Npz { zip: ZipWriter::new(BufWriter::new(File::create(path).writing(path)?)), path };
    let count = take.part.frames.len();
    let fields = fields::all();
    let hand = &take.episode.manifest.hand;
    let mut about = take.about();
    about["arrays"] = fields.iter().map(|field| (field.name.clone(), field.meaning)).collect();
    npz.texts("about", &[], &[&about.to_string()])?;
    npz.texts("task", &[], &[&take.part.task])?;
    npz.texts("hand_model", &[], &[&hand.model])?;
    npz.texts("joint_names", &[JOINTS], &JOINT_NAMES)?;
    npz.reals("hand_shape", &[hand.shape.len()], hand.shape.iter().copied())?;
    write_rest_hand(&mut npz, take)?;
    let stamps_ns: Vec<i64> =
        take.samples().map(|sample| Ok(sample?.frame.stamp_ns)).collect::<Result<_, Finding>>()?;
    npz.start("frame", "<i8", &[count])?
        .bytes(take.part.frames.clone().flat_map(|index| (index as i64).to_le_bytes()))?;
    npz.start("stamp_ns", "<i8", &[count])?.bytes(stamps_ns.iter().flat_map(|stamp| stamp.to_le_bytes()))?;
    let times_s = stamps_ns.iter().map(|stamp| (stamp - stamps_ns[0]) as f64 / 1e9);
    npz.start("time_s", "<f8", &[count])?.bytes(times_s.flat_map(f64::to_le_bytes))?;
    for (done, field) in fields.iter().enumerate() {
        npz.start_numbers(&field.name, field.kind, &[&[count], field.shape].concat())?;
        npz.rows(take, field.kind, field.len(), &field.read)?;
        take.advance(take.part.frames.start + count * done / fields.len())?;
    }
    if hand.model == HandModel::MANO {
        write_mano(&mut npz, take)?;
    }
    npz.zip.finish().writing(path)?.flush().writing(path)
}

/// The wearer's right hand lying flat: with it, the finger turns give the mesh without our code.
fn write_rest_hand(npz: &mut Npz, take: &Take) -> Result<(), Finding> {
    let mesh = &take.hands[Side::Right as usize];
    let vertices = mesh.vertices.iter().flat_map(|vertex| vertex.iter().map(|&value| value.into()));
    let weights = mesh.influences.iter().flat_map(|influences| {
        let mut weights = [0.0; BONES];
        influences.iter().for_each(|&(bone, weight)| weights[usize::from(bone)] += f64::from(weight));
        weights
    });
    npz.reals("rest_joints", &[JOINTS, 3], mesh.joints.iter().flat_map(|joint| joint.iter().copied()))?;
    npz.reals("rest_wrist_in_model", &[3], mesh.wrist_in_model.iter().copied())?;
    npz.reals("rest_vertices", &[mesh.vertices.len(), 3], vertices)?;
    npz.reals("rest_weights", &[mesh.vertices.len(), BONES], weights)?;
    npz.start("rest_faces", "<u2", &[mesh.faces.len(), 3])?
        .bytes(mesh.faces.iter().flatten().flat_map(|v| v.to_le_bytes()))
}

/// As Dyn-HaMR stores them, left then right. It poses the right hand's model for both, and mirrors the left
/// hand's result in the world's x.
fn write_mano(npz: &mut Npz, take: &Take) -> Result<(), Finding> {
    let manifest = &take.episode.manifest;
    let camera = &manifest.rig.cameras[manifest.rig.middle()];
    let shape = &manifest.hand.shape;
    let mirror = |side: Side| Vector3::new(if side == Side::Left { -1.0 } else { 1.0 }, 1.0, 1.0);
    let turn =
        |side: Side, turn: Vector3<f64>| -> [f64; 3] { (turn.component_mul(&mirror(side)) * mirror(side).x).into() };
    let camera_from_world =
        |sample: &Sample| -> Option<Pose> { Some((sample.world_from_head()? * camera.head_from_camera).inverse()) };
    let mut both = |name: &str, shape: &[usize], read: &dyn Fn(&Sample, Side) -> Option<Vec<f64>>| {
        npz.start_numbers(name, Kind::Real, &[&[2, take.part.frames.len()], shape].concat())?;
        Side::BOTH.iter().try_for_each(|&side| npz.rows(take, Kind::Real, shape.iter().product(), |s| read(s, side)))
    };
    both("trans", &[3], &|sample, side| {
        let wrist = sample.world_from_wrist(side)?.translation.vector.component_mul(&mirror(side));
        Some((wrist - take.hands[Side::Right as usize].wrist_in_model).as_slice().into())
    })?;
    both("root_orient", &[3], &|sample, side| {
        Some(turn(side, pose::log(&sample.world_from_wrist(side)?.rotation)).into())
    })?;
    both("pose_body", &[BONES - 1, 3], &|sample, side| {
        Some(sample.hand(side)?.pose.fingers.iter().flat_map(|finger| turn(side, finger.cast())).collect())
    })?;
    both("is_right", &[], &|_, side| Some(vec![f64::from(side == Side::Right)]))?;
    both("cam_R", &[3, 3], &|sample, _| {
        Some(camera_from_world(sample)?.rotation.to_rotation_matrix().matrix().transpose().as_slice().into())
    })?;
    both("cam_t", &[3], &|sample, _| Some(camera_from_world(sample)?.translation.vector.as_slice().into()))?;
    npz.reals("betas", &[2, shape.len()], shape.repeat(2))?;
    npz.reals("intrins", &[4], [camera.lens.intrinsics().focal_px, camera.lens.intrinsics().centre_px].concat())
}

struct Npz<'a> {
    zip: ZipWriter<BufWriter<File>>,
    path: &'a Path,
}

impl Npz<'_> {
    /// Writes the header of an `.npy` of version 1.0, whose values must follow in C order.
    fn start(&mut self, name: &str, dtype: &str, shape: &[usize]) -> Result<&mut Self, Finding> {
        const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
        self.zip.start_file(format!("{name}.npy"), options).writing(self.path)?;
        let shape: String = shape.iter().map(|side| format!("{side},")).collect();
        let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape})}}");
        let width = (MAGIC.len() + 2 + header.len() + 1).next_multiple_of(64) - MAGIC.len() - 3;
        self.bytes([MAGIC, &(width as u16 + 1).to_le_bytes(), format!("{header:width$}\n").as_bytes()].concat())?;
        Ok(self)
    }

    fn start_numbers(&mut self, name: &str, kind: Kind, shape: &[usize]) -> Result<&mut Self, Finding> {
        self.start(name, ["<f4", "|i1", "|b1"][kind as usize], shape)
    }

    fn bytes(&mut self, bytes: impl IntoIterator<Item = u8>) -> Result<(), Finding> {
        self.zip.write_all(&bytes.into_iter().collect::<Vec<u8>>()).writing(self.path)
    }

    fn numbers(&mut self, kind: Kind, values: impl IntoIterator<Item = f64>) -> Result<(), Finding> {
        match kind {
            Kind::Real => self.bytes(values.into_iter().flat_map(|value| (value as f32).to_le_bytes())),
            Kind::Whole | Kind::Flag => self.bytes(values.into_iter().map(|value| value as u8)),
        }
    }

    /// `len` values for each frame; NaN where there are none.
    fn rows(
        &mut self,
        take: &Take,
        kind: Kind,
        len: usize,
        read: impl Fn(&Sample) -> Option<Vec<f64>>,
    ) -> Result<(), Finding> {
        take.samples().try_for_each(|sample| self.numbers(kind, read(&sample?).unwrap_or_else(|| vec![f64::NAN; len])))
    }

    fn reals(&mut self, name: &str, shape: &[usize], values: impl IntoIterator<Item = f64>) -> Result<(), Finding> {
        self.start_numbers(name, Kind::Real, shape)?.numbers(Kind::Real, values)
    }

    fn texts(&mut self, name: &str, shape: &[usize], texts: &[&str]) -> Result<(), Finding> {
        let width = texts.iter().map(|text| text.chars().count()).fold(1, usize::max);
        let padded = texts.iter().flat_map(|text| text.chars().chain(std::iter::repeat('\0')).take(width));
        self.start(name, &format!("<U{width}"), shape)?.bytes(padded.flat_map(|letter| u32::from(letter).to_le_bytes()))
    }
}
