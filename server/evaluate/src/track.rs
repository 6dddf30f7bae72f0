//! Values over time, with gaps that are never filled in.

use shared::pose::{self, Pose};
use vision::statistics::median;

use crate::settings::READING;

#[derive(Clone, Default)]
pub struct Track<T> {
    /// Rising.
    pub times_s: Vec<f64>,
    /// `None` where the value is there but not to be used.
    pub values: Vec<Option<T>>,
    /// Rows further apart have a gap between them.
    longest_step_s: f64,
}

impl<T> Track<T> {
    /// `rows` are in order of time.
    pub fn new(rows: Vec<(f64, Option<T>)>) -> Self {
        let (times_s, values): (Vec<f64>, _) = rows.into_iter().unzip();
        let usual_s = median(times_s.windows(2).map(|pair| pair[1] - pair[0])).unwrap_or(0.0);
        Self { times_s, values, longest_step_s: (READING.max_steps * usual_s).min(READING.max_step_s) }
    }

    pub fn span_s(&self) -> [f64; 2] {
        [self.times_s.first(), self.times_s.last()].map(|time_s| time_s.copied().unwrap_or(0.0))
    }

    /// The values of `N` rows from `first` on, if all can be used and no gap lies among them.
    pub fn run<const N: usize>(&self, first: usize) -> Option<[&T; N]> {
        let unbroken =
            self.times_s.get(first..first + N)?.windows(2).all(|pair| pair[1] - pair[0] <= self.longest_step_s);
        let values: [Option<&T>; N] = std::array::from_fn(|step| self.values[first + step].as_ref());
        (unbroken && values.iter().all(Option::is_some)).then(|| values.map(|value| value.expect("each was checked")))
    }

    /// The values on either side of a time and how far between them it lies: `None` where the track has no row,
    /// and `Some(None)` where its rows are not to be used.
    pub fn around(&self, time_s: f64) -> Option<Option<(&T, &T, f64)>> {
        let after = self.times_s.partition_point(|&own| own <= time_s);
        let before = after.wrapping_sub(1);
        let pair = self.times_s.get(before).zip(self.times_s.get(after));
        let pair = pair.filter(|(from, to)| *to - *from <= self.longest_step_s);
        let distance_s = |row: usize| self.times_s.get(row).map_or(f64::INFINITY, |own| (own - time_s).abs());
        let nearest = if distance_s(before) < distance_s(after) { before } else { after };
        if let Some(((from, to), [first, second])) = pair.and_then(|pair| Some((pair, self.run(before)?))) {
            Some(Some((first, second, (time_s - from) / (to - from))))
        } else if distance_s(nearest) < READING.same_instant_s {
            Some(self.values[nearest].as_ref().map(|value| (value, value, 0.0)))
        } else {
            pair.map(|_| None)
        }
    }
}

impl Track<Pose> {
    pub fn at(&self, time_s: f64) -> Option<Pose> {
        self.around(time_s)?.map(|(from, to, share)| pose::interpolate(from, to, share))
    }

    /// The later pose in the frame of the earlier.
    pub fn motion(&self, from_s: f64, to_s: f64) -> Option<Pose> {
        Some(self.at(from_s)?.inv_mul(&self.at(to_s)?))
    }
}

/// Exact for small angles too, which an arc cosine is not.
pub fn angle_rad(pose: &Pose) -> f64 {
    pose::log(&pose.rotation).norm()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_has_no_value_and_an_unusable_row_spoils_only_its_sides() {
        let rows = [0, 1, 2, 3, 4, 9, 10].map(|row| (0.01 * f64::from(row), (row != 2).then_some(f64::from(row))));
        let track = Track::new(rows.into());
        let at = |time_s| Some(track.around(time_s)?.map(|(from, to, share)| from + (to - from) * share));
        assert_eq!([at(0.005), at(0.0101), at(-0.001)], [Some(Some(0.5)), Some(Some(1.0)), Some(Some(0.0))]);
        assert_eq!([at(0.015), at(0.02), at(0.06), at(0.11)], [Some(None), Some(None), None, None]);
    }
}
