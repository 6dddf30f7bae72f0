//! A message of any encoding, in one form.

use serde_json::Value;

pub struct Message {
    /// Bytes are left out.
    pub fields: Value,
    /// The bytes of the field `data`.
    pub data: Vec<u8>,
}

impl Message {
    /// When it was measured, if it says: ROS's, GenRobot's and Foxglove's ways in turn.
    pub fn stamp_ns(&self) -> Option<i64> {
        let header = &self.fields["header"];
        let part = |time: &Value, keys: [&str; 3]| keys.iter().find_map(|key| time[key].as_i64());
        let nanoseconds = |time: &Value| {
            let whole = || part(time, ["sec", "seconds", "secs"])?.checked_mul(1_000_000_000);
            time.as_i64().or_else(|| whole()?.checked_add(part(time, ["nanosec", "nanos", "nsec"]).unwrap_or(0)))
        };
        let stamps = [&header["stamp"], &header["timestamp"], &self.fields["timestamp"]].map(nanoseconds);
        stamps.into_iter().flatten().find(|stamp| (1..1 << 62).contains(stamp))
    }

    /// Its frame of reference; may be empty.
    pub fn frame(&self) -> &str {
        let frame = self.fields["frame_id"].as_str().or(self.fields["header"]["frame_id"].as_str());
        frame.unwrap_or_default().trim_start_matches('/')
    }
}
