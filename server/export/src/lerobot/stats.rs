//! The statistics that LeRobot normalises with, in memory that does not grow with the data.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use vision::statistics::quantile;

use super::table::{Cell, Values};
use crate::settings::SETTINGS;

const QUANTILES: [(&str, f64); 5] = [("q01", 0.01), ("q10", 0.1), ("q50", 0.5), ("q90", 0.9), ("q99", 0.99)];

/// By feature. As LeRobot's own, they run along the last axis: 21 joints give one x, y and z.
#[derive(Default)]
pub struct Stats(BTreeMap<String, Feature>);

struct Feature {
    /// The shape that each statistic is stored in.
    shape: Vec<usize>,
    frames: usize,
    axes: Vec<Axis>,
}

#[derive(Clone, Default)]
struct Axis {
    count: usize,
    mean: f64,
    squares: f64,
    range: Option<(f64, f64)>,
    kept: Vec<f32>,
    thinnings: u32,
}

impl Stats {
    /// One frame's values, if it has any. A feature that never does has statistics of zero.
    pub fn add(&mut self, name: &str, shape: &[usize], values: Option<&[f64]>) {
        if !self.0.contains_key(name) {
            let feature = Feature { shape: shape.into(), frames: 0, axes: vec![Axis::default(); shape[0]] };
            self.0.insert(name.into(), feature);
        }
        let Some((feature, values)) = self.0.get_mut(name).zip(values) else { return };
        feature.frames += 1;
        for item in values.chunks(shape[0]) {
            feature.axes.iter_mut().zip(item).for_each(|(axis, &value)| axis.add(value));
        }
    }

    pub fn json(&self) -> Value {
        let features = self.0.iter().map(|(name, feature)| {
            let nest = |value: f64| feature.shape[1..].iter().fold(json!(value), |inner, _| json!([inner]));
            let lists = feature.lists().map(|(statistic, values)| (statistic, values.into_iter().map(nest).collect()));
            (name, lists.chain([("count", json!([feature.frames]))]).collect::<Value>())
        });
        features.collect()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.0.iter().flat_map(|(name, feature)| {
            let column = move |statistic: &str| format!("stats/{name}/{statistic}");
            let count = Cell::new(column("count"), &[1], Values::I64(vec![feature.frames as i64]));
            let lists = feature.lists();
            lists
                .map(move |(statistic, values)| Cell::new(column(statistic), &feature.shape, Values::F64(values)))
                .chain([count])
        })
    }
}

impl Feature {
    fn lists(&self) -> impl Iterator<Item = (&'static str, Vec<f64>)> {
        let along =
            |read: &dyn Fn(&Axis) -> Option<f64>| self.axes.iter().map(|axis| read(axis).unwrap_or(0.0)).collect();
        let moments = [
            ("min", along(&|axis| Some(axis.range?.0))),
            ("max", along(&|axis| Some(axis.range?.1))),
            ("mean", along(&|axis| Some(axis.mean))),
            ("std", along(&|axis| Some((axis.squares / axis.count.max(1) as f64).sqrt()))),
        ];
        let kept = |axis: &Axis, share| quantile(axis.kept.iter().map(|&value| value.into()), share);
        moments.into_iter().chain(QUANTILES.map(|(name, share)| (name, along(&|axis| kept(axis, share)))))
    }
}

impl Axis {
    fn add(&mut self, value: f64) {
        if self.count.is_multiple_of(1 << self.thinnings) {
            if self.kept.len() == SETTINGS.max_sampled {
                self.kept = self.kept.iter().copied().step_by(2).collect();
                self.thinnings += 1;
            }
            self.kept.push(value as f32);
        }
        // Welford's update.
        self.count += 1;
        let step = value - self.mean;
        self.mean += step / self.count as f64;
        self.squares += step * (value - self.mean);
        self.range = Some(self.range.map_or((value, value), |(least, most)| (least.min(value), most.max(value))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_ramp_has_its_moments_and_quantiles_and_missing_frames_do_not_count() {
        let mut stats = Stats::default();
        for step in 0..=100_000 {
            stats.add("ramp", &[2], Some(&[f64::from(step) / 1e5, 7.0]));
            stats.add("ramp", &[2], None);
        }
        let ramp = &stats.json()["ramp"];
        for (name, expected) in
            [("min", 0.0), ("max", 1.0), ("mean", 0.5), ("std", 0.2887), ("q10", 0.1), ("q99", 0.99)]
        {
            assert!((ramp[name][0].as_f64().unwrap() - expected).abs() < 5e-4, "{name}");
        }
        assert_eq!((&ramp["count"], &ramp["q50"][1]), (&json!([100_001]), &json!(7.0)));
    }
}
