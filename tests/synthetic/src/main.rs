//! Writes a made-up episode to look at.

use synthetic::Synthetic;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, frames, width] = arguments.as_slice() else {
        return Err("usage: synthetic FOLDER FRAMES CAMERA_WIDTH".into());
    };
    let width: u32 = width.parse()?;
    let rig = scene::example_rig([width, width * 13 / 32 * 2]);
    Synthetic { rig, ..Synthetic::new(frames.parse()?) }.write(folder.as_ref())?;
    Ok(())
}
