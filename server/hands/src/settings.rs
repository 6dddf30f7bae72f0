//! Every threshold and weight of the hand stage. Presences are the landmark network's log odds.

#[derive(Clone, Debug)]
pub struct Settings {
    pub search: Search,
    pub following: Following,
    pub surface: Surface,
    pub ownership: Ownership,
    pub terms: Terms,
    pub schedule: Schedule,
    pub output: Output,
}

#[derive(Clone, Debug)]
pub struct Search {
    pub min_palm_score: f32,
    pub max_palms_a_tile: usize,
    /// To begin a track.
    pub new_presence: f64,
    /// What has moved this share of its size in the world is no part of the room: if it looks clearly like a hand, and
    /// anyway.
    pub min_travel: f64,
    pub telling_travel: f64,
    /// While both of the wearer's hands are followed, one tile in this many steps is searched for others'.
    pub idle_every: usize,
    /// For this long, a lost hand is looked for where it was.
    pub eager_s: f64,
}

#[derive(Clone, Debug)]
pub struct Following {
    /// About how often a hand is observed while its motion can be foreseen, and while it cannot.
    pub calm_rate_hz: f64,
    pub fast_rate_hz: f64,
    /// The length of the stretches that run side by side.
    pub stretch_s: f64,
    /// Cameras that should agree on the wearer's hand at the end of a step and within one, and the most that are asked.
    pub views: usize,
    pub views_between: usize,
    pub max_views: usize,
    /// How many of the views at the end of a step the stock network also looks at.
    pub second_opinions: usize,
    /// Of the 21: a camera that shows fewer is not asked, and one that shows the second number shows the whole hand.
    pub min_joints: usize,
    pub whole_joints: usize,
    /// With fewer of them showing, a hand is hidden, whatever the network makes of its arm.
    pub min_seen_joints: usize,
    /// A hand further than this share of the window from its place in it is looked at again, up to so many times.
    pub max_misframing: f64,
    pub reframings: usize,
    /// The factor on a window for another try.
    pub widening: f64,
    /// To be worth a second look, to count at all, and to vouch for an observation with another view and alone.
    pub hopeless_presence: f64,
    pub min_presence: f64,
    pub sure_presence: f64,
    pub lone_presence: f64,
    /// An adult's, until two cameras have measured this hand.
    pub usual_size_m: f64,
    /// Views are of one hand if they give it a size within this ratio of the expected, and their rays pass within this
    /// share of its size.
    pub max_size_ratio: f64,
    pub max_disagreement: f64,
    /// Distances as shares of the hand's size: from the foreseen place without observing faster; from it at all; and
    /// between two observations of one hand.
    pub calm_surprise: f64,
    pub max_surprise: f64,
    pub same_hand: f64,
    /// How fast a hand may have moved while it was lost, in its sizes a second.
    pub max_leap_sizes_s: f64,
    /// With its look when it was last sure, for a hand that the network doubts to be followed by that.
    pub min_correlation: f32,
    /// How long a track goes on with nothing to vouch for it.
    pub patience_s: f64,
    /// A track with fewer that could have begun it is a flicker of the network.
    pub min_observations: usize,
}

#[derive(Clone, Debug)]
pub struct Surface {
    /// Between closer cameras, a fraction of a pixel's error in the calibration outweighs the parallax.
    pub min_baseline_m: f64,
    /// Room around the joints for the hand's flesh and for their error in range.
    pub margin_m: f64,
    pub min_hand_probability: f32,
    /// More points than this repeat one another. With none, stereo is not run.
    pub max_points: usize,
}

#[derive(Clone, Debug)]
pub struct Ownership {
    /// From a shoulder's possible places to the furthest wrist and elbow: a tall adult's arm, with the shoulder pushed
    /// forward.
    pub wrist_reach_m: f64,
    pub elbow_reach_m: f64,
    pub forearm_m: f64,
    /// Each step of this length past a reach costs one unit of log odds.
    pub doubt_m: f64,
    /// And each step of this length that an elbow lies across the body's middle costs one for the hand's side.
    pub elbow_side_m: f64,
    /// A walk this long shows whether a hand comes along.
    pub telling_walk_m: f64,
    /// The log odds above which a hand is followed as closely as the wearer's.
    pub min_likely: f64,
    /// Those that a hand needs to be the wearer's if it was observed once. A longer track needs fewer.
    pub glimpse_odds: f64,
}

