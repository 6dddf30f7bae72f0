//! Everything that is loaded once: networks, the stereo matcher and the hand model.

use std::path::PathBuf;

use networks::Device;
use shared::finding::{Finding, OfModels};
use shared::hand::{HandModel, Side};

use crate::model::{self, Articulated};
use crate::nets::{Landmarker, PalmDetector, Regressor, StockLandmarker};

/// What takes the place of the built-in models, and where the networks run.
#[derive(Clone, Debug, Default)]
pub struct ModelChoice {
    /// `MANO_RIGHT.pkl`.
    pub mano: Option<PathBuf>,
    /// HaMeR or WiLoR as ONNX. What they give is MANO's parameters.
    pub hand_network: Option<PathBuf>,
    pub stereo: Option<PathBuf>,
    pub device: Device,
}

pub struct Models {
    pub(crate) palms: PalmDetector,
    pub(crate) landmarks: Landmarker,
    pub stock: StockLandmarker,
    pub(crate) regressor: Option<Regressor>,
    pub(crate) matcher: depth::Matcher,
    pub hand: HandModel,
}

impl Models {
    pub fn load(choice: &ModelChoice) -> Result<Self, Finding> {
        if let (Some(network), None) = (&choice.hand_network, &choice.mano) {
            return Err(OfModels::ManoNeeded { network }.into());
        }
        Ok(Self {
            hand: choice.mano.as_deref().map_or_else(|| Ok(model::built_in()), model::read_mano)?,
            regressor: choice.hand_network.as_deref().map(|path| Regressor::load(path, choice.device)).transpose()?,
            palms: PalmDetector::load(choice.device)?,
            landmarks: Landmarker::load(choice.device)?,
            stock: StockLandmarker::load(choice.device)?,
            matcher: depth::Matcher::new(choice.stereo.as_deref(), choice.device)?,
        })
    }

    /// Left and right.
    pub(crate) fn hands(&self) -> [Articulated<'_>; 2] {
        Side::BOTH.map(|side| Articulated::new(&self.hand, side))
    }
}
