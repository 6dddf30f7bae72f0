//! The binary carries the page and the sample, so it is built again when either changes.

fn main() -> std::io::Result<()> {
    // Without a page there is still a binary: its server says that it has none.
    std::fs::create_dir_all("../dist")?;
    println!("cargo::rerun-if-changed=../dist");
    println!("cargo::rerun-if-changed=../static/sample");
    Ok(())
}
