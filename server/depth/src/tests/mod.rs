//! Both callers on a synthetic scene, whose true depth is known.

mod frame;
mod network;
mod scene;
mod window;
