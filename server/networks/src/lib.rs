//! ONNX graphs with `f32` tensors, run through ONNX Runtime.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, PoisonError};

use ort::environment::Environment;
use ort::session::Session;
use ort::value::{Outlet, TensorRef};

/// Of red, green and blue from 0 to 1. Many networks take their pictures less the one and over the other.
pub const IMAGENET_MEAN: [f32; 3] = [0.485, 0.456, 0.406];
pub const IMAGENET_DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl<Recoverable> From<ort::Error<Recoverable>> for Error {
    fn from(error: ort::Error<Recoverable>) -> Self {
        Self(error.to_string())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Cpu,
    Cuda,
}

#[derive(Clone, Debug)]
pub enum Graph {
    Embedded(&'static [u8]),
    File(PathBuf),
}

/// One of a graph's inputs or outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    pub name: String,
    /// −1 where the graph takes any size.
    pub shape: Vec<i64>,
}

impl std::fmt::Display for Port {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "`{}` {:?}", self.name, self.shape)
    }
}

pub struct Input<'a> {
    pub name: &'a str,
    pub shape: &'a [usize],
    pub values: &'a [f32],
}

/// Runs on the caller's thread alone, so that results do not depend on the number of threads. Threads
/// that run it at once each get a session of their own.
pub struct Network {
    graph: Graph,
    device: Device,
    idle: Mutex<Vec<Session>>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

static ENVIRONMENT: LazyLock<Result<Environment, Error>> = LazyLock::new(|| {
    let path = std::env::var_os("ORT_DYLIB_PATH").unwrap_or("libonnxruntime.so.1".into());
    let library = ort::init_from(path).map_err(|error| Error(error.to_string()))?;
    Ok(library.with_telemetry(false).build()?)
});

impl Network {
    pub fn load(graph: Graph, device: Device) -> Result<Self, Error> {
        let session = open_session(&graph, device)?;
        let port = |outlet: &Outlet| Port {
            name: outlet.name().into(),
            shape: outlet.dtype().tensor_shape().map(|shape| shape.to_vec()).unwrap_or_default(),
        };
        let [inputs, outputs] = [session.inputs(), session.outputs()].map(|outlets| outlets.iter().map(port).collect());
        Ok(Self { graph, device, idle: Mutex::new(vec![session]), inputs, outputs })
    }

    /// The values of every output, by name.
    pub fn run(&self, inputs: &[Input]) -> Result<HashMap<String, Vec<f32>>, Error> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut session = spare.map_or_else(|| open_session(&self.graph, self.device), Ok)?;
        let mut tensors: Vec<(Cow<str>, ort::session::SessionInputValue)> = Vec::new();
        for input in inputs {
            tensors.push((input.name.into(), TensorRef::from_array_view((input.shape, input.values))?.into()));
        }
        let mut outputs = HashMap::new();
        for (name, value) in &session.run(tensors)? {
            outputs.insert(name.to_owned(), value.try_extract_tensor::<f32>()?.1.to_vec());
        }
        idle().push(session);
        Ok(outputs)
    }
}

fn open_session(graph: &Graph, device: Device) -> Result<Session, Error> {
    let environment = ENVIRONMENT.as_ref().map_err(Error::clone)?;
    let mut builder = Session::builder(environment)?.with_intra_threads(1)?.with_inter_threads(1)?;
    if device == Device::Cuda {
        builder = builder.with_execution_providers([ort::ep::CUDA::default().build().error_on_failure()])?;
    }
    Ok(match graph {
        Graph::Embedded(bytes) => builder.commit_from_memory(bytes)?,
        Graph::File(path) => builder.commit_from_file(path)?,
    })
}
