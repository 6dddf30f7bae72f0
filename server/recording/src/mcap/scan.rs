//! One pass over the file. What a topic is follows from the fields of its first message, not from its name.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcap::records::{Channel, MessageHeader, Record};
use nalgebra::Vector3;
use serde_json::Value;
use shared::finding::Flaw;

use super::frames::Frames;
use super::message::Message;
use super::pictures::{Pictures, Place};
use super::records::Block;
use super::schema::Schema;
use crate::inertial::ImuSample;
use crate::tree::Node;
use crate::words::{has_any, words};

#[derive(Default)]
pub struct Scan {
    /// In the order in which the file brings them up.
    pub topics: Vec<Topic>,
    pub frames: Frames,
    /// Name and content.
    pub attachments: Vec<(String, Vec<u8>)>,
    schemas: BTreeMap<u16, (String, Vec<u8>)>,
    topic_of_channel: BTreeMap<u16, usize>,
}

pub struct Topic {
    pub name: String,
    pub frame: String,
    pub schema: Arc<Schema>,
    pub content: Content,
    /// For each picture or sample: its own stamp if it has one, and when it was logged.
    times: Vec<(Option<i64>, i64)>,
}

pub enum Content {
    Unseen,
    Other,
    Unreadable(Flaw),
    Transforms,
    /// The fields of its first message.
    Lens(Value),
    Imu(Vec<ImuSample>),
    Pictures(Box<Pictures>),
}

impl Scan {
    pub fn add(&mut self, record: Record, part: usize, block: Block, ordinal: usize) {
        match record {
            Record::Schema { header, data } => drop(self.schemas.insert(header.id, (header.name, data.into()))),
            Record::Channel(channel) => self.add_channel(channel),
            Record::Attachment { header, data, .. }
                if header.name.contains("calib") || header.name.contains("camchain") =>
            {
                self.attachments.push((header.name, data.into()));
            }
            Record::Message { header, data } => {
                if let Some(&topic) = self.topic_of_channel.get(&header.channel_id) {
                    let place = Place { part, block, channel: header.channel_id, record: ordinal };
                    self.topics[topic].add(&header, &data, place, &mut self.frames);
                }
            }
            _ => {}
        }
    }

    fn add_channel(&mut self, channel: Channel) {
        let topic = self.topics.iter().position(|topic| topic.name == channel.topic).unwrap_or(self.topics.len());
        self.topic_of_channel.insert(channel.id, topic);
        if topic == self.topics.len() {
            let (name, definition) =
                self.schemas.get(&channel.schema_id).map_or(("", &[][..]), |(name, definition)| (name, definition));
            let (schema, content) = match Schema::new(&channel.message_encoding, name, definition) {
                Ok(schema) => (schema, Content::Unseen),
                Err(problem) => (Schema::Json, Content::Unreadable(problem)),
            };
            self.topics.push(Topic {
                name: channel.topic,
                frame: String::new(),
                schema: Arc::new(schema),
                content,
                times: Vec::new(),
            });
        }
    }
}

impl Topic {
    fn add(&mut self, header: &MessageHeader, bytes: &[u8], place: Place, frames: &mut Frames) {
        if matches!(self.content, Content::Other | Content::Unreadable(_) | Content::Lens(_)) {
            return;
        }
        let Some(message) = self.schema.decode(bytes) else {
            if matches!(self.content, Content::Unseen) {
                self.content = Content::Unreadable(Flaw::SchemaMisfit);
            }
            return;
        };
        if matches!(self.content, Content::Unseen) {
            self.content = self.recognise(&message);
            self.frame = message.frame().into();
        }
        match &mut self.content {
            Content::Pictures(pictures) => pictures.add(place, &message),
            Content::Imu(samples) => match imu_sample(&message.fields) {
                Some(sample) => samples.push(sample),
                None => return,
            },
            // A transform that is not sound links nothing, and the camera that needs it is then named.
            Content::Transforms => return drop(frames.add(&Node::root(&message.fields))),
            _ => return,
        }
        self.times.push((message.stamp_ns(), header.log_time.min(1 << 62) as i64));
    }

    fn recognise(&self, first: &Message) -> Content {
        let fields = Node::root(&first.fields);
        if has_any(&words(&self.name), "depth disparity") {
            Content::Other
        } else if let Some(pictures) = Pictures::start(first) {
            pictures.map_or_else(Content::Unreadable, |pictures| Content::Pictures(Box::new(pictures)))
        } else if fields.get("distortion_model").is_some() {
            Content::Lens(first.fields.clone())
        } else if imu_parts(&first.fields).is_some() {
            Content::Imu(Vec::new())
        } else if Frames::is_in(&fields) {
            Content::Transforms
        } else {
            Content::Other
        }
    }

    /// The messages' own stamps, unless the publisher left them unset or all alike.
    pub fn stamps_ns(&self) -> Vec<i64> {
        let changes = self.times.windows(2).filter(|pair| pair[0].0 != pair[1].0).count();
        let has_own = 2 * changes + 1 >= self.times.len();
        let latency_ns = self.times.iter().find_map(|&(own, logged)| Some(logged - own.filter(|_| has_own)?));
        let stamp =
            |&(own, logged): &(Option<i64>, i64)| own.filter(|_| has_own).unwrap_or(logged - latency_ns.unwrap_or(0));
        self.times.iter().map(stamp).collect()
    }

    pub fn message_count(&self) -> usize {
        self.times.len()
    }
}

fn imu_parts(fields: &Value) -> Option<[&Value; 2]> {
    let any = |keys: [&str; 3]| keys.iter().find_map(|key| fields.get(key));
    Some([any(["angular_velocity", "gyro", "gyroscope"])?, any(["linear_acceleration", "accel", "accelerometer"])?])
}

fn imu_sample(fields: &Value) -> Option<ImuSample> {
    let vector = |part: &Value| {
        let along = |(index, axis): (usize, &str)| part.get(axis).or(part.get(index))?.as_f64();
        Some(Vector3::new(along((0, "x"))?, along((1, "y"))?, along((2, "z"))?))
    };
    let [gyro, accel] = imu_parts(fields)?;
    Some(ImuSample { stamp_ns: 0, gyro_rad_s: vector(gyro)?, accel_m_s2: vector(accel)? })
}
