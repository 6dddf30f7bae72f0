//! Someone with a link and a phone.

use std::path::{Path, PathBuf};

use rustix::process::Signal;
use shared::api::{self, Grant, Status};

use super::named_server;
use crate::browser::{Browser, Options, PHONE};
use crate::http::fixtures::{JobProcess, all_episodes, assert_whole, files_in, short_recording};
use crate::relay::Relay;
use crate::server::{eventually, scratch};

fn phone() -> Browser {
    Browser::start(Options { size_px: PHONE, ..Default::default() })
}

fn choose(browser: &Browser, files: &[PathBuf]) {
    browser.choose_files(
        "input[type=file]:not([webkitdirectory])",
        &files.iter().map(PathBuf::as_path).collect::<Vec<&Path>>(),
    );
}

#[test]
fn an_upload_outlasts_a_lost_connection_and_a_reload_and_is_then_shared() {
    let server = named_server();
    let folder = scratch();
    let owner = server.owner();
    let recording = short_recording(folder.path(), "take");
    // Enough to be under way for some seconds.
    std::fs::write(recording.join("audio.wav"), vec![7; 12_000_000]).unwrap();
    let files: Vec<PathBuf> = files_in(&recording).iter().map(|name| recording.join(name)).collect();
    let link = owner.link(Grant::Upload { collection: owner.call(api::COLLECTIONS, &[], &()).remove(0).id, rig: None });
    let sent = || {
        owner.call(api::SUBMISSIONS, &[], &api::SubmissionQuery { link: Some(link.link.id.clone()), collector: None })
    };
    let stored_over = |min_bytes: u64| {
        eventually("more bytes", || match sent().first()?.status {
            Status::Receiving { stored } => Some(stored).filter(|&stored| stored > min_bytes),
            ref other => panic!("it is past receiving: {other:?}"),
        })
    };
    let relay = Relay::to(server.address, 12.0);
    let browser = phone();
    browser.open(&link.url.replace(&format!(":{}/", server.address.port()), &format!(":{}/", relay.address().port())));
    browser.fill("Your name", "Zoë");
    browser.fill("Task", "Fold a <shirt>");
    assert!(!browser.address().contains("key"));
    choose(&browser, &files);
    browser.wait_for_text("9 files");
    browser.assert_sound();
    browser.click("Send");

    stored_over(1_000_000);
    relay.cut();
    browser.wait_for_text("The connection is lost");
    let before = stored_over(0);
    relay.restore();
    stored_over(before);
    relay.cut();
    browser.wait_for_text("The connection is lost");
    browser.open("about:blank");
    relay.restore();
    browser.run("history.back()");
    browser.wait_for_text("Choose the same files again");
    choose(&browser, &files);
    browser.click("Send");
    let job = JobProcess::held(server.process_id());
    browser.wait_for_text("Received and readable");
    job.signal(Signal::CONT);
    browser.wait_until("/Keep\\n|Record again/.test(document.body.innerText)");
    browser.click("What was found in it");
    browser.wait_for_text("3 cameras, 135 mm across");
    // The browser logs each request that the lost connection broke.
    browser.console_errors();
    browser.assert_sound();
    let [episode] = &all_episodes(&owner)[..] else { panic!("not one episode") };
    assert_eq!((sent().len(), &*episode.collector, &*episode.task), (1, "Zoë", "Fold a <shirt>"));
    assert_whole(&owner, &episode.id, &recording);

    choose(&browser, &[recording.join("cam0.mp4"), recording.join("imu.csv")]);
    browser.click("Send");
    browser.wait_for_text("This recording cannot be used");
    drop(browser);

    let share = owner.link(Grant::Episode { episode: episode.id.clone(), comment: false });
    let colleague = phone();
    colleague.open(&share.url);
    colleague.wait_until("document.querySelector('video')?.readyState >= 2");
    assert!(!colleague.page_text().contains("Zoë"));
    owner.call(api::REVOKE_LINK, &[&share.link.id], &());
    colleague.wait_for_text("revoked");
}
