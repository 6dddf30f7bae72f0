//! Files that point elsewhere, or are larger than any recording.

use zip::write::SimpleFileOptions;

use super::*;

#[test]
fn a_playlist_is_not_followed() {
    let take = Take::whole();
    let elsewhere = take.beside("private.mp4");
    std::fs::rename(take.file("cam1.mp4"), &elsewhere).unwrap();
    let elsewhere = elsewhere.display();
    let concat = format!("ffconcat version 1.0\nfile '{elsewhere}'\n");
    for list in [concat, format!("#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{elsewhere}\n#EXT-X-ENDLIST\n")] {
        take.write("cam1.mp4", list);
        assert_refused(&take.folder, "video-unsupported", &["cam1.mp4"]);
    }
}

#[test]
fn a_zip_reaches_nothing_outside_itself() {
    let take = Take::whole();
    assert_refused(
        &take.zip_with("", &[("../escaped.csv".into(), vec![b'1'])]),
        "path-outside",
        &["take.zip", "escaped"],
    );

    let elsewhere = take.beside("private.mp4");
    std::fs::rename(take.file("cam1.mp4"), &elsewhere).unwrap();
    let path = take.zip_with("", &[]);
    let mut zip =
        zip::ZipWriter::new_append(std::fs::File::options().read(true).write(true).open(&path).unwrap()).unwrap();
    zip.add_symlink("cam1.mp4", elsewhere.to_str().unwrap(), SimpleFileOptions::default()).unwrap();
    zip.finish().unwrap();
    assert_refused(&path, "file-missing", &["cam1.mp4"]);
}

#[test]
fn a_list_of_pictures_reaches_nothing_outside_its_folder() {
    let take = Take::whole();
    for camera in crate::take::CAMERAS {
        take.convert(&format!("{camera}.mp4"), "-c copy -frames:v 1");
        take.keep_rows(&format!("{camera}.csv"), |row| row == 0);
    }
    take.picture_folders("gray");
    std::fs::rename(take.file("mav0/cam1/data/0.png"), take.beside("private.png")).unwrap();
    assert_refused(&take.folder, "file-missing", &["mav0/cam1/data/0.png"]);
    take.edit("mav0/cam1/data.csv", |text| text.replace("0.png", "../../../../private.png"));
    assert_refused(&take.folder, "path-outside", &["mav0/cam1/data.csv"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let take = Take::whole();
    let swelling = [("imu2.csv".into(), vec![0; 120_000_000])];
    let deep = [(format!("{}notes.txt", "a/".repeat(40)), vec![])];
    let nested = [("inner.zip".into(), std::fs::read(take.mac_zip()).unwrap())];
    take.edit("cam2.csv", |text| text.replace("\n1798800007", "\n1798900007"));
    assert_refused(&take.folder, "over-limit", &["cam2.mp4", "hours"]);
    take.convert("cam2.mp4", "-vf scale=9000:16 -frames:v 1");
    assert_refused(&take.folder, "over-limit", &["cam2.mp4", "pixels"]);
    take.write("calibration.yaml", "#".repeat(5_000_000));
    assert_refused(&take.file("calibration.yaml"), "over-limit", &["calibration.yaml", "bytes"]);

    take.folder.read_dir().unwrap().for_each(|file| std::fs::remove_file(file.unwrap().path()).unwrap());
    for (entries, what) in [(swelling, "unpacked bytes"), (deep, "levels of folders"), (nested, "inner.zip")] {
        assert_refused(&take.zip_with("", &entries), "over-limit", &["take.zip", what]);
    }
}
