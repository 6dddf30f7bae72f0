//! Finding a landmark in a picture: its first patch is laid through both lenses and its own small plane.

use nalgebra::{Matrix2, Vector2};
use shared::lens::Pixel;
use shared::pose::Pose;
use shared::rig::{Camera, Rig};
use vision::image::{Image, RigFrame};

use crate::map::{Observation, PatchTemplate, Place, Shape, Viewpoint};
use crate::patch::{Aligned, Aligner, Footprint, NODES, SIDE};
use crate::settings::{PATCHES, SEARCH};

/// One camera's picture, and where it is thought to have been taken from.
pub struct View<'a> {
    pub index: usize,
    pub camera: &'a Camera,
    pub image: &'a Image,
    pub viewpoint: Viewpoint,
}

/// How far from its prediction a patch is looked for: the number of coarser patches to come down through.
pub type Reach = usize;

impl<'a> View<'a> {
    /// In the rig's order.
    pub fn all(rig: &'a Rig, frame: &'a RigFrame, world_from_head: &Pose) -> Vec<Option<Self>> {
        let views = rig.cameras.iter().enumerate().map(|(index, camera)| {
            let viewpoint = Viewpoint::new(world_from_head, &camera.head_from_camera);
            Some(Self { index, camera, image: frame.images.get(index)?.as_ref()?, viewpoint })
        });
        views.collect()
    }

    /// Where `place` lies, if a patch around it would be in the picture.
    pub fn pixel(&self, place: &Place) -> Option<Pixel> {
        self.camera
            .lens
            .project(&self.viewpoint.ray(place))
            .filter(|pixel| self.camera.contains(pixel, SIDE as f64 / 2.0))
    }

    /// How far the landmark moves in the picture for a unit of inverse depth.
    fn parallax_px(&self, place: &Place) -> Option<Vector2<f64>> {
        let jacobian = self.camera.lens.project_with_jacobian(&self.viewpoint.ray(place))?.1;
        Some(jacobian * (self.viewpoint.camera_from_world * (place.origin - self.viewpoint.centre)))
    }

    /// Where the finest patch should lie; `None` if the view has changed too much to match it.
    pub fn footprint(&self, shape: &Shape, template: &PatchTemplate) -> Option<Footprint> {
        let mut pixels = [Pixel::origin(); 6];
        for ((pixel, offset), node) in pixels.iter_mut().zip(&template.spread).zip(NODES) {
            let growth = shape.tilt.dot(&Vector2::from(node)) - offset.norm_squared() / 2.0;
            let inverse_depth = shape.place.inverse_depth * f64::from(1.0 + growth);
            let place = Place { direction: shape.place.direction + offset.cast(), inverse_depth, ..shape.place };
            *pixel = self.camera.lens.project(&self.viewpoint.ray(&place))?;
        }
        Some(Footprint::through(&pixels)).filter(|footprint| footprint.distortion() < SEARCH.max_distortion)
    }

    pub fn observation(&self, landmark: u32, at: &Aligned) -> Option<Observation> {
        Observation::new(landmark, self.index, &self.camera.lens, &at.footprint.pixel(), &at.covariance)
    }

    /// Finds a landmark whose place is known.
    pub fn find(&self, shape: &Shape, template: &PatchTemplate, reach: Reach) -> Option<Aligned> {
        let doubt_px = self.parallax_px(&shape.place)?.norm() * shape.inverse_depth_sigma;
        Some(self.descend(template, self.footprint(shape, template)?, reach.max(reach_for(doubt_px)))?.aligned)
    }

    /// Aligns ever finer patches, starting at `footprint`, which is that of the finest.
    fn descend(&self, template: &PatchTemplate, mut footprint: Footprint, reach: Reach) -> Option<Match> {
        let finest =
            (0..template.patches.len().min(2)).find(|&scale| enlarged(&footprint, scale).scale() > SEARCH.min_scale)?;
        let attempt = |footprint: &Footprint, scale: usize| {
            let aligner = Aligner::new(template.patches.get(scale)?)?;
            let within_px = if scale <= finest + 1 { PATCHES.settled_px } else { PATCHES.roughly_settled_px };
            let aligned = aligner.align(self.image, &enlarged(footprint, scale), within_px)?;
            Some(Match { aligned, aligner, scale })
        };
        let mut coarser = None;
        for scale in (finest + 1..=finest + reach).rev() {
            coarser = attempt(&footprint, scale);
            footprint.centre = coarser.as_ref().map_or(footprint.centre, |found| found.aligned.footprint.centre);
        }
        let fine = attempt(&footprint, finest);
        if fine.as_ref().is_some_and(|fine| fine.aligned.correlation > PATCHES.clear_correlation) {
            return fine;
        }
        // Blur and noise spoil the finest patch first, and the next one may then give the better position.
        let wider = if reach == 0 { attempt(&footprint, finest + 1) } else { coarser };
        let good = fine.into_iter().chain(wider).filter(|found| found.aligned.correlation > PATCHES.min_correlation);
        good.min_by(|a, b| a.aligned.covariance.determinant().total_cmp(&b.aligned.covariance.determinant()))
    }

