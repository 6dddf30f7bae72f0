//! The thresholds of each step. Pixels are those of the rectified pictures, and levels are 8-bit codes above black.

pub struct Rectifying {
    /// Cameras closer than this measure nothing that their calibration's error does not swamp.
    pub min_baseline_m: f64,
    /// Toward the baseline parallax fades; past this it says next to nothing.
    pub max_along_rad: f64,
    /// With more parallax than this, two views of a surface no longer look alike.
    pub max_parallax_rad: f64,
    /// Around what was asked for, so that its edge has neighbours too.
    pub margin_px: f64,
    /// The angle around the baseline past which rows wrap, and no interpolation holds.
    pub max_around_rad: f64,
    /// A ray is wanted if the partner sees it at one of these multiples of the nearest range.
    pub probed_ranges: [f64; 5],
}

pub const RECTIFYING: Rectifying = Rectifying {
    min_baseline_m: 0.02,
    max_along_rad: 1.36,
    max_parallax_rad: 0.7,
    margin_px: 4.0,
    max_around_rad: 3.0,
    probed_ranges: [1.0, 1.5, 2.5, 5.0, 100.0],
};

/// Costs and penalties are bytes. Two unrelated pixels cost about 30, and at most 96.
pub struct Searching {
    /// Rows are matched in bands of about this many, so that a band's costs stay in the cache.
    pub band_rows: usize,
    /// Rows that a band sees beyond its own, above and below.
    pub overlap_rows: usize,
    /// A census channel is half-way to its end at a difference of this many levels, plus this share of the pixel's own
    /// level. It is about the noise of compressed video, so that the faint shading of skin still counts.
    pub soft_levels: f32,
    pub soft_share: f32,
    /// For a change of one in shift from pixel to pixel; low, since a hand is nowhere flat.
    pub step_penalty: u8,
    /// For any larger change. It falls by four with each level between the two pixels, down to `edge_penalty`.
    pub jump_penalty: u8,
    pub edge_penalty: u8,
    /// How much less than any other, its neighbours apart, the winning shift must cost in all.
    pub min_margin: u8,
    /// How far the partner's own winner may be from it.
    pub mutual_px: u8,
    /// A network's confidence falls to nothing where its two disparities differ by this many of its own pixels.
    pub network_disagreement_px: f32,
}

pub const SEARCHING: Searching = Searching {
    band_rows: 140,
    overlap_rows: 8,
    soft_levels: 0.65,
    soft_share: 0.01,
    step_penalty: 6,
    jump_penalty: 60,
    edge_penalty: 10,
    min_margin: 8,
    mutual_px: 2,
    network_disagreement_px: 2.0,
};

pub struct Refining {
    /// A window ends where the shift jumps, and a change of one level counts as a jump of this much: an outline is
    /// often plainer in the picture than in the first shifts.
    pub px_per_level: f32,
    /// The same for confidence, and stricter, so that a blank wall does not borrow trust from the edge before it.
    pub trust_px_per_level: f32,
    /// The ratio of two exposures is read where the picture is flatter than this, and a wrong shift changes nothing.
    pub flat_levels_per_px: f32,
    /// A gradient steeper than this counts no more: an outline lies deeper than the surface inside it.
    pub strong_levels_per_px: f32,
    /// A pixel that differs from its match by more than this counts less and less.
    pub outlier_levels: f32,
    /// Keeps a blank window from moving; as much as a gradient of 0.07 levels a pixel.
    pub damping: f32,
    /// Relief lower than this is mostly the video's compression, and is smoothed away.
    pub noise_px: f32,
    /// Smoothing flattens a curved surface. So many times what one more smoothing takes off is put back.
    pub restored: f32,
    /// A gradient this faint, plus this share of the pixel's level, earns half the trust of a strong one. A lens's
    /// vignetting, which would match falsely on a blank wall, is fainter.
    pub faint_levels_per_px: f32,
    pub faint_share_per_px: f32,
    /// Trust rises from none to full as this share of the pixels around lies on the same surface; specks have few.
    pub support: [f32; 2],
    /// A window leaves out taps whose shift differs by more: near taps, far taps, and those that compare exposure,
    /// which cross all of a hand's folds but not to what lies far behind it.
    pub near_gap_px: f32,
    pub far_gap_px: f32,
    pub exposure_gap_px: f32,
}

pub const REFINING: Refining = Refining {
    px_per_level: 0.1,
    trust_px_per_level: 0.3,
    flat_levels_per_px: 0.22,
    strong_levels_per_px: 2.0,
    outlier_levels: 2.8,
    damping: 0.005,
    noise_px: 0.2,
    restored: 2.0,
    faint_levels_per_px: 0.12,
    faint_share_per_px: 0.003,
    support: [0.2, 0.55],
    near_gap_px: 1.5,
    far_gap_px: 2.0,
    exposure_gap_px: 6.0,
};

pub struct Fusing {
    /// With less parallax than this, a point might as well be infinitely far.
    pub min_parallax_px: f32,
    /// Neighbours further apart in shift than this are two surfaces, and are not interpolated.
    pub surface_px: f32,
    /// Two pairs agree if a change of this much in each would bring them together.
    pub agreement_px: f32,
    /// What is trusted less than this is unknown.
    pub min_confidence: f32,
    /// Toward the baseline, a pixel's worth in inverse depth is held at that of this cosine.
    pub min_cosine: f32,
}

pub const FUSING: Fusing =
    Fusing { min_parallax_px: 1.0, surface_px: 2.0, agreement_px: 1.0, min_confidence: 0.2, min_cosine: 0.1 };

/// A whole picture.
pub struct Frame {
    /// A hand is seldom closer to the face, and the search grows as this shrinks.
    pub nearest_m: f64,
    /// No head is wider. With more, most of a room would lie nearer than the search reaches, and match falsely.
    pub max_baseline_m: f64,
    /// In each pair's rectified picture: 0.2° a pixel for a fisheye. Finer gains nothing on compressed video.
    pub rectified_pixels: f64,
    /// Below this the map from the result's pixels to the rectified ones is too coarse.
    pub min_width_px: u32,
    /// Along each side of the picture.
    pub probes: u32,
}

pub const FRAME: Frame =
    Frame { nearest_m: 0.16, max_baseline_m: 0.3, rectified_pixels: 8e5, min_width_px: 128, probes: 64 };

/// The window around a hand.
pub struct Window {
    /// The window is read along this many rays a side, and matched about as finely: some 2 mm a pixel on a hand.
    pub rays: usize,
    /// Cameras that see the place from directions further apart than this have too little of its surface in common.
    pub max_vergence_rad: f64,
    /// Of a ball that fills most of the view, only what lies within this share of its distance from its centre is
    /// searched: to the side, and toward the camera.
    pub max_reach: [f64; 2],
}

pub const WINDOW: Window = Window { rays: 120, max_vergence_rad: 0.65, max_reach: [0.7, 0.4] };
