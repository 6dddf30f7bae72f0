//! The one animation: a key for every frame that has a value, in seconds from the clip's start.

use serde_json::json;
use shared::episode::State;
use shared::pose::{Pose, Rotation};

use super::glb::{Glb, append};
use crate::take::Sample;

pub struct Animation<'a> {
    samples: Vec<Sample<'a>>,
}

impl<'a> Animation<'a> {
    pub fn new(samples: Vec<Sample<'a>>) -> Self {
        Self { samples }
    }

    /// Moves a node, hides it while it is missing, and lists in its extras when it was not measured.
    pub fn rigid(&self, glb: &mut Glb, node: usize, read: impl Fn(&Sample) -> Option<(Pose, State)>) {
        let position = |sample: &Sample| Some(read(sample)?.0.translation.vector.cast::<f32>().into());
        self.channel::<3>(glb, node, ["translation", "LINEAR"], self.samples.iter(), position);
        self.turn(glb, node, |sample| Some(read(sample)?.0.rotation));
        let state = |sample: &Sample| Some(read(sample)?.1);
        let runs: Vec<&[Sample]> = self.samples.chunk_by(|a, b| state(a) == state(b)).collect();
        let size = |sample: &Sample| Some([f32::from(state(sample).is_some()); 3]);
        self.channel(glb, node, ["scale", "STEP"], runs.iter().map(|run| &run[0]), size);
        glb.json["nodes"][node]["extras"] = json!({"bridged": [], "missing": []});
        for run in runs.iter().filter(|run| state(&run[0]) != Some(State::Measured)) {
            let span = json!([self.time_s(&run[0]), self.time_s(&run[run.len() - 1])]);
            append(&mut glb.json["nodes"][node]["extras"][State::name(state(&run[0]))], span);
        }
    }

    pub fn turn(&self, glb: &mut Glb, node: usize, read: impl Fn(&Sample) -> Option<Rotation>) {
        let rotation = |sample: &Sample| Some(read(sample)?.coords.cast::<f32>().into());
        self.channel::<4>(glb, node, ["rotation", "LINEAR"], self.samples.iter(), rotation);
    }

    /// The first key is also the node's value at rest, which viewers show until they play.
    fn channel<'s, const WIDTH: usize>(
        &'s self,
        glb: &mut Glb,
        node: usize,
        [property, interpolation]: [&str; 2],
        samples: impl Iterator<Item = &'s Sample<'a>>,
        read: impl Fn(&Sample) -> Option<[f32; WIDTH]>,
    ) {
        let mut keys: Vec<_> = samples.filter_map(|sample| Some(([self.time_s(sample)], read(sample)?))).collect();
        keys.dedup_by_key(|(time, _)| *time);
        let (times, values): (Vec<_>, Vec<_>) = keys.into_iter().unzip();
        let Some(first) = values.first() else { return };
        // A skeleton of no size at rest could not be imported.
        if property != "scale" {
            glb.json["nodes"][node][property] = first[..].into();
        }
        let input = glb.floats(&times, None);
        let output = glb.floats(&values, None);
        let animation = &mut glb.json["animations"][0];
        let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
        let sampler = append(&mut animation["samplers"], sampler);
        append(&mut animation["channels"], json!({"sampler": sampler, "target": {"node": node, "path": property}}));
    }

    fn time_s(&self, sample: &Sample) -> f32 {
        ((sample.frame.stamp_ns - self.samples[0].frame.stamp_ns) as f64 / 1e9) as f32
    }
}