/// Standard deviations, unless named otherwise. An infinite one, or a weight of zero, leaves its term out.
#[derive(Clone, Debug)]
pub struct Terms {
    /// Factors on the networks' own, and on those of the pose prior.
    pub reprojection: f64,
    pub second_opinion: f64,
    pub relative_depth: f64,
    pub pose_prior: f64,
    /// Of a landmark that the network guesses: for the poses, and for the shape, which one steady wrong guess would
    /// bend.
    pub hidden_weight: f64,
    pub shape_hidden_weight: f64,
    /// Of a covered finger's joints from a usual grasp.
    pub grasp_deg: f64,
    pub outline_m: f64,
    pub surface_m: f64,
    /// Neighbouring contacts share their errors, so each counts for this much of one.
    pub outline_weight: f64,
    pub surface_weight: f64,
    pub collision_weight: f64,
    /// Stereo puts smooth skin this much too deep: it matches shading and sheen, which lie behind the surface.
    pub surface_bias_m: f32,
    /// A first pose leans on the observations within about this long of it.
    pub steadying_s: f64,
    /// A stereo surface is used if this many of its points lie on the mesh, with at most this median deviation.
    pub min_surface_points: usize,
    pub max_surface_spread_m: f64,
    /// Of the excess past a limit.
    pub joint_limit_deg: f64,
    /// The accelerations of a calm hand.
    pub wrist_m_s2: f64,
    pub wrist_rad_s2: f64,
    pub fingers_rad_s2: f64,
    /// The factor on those at first. After that they are the gain times the accelerations within the span either way.
    pub first_agility: f64,
    pub agility_gain: f64,
    pub agility_span_s: f64,
    /// The speed of a hidden digit's joints.
    pub hidden_rad_s: f64,
    /// A hand's errors take about this long to change, and however long the clip, only this many knots' are their own.
    pub fresh_errors_s: f64,
    pub independent_knots: f64,
    /// A hand's expected error: factors on the formal one, on the landmarks' mean residual, and on the root mean
    /// square of its shape coefficients.
    pub error_model: [f64; 3],
}

#[derive(Clone, Debug)]
pub struct Schedule {
    /// The wearer's shape is learned on this many knots at most; more add time and nothing else.
    pub shape_knots: usize,
    /// For each round, how far from the mesh its contacts may lie.
    pub shape_reaches_m: Vec<f32>,
    pub pose_reaches_m: Vec<f32>,
}

#[derive(Clone, Debug)]
pub struct Output {
    /// A longer gap stays missing: a hand can do anything in half a second.
    pub longest_bridge_s: f64,
    /// A hand is carried past its first and last observations to the next frame that was looked at, if that is this
    /// near.
    pub overhang_s: f64,
    /// A hand whose expected error is larger than this is left missing.
    pub max_sigma_m: f64,
    /// How fast the error grows inside a bridged gap.
    pub drift_m_s: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            search: Search {
                min_palm_score: 0.2,
                max_palms_a_tile: 4,
                new_presence: 3.0,
                min_travel: 0.17,
                telling_travel: 0.6,
                idle_every: 6,
                eager_s: 0.7,
            },
            following: Following {
                calm_rate_hz: 10.0,
                fast_rate_hz: 30.0,
                stretch_s: 5.0,
                views: 3,
                views_between: 2,
                second_opinions: 2,
                max_views: 3,
                min_joints: 6,
                whole_joints: 19,
                min_seen_joints: 4,
                max_misframing: 0.1,
                reframings: 2,
                hopeless_presence: -5.0,
                min_presence: -2.0,
                sure_presence: 1.5,
                lone_presence: 4.0,
                widening: 1.3,
                usual_size_m: 0.17,
                max_size_ratio: 1.5,
                max_disagreement: 0.04,
                calm_surprise: 0.08,
                max_surprise: 0.9,
                same_hand: 0.17,
                max_leap_sizes_s: 5.0,
                min_correlation: 0.75,
                patience_s: 2.5,
                min_observations: 3,
            },
            surface: Surface { min_baseline_m: 0.03, margin_m: 0.03, min_hand_probability: 0.9, max_points: 200 },
            ownership: Ownership {
                wrist_reach_m: 0.72,
                elbow_reach_m: 0.45,
                forearm_m: 0.27,
                doubt_m: 0.035,
                elbow_side_m: 0.05,
                telling_walk_m: 0.5,
                min_likely: -1.0,
                glimpse_odds: 2.0,
            },
            terms: Terms {
                reprojection: 1.8,
                second_opinion: 0.72,
                relative_depth: 1.5,
                pose_prior: 1.0,
                hidden_weight: 0.25,
                shape_hidden_weight: 0.02,
                grasp_deg: 20.0,
                outline_m: 0.0006,
                surface_m: 0.002,
                outline_weight: 0.8,
                surface_weight: 0.8,
                surface_bias_m: 0.0015,
                steadying_s: 0.12,
                collision_weight: 1.0,
                min_surface_points: 25,
                max_surface_spread_m: 0.008,
                joint_limit_deg: 2.0,
                wrist_m_s2: 0.25,
                wrist_rad_s2: 2.5,
                fingers_rad_s2: 6.0,
                first_agility: 10.0,
                agility_gain: 0.5,
                agility_span_s: 0.25,
                hidden_rad_s: 1.5,
                fresh_errors_s: 0.4,
                independent_knots: 20.0,
                error_model: [0.9, 0.2, 0.0021],
            },
            schedule: Schedule {
                shape_knots: 60,
                shape_reaches_m: vec![0.014, 0.009, 0.006, 0.004, 0.003],
                pose_reaches_m: vec![0.016, 0.01, 0.006, 0.004, 0.003],
            },
            output: Output { longest_bridge_s: 0.42, overhang_s: 0.07, max_sigma_m: 0.05, drift_m_s: 0.15 },
        }
    }
}

impl Settings {
    /// For a quick look while the recording is still being read: few observations, no stereo, and the mean shape.
    pub fn preview() -> Self {
        let mut settings = Self::default();
        settings.following = Following {
            calm_rate_hz: 5.0,
            fast_rate_hz: 5.0,
            views: 2,
            second_opinions: 0,
            min_observations: 2,
            ..settings.following
        };
        settings.surface.max_points = 0;
        settings.schedule = Schedule { shape_knots: 0, shape_reaches_m: Vec::new(), pose_reaches_m: Vec::new() };
        settings
    }
}
