//! A deferred renderer for any lens, with a shadow map and ambient occlusion.

use nalgebra::{Isometry3, Point3, Vector3};
use shared::pose::Rotation;
use shared::rig::Camera;
use vision::raster;

use crate::attire::Site;
use crate::dice::Dice;
use crate::material::Finish;
use crate::surface::{Paint, Surface};
use crate::textures::{Colour, Textures};

/// A direction toward a distant light, and its strength.
#[derive(Clone, Copy)]
pub struct Light {
    pub direction: Vector3<f32>,
    pub colour: Colour,
}

#[derive(Clone, Copy)]
pub struct Lighting {
    /// Only this one casts shadows.
    pub key: Light,
    pub fill: Light,
    pub ambient: Colour,
    /// Each 0 to 1.
    pub shadow: f32,
    pub occlusion: f32,
    /// How far light reaches past the terminator, as under a large lamp.
    pub wrap: f32,
}

impl Lighting {
    /// For a camera that looks along +z.
    pub fn any(dice: &mut Dice) -> Self {
        let white = dice.vector(0.06).map(f64::exp);
        let colour =
            |strength: f64, dice: &mut Dice| (dice.vector(0.07).map(f64::exp).component_mul(&white) * strength).cast();
        let light = |frontal: f64, strength: f64, dice: &mut Dice| Light {
            direction: (dice.vector(1.0) - Vector3::z() * frontal).normalize().cast(),
            colour: colour(dice.between(0.05, strength), dice),
        };
        Self {
            key: light(0.9, 1.2, dice),
            fill: light(0.3, 0.5, dice),
            ambient: colour(dice.spanning(0.07, 0.7), dice),
            shadow: dice.between(0.0, 1.6).min(1.0) as f32,
            occlusion: dice.between(0.0, 1.0) as f32,
            wrap: dice.between(0.0, 0.5) as f32,
        }
    }
}

/// What a pixel shows.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub range_m: f32,
    pub surface: u16,
    face: u16,
    shares: Vector3<f32>,
}

/// Pixels in rows of the camera's longer side.
pub struct Canvas<'a> {
    camera: &'a Camera,
    side: usize,
    surfaces: Vec<&'a Surface>,
    fragments: Vec<Fragment>,
}

impl<'a> Canvas<'a> {
    pub fn new(camera: &'a Camera) -> Self {
        let side = camera.size_px[0].max(camera.size_px[1]) as usize;
        let nothing = Fragment { range_m: f32::INFINITY, surface: u16::MAX, face: 0, shares: Vector3::zeros() };
        Self { camera, side, surfaces: Vec::new(), fragments: vec![nothing; side * side] }
    }

    /// Surfaces are numbered in the order that they are drawn.
    pub fn draw(&mut self, surface: &'a Surface) {
        const NEAREST_M: f64 = 0.04;
        let centre = self.camera.centre();
        let project = |vertex: &Point3<f32>| {
            let pixel =
                self.camera.project(&vertex.cast()).filter(|pixel| pixel.coords.amax() < 20.0 * self.side as f64)?;
            let range_m = (vertex.cast() - centre).norm();
            (range_m > NEAREST_M).then(|| pixel.coords.push(range_m).cast::<f32>())
        };
        let projected: Vec<_> = surface.vertices.iter().map(project).collect();
        let index = self.surfaces.len() as u16;
        for (face, corners) in (0..).zip(&surface.faces) {
            let [Some(a), Some(b), Some(c)] = corners.map(|vertex| projected[usize::from(vertex)]) else { continue };
            if !raster::faces_us(&[a, b, c]) {
                continue;
            }
            let inverse_ranges = Vector3::new(1.0 / a.z, 1.0 / b.z, 1.0 / c.z);
            raster::cover(&[a, b, c], self.side, |pixel, shares| {
                let shares = shares.component_mul(&inverse_ranges);
                let range_m = 1.0 / shares.sum();
                if range_m < self.fragments[pixel].range_m {
                    self.fragments[pixel] = Fragment { range_m, surface: index, face, shares: shares * range_m };
                }
            });
        }
        self.surfaces.push(surface);
    }

