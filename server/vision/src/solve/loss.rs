//! How much a residual counts as it grows.

/// Each scale is the size of residual at which the loss starts to depart from its square.
#[derive(Clone, Copy, Debug)]
pub enum Loss {
    Squared,
    /// Large residuals pull with constant force.
    Huber(f64),
    /// Large residuals stop pulling.
    Cauchy(f64),
}

impl Loss {
    /// For a residual's squared norm: its cost, and its weight in the normal equations (the cost's derivative).
    #[inline]
    pub fn cost_and_weight(self, squared: f64) -> (f64, f64) {
        match self {
            Self::Huber(scale) if squared > scale * scale => {
                let norm = squared.sqrt();
                (scale * (2.0 * norm - scale), scale / norm)
            }
            Self::Cauchy(scale) => {
                let ratio = 1.0 + squared / (scale * scale);
                (scale * scale * ratio.ln(), 1.0 / ratio)
            }
            Self::Squared | Self::Huber(_) => (squared, 1.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weight_is_the_derivative_of_the_cost() {
        for loss in [Loss::Squared, Loss::Huber(1.5), Loss::Cauchy(1.5)] {
            for squared in [0.1, 2.0, 30.0] {
                let derivative =
                    (loss.cost_and_weight(squared + 1e-6).0 - loss.cost_and_weight(squared - 1e-6).0) / 2e-6;
                assert!((derivative - loss.cost_and_weight(squared).1).abs() < 1e-7);
            }
        }
    }
}
