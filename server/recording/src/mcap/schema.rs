//! Messages in any of the encodings, decoded by the schema in the file.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, ReflectMessage};
use serde_json::{Map, Value};
use shared::finding::Flaw;

use super::cdr::Definitions;
use super::message::Message;
use crate::limits::LIMITS;

pub enum Schema {
    Protobuf(MessageDescriptor),
    Ros(Definitions),
    Json,
}

impl Schema {
    pub fn new(message_encoding: &str, name: &str, definition: &[u8]) -> Result<Self, Flaw> {
        match message_encoding {
            "protobuf" => {
                let pool =
                    DescriptorPool::decode(definition).map_err(|error| Flaw::Schema { cause: error.to_string() })?;
                pool.get_message_by_name(name)
                    .map(Self::Protobuf)
                    .ok_or_else(|| Flaw::SchemaLacks { name: name.into() })
            }
            "cdr" => Ok(Self::Ros(Definitions::parse(&String::from_utf8_lossy(definition)))),
            "json" => Ok(Self::Json),
            other => Err(Flaw::MessageEncoding { encoding: other.into() }),
        }
    }

    pub fn decode(&self, bytes: &[u8]) -> Option<Message> {
        match self {
            Self::Protobuf(descriptor) => {
                let message = DynamicMessage::decode(descriptor.clone(), bytes).ok()?;
                let data = message.get_field_by_name("data").and_then(|data| Some(data.as_bytes()?.to_vec()));
                Some(Message { fields: protobuf_fields(&message), data: data.unwrap_or_default() })
            }
            Self::Ros(definitions) => definitions.decode(bytes),
            Self::Json => {
                let mut fields: Value = serde_json::from_slice(bytes).ok()?;
                let data = fields.get_mut("data").and_then(|data| BASE64_STANDARD.decode(data.take().as_str()?).ok());
                Some(Message { fields, data: data.unwrap_or_default() })
            }
        }
    }
}

fn protobuf_fields(message: &DynamicMessage) -> Value {
    let descriptor = message.descriptor();
    let fields = descriptor.fields().map(|field| {
        let is_absent = field.supports_presence() && !message.has_field(&field);
        (field.name().to_owned(), if is_absent { Value::Null } else { protobuf_value(&message.get_field(&field)) })
    });
    fields.collect::<Map<_, _>>().into()
}

fn protobuf_value(value: &prost_reflect::Value) -> Value {
    use prost_reflect::Value as Field;
    match value {
        Field::I32(number) => (*number).into(),
        Field::I64(number) => (*number).into(),
        Field::U32(number) => (*number).into(),
        Field::U64(number) => (*number).into(),
        Field::F32(number) => (*number).into(),
        Field::F64(number) => (*number).into(),
        Field::Bool(truth) => (*truth).into(),
        Field::String(text) => text.as_str().into(),
        Field::Message(message) => protobuf_fields(message),
        Field::List(items) => items.iter().take(LIMITS.list_items).map(protobuf_value).collect(),
        Field::Bytes(_) | Field::EnumNumber(_) | Field::Map(_) => Value::Null,
    }
}
