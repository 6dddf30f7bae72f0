//! Measured figures, and the limits that hold them.

use std::collections::BTreeMap;

use anyhow::Context;

/// By case, then by name.
#[derive(Default)]
pub struct Figures(pub BTreeMap<String, BTreeMap<String, f64>>);

impl Figures {
    /// The limits that do not hold. Each line of `limits` is a case and its limits: `rendered/walk ate_mm<=0.6 posed>=1`.
    pub fn broken(&self, limits: &str) -> anyhow::Result<Vec<String>> {
        let mut broken = Vec::new();
        for mut words in limits.lines().filter(|line| !line.starts_with('#')).map(str::split_whitespace) {
            let Some(case) = words.next() else { continue };
            for limit in words {
                let (name, bound) =
                    limit.split_once("<=").or(limit.split_once(">=")).context("a limit needs <= or >=")?;
                let bound: f64 = bound.parse().with_context(|| format!("the limit {limit} has no number"))?;
                let value = self.0.get(case).and_then(|figures| figures.get(name)).copied().unwrap_or(f64::NAN);
                let holds = if limit.contains("<=") { value <= bound } else { value >= bound };
                if !holds {
                    broken.push(format!("{case}: {name} is {value}, wanted {limit}"));
                }
            }
        }
        Ok(broken)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_that_is_worse_or_absent_breaks_its_limit() {
        let figures = Figures([("walk".into(), [("ate_mm".into(), 0.5)].into())].into());
        assert!(figures.broken("# held\nwalk ate_mm<=0.5 ate_mm>=0.1\n\n").unwrap().is_empty());
        assert_eq!(figures.broken("walk ate_mm<=0.4 recall>=0\nstill ate_mm<=9").unwrap().len(), 3);
    }
}
