//! `megovista process` on every case that has truth, by the independent scorer.

use crate::context::Bench;

const CASES: [&str; 14] = [
    "rendered/workbench",
    "rendered/still",
    "rendered/visitor",
    "rendered/beside",
    "rendered/walk",
    "rendered/sample",
    "rendered/carry",
    "rendered/gloves",
    "rendered/brisk",
    "rendered/captured",
    "rendered/stacked",
    "real/aria-gen2-hands",
    "real/euroc-mh01",
    "real/euroc-v101-static",
];

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    for case in CASES {
        let (episode, cost) = bench.episode(case)?;
        let figures = bench.score("score.py", &[&bench.case(case), &episode])?;
        bench.record(case, figures);
        bench.record(case, cost.figures());
    }
    Ok(())
}
