//! `megovista evaluate` beside two scorers that share no code with it: how far apart they are, in per cent.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::context::Bench;
use crate::timing::Cost;

const CASES: [&str; 5] =
    ["rendered/sample", "rendered/visitor", "rendered/walk", "real/aria-gen2-hands", "real/euroc-mh01"];

/// The others' name for a figure, and ours. They do not audit the reference.
const SAME: [(&str, &str); 12] = [
    ("posed", "/head/posed"),
    ("ate_mm", "/head/ate_mm"),
    ("rotation_deg", "/head/rotation_deg"),
    ("rpe_1s_mm", "/head/rpe_1s_mm"),
    ("rpe_1s_deg", "/head/rpe_1s_deg"),
    ("scale_error", "/head/fitted_scale"),
    ("precision", "/hands_unaudited/precision"),
    ("recall", "/hands_unaudited/recall"),
    ("mpjpe_mm", "/hands_unaudited/mpjpe_mm"),
    ("pa_mpjpe_mm", "/hands_unaudited/pa_mpjpe_mm"),
    ("wrist_mm", "/hands_unaudited/ct_mm"),
    ("jitter_mm", "/hands_unaudited/jitter_mm"),
];

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    for case in CASES.into_iter().chain(bench.long.then_some("rendered/workbench")) {
        let episode = bench.episode(case)?.0;
        let truth = bench.case(case).join("truth");
        let evaluate = || {
            let mut command = e2e::megovista();
            command.arg("evaluate").arg(&episode).arg("--truth").arg(&truth).arg("--json");
            command
        };
        let ours = &serde_json::from_str::<Value>(&e2e::succeed(&mut evaluate()))?["mean"];
        let scored = bench.score("score.py", &[&bench.case(case), &episode])?;
        bench.record(case, [("compared", scored.keys().filter(|name| is_shared(name)).count() as f64)]);
        bench.record(case, [("from_score_percent", furthest_percent(ours, &scored, 0.5e-4))]);
        // evo pairs poses by the nearest time, where we interpolate: the two coincide only at one rate.
        if case.starts_with("rendered") {
            let mut evo = e2e::readers_python();
            evo.arg(e2e::in_checkout("tests/readers/evo_figures.py"))
                .args([&truth, &episode].map(|at| at.join("head.tum")));
            let mut figures: BTreeMap<String, f64> = serde_json::from_str(&e2e::succeed(&mut evo))?;
            figures.retain(|name, _| name != "scale_error" || scored.contains_key(name));
            bench.record(case, [("from_evo_percent", furthest_percent(ours, &figures, 0.0))]);
            if bench.long {
                bench.record(&format!("{case} evo"), Cost::of(&mut evo)?.figures());
            }
        }
        bench.record(case, Cost::of(evaluate().arg("--html").arg(bench.scratch("report.html")))?.figures());
    }
    Ok(())
}

fn is_shared(name: &str) -> bool {
    SAME.iter().any(|(theirs, _)| *theirs == name)
}

/// Beyond the `rounding` of their figures; infinite if we lack one that they have.
fn furthest_percent(ours: &Value, theirs: &BTreeMap<String, f64>, rounding: f64) -> f64 {
    let percents = SAME.iter().filter_map(|&(name, path)| {
        let other = theirs.get(name)?;
        let own = ours.pointer(path).and_then(Value::as_f64).unwrap_or(f64::INFINITY);
        let own = if name == "scale_error" { (own - 1.0).abs() } else { own };
        Some(100.0 * ((own - other).abs() - rounding).max(0.0) / other.max(rounding))
    });
    percents.fold(0.0, f64::max)
}
