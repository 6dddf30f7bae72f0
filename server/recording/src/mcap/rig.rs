//! The calibration that an MCAP file carries in its camera-info and transform messages.

use shared::finding::{Flaw, listed};
use shared::lens::Lens;
use shared::pose::Pose;

use super::frames::Frames;
use super::scan::{Content, Topic};
use super::shared_prefix;
use crate::calibration::{Mounted, Parts, lens};
use crate::settings::CALIBRATION;
use crate::tree::Node;
use crate::words::{differences, has_any, keyword, numbers_in, words};

/// A camera-info message and the topic whose pictures it describes.
struct Described<'a> {
    info: Node<'a>,
    info_topic: &'a Topic,
    pictures: &'a Topic,
}

/// `None` if the file describes none of its cameras. Of several groups that move apart, the largest is the rig.
pub fn read(topics: &[Topic], frames: &Frames, imu: Option<&Topic>) -> Option<Result<Parts, Flaw>> {
    let mut all = described(topics);
    all.sort_by_cached_key(|camera| numbers_in(&camera.pictures.name));
    (!all.is_empty()).then(|| {
        let mut placed = all.iter().map(|camera| camera.place(frames)).collect::<Result<Vec<_>, _>>()?;
        join_pairs(&all, &mut placed)?;
        let count = |root: &&String| placed.iter().filter(|(own, _)| own == *root).count();
        let root = placed.iter().map(|(root, _)| root).rev().max_by_key(count).cloned().unwrap_or_default();
        let rig: Vec<(&Described, Pose)> = all
            .iter()
            .zip(placed)
            .filter(|(_, (own, _))| *own == root)
            .map(|(camera, (_, pose))| (camera, pose))
            .collect();
        if all.len() > 1 && rig.iter().all(|(_, pose)| *pose == rig[0].1) {
            return Err(Flaw::Unjoined { topics: listed(all.iter().map(|camera| &camera.pictures.name)) });
        }
        let names = differences(rig.iter().map(|(camera, _)| &camera.pictures.name[..]));
        let cameras = rig.iter().zip(names).map(|((camera, pose), name)| camera.mounted(name.join("-"), *pose));
        let imu = imu_pose(frames, &root, imu).map(|pose| ("imu".into(), pose));
        Ok((cameras.collect::<Result<_, _>>()?, imu.into_iter().collect()))
    })
}

/// The camera-info topics that have no pictures to describe.
pub fn without_pictures(topics: &[Topic]) -> Vec<&str> {
    let described = described(topics);
    let infos = topics.iter().filter(|topic| matches!(topic.content, Content::Lens(_)));
    let lone = infos.filter(|info| described.iter().all(|camera| camera.info_topic.name != info.name));
    lone.map(|info| &info.name[..]).collect()
}

fn described(topics: &[Topic]) -> Vec<Described<'_>> {
    let infos = || topics.iter().filter(|topic| matches!(topic.content, Content::Lens(_)));
    let pictures = || topics.iter().filter(|topic| matches!(topic.content, Content::Pictures(_)));
    let fit = |info: &Topic, pictures: &Topic| {
        let own = words(&pictures.name);
        let shared_words = words(&info.name).iter().filter(|word| own.contains(word)).count();
        (shared_prefix(&info.name, &pictures.name), info.frame == pictures.frame, shared_words, !is_rectified(pictures))
    };
    let pairs = infos().filter_map(|info_topic| {
        let pictures = pictures().rev().max_by_key(|pictures| fit(info_topic, pictures))?;
        let best_info = infos().rev().max_by_key(|info| fit(info, pictures))?;
        let Content::Lens(fields) = &info_topic.content else { return None };
        std::ptr::eq(best_info, info_topic).then(|| Described { info: Node::root(fields), info_topic, pictures })
    });
    pairs.collect()
}

fn is_rectified(pictures: &Topic) -> bool {
    has_any(&words(&pictures.name), "rect rectified")
}

