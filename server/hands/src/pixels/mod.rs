//! What the pixels say of a posed mesh: where its outline and its surface should be.
//!
//! The landmark network's error is systematic, so more landmarks cannot remove it; this can.

mod drawn;
mod outline;
pub mod raster;
mod skin;
mod surface;

use std::sync::OnceLock;

use nalgebra::{Point3, Vector3};
use shared::episode::Gate;
use shared::finding::Finding;
use shared::rig::{Camera, Rig};
use vision::image::Image;

use self::drawn::Drawn;
use self::skin::Skin;
use crate::fit::{Contact, Knot};
use crate::model::Posed;
use crate::settings::Settings;
use crate::sighting;
use crate::spool::Spool;

/// The mesh ends in a cut through a forearm that bends on its own, so skin this near the wrist is not compared.
const WRIST_ZONE_M: f32 = 0.004;
const DEPTH_POINTS: usize = 400;

pub struct Pixels<'a> {
    pub rig: &'a Rig,
    pub spool: &'a Spool,
    pub matcher: &'a depth::Matcher,
    pub settings: &'a Settings,
}

/// A knot's stereo surface in the head's frame, matched once.
#[derive(Default)]
pub struct Surface(OnceLock<Result<Vec<Point3<f32>>, Finding>>);

#[derive(Default)]
pub struct Alignment {
    pub contacts: Vec<Contact>,
    pub failed: Option<Gate>,
}

struct Seen {
    camera: Camera,
    image: Image,
    drawn: Drawn,
    skin: Option<Skin>,
}

impl Pixels<'_> {
    /// The planes that the mesh should touch, looked for within `reach_m` of where it is.
    pub fn align(&self, knot: &Knot, posed: &Posed, surface: &Surface, reach_m: f32) -> Result<Alignment, Finding> {
        let (mesh, terms) = (&posed.shaped.mesh, &self.settings.terms);
        let vertices = mesh.posed_vertices(&posed.pose);
        let normals = mesh.normals(&vertices);
        let along_hand = sighting::palm_axis(&mesh.joints).normalize().cast();
        let usable: Vec<bool> =
            mesh.vertices.iter().map(|vertex| vertex.coords.dot(&along_hand) > WRIST_ZONE_M).collect();
        let seen = knot.sample.windows.iter().map(|spooled| {
            let (camera, image) = (spooled.window.as_camera(self.rig), self.spool.fetch(spooled)?);
            let drawn =
                Drawn::new(&vertices, &mesh.faces, &spooled.window, knot.world_from_head * camera.head_from_camera);
            let skin = Skin::learn(&image, &drawn, reach_m / 2.0 * drawn.focal_px / drawn.points[0].z);
            Ok(Seen { camera, image, drawn, skin })
        });
        let seen: Vec<Seen> = seen.collect::<Result<_, Finding>>()?;

        // While the search is wide, the mesh is far off, and a wide gap is no outlier.
        let contact = |vertex: usize, normal: Vector3<f32>, gap_m: f32, sigma_m: f64, weight: f64| {
            let sigma_m = sigma_m.hypot(f64::from(reach_m) * 0.15);
            let normal = normal.cast::<f64>() / sigma_m;
            Contact {
                vertex,
                normal,
                offset: normal.dot(&posed.vertex(vertex).coords) + f64::from(gap_m) / sigma_m,
                weight,
            }
        };
        let mut alignment = Alignment::default();
        for Seen { image, drawn, skin, .. } in seen.iter().filter(|_| terms.silhouette_weight > 0.0) {
            let Some(skin) = skin else { continue };
            let world_from_window = drawn.world_from_window.rotation.cast::<f32>();
            alignment.contacts.extend(
                outline::Search { image, drawn, skin, reach_m }.edges(&normals, &usable).iter().map(|edge| {
                    let sigma_m = terms.silhouette_m.hypot(f64::from(edge.sigma_m));
                    contact(edge.vertex, world_from_window * edge.outward, edge.gap_m, sigma_m, terms.silhouette_weight)
                }),
            );
        }
        if let [reference, _, ..] = &seen[..]
            && terms.depth_weight > 0.0
        {
            let points = self.skin_points(knot, &seen, surface)?;
            let visible: Vec<usize> = (0..vertices.len()).filter(|&vertex| reference.drawn.shows(vertex)).collect();
            let mut touches = surface::touches(&points, &vertices, &normals, &visible, 0.008 + reach_m * 1.0);
            touches.retain(|touch| usable[touch.vertex]);
            alignment.failed = surface::gate(&touches, &self.settings.gating).err();
            let passed = touches.iter().filter(|_| alignment.failed.is_none());
            alignment.contacts.extend(passed.map(|touch| {
                contact(touch.vertex, normals[touch.vertex], touch.gap_m, terms.depth_m, terms.depth_weight)
            }));
        }
        Ok(alignment)
    }

    /// An even sample of the stereo surface, in the world, without what does not look like skin.
    fn skin_points(&self, knot: &Knot, seen: &[Seen], surface: &Surface) -> Result<Vec<Point3<f32>>, Finding> {
        let matched = surface.0.get_or_init(|| {
            let views: Vec<(&Camera, &Image)> = seen.iter().map(|seen| (&seen.camera, &seen.image)).collect();
            let middle = sighting::centre(&knot.admitted.landmarks);
            let radius_m =
                knot.admitted.landmarks.iter().map(|point| (point - middle).norm()).fold(0.0, f64::max) + 0.02;
            Ok(crate::surface_around(&views, middle, radius_m, self.matcher)?
                .iter()
                .map(|point| point.cast())
                .collect())
        });
        let Seen { camera, image, skin, .. } = &seen[0];
        let is_skin = |point: &&Point3<f32>| {
            let pixel = camera.sees(&point.cast()).map(|pixel| pixel.coords.cast());
            pixel.is_some_and(|pixel| skin.as_ref().is_none_or(|skin| skin.log_odds(&skin::colour(image, pixel)) > 0.0))
        };
        let on_skin: Vec<&Point3<f32>> = matched.as_ref().map_err(Finding::clone)?.iter().filter(is_skin).collect();
        let (world_from_head, count) = (knot.world_from_head.cast::<f32>(), on_skin.len().min(DEPTH_POINTS));
        Ok((0..count).map(|index| world_from_head * on_skin[index * on_skin.len() / count]).collect())
    }
}
