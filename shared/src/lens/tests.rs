use super::*;

/// One lens of each model, with how many degrees off axis it must reach.
fn lenses() -> Vec<(Lens, u32)> {
    let p = [4e-4, -7e-4];
    [
        (LensModel::KannalaBrandt { k: [0.02, -0.011, 0.003, -0.0004] }, 100),
        (LensModel::PINHOLE, 70),
        (LensModel::RadialTangential { k: [-0.28, 0.07, 0.01, 0.02, 0.003, 0.001], p }, 50),
        (LensModel::DoubleSphere { xi: -0.2, alpha: 0.59 }, 100),
        (LensModel::DoubleSphereRadialTangential { xi: -0.2, alpha: 0.59, k: [0.01, -2e-3, 1e-4], p }, 100),
        (LensModel::ExtendedUnified { alpha: 0.6, beta: 1.05 }, 100),
        (LensModel::Unified { xi: 1.7, k: [-0.05, 0.1], p }, 100),
        (LensModel::Fisheye624 { k: [0.02, -0.01, 3e-3, -4e-4, 2e-5, 1e-6], p, s: [3e-4, -1e-4, 2e-4, 1e-4] }, 100),
    ]
    .map(|(model, reach)| (Lens::new([400.0, 402.0], [640.3, 481.7], model), reach))
    .into()
}

fn bearings(reach_deg: u32) -> impl Iterator<Item = Vector3<f64>> {
    (0..=reach_deg).step_by(5).map(|degrees| {
        let off_axis = f64::from(degrees).to_radians();
        let around = f64::from(degrees) * 0.7;
        Vector3::new(off_axis.sin() * around.cos(), off_axis.sin() * around.sin(), off_axis.cos())
    })
}

#[test]
fn unprojection_undoes_projection() {
    for (lens, reach) in lenses() {
        for bearing in bearings(reach) {
            let back = lens.unproject(&lens.project(&(bearing * 2.5)).unwrap()).unwrap();
            assert!((back - bearing).norm() < 1e-9, "{:?} at {bearing:?}", lens.intrinsics());
        }
    }
}

#[test]
fn jacobian_agrees_with_finite_differences() {
    for (lens, reach) in lenses() {
        for ray in bearings(reach).map(|bearing| bearing * 0.7) {
            let (_, jacobian) = lens.project_with_jacobian(&ray).unwrap();
            for axis in 0..3 {
                let step = Vector3::ith(axis, 1e-6);
                let difference = (lens.project(&(ray + step)).unwrap() - lens.project(&(ray - step)).unwrap()) / 2e-6;
                assert!(
                    (difference - jacobian.column(axis)).norm() < 1e-6 * jacobian.norm(),
                    "{:?}",
                    lens.intrinsics()
                );
            }
        }
    }
}

#[test]
fn nothing_projects_from_past_the_fold() {
    let barrel = LensModel::RadialTangential { k: [-0.3, 0.0, 0.0, 0.0, 0.0, 0.0], p: [0.0; 2] };
    assert_eq!(Lens::new([400.0; 2], [320.0, 240.0], barrel).project(&Vector3::new(1.8, 0.0, 1.0)), None);
    for (lens, _) in lenses() {
        assert_eq!(lens.project(&-Vector3::z()), None);
        assert_eq!(lens.project(&Vector3::zeros()), None);
        assert_eq!(lens.unproject(&Pixel::new(f64::NAN, 1e9)), None);
    }
}

#[test]
fn scaling_keeps_the_corners_of_pixels() {
    let (lens, _) = &lenses()[0];
    let corner = Pixel::new(-0.5, 479.5);
    let halved = lens.scaled([0.5; 2]).project(&lens.unproject(&corner).unwrap()).unwrap();
    assert!((halved - Pixel::new(-0.5, 239.5)).norm() < 1e-6);
}

#[test]
fn a_turned_lens_draws_the_turned_picture() {
    for (lens, reach) in lenses() {
        for ray in bearings(reach) {
            let pixel = lens.project(&ray).unwrap();
            let turned = lens.turned(1280).project(&Vector3::new(ray.y, -ray.x, ray.z)).unwrap();
            assert!((turned - Pixel::new(pixel.y, 1279.0 - pixel.x)).norm() < 1e-9, "{:?}", lens.intrinsics());
        }
    }
}
