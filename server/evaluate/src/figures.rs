//! The figures by name, and their labels.

use std::collections::BTreeMap;

use serde::Serialize;
use vision::statistics::mean;

/// A figure that cannot be had is absent.
pub type Figures = BTreeMap<&'static str, f64>;

pub fn figures(all: impl IntoIterator<Item = (&'static str, Option<f64>)>) -> Figures {
    all.into_iter().filter_map(|(name, value)| Some((name, value.filter(|value| value.is_finite())?))).collect()
}

#[derive(Serialize)]
pub struct Scores {
    pub head: Figures,
    /// The head without the first seconds.
    pub steady: Figures,
    pub hands: Figures,
    /// The hands against the whole reference, faults and all.
    pub hands_unaudited: Figures,
}

impl Scores {
    pub fn mean<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let of = |group: fn(&Self) -> &Figures| {
            let names = all.clone().flat_map(|scores| group(scores).keys());
            figures(names.map(|&name| (name, mean(all.clone().filter_map(|scores| group(scores).get(name).copied())))))
        };
        let head = of(|scores| &scores.head);
        let steady = of(|scores| &scores.steady);
        Self { head, steady, hands: of(|scores| &scores.hands), hands_unaudited: of(|scores| &scores.hands_unaudited) }
    }
}

/// Name, label and decimals.
pub type Row = (&'static str, &'static str, usize);

pub const HEAD_ROWS: &[Row] = &[
    ("posed", "Share of frames with a pose", 3),
    ("covered", "Share that the reference covers", 3),
    ("ate_mm", "ATE, mm", 3),
    ("rotation_deg", "Rotation, °", 3),
    ("rpe_1s_mm", "RPE over 1 s, mm", 3),
    ("rpe_1s_deg", "RPE over 1 s, °", 3),
    ("fitted_scale", "Fitted scale (not applied)", 4),
];

pub const HAND_ROWS: &[Row] = &[
    ("reference_hands", "Hands to find", 0),
    ("precision", "Precision", 3),
    ("recall", "Recall", 3),
    ("f1", "F1", 3),
    ("pa_mpjpe_p_mm", "PA-MPJPE-p, mm", 2),
    ("ct_p_mm", "CT-p, mm", 2),
    ("epe_p_px", "EPE-p, px", 2),
    ("mpjpe_mm", "MPJPE of those found, mm", 2),
    ("pa_mpjpe_mm", "PA-MPJPE of those found, mm", 2),
    ("ct_mm", "CT of those found, mm", 2),
    ("epe_px", "EPE of those found, px", 2),
    ("jitter_mm", "Jitter, mm/frame²", 3),
    ("reference_jitter_mm", "The reference's jitter", 3),
    ("violation_rate", "Violation rate", 3),
];