    /// Finds a landmark whose range may be unknown, and learns its range and tilt from what is found.
    pub fn survey(&self, shape: &mut Shape, template: &PatchTemplate, reach: Reach) -> Option<Aligned> {
        let doubt_px = self.parallax_px(&shape.place)?.norm() * shape.inverse_depth_sigma;
        let mut found = if doubt_px > SEARCH.scanned_beyond_px {
            self.scan(shape, template)?
        } else {
            self.descend(template, self.footprint(shape, template)?, reach.max(reach_for(doubt_px)))?
        };
        if doubt_px > SEARCH.sure_within_px {
            self.learn_range(shape, &found.aligned)?;
        }
        found.aligned = self.learn_tilt(shape, &found).unwrap_or(found.aligned);
        Some(found.aligned)
    }

    /// Searches along the epipolar curve, and gives the match if it has no rival. Moves the shape's range to it.
    fn scan(&self, shape: &mut Shape, template: &PatchTemplate) -> Option<Match> {
        let mut found: Vec<(Match, Shape)> = (self.peaks(shape, template)?.into_iter())
            .filter_map(|tried| Some((self.descend(template, self.footprint(&tried, template)?, 1)?, tried)))
            .collect();
        found.sort_by(|a, b| b.0.aligned.correlation.total_cmp(&a.0.aligned.correlation));
        let mut found = found.into_iter();
        let (best, tried) = found.next()?;
        let rival = found.any(|(other, _)| {
            (other.aligned.footprint.centre - best.aligned.footprint.centre).norm() > best.aligned.footprint.scale()
                && 1.0 - other.aligned.correlation < SEARCH.rival_misfit * (1.0 - best.aligned.correlation)
        });
        (!rival).then(|| {
            *shape = tried;
            best
        })
    }

    /// The shape at the few ranges at which its second patch correlates best.
    fn peaks(&self, shape: &Shape, template: &PatchTemplate) -> Option<Vec<Shape>> {
        let aligner = Aligner::new(template.patches.get(1)?)?;
        let span = SEARCH.scanned_sigmas * shape.inverse_depth_sigma;
        let mut tried = *shape;
        let nearest = (shape.place.inverse_depth + span).min(1.0 / SEARCH.nearest_m);
        tried.place.inverse_depth = (shape.place.inverse_depth - span).max(0.0);
        let mut scores = vec![(0.0, tried)];
        while tried.place.inverse_depth <= nearest && scores.len() < SEARCH.longest_scan {
            let Some(parallax) = self.parallax_px(&tried.place) else { break };
            let mut footprint = self.footprint(&tried, template).map(|footprint| enlarged(&footprint, 1));
            let step = f64::from(SEARCH.scan_step_px * footprint.map_or(2.0, |at| at.scale())) / parallax.norm();
            for _ in 0..SEARCH.steps_a_footprint {
                scores.push((footprint.and_then(|at| aligner.correlation(self.image, &at)).unwrap_or(0.0), tried));
                footprint.iter_mut().for_each(|at| at.centre += (parallax * step).cast());
                tried.place.inverse_depth += step;
            }
        }
        scores.push((0.0, tried));
        let is_peak = |three: &&[(f32, Shape)]| three[1].0 > three[0].0.max(three[2].0).max(SEARCH.min_peak);
        let mut peaks: Vec<(f32, Shape)> = scores.windows(3).filter(is_peak).map(|three| three[1]).collect();
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        Some(peaks.into_iter().take(SEARCH.peaks).map(|(_, shape)| shape).collect())
    }

    /// One Kalman update of the inverse depth.
    fn learn_range(&self, shape: &mut Shape, at: &Aligned) -> Option<()> {
        let parallax = self.parallax_px(&shape.place)?;
        let weighted = (at.covariance.cast::<f64>() * 2.0).try_inverse()? * parallax;
        let information = shape.inverse_depth_sigma.powi(-2) + weighted.dot(&parallax);
        shape.place.inverse_depth += weighted.dot(&(at.footprint.pixel() - self.pixel(&shape.place)?)) / information;
        shape.inverse_depth_sigma = information.sqrt().recip();
        Some(())
    }

    /// One Kalman update of the tilt, and the match under the new tilt.
    fn learn_tilt(&self, shape: &mut Shape, found: &Match) -> Option<Aligned> {
        let along = (self.parallax_px(&shape.place)? * shape.place.inverse_depth).cast() * (1 << found.scale) as f32;
        let (information, rhs): (Matrix2<f32>, _) = found.aligner.shear(self.image, &found.aligned, &along)?;
        let known = shape.tilt_information + information;
        let step = known.try_inverse()? * rhs;
        let mut footprint = found.aligned.footprint;
        footprint.linear += along * step.transpose();
        let aligned = found.aligner.align(self.image, &footprint, PATCHES.settled_px)?;
        shape.tilt += step;
        shape.tilt_information = known;
        Some(aligned)
    }
}

struct Match {
    aligned: Aligned,
    aligner: Aligner,
    /// Which of the landmark's patches matched.
    scale: usize,
}

fn reach_for(doubt_px: f64) -> Reach {
    usize::from(doubt_px > SEARCH.sure_within_px) + usize::from(doubt_px > SEARCH.scanned_beyond_px)
}

fn enlarged(finest: &Footprint, scale: usize) -> Footprint {
    finest.enlarged((1 << scale) as f32)
}
