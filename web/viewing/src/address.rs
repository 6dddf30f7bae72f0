//! The query of the viewer's address, which holds all that decides the picture.

use std::fmt;
use std::ops::Range;

use crate::layout::Pane;
use crate::orbit::{Orbit, Viewpoint};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address {
    pub frame: usize,
    pub range: Option<Range<usize>>,
    pub view: View,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    pub enlarged: Option<Pane>,
    pub viewpoint: Viewpoint,
    pub overlay: Overlay,
    pub undistorted: bool,
    pub layers: Layers,
    pub gaze: Gaze,
    pub orbit: Orbit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gaze {
    /// Right and down from the middle: in shares of the upright picture, or in radians if it is undistorted.
    pub towards: [f64; 2],
    /// Doublings of size.
    pub closer: f64,
}

/// How hands are drawn on the cameras.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overlay {
    #[default]
    Mesh,
    Skeleton,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Others,
    Depth,
    Map,
    Path,
    Trails,
    Floor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers(u8);

impl Default for Layers {
    fn default() -> Self {
        Self(0b11_1111).toggled(Layer::Depth)
    }
}

impl Layers {
    pub fn has(self, layer: Layer) -> bool {
        self.0 >> layer as u8 & 1 == 1
    }

    pub fn toggled(self, layer: Layer) -> Self {
        Self(self.0 ^ 1 << layer as u8)
    }
}

impl View {
    /// The gaze belongs to the enlarged camera, or to them all if nothing is enlarged.
    pub fn steers(&self, pane: Pane) -> bool {
        self.enlarged.is_none_or(|enlarged| enlarged == pane)
    }

    pub fn enlarge(&mut self, pane: Option<Pane>) {
        if self.enlarged != pane {
            self.enlarged = pane;
            self.gaze = Gaze::default();
        }
    }

    pub fn undistort(&mut self, undistorted: bool) {
        self.undistorted = undistorted;
        self.gaze = Gaze::default();
    }

    pub fn look_from(&mut self, viewpoint: Viewpoint) {
        self.viewpoint = viewpoint;
        self.orbit = Orbit::default();
    }
}

// Links that people have sent hold these words, so they never change.
const VIEWPOINTS: [(Viewpoint, &str); 3] =
    [(Viewpoint::Follow, "follow"), (Viewpoint::Orbit, "orbit"), (Viewpoint::Eyes, "eyes")];
const OVERLAYS: [(Overlay, &str); 3] =
    [(Overlay::Mesh, "mesh"), (Overlay::Skeleton, "skeleton"), (Overlay::Off, "off")];
const LAYERS: [(Layer, &str); 6] = [
    (Layer::Others, "others"),
    (Layer::Depth, "depth"),
    (Layer::Map, "map"),
    (Layer::Path, "path"),
    (Layer::Trails, "trails"),
    (Layer::Floor, "floor"),
];

impl Address {
    /// A part that makes no sense is left at its default: a mangled link should still open.
    pub fn parse(query: &str) -> Self {
        let mut address = Self::default();
        for (name, value) in form_urlencoded::parse(query.trim_start_matches('?').as_bytes()) {
            address.set(&name, &value);
        }
        address
    }

    fn set(&mut self, name: &str, value: &str) -> Option<()> {
        let view = &mut self.view;
        match name {
            "frame" => self.frame = value.parse().ok()?,
            "range" => {
                let (first, last) = value.split_once('-')?;
                self.range = Some(first.parse().ok()?..last.parse::<usize>().ok()?.checked_add(1)?);
            }
            "camera" if value == "3d" => view.enlarged = Some(Pane::Scene),
            "camera" => view.enlarged = value.parse().ok().map(Pane::Camera),
            "view" => view.viewpoint = named(&VIEWPOINTS, value)?,
            "hands" => view.overlay = named(&OVERLAYS, value)?,
            "lens" => view.undistorted = value == "undistorted",
            "layers" => {
                view.layers = value.split(',').filter_map(|name| named(&LAYERS, name)).fold(Layers(0), Layers::toggled)
            }
            "look" => view.gaze = numbers(value).map(|[x, y, closer]| Gaze { towards: [x, y], closer })?,
            "orbit" => {
                let [turn, tilt, closer, x, y, z] = numbers(value)?;
                view.orbit = Orbit { turned_rad: [turn, tilt], closer, moved_m: [x, y, z].into() };
            }
            _ => {}
        }
        Some(())
    }

    /// Drops what an episode of this size does not have.
    pub fn within(mut self, frame_count: usize, cameras: usize) -> Self {
        self.frame = self.frame.min(frame_count.saturating_sub(1));
        self.range = self.range.map(|range| range.start..range.end.min(frame_count)).filter(|range| !range.is_empty());
        self.view.enlarged =
            self.view.enlarged.filter(|pane| !matches!(pane, Pane::Camera(index) if *index >= cameras));
        self
    }
}

/// Frame, camera and view always; the rest where it is not the default.
impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = self.view;
        let usual = View::default();
        let camera = match view.enlarged {
            None => "all".into(),
            Some(Pane::Scene) => "3d".into(),
            Some(Pane::Camera(index)) => index.to_string(),
        };
        write!(out, "frame={}&camera={camera}&view={}", self.frame, name(&VIEWPOINTS, view.viewpoint))?;
        let layers: Vec<&str> =
            LAYERS.iter().filter(|(layer, _)| view.layers.has(*layer)).map(|(_, name)| *name).collect();
        let Gaze { towards: [x, y], closer } = view.gaze;
        let Orbit { turned_rad: [turn, tilt], moved_m, .. } = view.orbit;
        let optional = [
            ("hands", (view.overlay != usual.overlay).then(|| name(&OVERLAYS, view.overlay).into())),
            ("lens", view.undistorted.then(|| "undistorted".into())),
            ("layers", (view.layers != usual.layers).then(|| layers.join(","))),
            ("look", (view.gaze != usual.gaze).then(|| list(&[x, y, closer]))),
            (
                "orbit",
                (view.orbit != usual.orbit)
                    .then(|| list(&[turn, tilt, view.orbit.closer, moved_m.x, moved_m.y, moved_m.z])),
            ),
            ("range", self.range.as_ref().map(|range| format!("{}-{}", range.start, range.end - 1))),
        ];
        optional.into_iter().try_for_each(|(name, value)| value.map_or(Ok(()), |value| write!(out, "&{name}={value}")))
    }
}

