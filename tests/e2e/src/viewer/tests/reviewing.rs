//! Trimming, labelling, commenting and deciding.

use shared::api::{Clip, Decision, Grant};

use super::*;
use crate::browser::key;
use crate::server::eventually;

#[test]
fn a_reviewer_trims_labels_decides_and_goes_on_to_the_next() {
    let visit = Visit::new(&small(240), small_window(), "frame=20");
    let browser = &visit.browser;
    let next = import(&visit.server, &Synthetic { name: "second".into(), ..small(30) });
    let go_to = |frame: usize| {
        browser.drag(&[timeline_px(browser, frame, 240)]);
        wait_for_frame(browser, &format!("== {frame}"));
    };
    browser.wait_for_text("Good to keep");
    browser.assert_sound();
    browser.click("Clips");
    browser.fill("Task", &format!("Make <b>tea</b>{}", key::ENTER));
    browser.click("Start here");
    browser.wait_for_text("Undo trim");
    go_to(199);
    browser.click("End here");
    browser.wait_for_text("0:00.33–0:03.33");
    go_to(90);
    keys(browser, "s");
    browser.fill("Label of clip 1", "reach");
    browser.fill("Label of clip 2", &format!("pour{}", key::ENTER));
    let clips = [(20..90, "reach"), (90..200, "pour")].map(|(frames, label)| Clip { frames, label: label.into() });
    let saved = eventually("the labels", || Some(visit.episode()).filter(|episode| episode.clips == clips));
    assert_eq!((saved.task.as_str(), saved.trim), ("Make <b>tea</b>", Some(20..200)));
    browser.wait_for_text("Make <b>tea</b> ·");

    keys(browser, "r");
    browser.click("Reject");
    browser.assert_sound();
    assert_eq!(visit.episode().decision, Decision::Unreviewed, "a rejection needs a reason");
    browser.click("Hands out of view");
    browser.click("Reject and go to the next");
    browser.wait_until(&format!("location.href.endsWith('{next}?frame=0&camera=all&view=follow')"));
    assert_eq!((visit.episode().decision, visit.episode().reason.as_str()), (Decision::Rejected, "Hands out of view"));
    wait_for_frame(browser, "== 0");
    keys(browser, "a");
    browser.wait_for_text("Approve this episode");
    browser.press(&[key::ENTER]);
    browser.wait_for_text("Approved by");
    browser.click("Next unreviewed");
    browser.wait_for_text("No other episode is waiting");
    browser.assert_sound();
}

#[test]
fn a_guest_opens_a_shared_frame_and_comments_live_until_the_link_is_revoked() {
    let visit = Visit::new(&small(240), small_window(), "frame=77&camera=1&hands=skeleton");
    let owner = &visit.browser;
    let guest = Browser::start(small_window());
    let link = visit.server.owner().link(Grant::Episode { episode: visit.id.clone(), comment: true });
    guest.open(&address(visit.server.address, &visit.id, "frame=77&camera=1&hands=skeleton", &link.url));
    wait_for_frame(&guest, "== 77");
    assert_eq!(guest.text(".pane.enlarged .name"), "cam1");
    assert!(!guest.page_text().contains("Approve") && !guest.address().contains("key="));

    keys(&guest, "i");
    guest.press(&[key::SHIFT, key::RIGHT]);
    keys(&guest, "oc");
    guest.fill("Your name", "Ada");
    guest.fill("Your comment", &format!("The <i>thumb</i> slips{}", key::ENTER));
    owner.press(&[key::HOME]);
    owner.click("Comments");
    owner.wait_for_text("The <i>thumb</i> slips");
    owner.click("0:01.28–0:02.30");
    wait_for_frame(owner, "== 77");
    owner.wait_until("location.search.endsWith('range=77-137')");
    owner.fill("Your comment", "It does");
    owner.click("Post");
    guest.wait_for_text("It does");
    owner.assert_sound();
    guest.assert_sound();

    visit.server.owner().call(api::REVOKE_LINK, &[&link.link.id], &());
    guest.wait_until("!document.querySelector('.stage') && document.querySelector('[role=alert]')");
    guest.assert_sound();
}
