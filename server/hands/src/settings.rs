//! Every threshold and weight of the hand stage.

use crate::nets::Framing;

#[derive(Clone, Debug)]
pub struct Settings {
    pub following: Following,
    pub ownership: Ownership,
    pub gating: Gating,
    pub terms: Terms,
    pub schedule: Schedule,
    /// A longer gap stays missing: a hand can do anything in half a second.
    pub longest_bridge_s: f64,
    /// A hand is carried this far past its first and last samples, which is half way to the next try.
    pub overhang_s: f64,
    /// A hand whose expected error is larger than this is left missing.
    pub most_sigma_m: f64,
    /// How fast the error grows inside a bridged gap.
    pub drift_m_s: f64,
}

#[derive(Clone, Debug)]
pub struct Following {
    /// Samples a second. A spline through these is within half a millimetre of real hand motion.
    pub rate_hz: f64,
    /// Cameras that should agree on a hand, and the most that are asked.
    pub views: usize,
    pub most_views: usize,
    /// Someone else's hand is followed only so that it is not taken for the wearer's, and needs fewer.
    pub others_views: usize,
    /// Cameras closer than this are one viewpoint, unless the whole rig is that small.
    pub least_baseline_m: f64,
    /// A camera that shows fewer of the 21 is not asked.
    pub least_landmarks_in_view: usize,
    /// Tried in turn until one gives a sure sighting.
    pub framings: [Framing; 2],
    /// A hand further than this share of the window from its place in it is looked at again.
    pub most_misframing: f64,
    /// The network's presence: to count at all, to need no other try, and to begin a trail.
    pub least_presence: f32,
    pub sure_presence: f32,
    pub new_presence: f32,
    pub least_palm_score: f32,
    pub most_palms_a_tile: usize,
    /// While both of the wearer's hands are followed, one tile in this many steps is searched for others'.
    pub idle_search_every: usize,
    /// For this long after a hand comes or goes, twice as many tiles are searched.
    pub eager_search_s: f64,
    /// An adult's, until two cameras have measured this hand.
    pub usual_size_m: f64,
    /// Sightings are of one hand if they give it a size within this ratio of the expected, and their rays pass
    /// within this share of its size.
    pub most_size_ratio: f64,
    pub most_disagreement: f64,
    /// Distances as shares of the hand's size: from the expected place without sampling faster; from it at all; and
    /// between two trails that have found one hand, which may be more if both look like hands of one side.
    pub calm_surprise: f64,
    pub most_surprise: f64,
    pub same_hand: f64,
    pub same_sided_hand: f64,
    /// How long a lost hand is looked for where it was.
    pub patience_s: f64,
    pub samples_to_change_side: usize,
    /// A shorter trail is a flicker of the detector.
    pub least_samples: usize,
    /// A trail's forearm is measured, and its range checked, on this many first samples and then on one in this many.
    pub checkup_every: usize,
    /// The windows that the fit reads: room around the landmarks, and their largest side.
    pub window_margin_m: f64,
    pub most_window_px: usize,
}

impl Following {
    pub(crate) fn is_checkup(&self, position: usize) -> bool {
        position < self.checkup_every || position.is_multiple_of(self.checkup_every)
    }
}

#[derive(Clone, Debug)]
pub struct Ownership {
    /// From a shoulder's estimated place to the furthest wrist and elbow: a tall adult's arm, with the
    /// shoulder pushed forward.
    pub wrist_reach_m: f64,
    pub elbow_reach_m: f64,
    pub forearm_m: f64,
    /// Each step of this length past a reach costs one unit of log odds.
    pub doubt_m: f64,
    /// How far the trunk is taken to turn from where the head faces.
    pub trunk_twist_deg: f64,
    /// A walk this long shows whether a hand comes along.
    pub telling_walk_m: f64,
}

#[derive(Clone, Debug)]
pub struct Gating {
    pub least_presence: f32,
    /// That a sighting is of its trail's side. The network's mirror image of a hand has wrong fingers too.
    pub least_likeness: f32,
    /// Of the triangulated hand's size to the wearer's.
    pub most_size_ratio: f64,
    /// The summed differences of the segments' shares from a mean hand's.
    pub most_bone_misfit: f64,
    pub least_depth_points: usize,
    /// The median deviation of the stereo surface from the mesh's.
    pub most_depth_spread_m: f64,
}