    pub fn fragments(&self) -> &[Fragment] {
        &self.fragments
    }

    #[inline]
    pub fn site(&self, fragment: &Fragment) -> Option<Site> {
        let surface = self.surfaces.get(usize::from(fragment.surface))?;
        let [a, b, c] = surface.faces[usize::from(fragment.face)].map(|vertex| &surface.sites[usize::from(vertex)]);
        let shares = fragment.shares;
        Some(Site {
            point: (a.point.coords * shares.x + b.point.coords * shares.y + c.point.coords * shares.z).into(),
            palmar: a.palmar * shares.x + b.palmar * shares.y + c.palmar * shares.z,
            joints_along: a.joints_along * shares.x + b.joints_along * shares.y + c.joints_along * shares.z,
        })
    }

    /// Linear light at each pixel. Shadows fall within `radius_m` of `focus`.
    pub fn shade(&self, lighting: &Lighting, focus: Point3<f32>, radius_m: f32, textures: &Textures) -> Vec<Colour> {
        let shadows = ShadowMap::new(&self.surfaces, lighting.key.direction, focus, radius_m);
        let normals: Vec<_> = self.surfaces.iter().map(|surface| surface.normals()).collect();
        let eye = self.camera.centre().cast::<f32>();
        let px_per_rad = self.camera.lens.px_per_rad() as f32;
        let shade = |(pixel, fragment): (usize, &Fragment)| {
            let Some(site) = self.site(fragment) else { return lighting.ambient * 0.3 };
            let surface = self.surfaces[usize::from(fragment.surface)];
            let corners = surface.faces[usize::from(fragment.face)].map(usize::from);
            let blend = |at: &dyn Fn(usize) -> Vector3<f32>| {
                at(corners[0]) * fragment.shares.x
                    + at(corners[1]) * fragment.shares.y
                    + at(corners[2]) * fragment.shares.z
            };
            let point = Point3::from(blend(&|vertex| surface.vertices[vertex].coords));
            let normal = blend(&|vertex| normals[usize::from(fragment.surface)][vertex]);
            let finish = match &surface.paint {
                Paint::Thing(material) => material.finish(&site.point, textures),
                Paint::Limb(attire) => attire.finish(&site, textures),
            };
            let lit = 1.0 - lighting.shadow * shadows.shade(&(point + normal * 0.004));
            // Where it matters most, since it costs as much as the rest.
            let is_limb = matches!(surface.paint, Paint::Limb(_));
            let open = if is_limb { 1.0 - lighting.occlusion * self.occlusion(pixel, px_per_rad) } else { 1.0 };
            reflected(&finish, &normal, &((eye - point) / fragment.range_m), lighting, lit, open)
        };
        self.fragments.iter().enumerate().map(shade).collect()
    }

    /// 0 to 1: how far a pixel lies in a crevice. A slope is none, so opposite neighbours are taken together.
    #[inline]
    fn occlusion(&self, pixel: usize, px_per_rad: f32) -> f32 {
        let range_m = self.fragments[pixel].range_m;
        let [x, y] = [pixel % self.side, pixel / self.side].map(|along| along as f32);
        let rise = |across: f32, down: f32| {
            let [x, y] = [x + across, y + down].map(|along| ((along + 0.5) as usize).min(self.side - 1));
            range_m - self.fragments[y * self.side + x].range_m
        };
        let crevice = |[across_m, down_m]: [f32; 2]| {
            let [across, down] = [across_m, down_m].map(|along_m| along_m * px_per_rad / range_m);
            let depth_m = rise(across, down).max(-0.01) + rise(-across, -down).max(-0.01);
            (depth_m / 0.012).clamp(0.0, 1.0) * (1.3 - depth_m / 0.08).clamp(0.0, 1.0)
        };
        [[0.003, 0.002], [-0.003, 0.005], [0.009, -0.002], [0.004, 0.013]].map(crevice).iter().sum::<f32>() / 4.5
    }
}

