//! A parsed calibration file or message, whose faults are told by the path of the value.

use nalgebra::{Matrix3, Quaternion, Rotation3, Vector3};
use serde_json::Value;
use shared::pose::{Pose, Rotation};

/// What is wrong, as the end of a sentence.
pub type Problem = String;

#[derive(Clone)]
pub struct Node<'a> {
    pub value: &'a Value,
    path: String,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, path: String::new() }
    }

    pub fn problem(&self, is: impl std::fmt::Display) -> Problem {
        format!("{} {is}", if self.path.is_empty() { "it" } else { &self.path })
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

    pub fn field(&self, keys: &str) -> Result<Self, Problem> {
        self.get(keys).ok_or_else(|| format!("{} is missing", self.path_to(&keys.replace(' ', " or "))))
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'a str, Self)> {
        let fields = self.value.as_object().into_iter().flatten();
        fields.map(|(key, value)| (key.as_str(), Self { value, path: self.path_to(key) }))
    }

    pub fn items(&self) -> impl Iterator<Item = Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(|(index, value)| Self { value, path: format!("{}[{index}]", self.path) })
    }

    pub fn text(&self) -> Result<&'a str, Problem> {
        self.value.as_str().ok_or_else(|| self.problem("has no name in it"))
    }

    /// The text under one of `keys`, or nothing.
    pub fn text_at(&self, keys: &str) -> &'a str {
        self.get(keys).and_then(|node| node.value.as_str()).unwrap_or_default()
    }

    pub fn number(&self) -> Result<f64, Problem> {
        let number = self.value.as_f64().or_else(|| self.value.as_str()?.trim().parse().ok());
        number
            .filter(|number| number.is_finite())
            .ok_or_else(|| self.problem(format!("is {:.40}, not a number", self.value.to_string())))
    }

    pub fn number_or(&self, keys: &str, absent: f64) -> Result<f64, Problem> {
        self.get(keys).map_or(Ok(absent), |node| node.number())
    }

    /// The number under each key in turn.
    pub fn numbers_at<const N: usize>(&self, keys: [&str; N]) -> Result<[f64; N], Problem> {
        let mut numbers = [0.0; N];
        for (number, key) in numbers.iter_mut().zip(keys) {
            *number = self.field(key)?.number()?;
        }
        Ok(numbers)
    }

    /// A list, the rows of a matrix one after another, or the `data` of an OpenCV matrix.
    pub fn numbers(&self) -> Result<Vec<f64>, Problem> {
        match self.value {
            Value::Array(_) => Ok(self.items().map(|item| item.numbers()).collect::<Result<Vec<_>, _>>()?.concat()),
            Value::Object(_) => self.field("data")?.numbers(),
            _ => Ok(vec![self.number()?]),
        }
    }

    pub fn array<const N: usize>(&self) -> Result<[f64; N], Problem> {
        self.numbers()?
            .try_into()
            .map_err(|found: Vec<f64>| self.problem(format!("has {} numbers, not {N}", found.len())))
    }

    /// A 4×4 or 3×4 matrix.
    pub fn matrix_pose(&self) -> Result<Pose, Problem> {
        let numbers = self.numbers()?;
        let rows = match numbers.len() {
            12 => &numbers[..],
            16 if numbers[12..].iter().zip([0.0, 0.0, 0.0, 1.0]).all(|(a, b)| (a - b).abs() < 1e-6) => &numbers[..12],
            16 => return Err(self.problem("does not end with the row 0, 0, 0, 1")),
            count => return Err(self.problem(format!("has {count} numbers, not the 16 of a transform"))),
        };
        let rotation = self.rotation(Matrix3::from_fn(|row, column| rows[4 * row + column]))?;
        Ok(Pose::from_parts(Vector3::new(rows[3], rows[7], rows[11]).into(), rotation))
    }

    /// `matrix`, which was read from this node, as a rotation. Files give as few as three decimals.
    pub fn rotation(&self, matrix: Matrix3<f64>) -> Result<Rotation, Problem> {
        let excess = matrix.transpose() * matrix - Matrix3::identity();
        if !(excess.norm() < 0.02 && matrix.determinant() > 0.0) {
            return Err(self.problem("does not hold a rotation"));
        }
        let nearest = Rotation3::from_matrix_unchecked(matrix * (Matrix3::identity() - excess / 2.0));
        Ok(Rotation::new_normalize(Rotation::from_rotation_matrix(&nearest).into_inner()))
    }

    /// A position and a quaternion with its real part last, which were read from this node.
    pub fn pose(&self, [x, y, z, i, j, k, w]: [f64; 7]) -> Result<Pose, Problem> {
        let quaternion = Quaternion::new(w, i, j, k);
        if (quaternion.norm() - 1.0).abs() > 0.01 {
            return Err(self.problem("has a quaternion whose length is not 1"));
        }
        Ok(Pose::from_parts(Vector3::new(x, y, z).into(), Rotation::new_normalize(quaternion)))
    }
}