/// Standard deviations, unless named as weights. An infinite one, or a weight of zero, leaves its term out.
#[derive(Clone, Debug)]
pub struct Terms {
    /// Of a landmark in the picture, as a share of the hand's box.
    pub reprojection_boxes: f64,
    /// Of a phalanx's rise toward the camera, as the network estimates it.
    pub pose_m: f64,
    /// Of one wearer's landmark from its usual place.
    pub offset_mm: f64,
    /// A hand's errors take about this long to change, and however long the clip, only this many knots' are their own.
    pub fresh_errors_s: f64,
    pub independent_knots: f64,
    pub edge_m: f64,
    pub depth_m: f64,
    /// Neighbouring contacts share their errors, so each counts for this much of one.
    pub silhouette_weight: f64,
    pub texture_weight: f64,
    pub depth_weight: f64,
    /// The network guesses a landmark that it cannot see.
    pub hidden_weight: f64,
    /// It also has nothing to go by at the wrist.
    pub wrist_weight: f64,
    pub smooth_m_s2: f64,
    pub smooth_turn_rad_s2: f64,
    pub smooth_fingers_rad_s2: f64,
    pub root_velocity_m_s: f64,
    pub root_turn_rad_s: f64,
    pub finger_velocity_rad_s: f64,
    /// A factor on those of the fingers' habits.
    pub habits: f64,
    /// Of the excess past a barrier.
    pub range_deg: f64,
    pub bend_deg: f64,
    pub angular_speed_rad_s: f64,
    /// Where the barrier on a joint's speed begins.
    pub fastest_rad_s: f64,
}

/// For each round of the pixel terms, how far from the mesh it looks.
#[derive(Clone, Debug)]
pub struct Schedule {
    pub shape_reaches_m: Vec<f32>,
    pub grip_reaches_m: Vec<f32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            following: Following {
                rate_hz: 10.0,
                views: 2,
                most_views: 3,
                others_views: 1,
                least_baseline_m: 0.03,
                least_landmarks_in_view: 8,
                framings: [
                    Framing { margin: 1.6, least_side: 1.2, mirrored: false },
                    Framing { margin: 1.9, least_side: 1.5, mirrored: true },
                ],
                most_misframing: 0.12,
                least_presence: 0.3,
                sure_presence: 0.7,
                new_presence: 0.6,
                least_palm_score: 0.25,
                most_palms_a_tile: 3,
                idle_search_every: 5,
                eager_search_s: 1.0,
                usual_size_m: 0.17,
                most_size_ratio: 1.5,
                most_disagreement: 0.035,
                calm_surprise: 0.25,
                most_surprise: 0.8,
                same_hand: 0.17,
                same_sided_hand: 0.35,
                patience_s: 0.45,
                samples_to_change_side: 4,
                least_samples: 3,
                checkup_every: 6,
                window_margin_m: 0.03,
                most_window_px: 256,
            },
            ownership: Ownership {
                wrist_reach_m: 0.75,
                elbow_reach_m: 0.48,
                forearm_m: 0.27,
                doubt_m: 0.035,
                trunk_twist_deg: 25.0,
                telling_walk_m: 0.5,
            },
            gating: Gating {
                least_presence: 0.5,
                least_likeness: 0.2,
                most_size_ratio: 1.35,
                most_bone_misfit: 0.35,
                least_depth_points: 40,
                most_depth_spread_m: 0.008,
            },
            terms: Terms {
                reprojection_boxes: 0.018,
                pose_m: 0.012,
                offset_mm: 2.5,
                fresh_errors_s: 0.4,
                independent_knots: 20.0,
                edge_m: 0.0009,
                depth_m: 0.002,
                silhouette_weight: 0.5,
                texture_weight: 0.15,
                wrist_weight: 0.3,
                hidden_weight: 0.15,
                depth_weight: 0.25,
                smooth_m_s2: 1.0,
                smooth_turn_rad_s2: 8.0,
                smooth_fingers_rad_s2: 12.0,
                root_velocity_m_s: 1.0,
                root_turn_rad_s: 3.0,
                finger_velocity_rad_s: 3.0,
                habits: 1.0,
                range_deg: 2.0,
                bend_deg: 2.0,
                angular_speed_rad_s: 1.0,
                fastest_rad_s: 20.0,
            },
            schedule: Schedule {
                shape_reaches_m: vec![0.014, 0.008, 0.005],
                grip_reaches_m: vec![0.014, 0.009, 0.006, 0.005],
            },
            longest_bridge_s: 0.42,
            overhang_s: 0.051,
            most_sigma_m: 0.05,
            drift_m_s: 0.15,
        }
    }
}
