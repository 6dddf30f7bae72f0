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

#[rustfmt::skip]
pub const ALL: &[(&str, Section)] = &[
    ("accuracy", accuracy::run),
    ("speed", speed::run),
    ("peers", peers::run),
    ("hands", hands::run),
    ("head", head::run),
    ("export", export::run),
    ("evaluate", evaluate::run),
    ("depth", depth::run),
    ("viewer", viewer::run),
    ("formats", formats::run),
    ("service", service::run),
    ("hour", speed::an_hour),
];
