use nalgebra::{Matrix2, Vector2};
use shared::lens::Pixel;
use vision::colour::Encoding;
use vision::image::Image;
use vision::plane::PlaneBuffer;

use super::*;

/// A smooth pattern, seen through `pattern_from_picture` and under `lighting`.
fn picture(pattern_from_picture: impl Fn(Pixel) -> Pixel, lighting: impl Fn(f64, Pixel) -> f64) -> Image {
    let luma = PlaneBuffer::from_fn(160, 160, |x, y| {
        let pixel = Pixel::new(x as f64, y as f64);
        let wave = |at: Pixel, a: f64, b: f64| 30.0 * (a * at.x + b * at.y).sin();
        let at = pattern_from_picture(pixel);
        lighting(120.0 + wave(at, 0.5, 0.2) + wave(at, -0.25, 0.55) + wave(at, 0.13, -0.1), pixel).round() as u8
    });
    Image::new(luma, Encoding::JPEG)
}

const MIDDLE: Pixel = Pixel::new(80.5, 80.5);

fn aligner() -> Aligner {
    Aligner::new(&Footprint::affine(&MIDDLE, Matrix2::identity()).cut(&picture(|at| at, |grey, _| grey)).unwrap())
        .unwrap()
}

#[test]
fn a_patch_is_found_to_a_fiftieth_of_a_pixel_when_turned_enlarged_and_lit_otherwise() {
    for scale in [0.8, 1.0, 2.2] {
        let centre = Pixel::new(71.3, 90.85);
        let linear = Matrix2::new(0.8, -0.6, 0.6, 0.8) * scale;
        let seen =
            picture(|at| MIDDLE + linear.try_inverse().unwrap() * (at - centre), |grey, at| 0.6 * grey + 0.4 * at.x);
        let found = aligner()
            .align(&seen, &Footprint::affine(&(centre + Vector2::new(1.2, -0.9)), linear.cast()), 0.01)
            .unwrap();
        assert!((found.footprint.pixel() - centre).norm() < 0.02 * scale.max(1.0) && found.correlation > 0.99);
    }
}

#[test]
fn a_shear_is_measured() {
    let along = Vector2::new(1.0, 0.5);
    let shear = Vector2::new(0.02, -0.03);
    let seen = picture(
        |at| MIDDLE + (Matrix2::identity() + along * shear.transpose()).try_inverse().unwrap() * (at - MIDDLE),
        |grey, _| grey,
    );
    let found = aligner().align(&seen, &Footprint::affine(&MIDDLE, Matrix2::identity()), 0.01).unwrap();
    let (information, rhs) = aligner().shear(&seen, &found, &along.cast()).unwrap();
    assert!((information.try_inverse().unwrap() * rhs - shear.cast::<f32>()).norm() < 0.004);
}

#[test]
fn a_footprint_follows_a_quadratic_map_and_ends_at_the_edge() {
    let map = |[u, v]: [f32; 2]| {
        Pixel::new((20.0 + u + 0.01 * u * v).into(), (20.0 + v + 0.02 * u * u - 0.01 * v * v).into())
    };
    let ramp = Image::new(PlaneBuffer::from_fn(40, 40, |x, y| (x + 5 * y) as u8), Encoding::JPEG);
    let mut footprint = Footprint::through(&NODES.map(map));
    let corner = map([7.5, -7.5]);
    assert!((f64::from(footprint.sample(&ramp).unwrap()[0][SIDE - 1]) - (corner.x + 5.0 * corner.y)).abs() < 1e-3);
    for x in [5.0, 35.0, f32::NAN] {
        footprint.centre.x = x;
        assert!(footprint.sample(&ramp).is_none());
    }
}

#[test]
fn a_square_has_four_corners_and_a_blank_picture_none() {
    let square = |x: usize, y: usize| if (40..100).contains(&x) && (60..120).contains(&y) { 200 } else { 50 };
    let corners = detect(&Image::new(PlaneBuffer::from_fn(160, 160, square), Encoding::JPEG), 1, 16);
    let at_corner =
        |pixel: Pixel| [pixel.x - 69.5, pixel.y - 89.5].iter().all(|offset| (offset.abs() - 30.0).abs() < 4.0);
    assert!(corners.len() == 4 && corners.iter().all(|corner| at_corner(corner.pixel)));
    assert!(detect(&picture(|at| at, |_, _| 90.0), 1, 16).is_empty() && Aligner::new(&[[90; SIDE]; SIDE]).is_none());
}
