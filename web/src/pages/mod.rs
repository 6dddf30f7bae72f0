//! Every page but the viewer, and the parts that the viewer shares with them.

pub mod account;
pub mod collections;
pub mod downloads;
pub mod library;
pub mod links;
pub mod members;
pub mod parts;
mod rig_drawing;
mod rigs;
pub mod sign_in;
pub mod upload;

pub use downloads::DownloadMenu;
pub use links::ShareDialog;
