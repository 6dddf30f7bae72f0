//! FoundationStereo or Fast-FoundationStereo in the built-in matcher's place.

use std::path::{Path, PathBuf};

use networks::{Device, Graph, Input, Network, Port};
use shared::finding::{Finding, OfModels};
use shared::lens::Pixel;
use vision::image::Image;
use vision::warp::Warp;

use super::Matches;
use crate::field::Field;
use crate::rectify::Pair;
use crate::settings::SEARCHING;

/// Width and height for a graph that takes any: what FoundationStereo is exported at, and divisible by 32.
const USUAL_SIZE: [usize; 2] = [672, 448];

struct Signature {
    name: &'static str,
    inputs: [&'static str; 2],
    output: &'static str,
    /// A channel of 0 to 1 goes in as `(channel - mean) / deviation`.
    mean: [f32; 3],
    deviation: [f32; 3],
}

const SIGNATURES: [Signature; 2] = [
    Signature {
        name: "FoundationStereo",
        inputs: ["left", "right"],
        output: "disp",
        mean: [0.0; 3],
        deviation: [1.0 / 255.0; 3],
    },
    Signature {
        name: "Fast-FoundationStereo",
        inputs: ["left_image", "right_image"],
        output: "disparity",
        mean: networks::IMAGENET_MEAN,
        deviation: networks::IMAGENET_DEVIATION,
    },
];

pub struct StereoNetwork {
    path: PathBuf,
    network: Network,
    signature: &'static Signature,
    size: [usize; 2],
}

impl Signature {
    /// The width and height to run `network` at, if it has this signature.
    fn size_in(&self, network: &Network) -> Option<[usize; 2]> {
        let [left, right] = self.inputs.map(|name| network.inputs.iter().find(|port| port.name == name));
        let shape = &left?.shape;
        let complete = network.outputs.iter().any(|port| port.name == self.output);
        let &[-1 | 1, 3, height, width] = &shape[..] else { return None };
        let side = |side: i64, usual: usize| if side > 0 { side as usize } else { usual };
        (complete && network.inputs.len() == 2 && right?.shape == *shape)
            .then(|| [side(width, USUAL_SIZE[0]), side(height, USUAL_SIZE[1])])
    }
}

impl StereoNetwork {
    pub fn load(path: &Path, device: Device) -> Result<Self, Finding> {
        let network = Network::load(Graph::File(path.into()), device).map_err(|error| unusable(path, error))?;
        let known = SIGNATURES.iter().find_map(|signature| Some((signature, signature.size_in(&network)?)));
        let (signature, size) = known.ok_or_else(|| other_tensors(path, &network))?;
        Ok(Self { path: path.into(), network, signature, size })
    }

    /// The rectified pictures are scaled to the graph's width, and go through it in as many bands as that needs.
    pub fn run(&self, pair: &Pair, images: [&Image; 2]) -> Result<Matches, Finding> {
        let [width, height] = pair.warps[0].size();
        let [graph_width, graph_height] = self.size;
        let scale_x = graph_width as f32 / (width as f32 + pair.infinity());
        let bands = (height as f32 * scale_x / graph_height as f32).round().max(1.0) as usize;
        let scale_y = (bands * graph_height) as f32 / height as f32;
        let mut disparities = Vec::new();
        let mut agreements = Vec::new();
        for band in 0..bands {
            let rectified = |at: Pixel| {
                let y = (at.y + 0.5 + (band * graph_height) as f64) / f64::from(scale_y) - 0.5;
                Pixel::new(at.x / f64::from(scale_x) - f64::from(pair.infinity()), y)
            };
            let [left, right] = [0, 1].map(|side| {
                self.tensor(
                    images[side],
                    &Warp::new(self.size, |at| pair.sphere.source(&pair.cameras[side], rectified(at))),
                )
            });
            let (disparity, agreement) = self.both_ways(&left, &right)?;
            disparities.extend(disparity);
            agreements.extend(agreement);
        }
        let mut matches = Matches::unknown([width, height]);
        for (y, (shifts, confidences)) in matches.shift.rows_mut().zip(matches.confidence.rows_mut()).enumerate() {
            let row = ((y as f32 + 0.5) * scale_y) as usize * graph_width;
            for (x, (shift, confidence)) in shifts.iter_mut().zip(confidences).enumerate() {
                let index = row + (((x as f32 + pair.infinity()) * scale_x).round() as usize).min(graph_width - 1);
                if agreements[index] > 0.0 {
                    *shift = pair.infinity() - disparities[index] / scale_x;
                    *confidence = agreements[index];
                }
            }
        }
        Ok(matches)
    }

