//! Depth, the hands, and the networks that a user brings for them.

use std::fmt::Display;
use std::path::Path;

findings! { OfModels:
    NoStereoPair { min_mm: f64, max_mm: f64 } => Error NoStereoPair,
        "No camera {min_mm} to {max_mm} mm from the main camera shares its view, so depth cannot be measured.",
        "Check the cameras' positions with `megovista check`: a calibration gives them in metres.";
    NoDepth { frames: usize, first: usize } => Warning NoDepth,
        "Nothing was measured in {frames} of the frames, first in frame {first}.",
        "A camera dropped those frames, or their pictures have nothing in common.";
    StereoModelFails { path: &'a Path, cause: &'a dyn Display } => Error StereoModel,
        "The stereo model {} cannot be run: {}." [path.display(), cause.to_string().trim_end_matches(['.', '\n'])],
        "Give an ONNX file that this device can run, or leave the model out.";
    /// Each known model is its name, its two inputs and its output.
    StereoModelTensors { path: &'a Path, inputs: &'a str, outputs: &'a str, known: &'a [[&'a str; 4]] }
        => Error StereoModel,
        "The stereo model {} takes {inputs} and gives {outputs}." [path.display()],
        "Give an export of {}, with inputs of [1, 3, height, width] and one disparity for each of their pixels." [
            known.iter()
                .map(|[name, left, right, output]| format!("{name} (`{left}` and `{right}` in, `{output}` out)"))
                .collect::<Vec<_>>().join(" or of ")
        ];
    ManoUnreadable { path: &'a Path, cause: &'a dyn Display } => Error ManoUnreadable,
        "{} cannot be read as MANO: {cause}." [path.display()], "Give MANO_RIGHT.pkl as it is in the MANO download.";
    ManoNeeded { network: &'a Path } => Error ManoNeeded,
        "{} gives MANO's parameters, which mean nothing without MANO." [network.display()],
        "Name MANO_RIGHT.pkl with --mano as well.";
    HandNetworkUnusable { file: &'a str, cause: &'a dyn Display } => Error HandNetworkUnusable,
        "{file} cannot be used as a hand network: {cause}.", "Give an ONNX export of HaMeR or WiLoR.";
    NetworkFailed { cause: &'a dyn Display } => Error NetworkFailed,
        "ONNX Runtime could not run a hand network: {cause}.",
        "With --device cuda, start it through `./run cuda`; otherwise install MEgoVista again.";
}
