//! An MCAP file whose channels open on first use.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use foxglove::Encode;
use foxglove::messages::Timestamp;
use mcap::records::{MessageHeader, Metadata};
use mcap::{Attachment, WriteOptions, Writer};
use shared::finding::{Finding, Writing};

pub struct Log<'a> {
    writer: Writer<BufWriter<File>>,
    path: &'a Path,
    /// By topic: the channel's id, and how many messages it has had.
    channels: BTreeMap<String, (u16, u32)>,
}

impl<'a> Log<'a> {
    pub fn create(path: &'a Path) -> Result<Self, Finding> {
        // Nearly all of it is video, which does not compress.
        let options = WriteOptions::new().compression(None).library(crate::about::MADE_BY);
        let writer = options.create(BufWriter::new(File::create(path).writing(path)?)).writing(path)?;
        Ok(Self { writer, path, channels: BTreeMap::new() })
    }

    pub fn time(&self, stamp_ns: i64) -> Result<Timestamp, Finding> {
        let seconds =
            u32::try_from(stamp_ns.div_euclid(1_000_000_000)).map_err(|_| "its times must lie from 1970 to 2106");
        Ok(Timestamp::new(seconds.writing(self.path)?, stamp_ns.rem_euclid(1_000_000_000) as u32))
    }

    pub fn write<Message: Encode<Error: 'static>>(
        &mut self,
        topic: &str,
        time: Timestamp,
        message: &Message,
    ) -> Result<(), Finding> {
        let (channel_id, sequence) = match self.channels.get(topic) {
            Some(&known) => known,
            None => (self.open::<Message>(topic)?, 0),
        };
        self.channels.insert(topic.into(), (channel_id, sequence + 1));
        let mut bytes = Vec::with_capacity(message.encoded_len().unwrap_or(0));
        message.encode(&mut bytes).writing(self.path)?;
        let header =
            MessageHeader { channel_id, sequence, log_time: time.total_nanos(), publish_time: time.total_nanos() };
        self.writer.write_to_known_channel(&header, &bytes).writing(self.path)
    }

    fn open<Message: Encode<Error: 'static>>(&mut self, topic: &str) -> Result<u16, Finding> {
        let schema = Message::get_schema().ok_or("a message has no schema").writing(self.path)?;
        let schema = self.writer.add_schema(&schema.name, &schema.encoding, &schema.data).writing(self.path)?;
        self.writer.add_channel(schema, topic, &Message::get_message_encoding(), &BTreeMap::new()).writing(self.path)
    }

    pub fn attach_json(&mut self, name: &str, value: &impl serde::Serialize) -> Result<(), Finding> {
        let name = name.into();
        let media_type = "application/json".into();
        let data = serde_json::to_vec_pretty(value).writing(self.path)?.into();
        self.writer.attach(&Attachment { log_time: 0, create_time: 0, name, media_type, data }).writing(self.path)
    }

    pub fn describe(&mut self, name: &str, metadata: BTreeMap<String, String>) -> Result<(), Finding> {
        self.writer.write_metadata(&Metadata { name: name.into(), metadata }).writing(self.path)
    }

    pub fn finish(mut self) -> Result<(), Finding> {
        self.writer.finish().writing(self.path)?;
        self.writer.into_inner().flush().writing(self.path)
    }
}
