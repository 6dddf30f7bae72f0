//! MCAP with protobuf, ROS 2 or JSON messages, read a chunk at a time.

mod cdr;
mod frames;
mod message;
mod pictures;
mod records;
mod rig;
mod scan;
mod schema;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::sync::Arc;

use shared::finding::{Code, Counted, Cut, Damage, Finding, OfFiles, listed};

use self::records::Blocks;
use self::scan::{Content, Scan, Topic};
use crate::calibration::Calibration;
use crate::fault;
use crate::files::Entry;
use crate::inertial::{Inertial, Stated, TurnUnit};
use crate::limits::{LIMITS, within};
use crate::streams::Streams;
use crate::words::{has_any, words};

/// `parts` are one file, or the files of a split bag.
pub fn read(parts: &[&Entry], findings: &mut Vec<Finding>) -> Result<Streams, Finding> {
    let mut scan = Scan::default();
    let files = parts.iter().enumerate().map(|(index, part)| scan_part(&mut scan, index, part, findings));
    let files = files.collect::<Result<Arc<[File]>, _>>()?;
    let name = listed(parts.iter().map(|part| &part.name)).to_string();
    let cameras = scan.topics.iter().filter(|topic| matches!(topic.content, Content::Pictures(_)));
    let cameras: Vec<&str> = cameras.map(|topic| &topic.name[..]).collect();
    within(&name, cameras.len(), LIMITS.streams, Counted::TopicsWithPictures)?;
    if cameras.is_empty() {
        let is_cut = findings.iter().any(|finding| finding.code == Code::FileCutShort);
        return Err(if is_cut {
            OfFiles::Truncated { file: &name, sign: Cut::BeforePictures }.into()
        } else {
            no_pictures(&name, &scan.topics)
        });
    }
    findings.extend(absent_cameras(&name, &scan.topics));
    let imu = imu_topic(&scan.topics, &cameras);
    let calibration = calibration(&name, &scan, imu);
    let imu_name = imu.map(|topic| topic.name.clone());

    let mut streams = Streams { tracks: Vec::new(), imu: None, calibration };
    for topic in scan.topics {
        let stamps_ns = topic.stamps_ns();
        match topic.content {
            Content::Pictures(pictures) => {
                streams.tracks.push(pictures.into_track(topic.name, files.clone(), topic.schema, &stamps_ns)?)
            }
            Content::Imu(mut samples) if imu_name.as_ref() == Some(&topic.name) => {
                samples.iter_mut().zip(stamps_ns).for_each(|(sample, stamp_ns)| sample.stamp_ns = stamp_ns);
                let stated = Stated { turn: Some(TurnUnit::Radians), in_g: false };
                streams.imu = Some(Inertial::new(topic.name, "messages", samples, stated, findings)?);
            }
            _ => {}
        }
    }
    Ok(streams)
}

/// The one on the same device as the most cameras; a filter's output goes second to its input.
fn imu_topic<'a>(topics: &'a [Topic], cameras: &[&str]) -> Option<&'a Topic> {
    let rank = |imu: &&Topic| {
        let kinship: usize = cameras.iter().map(|camera| shared_prefix(camera, &imu.name)).sum();
        (kinship, !has_any(&words(&imu.name), "filtered"))
    };
    let imus = topics.iter().filter(|topic| matches!(&topic.content, Content::Imu(samples) if !samples.is_empty()));
    imus.rev().max_by_key(rank)
}

/// An attached calibration file says more than the messages can.
fn calibration(name: &str, scan: &Scan, imu: Option<&Topic>) -> Option<Result<Calibration, Finding>> {
    let attached = scan.attachments.iter().find_map(|(attachment, bytes)| {
        Calibration::parse(&format!("{attachment} in {name}"), &String::from_utf8_lossy(bytes)).ok()?.map(Ok)
    });
    attached.or_else(|| Some(Calibration::new(name, "MCAP", rig::read(&scan.topics, &scan.frames, imu)?)))
}

fn absent_cameras(name: &str, topics: &[Topic]) -> Option<Finding> {
    let lone = rig::without_pictures(topics);
    (!lone.is_empty()).then(|| OfFiles::CameraAbsent { file: name, topics: listed(lone) }.into())
}

fn scan_part(scan: &mut Scan, part: usize, entry: &Entry, findings: &mut Vec<Finding>) -> Result<File, Finding> {
    let (file, length) = entry.open()?;
    let mut blocks = Blocks::of(&file, length).ok_or_else(|| fault::unreadable(&entry.name, Damage::NotMcap))?;
    for block in &mut blocks {
        let mut ordinal = 0;
        let visited = block.visit(&file, |record| {
            scan.add(record, part, block, ordinal);
            ordinal += 1;
        });
        visited.map_err(|error| fault::unreadable(&entry.name, error))?;
        within(&entry.name, scan.topics.len(), LIMITS.topics, Counted::Topics)?;
        let max_messages = scan.topics.iter().map(Topic::message_count).max().unwrap_or(0);
        within(&entry.name, max_messages, LIMITS.imu_samples, Counted::MessagesOnOneTopic)?;
    }
    if !blocks.is_whole {
        findings.push(OfFiles::CutShort { file: &entry.name }.into());
    }
    Ok(file)
}

/// How many leading parts two topics' names share.
fn shared_prefix(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
}

fn no_pictures(name: &str, topics: &[Topic]) -> Finding {
    let describe = |topic: &Topic| match &topic.content {
        Content::Unreadable(problem) => format!("{} ({problem})", topic.name),
        _ => topic.name.clone(),
    };
    OfFiles::NoPictureTopics { file: name, topics: listed(topics.iter().map(describe)) }.into()
}
