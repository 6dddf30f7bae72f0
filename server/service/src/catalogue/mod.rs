//! Episodes, and what is kept about them.

pub mod collections;
pub mod comments;
pub mod episodes;
pub mod events;
pub mod exports;
pub mod files;
pub mod frames;
pub mod review;
pub mod rigs;
pub mod search;
