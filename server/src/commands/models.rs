//! The options that choose networks, for the commands that run them.

use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Models {
    /// FoundationStereo or Fast-FoundationStereo as ONNX, in place of the built-in stereo matcher
    #[arg(long, value_name = "FILE")]
    stereo_model: Option<PathBuf>,
    /// Where networks run and video is decoded; cuda needs an NVIDIA card and an ONNX Runtime for it
    #[arg(long, env = "MEGOVISTA_DEVICE", default_value = "cpu")]
    device: Device,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Device {
    Cpu,
    Cuda,
}

impl Models {
    pub fn choice(&self) -> reconstruct::ModelChoice {
        let device = match self.device {
            Device::Cpu => networks::Device::Cpu,
            Device::Cuda => networks::Device::Cuda,
        };
        reconstruct::ModelChoice { stereo: self.stereo_model.clone(), device, ..Default::default() }
    }
}
