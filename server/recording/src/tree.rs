//! A parsed calibration file or message, whose faults are told by the path of the value.

use nalgebra::{Matrix3, Quaternion, Rotation3, Vector3};
use serde_json::Value;
use shared::finding::Flaw;
use shared::pose::{Pose, Rotation};

use crate::settings::CALIBRATION;

#[derive(Clone)]
pub struct Node<'a> {
    pub value: &'a Value,
    path: String,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, path: String::new() }
    }

    pub fn problem(&self, flaw: Flaw) -> Flaw {
        Flaw::At { path: self.path.clone(), flaw: flaw.into() }
    }

    fn path_to(&self, key: &str) -> String {
        if self.path.is_empty() { key.into() } else { format!("{}.{key}", self.path) }
    }

    /// The first of the space-separated `keys` that is there, in any letter case.
    pub fn get(&self, keys: &str) -> Option<Self> {
        let fields = self.value.as_object()?;
        let find =
            |key| fields.get_key_value(key).or_else(|| fields.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)));
        keys.split(' ').find_map(find).map(|(key, value)| Self { value, path: self.path_to(key) })
    }

    pub fn field(&self, keys: &str) -> Result<Self, Flaw> {
        self.get(keys).ok_or_else(|| Flaw::Absent { keys: self.path_to(&keys.replace(' ', " or ")) })
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'a str, Self)> {
        let fields = self.value.as_object().into_iter().flatten();
        fields.map(|(key, value)| (key.as_str(), Self { value, path: self.path_to(key) }))
    }

    pub fn items(&self) -> impl Iterator<Item = Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(|(index, value)| Self { value, path: format!("{}[{index}]", self.path) })
    }

    pub fn text(&self) -> Result<&'a str, Flaw> {
        self.value.as_str().ok_or_else(|| self.problem(Flaw::NoName))
    }

    /// The text under one of `keys`, or nothing.
    pub fn text_at(&self, keys: &str) -> &'a str {
        self.get(keys).and_then(|node| node.value.as_str()).unwrap_or_default()
    }

    pub fn number(&self) -> Result<f64, Flaw> {
        let number = self.value.as_f64().or_else(|| self.value.as_str()?.trim().parse().ok());
        number
            .filter(|number| number.is_finite())
            .ok_or_else(|| self.problem(Flaw::NoNumber { value: self.value.to_string() }))
    }

    pub fn number_or(&self, keys: &str, absent: f64) -> Result<f64, Flaw> {
        self.get(keys).map_or(Ok(absent), |node| node.number())
    }

    /// The number under each key in turn.
    pub fn numbers_at<const N: usize>(&self, keys: [&str; N]) -> Result<[f64; N], Flaw> {
        let mut numbers = [0.0; N];
        for (number, key) in numbers.iter_mut().zip(keys) {
            *number = self.field(key)?.number()?;
        }
        Ok(numbers)
    }

    /// A list, the rows of a matrix one after another, or the `data` of an OpenCV matrix.
    pub fn numbers(&self) -> Result<Vec<f64>, Flaw> {
        match self.value {
            Value::Array(_) => Ok(self.items().map(|item| item.numbers()).collect::<Result<Vec<_>, _>>()?.concat()),
            Value::Object(_) => self.field("data")?.numbers(),
            _ => Ok(vec![self.number()?]),
        }
    }

    pub fn array<const N: usize>(&self) -> Result<[f64; N], Flaw> {
        self.numbers()?
            .try_into()
            .map_err(|found: Vec<f64>| self.problem(Flaw::Count { found: found.len(), wanted: N }))
    }

    /// A 4×4 or 3×4 matrix.
    pub fn matrix_pose(&self) -> Result<Pose, Flaw> {
        let numbers = self.numbers()?;
        let rows = match numbers.len() {
            12 => &numbers[..],
            16 if numbers[12..].iter().zip([0.0, 0.0, 0.0, 1.0]).all(|(a, b)| (a - b).abs() < 1e-6) => &numbers[..12],
            16 => return Err(self.problem(Flaw::LastRow)),
            found => return Err(self.problem(Flaw::TransformCount { found })),
        };
        let rotation = self.rotation(Matrix3::from_fn(|row, column| rows[4 * row + column]))?;
        Ok(Pose::from_parts(Vector3::new(rows[3], rows[7], rows[11]).into(), rotation))
    }

    /// `matrix`, which was read from this node, as a rotation.
    pub fn rotation(&self, matrix: Matrix3<f64>) -> Result<Rotation, Flaw> {
        let excess = matrix.transpose() * matrix - Matrix3::identity();
        if !(excess.norm() < CALIBRATION.rotation_tolerance && matrix.determinant() > 0.0) {
            return Err(self.problem(Flaw::NoRotation));
        }
        let nearest = Rotation3::from_matrix_unchecked(matrix * (Matrix3::identity() - excess / 2.0));
        Ok(Rotation::new_normalize(Rotation::from_rotation_matrix(&nearest).into_inner()))
    }

    /// A position and a quaternion with its real part last, which were read from this node.
    pub fn pose(&self, [x, y, z, i, j, k, w]: [f64; 7]) -> Result<Pose, Flaw> {
        let quaternion = Quaternion::new(w, i, j, k);
        if (quaternion.norm() - 1.0).abs() > CALIBRATION.quaternion_tolerance {
            return Err(self.problem(Flaw::Quaternion));
        }
        Ok(Pose::from_parts(Vector3::new(x, y, z).into(), Rotation::new_normalize(quaternion)))
    }
}
