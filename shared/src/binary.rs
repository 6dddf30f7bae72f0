//! The compact encoding of every `.bin` file: postcard.

use serde::{Serialize, de::DeserializeOwned};

pub use postcard::Error;

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    postcard::to_stdvec(value).expect("our types are plain data, and a Vec does not run out of room")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes)
}