fn named<T: Copy>(names: &[(T, &str)], wanted: &str) -> Option<T> {
    names.iter().find(|(_, name)| *name == wanted).map(|(value, _)| *value)
}

fn name<T: PartialEq>(names: &[(T, &'static str)], wanted: T) -> &'static str {
    names.iter().find(|(value, _)| *value == wanted).map_or("", |(_, name)| name)
}

fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let number = |part: &str| part.parse().ok().filter(|number: &f64| number.abs() < 1e4);
    text.split(',').map(number).collect::<Option<Vec<f64>>>()?.try_into().ok()
}

fn list(numbers: &[f64]) -> String {
    numbers.iter().map(|number| ((number * 1e4).round() / 1e4).to_string()).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_link_reads_back_as_it_was_written() {
        let full = "frame=7&camera=2&view=eyes&hands=skeleton&lens=undistorted&layers=depth,map&look=0.25,-0.1,1.5\
                    &orbit=1,-0.5,2,0.1,0.2,0.3&range=5-9";
        for query in ["frame=0&camera=all&view=follow", "frame=3&camera=3d&view=orbit&layers=", full] {
            assert_eq!(Address::parse(query).to_string(), query);
        }
        let address = Address::parse(&full.replace(',', "%2C"));
        assert_eq!((address.range, address.view.gaze.closer), (Some(5..10), 1.5));
        assert!(address.view.layers.has(Layer::Depth) && !address.view.layers.has(Layer::Floor));
    }

    #[test]
    fn a_mangled_link_keeps_what_makes_sense() {
        let address = Address::parse("?frame=999&camera=7&view=up&look=NaN,0,0&range=80-200&utm=x").within(100, 3);
        assert_eq!(address.to_string(), "frame=99&camera=all&view=follow&range=80-99");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn any_query_gives_an_address_inside_the_episode(query in "((frame|range|camera|look|orbit)=[-0-9,e.%]{0,22}&){0,4}") {
            let address = Address::parse(&query).within(100, 3);
            prop_assert!(address.frame < 100 && address.range.iter().all(|range| range.start < range.end && range.end <= 100));
            prop_assert_eq!(Address::parse(&address.to_string()).range, address.range);
        }
    }
}