#[inline]
fn reflected(
    finish: &Finish,
    normal: &Vector3<f32>,
    to_eye: &Vector3<f32>,
    lighting: &Lighting,
    lit: f32,
    open: f32,
) -> Colour {
    let normal = (normal + finish.bump).normalize();
    let diffuse = |light: &Light| ((normal.dot(&light.direction) + lighting.wrap) / (1.0 + lighting.wrap)).max(0.0);
    let key = diffuse(&lighting.key) * lit;
    let sky = 0.8 + 0.2 * normal.dot(&lighting.key.direction);
    let falling =
        lighting.key.colour * key + (lighting.fill.colour * diffuse(&lighting.fill) + lighting.ambient * sky) * open;
    // Schlick's stand-in for a power.
    let aligned = normal.dot(&(to_eye + lighting.key.direction).normalize()).max(0.0);
    let highlight = aligned / (finish.shininess * (1.0 - aligned) + aligned);
    let sheen = (1.0 - normal.dot(to_eye).abs()).powi(3) * open;
    finish.albedo.component_mul(&falling)
        + (lighting.key.colour * highlight * highlight * key.sqrt() * 2.0 + lighting.ambient * (0.1 + sheen))
            * finish.gloss
}

struct ShadowMap {
    light_from_scene: Isometry3<f32>,
    cells_per_m: f32,
    /// The furthest toward the light in each cell.
    heights_m: Vec<f32>,
}

impl ShadowMap {
    const SIDE: usize = 96;

    fn new(surfaces: &[&Surface], to_light: Vector3<f32>, focus: Point3<f32>, radius_m: f32) -> Self {
        let turn = Rotation::rotation_between(&to_light.cast(), &Vector3::z()).unwrap_or_default().cast::<f32>();
        let mut map = Self {
            light_from_scene: turn * Isometry3::from(-focus.coords),
            cells_per_m: Self::SIDE as f32 / 2.0 / radius_m,
            heights_m: vec![f32::NEG_INFINITY; Self::SIDE.pow(2)],
        };
        for surface in surfaces {
            let cells: Vec<_> = surface.vertices.iter().map(|vertex| map.cell(vertex)).collect();
            let faces = surface.faces.iter().map(|face| face.map(|vertex| cells[usize::from(vertex)]));
            for corners in faces.filter(|corners| !raster::faces_us(corners)) {
                let heights_m = Vector3::from(corners.map(|corner| corner.z));
                raster::cover(&corners, Self::SIDE, |cell, shares| {
                    map.heights_m[cell] = map.heights_m[cell].max(shares.dot(&heights_m));
                });
            }
        }
        map
    }

    #[inline]
    fn cell(&self, point: &Point3<f32>) -> Vector3<f32> {
        let point = self.light_from_scene * point;
        (point.coords.xy() * self.cells_per_m).add_scalar(Self::SIDE as f32 / 2.0).push(point.z)
    }

    /// 0 in the light, and 1 in full shadow.
    #[inline]
    fn shade(&self, point: &Point3<f32>) -> f32 {
        let cell = self.cell(point);
        if cell.xy().min() < 0.0 || cell.xy().max() >= (Self::SIDE - 1) as f32 {
            return 0.0;
        }
        let [x, y] = [cell.x as usize, cell.y as usize];
        let under = |x: usize, y: usize| {
            ((self.heights_m[y * Self::SIDE + x] - cell.z) * self.cells_per_m - 0.8).clamp(0.0, 1.0)
        };
        let row = |y: usize| under(x, y) + (under(x + 1, y) - under(x, y)) * (cell.x - x as f32);
        row(y) + (row(y + 1) - row(y)) * (cell.y - y as f32)
    }
}
