//! Where on the stage each camera and the 3D view go.

use shared::episode::Manifest;

const GAP_PX: f64 = 8.0;
/// Narrower than this, the 3D view gets no more room than a camera until it is enlarged.
const PHONE_PX: f64 = 600.0;
/// The most of the stage that the cameras take from the 3D view.
const CAMERAS_SHARE: f64 = 0.56;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Camera(usize),
    Scene,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub corner_px: [f64; 2],
    pub size_px: [f64; 2],
}

impl Rect {
    /// Its first `length_px` along `axis`, and what a gap leaves of the rest.
    fn split(self, axis: usize, length_px: f64) -> [Self; 2] {
        let (mut first, mut rest) = (self, self);
        first.size_px[axis] = length_px.round().max(1.0);
        rest.corner_px[axis] += first.size_px[axis] + GAP_PX;
        rest.size_px[axis] = (self.size_px[axis] - first.size_px[axis] - GAP_PX).max(1.0);
        [first, rest]
    }

    fn parts(self, axis: usize, count: usize) -> impl Iterator<Item = Self> {
        (1..=count).rev().scan(self, move |rest, left| {
            let [part, after] = rest.split(axis, (rest.size_px[axis] + GAP_PX) / left as f64 - GAP_PX);
            *rest = after;
            Some(part)
        })
    }

    /// Row by row; a short last row is stretched.
    fn grid(self, count: usize, columns: usize) -> Vec<Self> {
        let rows = self.parts(1, count.div_ceil(columns)).enumerate();
        rows.flat_map(|(index, row)| row.parts(0, columns.min(count - index * columns))).collect()
    }

    /// The grid in which pictures of this shape come out largest, and their height there.
    fn best_grid(self, count: usize, aspect: f64) -> (Vec<Self>, f64) {
        let grids = (1..=count).map(|columns| self.grid(count, columns));
        let sized = grids.map(|cells| (cells[0].size_px[1].min(cells[0].size_px[0] / aspect), cells));
        sized.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(height, cells)| (cells, height)).unwrap_or_default()
    }
}

/// A camera's width and height once it is upright.
pub fn upright_size_px(manifest: &Manifest, camera: usize) -> [f64; 2] {
    let mut size = manifest.rig.cameras[camera].size_px.map(f64::from);
    size.rotate_left(manifest.quarter_turns(camera) % 2);
    size
}

/// The cameras from the wearer's left to their right, and then the 3D view.
pub fn panes(manifest: &Manifest) -> Vec<Pane> {
    let cameras = &manifest.rig.cameras;
    let right = manifest.rig.forward().cross(&manifest.up_in_head);
    let rightward = |camera: &usize| (cameras[*camera].axis() + cameras[*camera].centre().coords).dot(&right);
    let mut order: Vec<usize> = (0..cameras.len()).collect();
    order.sort_by(|a, b| rightward(a).total_cmp(&rightward(b)));
    order.into_iter().map(Pane::Camera).chain([Pane::Scene]).collect()
}

/// Every pane, in the order of [`panes`].
pub fn arrange(manifest: &Manifest, size_px: [f64; 2], enlarged: Option<Pane>) -> Vec<(Pane, Rect)> {
    let panes = panes(manifest);
    let stage = Rect { corner_px: [0.0; 2], size_px };
    let aspect_of =
        |camera: usize| upright_size_px(manifest, camera).into_iter().reduce(|width, height| width / height);
    let aspect = (0..panes.len() - 1).filter_map(aspect_of).sum::<f64>() / (panes.len() - 1) as f64;
    let rects = match panes.iter().position(|pane| Some(*pane) == enlarged) {
        Some(index) => {
            let (main, mut others) = one_large(stage, panes.len() - 1, aspect);
            others.insert(index, main);
            others
        }
        None if size_px[0] < PHONE_PX => stage.best_grid(panes.len(), aspect).0,
        None => side_by_side(stage, panes.len() - 1, aspect),
    };
    panes.into_iter().zip(rects).collect()
}

fn one_large(stage: Rect, others: usize, aspect: f64) -> (Rect, Vec<Rect>) {
    let axis = usize::from(stage.size_px[0] < 1.25 * stage.size_px[1]);
    let [main, strip] = stage.split(axis, stage.size_px[axis] * 0.75);
    (main, strip.best_grid(others, aspect).0)
}

/// The cameras above the 3D view, or left of it where that makes them clearly larger.
fn side_by_side(stage: Rect, cameras: usize, aspect: f64) -> Vec<Rect> {
    let [left, above] = [0, 1].map(|axis| {
        let (cells, height_px) = stage.split(axis, stage.size_px[axis] * CAMERAS_SHARE)[0].best_grid(cameras, aspect);
        let columns = cells.iter().filter(|cell| cell.corner_px[1] == cells[0].corner_px[1]).count();
        let needed_px = [(columns, height_px * aspect), (cameras.div_ceil(columns), height_px)]
            .map(|(count, side_px)| count as f64 * (side_px + GAP_PX) - GAP_PX);
        let [block, scene] = stage.split(axis, needed_px[axis]);
        (height_px, [block.grid(cameras, columns), vec![scene]].concat())
    });
    if left.0 > 1.15 * above.0 { left.1 } else { above.1 }
}

#[cfg(test)]
mod tests {
    use synthetic::Synthetic;

    use super::*;

    #[test]
    fn cameras_run_from_the_wearers_left_to_right() {
        let order = [1, 0, 2].map(Pane::Camera);
        assert_eq!(panes(&Synthetic::new(1).manifest())[..3], order);
    }

    #[test]
    fn panes_of_any_rig_lie_apart_inside_any_stage() {
        let mut manifest = Synthetic::new(1).manifest();
        for cameras in 2..=8 {
            manifest.rig.cameras.resize(cameras, manifest.rig.cameras[0].clone());
            for size in [[1084.0, 600.0], [374.0, 370.0], [2400.0, 500.0], [700.0, 900.0]] {
                for enlarged in [None, Some(Pane::Scene), Some(Pane::Camera(1))] {
                    let placed = arrange(&manifest, size, enlarged);
                    assert_eq!(placed.len(), cameras + 1);
                    let end = |rect: &Rect, axis: usize| rect.corner_px[axis] + rect.size_px[axis];
                    for (index, (pane, rect)) in placed.iter().enumerate() {
                        assert!(
                            (0..2).all(|axis| rect.size_px[axis] > 30.0 && end(rect, axis) <= size[axis]),
                            "{placed:?}"
                        );
                        assert_eq!(
                            enlarged.is_some() && rect.size_px[0] * rect.size_px[1] > size[0] * size[1] / 2.0,
                            enlarged == Some(*pane)
                        );
                        let apart = |other: &Rect| {
                            (0..2).any(|axis| {
                                end(other, axis) < rect.corner_px[axis] || end(rect, axis) < other.corner_px[axis]
                            })
                        };
                        assert!(placed[..index].iter().all(|(_, other)| apart(other)), "{placed:?}");
                    }
                }
            }
        }
    }
}
