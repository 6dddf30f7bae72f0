//! ROS 2 messages: CDR, laid out as the `.msg` definitions in the file say.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::message::Message;
use crate::limits::LIMITS;

/// Recorders may leave this one out.
const TIME: &str = "\nMSG: builtin_interfaces/Time\nint32 sec\nuint32 nanosec";

/// By the last part of their name; the message's own is under no name.
pub struct Definitions(BTreeMap<String, Vec<Field>>);

struct Field {
    name: String,
    kind: String,
    count: Count,
}

enum Count {
    One,
    Fixed(usize),
    Stated,
}

impl Definitions {
    pub fn parse(text: &str) -> Self {
        let last_part = |name: &str| name.rsplit('/').next().unwrap_or(name).to_owned();
        let mut all = BTreeMap::from([(String::new(), Vec::new())]);
        let mut current = String::new();
        for line in text.lines().chain(TIME.lines()) {
            match line.split('#').next().unwrap_or(line).split_whitespace().collect::<Vec<_>>()[..] {
                ["MSG:", name] => {
                    current = last_part(name);
                    all.insert(current.clone(), Vec::new());
                }
                // A constant has an equals sign after its name, and takes no room.
                [kind, name, ref rest @ ..] if !name.contains('=') && !rest.concat().starts_with('=') => {
                    let count = kind.split_once('[').map(|(_, count)| count.trim_end_matches(']').parse());
                    let count = count.map_or(Count::One, |count| count.map_or(Count::Stated, Count::Fixed));
                    let kind = last_part(kind.split(['[', '<']).next().unwrap_or(kind));
                    all.entry(current.clone()).or_default().push(Field { name: name.into(), kind, count });
                }
                _ => {}
            }
        }
        Self(all)
    }

    pub fn decode(&self, bytes: &[u8]) -> Option<Message> {
        let ([0, order @ (0 | 1), _, _], body) = bytes.split_first_chunk()? else { return None };
        let mut cursor = Cursor { definitions: self, body, at: 0, is_big_endian: *order == 0, data: &[] };
        let fields = cursor.message("", 0)?;
        Some(Message { fields, data: cursor.data.into() })
    }
}

struct Cursor<'a> {
    definitions: &'a Definitions,
    body: &'a [u8],
    at: usize,
    is_big_endian: bool,
    data: &'a [u8],
}

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let bytes = self.body.get(self.at..self.at.checked_add(count)?)?;
        self.at += count;
        Some(bytes)
    }

    /// A number's bytes, the least first. Each number starts at a multiple of its own size.
    fn number<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.at = self.at.next_multiple_of(N);
        let mut bytes: [u8; N] = self.take(N)?.try_into().ok()?;
        if self.is_big_endian {
            bytes.reverse();
        }
        Some(bytes)
    }

    fn length(&mut self) -> Option<usize> {
        Some(u32::from_le_bytes(self.number()?) as usize)
    }

    fn message(&mut self, kind: &str, depth: usize) -> Option<Value> {
        let fields = self.definitions.0.get(kind).filter(|_| depth < LIMITS.nested_messages)?;
        // A message without fields has a byte in their place.
        self.take(usize::from(fields.is_empty()))?;
        let fields = fields.iter().map(|field| Some((field.name.clone(), self.field(field, depth)?)));
        Some(fields.collect::<Option<Map<_, _>>>()?.into())
    }

    fn field(&mut self, field: &Field, depth: usize) -> Option<Value> {
        let count = match field.count {
            Count::One => return self.value(&field.kind, depth),
            Count::Fixed(count) => (count > 0).then_some(count)?,
            Count::Stated => self.length()?,
        };
        if matches!(&field.kind[..], "uint8" | "byte") {
            let bytes = self.take(count)?;
            if depth == 0 && field.name == "data" {
                self.data = bytes;
            }
            return Some(Value::Null);
        }
        (0..(count <= LIMITS.list_items).then_some(count)?).map(|_| self.value(&field.kind, depth)).collect()
    }

    fn value(&mut self, kind: &str, depth: usize) -> Option<Value> {
        Some(match kind {
            "float64" => f64::from_le_bytes(self.number()?).into(),
            "float32" => f32::from_le_bytes(self.number()?).into(),
            "bool" | "byte" | "char" | "uint8" => u8::from_le_bytes(self.number()?).into(),
            "int8" => i8::from_le_bytes(self.number()?).into(),
            "uint16" => u16::from_le_bytes(self.number()?).into(),
            "int16" => i16::from_le_bytes(self.number()?).into(),
            "uint32" => u32::from_le_bytes(self.number()?).into(),
            "int32" => i32::from_le_bytes(self.number()?).into(),
            "uint64" => u64::from_le_bytes(self.number()?).into(),
            "int64" => i64::from_le_bytes(self.number()?).into(),
            "string" => {
                let length = self.length()?;
                String::from_utf8_lossy(self.take(length)?).trim_end_matches('\0').into()
            }
            _ => self.message(kind, depth + 1)?,
        })
    }
}
