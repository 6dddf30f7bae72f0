//! One module for each section. CI runs those that have limits in `tests/bench/held`.

mod accuracy;
mod depth;
mod evaluate;
mod export;
mod formats;
mod hands;
mod head;
mod lenses;
mod peers;
mod service;
mod speed;
mod viewer;

use crate::context::Bench;

type Section = fn(&mut Bench) -> anyhow::Result<()>;

/// A child's peak memory is never counted below its parent's, so the sections that work in this process come last.
#[rustfmt::skip]
pub const ALL: &[(&str, Section)] = &[
    ("accuracy", accuracy::run),
    ("speed", speed::run),
    ("peers", peers::run),
    ("export", export::run),
    ("evaluate", evaluate::run),
    ("hour", speed::an_hour),
    ("formats", formats::run),
    ("depth", depth::run),
    ("service", service::run),
    ("viewer", viewer::run),
    ("hands", hands::run),
    ("head", head::run),
];
