//! One hand through time.

use shared::hand::Side;

use crate::Clip;
use crate::observation::Observation;

/// One hand over a span of time in which it was never lost for long.
#[derive(Clone, Debug)]
pub struct Track {
    pub side: Side,
    /// Whether it is the wearer's; only a guess until [`crate::assign`].
    pub own: bool,
    /// At least one, in order of time.
    pub observations: Vec<Observation>,
}

impl Track {
    pub fn first(&self) -> &Observation {
        &self.observations[0]
    }

    pub fn last(&self) -> &Observation {
        &self.observations[self.observations.len() - 1]
    }

    /// The observation nearest to a frame within the track's span.
    pub fn near(&self, frame: usize) -> Option<&Observation> {
        let after = self.observations.partition_point(|seen| seen.frame < frame);
        let around = self.observations[after.saturating_sub(1)..].iter().take(2);
        around
            .min_by_key(|seen| seen.frame.abs_diff(frame))
            .filter(|_| (self.first().frame..=self.last().frame).contains(&frame))
    }

    /// Whether it is on the same hand as an observation of `side`. Two hands of one side are seldom near each other.
    pub(crate) fn meets(&self, clip: Clip, side: Side, other: &Observation) -> bool {
        let limit = clip.settings.following.same_hand * if side == self.side { 2.0 } else { 1.0 };
        self.near(other.frame).is_some_and(|own| own.apart(&other.joints) < limit || own.shares_outline(other))
    }

    pub(crate) fn recent(&self) -> &[Observation] {
        const RECENT: usize = 8;
        &self.observations[self.observations.len().saturating_sub(RECENT)..]
    }
}
