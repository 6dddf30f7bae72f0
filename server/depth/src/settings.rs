//! The thresholds of each step. Pixels are those of the rectified pictures, and levels are 8-bit codes above black.

pub struct Rectifying {
    /// Cameras closer than this measure nothing that their calibration's error does not swamp.
    pub least_baseline_m: f64,
    /// Toward the baseline parallax fades; past this it says next to nothing.
    pub most_along_rad: f64,
    /// With more parallax than this, two views of a surface no longer look alike.
    pub most_parallax_rad: f64,
    /// Around what was asked for, so that its edge has neighbours too.
    pub margin_px: f64,
}

pub const RECTIFYING: Rectifying =
    Rectifying { least_baseline_m: 0.02, most_along_rad: 1.36, most_parallax_rad: 0.7, margin_px: 4.0 };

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
    pub least_margin: u8,
    /// How far the partner's own winner may be from it.
    pub mutual_px: u8,
}

pub const SEARCHING: Searching = Searching {
    band_rows: 140,
    overlap_rows: 8,
    soft_levels: 0.65,
    soft_share: 0.01,
    step_penalty: 6,
    jump_penalty: 60,
    edge_penalty: 10,
    least_margin: 8,
    mutual_px: 2,
};

pub struct Refining {
    /// A window ends where the shift jumps, and a change of one level counts as a jump of this much: an outline is often
    /// plainer in the picture than in the first shifts.
    pub px_per_level: f32,
    /// The same for confidence, and stricter, so that a blank wall does not borrow trust from the edge before it.
    pub trust_px_per_level: f32,
    /// The ratio of two exposures is read where the picture is flatter than this, and a wrong shift changes nothing.
    pub flat_levels_per_px: f32,
    /// A slope steeper than this counts no more: an outline lies deeper than the surface inside it.
    pub strong_levels_per_px: f32,
    /// A pixel that differs from its match by more than this counts less and less.
    pub outlier_levels: f32,
    /// Keeps a blank window from moving; as much as a slope of 0.07 levels a pixel.
    pub damping: f32,
    /// Relief lower than this is mostly the video's compression, and is smoothed away.
    pub noise_px: f32,
    /// Smoothing flattens a curved surface. So many times what one more smoothing takes off is put back.
    pub restored: f32,
    /// A slope this faint, plus this share of the pixel's level, earns half the trust of a strong one. A lens's
    /// vignetting, which would match falsely on a blank wall, is fainter.
    pub faint_levels_per_px: f32,
    pub faint_share_per_px: f32,
    /// Trust rises from none to full as this share of the pixels around lies on the same surface; specks have few.
    pub support: [f32; 2],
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
};

pub struct Fusing {
    /// With less parallax than this, a point might as well be infinitely far.
    pub least_parallax_px: f32,
    /// Neighbours further apart in shift than this are two surfaces, and are not interpolated.
    pub surface_px: f32,
    /// Two pairs agree if a change of this much in each would bring them together.
    pub agreement_px: f32,
    /// What is trusted less than this is unknown.
    pub least_confidence: f32,
}

pub const FUSING: Fusing = Fusing { least_parallax_px: 1.0, surface_px: 2.0, agreement_px: 1.0, least_confidence: 0.2 };
