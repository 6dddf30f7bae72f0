//! Correspondences between the posed mesh and what was seen of the hand, found anew in each round as in ICP.

use nalgebra::{Point3, Vector3};
use shared::episode::Gate;
use shared::hand::{BONE_JOINTS, JOINT_PARENTS, JOINTS, Joints, joint};
use vision::statistics::median;

use super::drawn::Drawn;
use super::knot::Contact;
use super::nearest::Candidates;
use crate::model::Posed;
use crate::observation::View;
use crate::settings::Terms;

/// The mesh ends in a cut through a forearm that bends on its own, so skin this near the wrist is not compared.
const WRIST_ZONE_M: f32 = 0.002;
/// The most that a point on the mesh lies from a vertex.
const VERTEX_SPACING_M: f32 = 0.005;
/// While the search is wide, the mesh is far off, and a wide gap is no outlier.
const SIGMA_PER_REACH: f64 = 0.12;

/// The skin of a posed hand.
pub struct Skin<'a> {
    posed: &'a Posed<'a>,
    terms: &'a Terms,
    /// How far from it a correspondence may lie.
    reach_m: f32,
    vertices: Vec<Point3<f32>>,
    normals: Vec<Vector3<f32>>,
}

impl<'a> Skin<'a> {
    pub fn new(posed: &'a Posed<'a>, terms: &'a Terms, reach_m: f32) -> Self {
        let vertices = posed.shaped.mesh.posed_vertices(&posed.pose);
        Self { posed, terms, reach_m, normals: posed.shaped.mesh.normals(&vertices), vertices }
    }

    pub fn drawn(&self, view: &View) -> Drawn {
        Drawn::new(
            &self.vertices,
            &self.posed.shaped.mesh.faces,
            &view.origin.cast(),
            &crate::joints::centre(&self.posed.joints).cast(),
        )
    }

    /// The vertex is to move by `gap_m` along the unit `normal`.
    fn contact(&self, vertex: usize, normal: Vector3<f32>, gap_m: f32, sigma_m: f64, weight: f64) -> Contact {
        let sigma_m = sigma_m.hypot(f64::from(self.reach_m) * SIGMA_PER_REACH);
        let normal = normal.cast::<f64>() / sigma_m;
        Contact {
            vertex,
            normal,
            offset: normal.dot(&self.posed.vertex(vertex).coords) + f64::from(gap_m) / sigma_m,
            weight,
        }
    }

    /// 0 to 1: that no thing lies in front of a vertex's bone. Where one does, what seems the hand's edge is the
    /// thing's.
    fn uncovered(&self, vertex: usize, view: &View) -> f64 {
        let ends = self.posed.shaped.mesh.influences[vertex].iter().filter(|(bone, _)| *bone > 0);
        let covered: f32 =
            ends.map(|&(bone, share)| share * view.landmarks[BONE_JOINTS[usize::from(bone)] + 1].covered).sum();
        f64::from(1.0 - covered).powi(4)
    }

    fn is_past_wrist(&self, vertex: usize) -> bool {
        let mesh = &self.posed.shaped.mesh;
        mesh.vertices[vertex].coords.dot(&mesh.joints[joint::MIDDLE_KNUCKLE].coords.normalize().cast()) > WRIST_ZONE_M
    }

    /// Each point of a view's outline draws the nearest vertex where the mesh turns out of sight the same way.
    pub fn on_outline(&self, view: &View, drawn: &Drawn) -> Vec<Contact> {
        /// What a difference of one radian between their normals counts for.
        const TURN_M: f32 = 0.008;
        let origin = view.origin.cast::<f32>();
        let contour: Vec<usize> =
            (0..self.vertices.len()).filter(|&vertex| drawn.is_on_outline(vertex, &self.normals[vertex])).collect();
        let range_m = (self.posed.joints[joint::MIDDLE_KNUCKLE] - view.origin).norm() as f32;
        let place = |bearing: Vector3<f32>, outward: Vector3<f32>| {
            let [at, turn] = [bearing * range_m, outward * TURN_M];
            [at.x, at.y, at.z, turn.x, turn.y, turn.z]
        };
        let outward = |vertex: usize| {
            let bearing = (self.vertices[vertex] - origin).normalize();
            (bearing, (self.normals[vertex] - bearing * bearing.dot(&self.normals[vertex])).normalize())
        };
        let rims: Vec<_> = contour.iter().map(|&vertex| outward(vertex)).collect();
        let candidates = Candidates::new(rims.iter().map(|&(bearing, outward)| place(bearing, outward)));
        let contacts = view.outline.iter().filter_map(|edge| {
            let rim = candidates.nearest(place(edge.bearing, edge.outward), self.reach_m + VERTEX_SPACING_M)?;
            let vertex = contour[rim];
            // Their mean, so that curvature between the two cancels.
            let normal = (edge.outward + rims[rim].1).cross(&edge.bearing).cross(&-edge.bearing).try_normalize(1e-3)?;
            let sigma_m = self.terms.outline_m.hypot(f64::from(edge.sigma_rad * range_m));
            let gap_m = normal.dot(&(origin - self.vertices[vertex]));
            self.is_past_wrist(vertex).then(|| {
                self.contact(vertex, normal, gap_m, sigma_m, self.terms.outline_weight * self.uncovered(vertex, view))
            })
        });
        contacts.collect()
    }