    /// Red, green and blue, one picture after the other; NaN where the camera sees nothing.
    fn tensor(&self, image: &Image, warp: &Warp) -> Vec<f32> {
        let pixels = self.size[0] * self.size[1];
        let level = warp.level();
        let luma = Field::warped(image, warp, level, 0..self.size[1]);
        let chroma = image.chroma().map(|planes| planes.map(|plane| warp.plane(plane, 1, 128).data));
        let mut tensor = vec![0.0; 3 * pixels];
        for (index, &luma) in luma.values().iter().enumerate() {
            let [blue, red] = [0, 1].map(|plane| chroma.as_ref().map_or(128.0, |chroma| chroma[plane][index].into()));
            for (channel, value) in image.encoding().rgb([luma, blue, red]).into_iter().enumerate() {
                tensor[channel * pixels + index] = value;
            }
        }
        tensor
    }

    /// The left picture's disparities, and how well the right picture's own agree with them, up to 1.
    fn both_ways(&self, left: &[f32], right: &[f32]) -> Result<(Vec<f32>, Vec<f32>), Finding> {
        let width = self.size[0];
        let mirrored =
            |values: &[f32]| -> Vec<f32> { values.chunks(width).flat_map(|row| row.iter().rev()).copied().collect() };
        let forward = self.disparities([left, right])?;
        let backward = mirrored(&self.disparities([&mirrored(right), &mirrored(left)])?);
        let agreement = forward.iter().enumerate().map(|(index, &disparity)| {
            let in_row = disparity >= 0.0 && disparity <= (index % width) as f32;
            let there = in_row.then(|| index - disparity.round() as usize);
            let seen = there.filter(|&there| !left[index].is_nan() && !right[there].is_nan());
            seen.map_or(0.0, |there| 1.0 - (disparity - backward[there]).abs() / SEARCHING.network_disagreement_px)
        });
        let agreement = agreement.collect();
        Ok((forward, agreement))
    }

    fn disparities(&self, pictures: [&[f32]; 2]) -> Result<Vec<f32>, Finding> {
        let Signature { inputs, output, mean, deviation, .. } = self.signature;
        let [width, height] = self.size;
        let normalised = pictures.map(|picture| -> Vec<f32> {
            let channels = picture.chunks(width * height).zip(mean).zip(deviation);
            let black_if_unseen = |value: &f32| value.max(0.0);
            channels
                .flat_map(|((values, mean), deviation)| {
                    values.iter().map(black_if_unseen).map(move |value| (value - mean) / deviation)
                })
                .collect()
        });
        let shape = [1, 3, height, width];
        let inputs = [0, 1].map(|side| Input { name: inputs[side], shape: &shape, values: &normalised[side] });
        let mut outputs = self.network.run(&inputs).map_err(|error| unusable(&self.path, error))?;
        let disparities = outputs.remove(*output).filter(|values| values.len() == width * height);
        disparities.ok_or_else(|| other_tensors(&self.path, &self.network))
    }
}

fn unusable(path: &Path, error: networks::Error) -> Finding {
    OfModels::StereoModelFails { path, cause: &error }.finding()
}

fn other_tensors(path: &Path, network: &Network) -> Finding {
    let list = |ports: &[Port]| ports.iter().map(Port::to_string).collect::<Vec<_>>().join(", ");
    let known = &SIGNATURES.map(|Signature { name, inputs: [left, right], output, .. }| [name, left, right, output]);
    OfModels::StereoModelTensors { path, inputs: &list(&network.inputs), outputs: &list(&network.outputs), known }
        .finding()
}
