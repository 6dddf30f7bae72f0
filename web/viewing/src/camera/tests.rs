use synthetic::Synthetic;

use super::*;
use crate::Point;

const PANE_PX: [f64; 2] = [800.0, 600.0];

/// The first camera is mounted this many quarter turns from upright.
fn mounted(turns: usize) -> (Manifest, Pose) {
    let scene = Synthetic::new(1);
    let mut manifest = scene.manifest();
    manifest.rig.cameras[0].head_from_camera *= Rotation::new(Vector3::z() * FRAC_PI_2 * turns as f64);
    (manifest, scene.world_from_head(0.0))
}

fn views() -> [View; 4] {
    let gaze = Gaze { towards: [0.1, -0.05], closer: 1.0 };
    [(false, Gaze::default()), (false, gaze), (true, Gaze::default()), (true, gaze)].map(|(undistorted, gaze)| View {
        undistorted,
        gaze,
        ..View::default()
    })
}

#[test]
fn up_is_up_and_right_is_right_however_a_camera_is_mounted() {
    for (turns, view) in (0..4).flat_map(|turns| views().map(|view| (turns, view))) {
        let (manifest, head) = mounted(turns);
        let optics = CameraView::new(&manifest, 0, &view, PANE_PX).optics(&head);
        let at = |x: f32, z: f32| optics.pane_px(&Point::new(x, 0.5, 1.2 + z)).unwrap();
        let (right, up) = ((at(0.05, 0.0) - at(0.0, 0.0)).normalize(), (at(0.0, 0.05) - at(0.0, 0.0)).normalize());
        assert!(right.x > 0.95 && up.y < -0.95, "{turns} turns, {view:?}");
    }
}

#[test]
fn a_point_is_drawn_on_the_pixel_that_shows_it() {
    for (turns, view) in (0..4).flat_map(|turns| views().map(|view| (turns, view))) {
        let (manifest, head) = mounted(turns);
        let seen = CameraView::new(&manifest, 0, &view, PANE_PX);
        let sheet = seen.sheet();
        let mut checked = 0;
        for triangle in sheet.triangles.chunks(3) {
            let middle = |part: usize| {
                triangle.iter().map(|&at| f64::from(sheet.corners[usize::from(at)][part])).sum::<f64>() / 3.0
            };
            let pixel = Pixel::new(middle(2) * 320.0 - 0.5, middle(3) * 260.0 - 0.5);
            let world = head * (seen.camera.centre() + seen.camera.direction(&pixel).unwrap() * 0.5);
            let drawn = seen.optics(&head).pane_px(&world.cast()).unwrap();
            assert!(
                (drawn - Pixel::new((1.0 + middle(0)) * 400.0, (1.0 - middle(1)) * 300.0)).norm() < 0.2,
                "{view:?}"
            );
            checked += 1;
        }
        assert!(checked >= 2);
    }
}

#[test]
fn the_picture_follows_the_pointer_and_cannot_be_dragged_away() {
    let (manifest, head) = mounted(1);
    let point = Point::new(0.05, 0.5, 1.2);
    let view_with = |gaze: Gaze| CameraView::new(&manifest, 0, &View { gaze, ..View::default() }, PANE_PX);
    let start = view_with(Gaze { closer: 2.0, ..Gaze::default() });
    let at = |gaze| view_with(gaze).optics(&head).pane_px(&point).unwrap();
    let before = at(start.gaze);
    assert!((at(start.zoomed(1.0, before.into())) - before).norm() < 0.01);
    assert!((at(start.dragged([30.0, -20.0])) - before - Vector2::new(30.0, -20.0)).norm() < 0.01);
    assert!(start.dragged([1e5, 1e5]).towards.iter().all(|share| (-0.5..0.0).contains(share)));
    assert_eq!(start.zoomed(-9.0, [0.0, 0.0]), Gaze::default());
}