    /// Each point of the stereo surface draws the nearest vertex that shows in its view. A surface that is sparse, or
    /// that has not the hand's form, is left out and has no effect.
    pub fn on_surface(&self, surface: &[Point3<f32>], view: &View, drawn: &Drawn) -> Result<Vec<Contact>, Gate> {
        /// The mesh's range is less sure than its place in the picture.
        const RANGE_WEIGHT: f32 = 0.3;
        let sight = (self.posed.joints[joint::MIDDLE_KNUCKLE] - view.origin).normalize().cast::<f32>();
        let place = |point: &Point3<f32>| {
            let from_hand = point - self.vertices[0];
            (from_hand - sight * sight.dot(&from_hand) * (1.0 - RANGE_WEIGHT)).into()
        };
        let facing: Vec<usize> = (0..self.vertices.len())
            .filter(|&vertex| self.normals[vertex].dot(&sight) < -0.2 && drawn.shows(vertex))
            .collect();
        let candidates = Candidates::<3>::new(facing.iter().map(|&vertex| place(&self.vertices[vertex])));
        let touches = surface.iter().filter_map(|point| {
            let vertex = facing[candidates.nearest(place(point), self.reach_m / 2.0 + VERTEX_SPACING_M)?];
            self.is_past_wrist(vertex).then(|| (vertex, self.normals[vertex].dot(&(point - self.vertices[vertex]))))
        });
        let touches: Vec<(usize, f32)> = touches.collect();
        let gaps_m = || touches.iter().map(|&(_, gap_m)| f64::from(gap_m));
        let middle_m =
            median(gaps_m()).filter(|_| touches.len() >= self.terms.min_surface_points).ok_or(Gate::DepthValidity)?;
        if median(gaps_m().map(|gap_m| (gap_m - middle_m).abs())).unwrap_or(0.0) > self.terms.max_surface_spread_m {
            return Err(Gate::DepthDispersion);
        }
        let contact = |&(vertex, gap_m): &(usize, f32)| {
            self.contact(
                vertex,
                self.normals[vertex],
                gap_m + self.terms.surface_bias_m,
                self.terms.surface_m,
                self.terms.surface_weight * self.uncovered(vertex, view),
            )
        };
        Ok(touches.iter().map(contact).collect())
    }

    /// Vertices inside the other hand's bones are pushed half way out; the other hand does the rest.
    pub fn out_of(&self, other: &Joints) -> Vec<Contact> {
        /// Radii that lie well inside the flesh, which gives way.
        const PALM_M: f32 = 0.009;
        const FINGER_M: f32 = 0.005;
        const EVERY: usize = 5;
        let other = other.map(|joint| joint.cast::<f32>());
        let middle = other[joint::MIDDLE_KNUCKLE];
        let near =
            (0..self.vertices.len()).step_by(EVERY).filter(|&vertex| (self.vertices[vertex] - middle).norm() < 0.13);
        let contacts = near.filter(|&vertex| self.is_past_wrist(vertex)).filter_map(|vertex| {
            let depths = (1..JOINTS).map(|joint| {
                let from = other[JOINT_PARENTS[joint]];
                let bone = other[joint] - from;
                let offset = self.vertices[vertex] - from;
                let across = offset - bone * (offset.dot(&bone) / bone.norm_squared()).clamp(0.0, 1.0);
                let radius_m = if JOINT_PARENTS[joint] == joint::WRIST { PALM_M } else { FINGER_M };
                radius_m - across.norm()
            });
            let depth_m = depths.fold(0.0, f32::max);
            (depth_m > 0.0).then(|| {
                self.contact(
                    vertex,
                    -self.normals[vertex],
                    depth_m / 2.0,
                    self.terms.surface_m,
                    self.terms.collision_weight,
                )
            })
        });
        contacts.collect()
    }
}
