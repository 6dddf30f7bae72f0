//! The owner and a member, at a laptop.

use rustix::process::Signal;
use shared::api::{self, Decision, EpisodeChange};

use super::named_server;
use crate::browser::{Browser, Options, key};
use crate::http::fixtures::{JobProcess, PASSWORD, add_episode, all_episodes, files_in, short_recording, zipped};
use crate::sample;
use crate::server::{Server, eventually, scratch};

fn wait_for_cards(browser: &Browser, names: &str) {
    browser.wait_until(&format!(
        "[...document.querySelectorAll('.episode .name')].map(name => name.innerText).join() == {names:?}"
    ));
}

#[test]
fn the_owner_uploads_a_zip_and_keeps_the_library_in_order() {
    let server = Server::start();
    let folder = scratch();
    let browser = Browser::start(Options::default());
    browser.open(&server.url("/"));
    browser.wait_for_text("Were you sent a link?");
    browser.open(&server.link);
    browser.wait_for_text("Try the sample");
    browser.assert_sound();
    browser.click("Upload");
    browser.choose_files("input[type=file]", &[&zipped(&short_recording(folder.path(), "kitchen"))]);
    browser.click("Send");
    let job = JobProcess::held(server.process_id());
    browser.wait_for_text("Received and readable");
    job.signal(Signal::CONT);
    let owner = server.owner();
    let attic = add_episode(&server, "attic");
    owner.call(
        api::CHANGE_EPISODE,
        &[&attic],
        &EpisodeChange { decision: Some(Decision::Approved), ..Default::default() },
    );
    browser.click("Library");
    wait_for_cards(&browser, "attic,kitchen");
    browser
        .wait_until("[...document.querySelectorAll('.episode img')].filter(image => image.naturalWidth).length == 2");
    browser.assert_sound();

    browser.fill("Search", "KIT");
    wait_for_cards(&browser, "kitchen");
    browser.click("More");
    browser.click("Rename or tag");
    browser.fill("Name", "<i>kitchen</i>");
    browser.fill("Tags", "wet, Night");
    browser.click("Save");
    browser.click("#night");
    browser.reload();
    wait_for_cards(&browser, "<i>kitchen</i>");
    browser.click("Approved");
    browser.click("Show all");
    browser.click("Oldest first");
    wait_for_cards(&browser, "<i>kitchen</i>,attic");

    browser.click("More");
    browser.click("Share");
    browser.click("Create link");
    browser.wait_for_text("This link opens on this computer only");
    browser.assert_sound();
    browser.press(&[key::ESCAPE]);
    browser.click("Select attic");
    browser.click("Download");
    browser.click("NumPy");
    eventually("the download", || files_in(&browser.downloads()).contains(&"attic.npz".into()).then_some(()));
    browser.click("Close");
    browser.click("More for the selection");
    browser.click("Delete");
    browser.wait_for_text("Delete “attic”?");
    browser.click("Delete");
    wait_for_cards(&browser, "<i>kitchen</i>");
    assert_eq!(all_episodes(&owner).len(), 1);
    browser.assert_sound();
}

#[test]
fn on_a_local_network_a_rig_is_stored_links_are_copied_and_a_member_joins() {
    let server = named_server();
    let browser = Browser::start(Options { dark: true, ..Default::default() });
    browser.open(&server.link);
    browser.click("Collections");
    browser.click("New collection");
    browser.fill("Name", "Kitchens");
    browser.click("Create");
    browser.click("Store a rig");
    browser.fill("Name", "Helmet 3");
    browser.choose_files("dialog input[type=file]", &[&sample().join("calibration.yaml")]);
    browser.click("Check and store");
    browser.wait_for_text("3 cameras, 135 mm across");
    browser.assert_sound();
    browser.click("Close");

    browser.click("Links");
    browser.click("New upload link");
    ["Kitchens", "Helmet 3", "Create link", "Copy"].into_iter().for_each(|name| browser.click(name));
    browser.wait_for_text("Link copied");
    let upload_link = browser.text(".secret");
    let scanned = scan(&browser.screenshot());
    assert_eq!(scanned.trim(), upload_link);
    browser.assert_sound();
    browser.click("Close");
    browser.click("Members");
    browser.click("Invite");
    browser.fill("Who it is for", "");
    browser.press(&[key::CONTROL, "v"]);
    assert_eq!(browser.text("dialog input"), upload_link);
    browser.fill("Who it is for", "Mel");
    browser.click("Create invitation");
    let invitation = browser.text(".secret");
    browser.open(&upload_link);
    browser.wait_for_text("They go to “Kitchens”. Use this link only for the rig “Helmet 3”.");

    let sign_out = || ["Menu", "Sign out"].into_iter().for_each(|name| browser.click(name));
    let enter = |button| {
        browser.fill("Name", "Mel");
        browser.fill("Password", PASSWORD);
        browser.assert_sound();
        browser.click(button);
        browser.wait_for_text("Start with a recording");
    };
    sign_out();
    browser.wait_for_text("Were you sent a link?");
    browser.open(&invitation);
    enter("Join");
    sign_out();
    enter("Sign in");
    ["Menu", "Account and tokens", "New token"].into_iter().for_each(|name| browser.click(name));
    browser.fill("What it is for", "Nightly");
    browser.click("Create token");
    let script = server.anyone().bearing(&browser.text(".secret"));
    assert_eq!(script.call(api::SESSION, &[], &()).member.unwrap().name, "Mel");
    browser.assert_sound();
}

/// What OpenCV reads in the QR code of a screenshot.
fn scan(png: &[u8]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, png).unwrap();
    let script = "import cv2, sys; print(cv2.QRCodeDetectorAruco().detectAndDecode(cv2.imread(sys.argv[1]))[0])";
    crate::succeed(crate::readers_python().args(["-c", script]).arg(file.path()))
}
