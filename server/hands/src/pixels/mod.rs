//! What the pixels say of a posed mesh: its range, where its outline, its inner edges and its surface should be,
//! and which of its landmarks are hidden.
//!
//! The landmark network's error is systematic, so more landmarks cannot remove it; this can.

mod drawn;
mod edges;
mod skin;
mod surface;

use std::sync::OnceLock;

use nalgebra::{Point3, Vector3};
use shared::episode::Gate;
use shared::finding::Finding;
use shared::hand::JOINTS;
use shared::rig::{Camera, Rig};
use vision::image::Image;

use self::drawn::Drawn;
use self::skin::Skin;
use crate::fit::{Contact, Knot};
use crate::model::Posed;
use crate::settings::Settings;
use crate::sighting;
use crate::spool::{Spool, Spooled};

/// The mesh ends in a cut through a forearm that bends on its own, so skin this near the wrist is not compared.
const WRIST_ZONE_M: f32 = 0.004;

/// The most that a point on the mesh lies from a vertex.
const VERTEX_SPACING_M: f32 = 0.008;
/// While the search is wide, the mesh is far off, and a wide gap is no outlier.
const SIGMA_PER_REACH: f64 = 0.12;

pub struct Pixels<'a> {
    pub rig: &'a Rig,
    pub spool: &'a Spool,
    pub matcher: &'a depth::Matcher,
    pub settings: &'a Settings,
}

/// A knot's stereo surface in the head's frame, matched once.
#[derive(Default)]
pub struct Surface(OnceLock<Result<Vec<Point3<f32>>, Finding>>);

/// What is learned from a knot's pictures once, and kept from round to round.
#[derive(Default)]
pub struct Study {
    /// An even sample of the stereo surface, in the world, without what does not look like skin.
    skin_points: Vec<Point3<f32>>,
    /// For each window.
    skins: Vec<Option<Skin>>,
    /// How much further away stereo puts the hand than its landmarks did.
    pub range_shift_m: Option<f64>,
}

#[derive(Default)]
pub struct Alignment {
    pub contacts: Vec<Contact>,
    /// For each camera with a window, the landmarks that something covers.
    pub hidden: Vec<(usize, [bool; JOINTS])>,
    pub failed: Option<Gate>,
}

struct Seen {
    image: Image,
    drawn: Drawn,
}

impl Pixels<'_> {
    fn see(&self, knot: &Knot, spooled: &Spooled, posed: &Posed, vertices: &[Point3<f32>]) -> Result<Seen, Finding> {
        let drawn = Drawn::new(
            vertices,
            &posed.shaped.mesh.faces,
            &spooled.window,
            knot.world_from_head * spooled.window.head_from_window(self.rig),
        );
        Ok(Seen { image: self.spool.fetch(spooled)?, drawn })
    }

    /// Stereo on a hand whose place in the picture is known roughly, and its range hardly at all.
    pub fn study(&self, knot: &Knot, posed: &Posed, surface: &Surface) -> Result<Study, Finding> {
        let windows = &knot.sample.windows;
        if windows.len() < 2 || self.settings.terms.depth_weight == 0.0 {
            return Ok(Study::default());
        }
        let matched = surface.0.get_or_init(|| {
            let views =
                windows.iter().map(|spooled| Ok((spooled.window.as_camera(self.rig), self.spool.fetch(spooled)?)));
            let views: Vec<(Camera, Image)> = views.collect::<Result<_, Finding>>()?;
            surface::matched(&views, &knot.admitted.landmarks, self.matcher)
        });
        let seen = self.see(knot, &windows[0], posed, &posed.shaped.mesh.posed_vertices(&posed.pose))?;
        let skin = Skin::learn(&seen.image, &seen.drawn, self.settings.schedule.grip_reaches_m[0]);
        let world_from_head = knot.world_from_head.cast::<f32>();
        let in_world = matched.as_ref().map_err(Finding::clone)?.iter().map(|point| world_from_head * point);
        let skin_points = surface::on_skin(in_world, &seen.image, &seen.drawn, skin.as_ref());
        Ok(Study {
            range_shift_m: surface::range_shift_m(&skin_points, &seen.drawn, &self.settings.gating),
            skin_points,
            skins: Vec::new(),
        })
    }

    /// The planes that the mesh should touch, looked for within `reach_m` of where it is.
    pub fn align(&self, knot: &Knot, posed: &Posed, study: &mut Study, reach_m: f32) -> Result<Alignment, Finding> {
        let (mesh, terms) = (&posed.shaped.mesh, &self.settings.terms);
        let vertices = mesh.posed_vertices(&posed.pose);
        let normals = mesh.normals(&vertices);
        let along_hand = sighting::palm_axis(&mesh.joints).normalize().cast();
        let usable: Vec<bool> =
            mesh.vertices.iter().map(|vertex| vertex.coords.dot(&along_hand) > WRIST_ZONE_M).collect();
        let seen: Vec<Seen> = knot
            .sample
            .windows
            .iter()
            .map(|spooled| self.see(knot, spooled, posed, &vertices))
            .collect::<Result<_, _>>()?;
        if study.skins.is_empty() {
            study.skins = seen.iter().map(|seen| Skin::learn(&seen.image, &seen.drawn, reach_m)).collect();
        }

        let contact = |vertex: usize, normal: Vector3<f32>, gap_m: f32, sigma_m: f64, weight: f64| {
            let sigma_m = sigma_m.hypot(f64::from(reach_m) * SIGMA_PER_REACH);
            let normal = normal.cast::<f64>() / sigma_m;
            Contact {
                vertex,
                normal,
                offset: normal.dot(&posed.vertex(vertex).coords) + f64::from(gap_m) / sigma_m,
                // From an unsure start, a search finds the wrong finger's edge.
                weight: weight * knot.admitted.sightings[0].sureness(),
            }
        };
        let mut alignment = Alignment::default();
        for ((Seen { image, drawn, .. }, skin), spooled) in seen.iter().zip(&study.skins).zip(&knot.sample.windows) {
            let Some(skin) = skin else { continue };
            let (search, world_from_window) =
                (edges::Search { image, drawn, skin, reach_m }, drawn.world_from_window.rotation.cast::<f32>());
            alignment.contacts.extend(search.edges(&normals, &usable).iter().map(|edge| {
                let weight = if edge.outer { terms.silhouette_weight } else { terms.texture_weight };
                contact(
                    edge.vertex,
                    world_from_window * edge.outward,
                    edge.gap_m,
                    terms.edge_m.hypot(f64::from(edge.sigma_m)),
                    weight,
                )
            }));
            alignment.hidden.push((spooled.window.camera, posed.joints.map(|joint| search.hides(&joint.cast()))));
        }
        if seen.len() > 1 && terms.depth_weight > 0.0 {
            let visible: Vec<usize> = (0..vertices.len()).filter(|&vertex| seen[0].drawn.shows(vertex)).collect();
            let mut touches =
                surface::touches(&study.skin_points, &vertices, &normals, &visible, VERTEX_SPACING_M + reach_m);
            touches.retain(|touch| usable[touch.vertex]);
            alignment.failed = surface::gate(&touches, &self.settings.gating).err();
            let passed = touches.iter().filter(|_| alignment.failed.is_none());
            alignment.contacts.extend(passed.map(|touch| {
                contact(touch.vertex, normals[touch.vertex], touch.gap_m, terms.depth_m, terms.depth_weight)
            }));
        }
        alignment.contacts.retain(|contact| contact.weight > 0.0);
        Ok(alignment)
    }
}