impl Described<'_> {
    fn problem(&self, problem: Flaw) -> Flaw {
        Flaw::In { topic: self.info_topic.name.clone(), flaw: problem.into() }
    }

    /// The frame that the camera is fixed to, and its pose there.
    fn place(&self, frames: &Frames) -> Result<(String, Pose), Flaw> {
        // GenRobot gives the pose in the body of the device, which the topics above the camera's name.
        if let Some(node) = self.info.get("T_b_c").filter(|node| node.items().next().is_some()) {
            let pose = node.array().map_or_else(|_| node.matrix_pose(), |numbers| node.pose(numbers));
            let device = self.info_topic.name.rsplitn(3, '/').nth(2).unwrap_or_default();
            return Ok((format!("{device}/"), pose.map_err(|problem| self.problem(problem))?));
        }
        let (root, pose) =
            frames.root(if self.info_topic.frame.is_empty() { &self.pictures.frame } else { &self.info_topic.frame });
        Ok((root.into(), pose))
    }

    fn projection(&self) -> Option<[f64; 12]> {
        self.info.get("P")?.array().ok().filter(|matrix| matrix[0] > 0.0)
    }

    fn is_second_of_pair(&self) -> bool {
        self.projection().is_some_and(|matrix| matrix[3] != 0.0)
    }

    fn rectified_from_camera(&self) -> Result<Pose, Flaw> {
        let pose = || lens::rectified_from_camera(&self.info.field("R")?, &self.info.field("P")?);
        let pose = pose().map_err(|problem| self.problem(problem))?;
        Ok(if is_rectified(self.pictures) { pose.translation.into() } else { pose })
    }

    fn mounted(&self, name: String, pose: Pose) -> Result<Mounted, Flaw> {
        let name = if name.starts_with(|letter: char| letter.is_ascii_digit()) { format!("cam{name}") } else { name };
        let read = || Ok(Mounted::new(name, self.info.numbers_at(["width", "height"])?, self.lens()?, pose));
        Ok(Mounted { stream: Some(self.pictures.name.clone()), ..read().map_err(|problem| self.problem(problem))? })
    }

    fn lens(&self) -> Result<Lens, Flaw> {
        if let Some([fx, _, cx, _, _, fy, cy, ..]) = self.projection().filter(|_| is_rectified(self.pictures)) {
            return lens::named(&self.info, "pinhole", [fx, fy, cx, cy], &[]);
        }
        let model = self.info.text_at("distortion_model");
        let terms = self.info.get("D").map_or(Ok(Vec::new()), |terms| terms.numbers())?;
        let is_double_sphere = keyword(model).starts_with("ds") || keyword(model).starts_with("doublesphere");
        match terms.split_first_chunk() {
            // GenRobot puts the focal lengths and the centre in front.
            Some((pinhole, terms)) if is_double_sphere && pinhole[0] > CALIBRATION.min_focal_px => {
                lens::named(&self.info, model, *pinhole, terms)
            }
            _ => lens::named(&self.info, model, lens::from_camera_matrix(&self.info.field("K")?)?, &terms),
        }
    }
}

/// ROS gives the second camera of a stereo pair the first one's frame, or a frame that nothing joins, and puts the
/// baseline in its projection.
fn join_pairs(all: &[Described], placed: &mut [(String, Pose)]) -> Result<(), Flaw> {
    let (seconds, firsts): (Vec<usize>, Vec<usize>) =
        (0..all.len()).partition(|&camera| all[camera].is_second_of_pair());
    for second in seconds {
        let is_alone = placed.iter().filter(|(root, _)| *root == placed[second].0).count() == 1;
        let partners = firsts.iter().rev().filter(|&&first| is_alone || placed[first] == placed[second]);
        let kinship = |first: &&usize| shared_prefix(&all[**first].pictures.name, &all[second].pictures.name);
        if let Some(&first) = partners.max_by_key(kinship) {
            let (root, pose) = placed[first].clone();
            placed[second] =
                (root, pose * all[first].rectified_from_camera()?.inverse() * all[second].rectified_from_camera()?);
        }
    }
    Ok(())
}

fn imu_pose(frames: &Frames, root: &str, imu: Option<&Topic>) -> Option<Pose> {
    let pose_of = |frame| Some(frames.root(frame)).filter(|(own, _)| *own == root).map(|(_, pose)| pose);
    let stated = imu.map(|imu| &imu.frame[..]).filter(|frame| !frame.is_empty());
    let by_name = || frames.names().filter(|frame| has_any(&words(frame), "imu")).find_map(pose_of);
    // A device's body is its IMU's frame, and so is the root for samples that name no frame.
    let is_root = root.ends_with('/') || (imu.is_some() && stated.is_none());
    stated.and_then(pose_of).or_else(by_name).or(is_root.then(Pose::identity))
}
