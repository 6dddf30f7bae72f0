//! Playing what is still being made, or is still on its way.

use rustix::process::{Pid, Signal, kill_process};
use shared::api::{EpisodeEvent, Job, NewComment};
use shared::episode::files::PIECE_FRAMES;

use super::*;
use crate::relay::Relay;
use crate::server::eventually;

/// Holds the server's running job still for as long as it lives.
struct Frozen(Vec<Pid>);

impl Frozen {
    fn job_of(server: &Server) -> Self {
        let children: Vec<Pid> =
            crate::children(server.process_id()).into_iter().filter_map(|id| Pid::from_raw(id as i32)).collect();
        assert!(!children.is_empty(), "the job ended before it could be held");
        children.iter().for_each(|&child| kill_process(child, Signal::STOP).unwrap());
        Self(children)
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        self.0.iter().for_each(|&child| _ = kill_process(child, Signal::CONT));
    }
}

#[test]
fn a_running_job_plays_as_provisional_and_its_result_takes_over_in_place() {
    let server = Server::start();
    let browser = Browser::start(small_window());
    let owner = server.owner();
    let submission = owner.upload(&crate::sample(), &Default::default());
    let id = owner.submission_when(&submission, |submission| submission.episode.is_some()).episode.unwrap();
    let has_preview = |event: EpisodeEvent| matches!(event, EpisodeEvent::Episode(episode) if matches!(episode.job, Some(Job::Running { preview: Some(_), .. })));
    assert!(owner.events(&id).any(has_preview));
    let frozen = Frozen::job_of(&server);
    browser.open(&address(server.address, &id, "camera=0", &server.link));
    browser.wait_for_text("Provisional");
    browser.click("Play");
    wait_for_frame(&browser, "> 60");
    browser.drag(&[timeline_px(&browser, 119, 240), timeline_px(&browser, 118, 240)]);
    wait_for_frame(&browser, "== 118");
    browser.wait_until(
        "[...document.querySelectorAll('.labels .lane .value')].every(lane => lane.innerText.includes('mm'))",
    );
    browser.assert_sound();

    drop(frozen);
    browser.wait_for_text("Good to keep");
    wait_for_frame(&browser, "== 118");
    assert!(!browser.page_text().contains("Provisional"));
    browser.wait_until("document.querySelector('.pane.enlarged .caption').innerText == 'Full resolution'");
    browser.click("Depth");
    browser.wait_until("document.querySelector('.ramp')");
    browser.assert_sound();
}

#[test]
fn tracks_load_around_the_playhead_and_a_dropped_connection_resumes() {
    const FRAMES: usize = 6000;
    let server = Server::start();
    let browser = Browser::start(small_window());
    // So slow that the browser cannot fetch the whole video before the cut.
    let id = import(&server, &small(FRAMES));
    let relay = Relay::to(server.address, 12.0);
    browser.open(&address(relay.address(), &id, "frame=3000", &server.link));
    wait_for_frame(&browser, "== 3000");
    let loaded = "performance.getEntriesByType('resource').flatMap(file => /tracks.(\\d+)/.exec(file.name)?.[1] ?? []).map(Number).sort().join()";
    browser.wait_until(&format!("{loaded} == '24,25,26,27'"));

    relay.cut();
    browser.drag(&[timeline_px(&browser, 5000, FRAMES)]);
    browser.click("Play");
    browser.wait_for_text("Reconnecting");
    let shown = wait_for_frame(&browser, ">= 0");
    assert!((24..=27).contains(&(shown / PIECE_FRAMES)), "frame {shown} shows without its tracks");
    let comment = NewComment { frames: 5..6, text: "Sent during the cut".into(), author: String::new() };
    server.owner().call(api::ADD_COMMENT, &[&id], &comment);

    relay.restore();
    let resumed = wait_for_frame(&browser, &format!(">= {}", 28 * PIECE_FRAMES));
    assert!(resumed >= 4990, "the seek was forgotten, and frame {resumed} shows");
    wait_for_frame(&browser, "> 5100");
    browser.click("Comments");
    browser.wait_for_text("Sent during the cut");
    eventually("the notice to go", || (!browser.page_text().contains("Reconnecting")).then_some(()));
}
