//! The colours that mean the same in the page and in every picture that we write. All are sRGB.

/// Left and right: blue and orange stay apart under every common kind of colour blindness.
pub const HANDS: [[u8; 3]; 2] = [[61, 157, 240], [242, 148, 36]];

/// The ranges at the two ends of [`of_range`]: a hand before the face, and the far wall of a room.
pub const RANGE_ENDS_M: [f32; 2] = [0.2, 5.0];

/// From near to far, evenly spaced. They darken all the way, so their order survives colour blindness.
pub const RANGE_STOPS: [[u8; 3]; 5] = [[253, 240, 120], [110, 215, 110], [30, 165, 160], [70, 100, 185], [90, 40, 130]];

/// The colour of a distance, on a logarithmic scale so that hands get as many shades as the room.
pub fn of_range(range_m: f32) -> [u8; 3] {
    let [near_m, far_m] = RANGE_ENDS_M;
    let along = (range_m / near_m).log(far_m / near_m).clamp(0.0, 1.0) * (RANGE_STOPS.len() - 1) as f32;
    let stop = (along as usize).min(RANGE_STOPS.len() - 2);
    let mix = |from: u8, to: u8| f32::from(from) + (f32::from(to) - f32::from(from)) * (along - stop as f32);
    std::array::from_fn(|channel| mix(RANGE_STOPS[stop][channel], RANGE_STOPS[stop + 1][channel]).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_run_through_the_stops_and_hold_past_the_ends() {
        assert_eq!([0.01, 1.0, 60.0].map(of_range), [RANGE_STOPS[0], RANGE_STOPS[2], RANGE_STOPS[4]]);
    }
}
