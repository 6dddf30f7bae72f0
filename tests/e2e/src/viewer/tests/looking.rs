//! Moving through an episode and around its views.

use shared::hand::{JOINT_NAMES, Side};
use synthetic::{CYCLE_FRAMES, FINGERS_HIDDEN, HEAD_MISSING, LEFT_MISSING, RIGHT_BRIDGED};

use super::*;
use crate::browser::{PHONE, key};

/// Whether the canvas has a few clearly blue pixels in a pane, and a few clearly orange ones.
fn hands_drawn(browser: &Browser, pane: &str) -> [bool; 2] {
    let [x, y, ..] = browser.bounds_px(".stage");
    let [left, top, width, height] = browser.bounds_px(pane);
    let counted = browser.run(&format!(
        "await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
         const copy = new OffscreenCanvas({width}, {height}).getContext('2d'), counts = [0, 0];
         copy.drawImage(document.querySelector('canvas'), {x} - {left}, {y} - {top});
         const {{data}} = copy.getImageData(0, 0, copy.canvas.width, copy.canvas.height);
         for (let at = 0; at < data.length; at += 4) {{
             const [red, green, blue] = data.subarray(at);
             if (Math.abs(red - blue) > 70 && (green - red) * (green - blue) < 0) counts[Number(red > blue)]++;
         }}
         return counts.map(count => count >= 5)"
    ));
    serde_json::from_value(counted).unwrap()
}

#[test]
fn keys_step_jump_to_doubts_and_loop_a_range() {
    let visit = Visit::new(&small(480), small_window(), "frame=10");
    let browser = &visit.browser;
    let after = |pressed: &[&str], frame: usize| {
        browser.press(pressed);
        wait_for_frame(browser, &format!("== {frame}"));
    };
    after(&[key::RIGHT], 11);
    after(&[key::SHIFT, key::RIGHT], 71);
    after(&[key::LEFT], 70);
    browser.wait_for_text("2 doubtful stretches");
    after(&["n"], LEFT_MISSING.start);
    browser.wait_for_text("The left hand was left out: the network was unsure");

    assert_eq!(hands_drawn(browser, ".pane[aria-label=cam0]"), [false, true]);
    after(&["n"], LEFT_MISSING.start + CYCLE_FRAMES);
    after(&[key::END], 479);
    browser.drag(&[timeline_px(browser, HEAD_MISSING.start + 2, 480)]);
    browser.wait_for_text("The head was not tracked in this frame");
    after(&[key::HOME], 0);
    after(&[key::SHIFT, key::RIGHT], 60);
    keys(browser, "i");
    after(&[key::SHIFT, key::RIGHT], 120);
    keys(browser, "ol");
    browser.run(
        "const stage = document.querySelector('.stage'); window.seen = [];
         new MutationObserver(() => seen.push(Number(stage.dataset.shown))).observe(stage, {attributeFilter: ['data-shown']})",
    );
    keys(browser, " ");
    browser.wait_until("seen.filter(frame => frame == 60).length >= 2");
    assert_eq!(browser.run("return seen.filter(frame => frame < 60 || frame > 120).length"), 0);
    keys(browser, "l>>");
    wait_for_frame(browser, "== 479");
    browser.click("Play");
    wait_for_frame(browser, "< 400");
    keys(browser, " ?");
    browser.wait_for_text("Next or last doubt");
    browser.assert_sound();
}

#[test]
fn a_copied_address_opens_on_the_same_picture() {
    let visit = Visit::new(&Synthetic { second_segment_from: Some(130), ..small(240) }, small_window(), "");
    let browser = &visit.browser;
    browser.wait_until("location.search == '?frame=0&camera=all&view=follow'");
    browser.drag(&[timeline_px(browser, 170, 240)]);
    browser.wait_for_text("Part 2 of 2");
    browser.click("Orbit");
    let [x, y] = middle_px(browser, ".pane.scene");
    browser.drag(&[[x, y], [x + 30.0, y + 10.0]]);
    browser.drag(&[middle_px(browser, ".pane[aria-label=cam2]")]);
    browser.click("Undistort");
    let [x, y] = middle_px(browser, ".pane.enlarged");
    browser.turn_wheel([x, y], -60);
    browser.drag(&[[x, y], [x + 90.0, y - 20.0]]);
    browser.click("Skeleton");
    browser.wait_until("location.search.includes('skeleton')");
    let copied = browser.address();
    for part in ["?frame=170&camera=2&view=orbit", "lens=undistorted", "look=", "orbit="] {
        assert!(copied.contains(part), "{copied}");
    }
    let pixels = "(c => (c.drawImage(document.querySelector('canvas'), 0, 0), c.getImageData(0, 0, 700, 400).data))(new OffscreenCanvas(700, 400).getContext('2d'))";
    browser.run(&format!("sessionStorage.before = {pixels}.filter((_, at) => at % 4 == 2).join()"));
    browser.reload();
    wait_for_frame(browser, "== 170");
    // The address rounds angles, which moves an edge or two.
    let differing = format!(
        "sessionStorage.before.split(',').filter((now => (old, at) => Math.abs(old - now[4 * at + 2]) > 40)({pixels})).length"
    );
    browser.wait_until(&format!("{differing} < 50"));
    keys(browser, "h");
    browser.wait_until(&format!("{differing} > 500"));
}

#[test]
fn two_clicks_in_the_3d_view_give_the_distance_between_two_joints() {
    let scene = small(60);
    let visit = Visit::new(&scene, small_window(), "frame=10&camera=3d&view=eyes&layers=");
    let browser = &visit.browser;
    browser.click("Measure");
    browser.wait_for_text("Click a joint");
    // The lowest pixel of each hand's colour is on one of its joints.
    let lowest = browser.wait_until(
        "(canvas => { const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d'), found = [];
          copy.drawImage(canvas, 0, 0);
          const {data} = copy.getImageData(0, 0, canvas.width, canvas.height), box = canvas.getBoundingClientRect();
          for (let at = 0; at < data.length / 4; at++)
              if (Math.abs(data[4 * at] - data[4 * at + 2]) > 90 && at % canvas.width < document.querySelector('.pane.scene').clientWidth)
                  found[Number(data[4 * at] > data[4 * at + 2])] = [box.x + at % canvas.width, box.y + at / canvas.width];
          return found[0] && found[1] && found })(document.querySelector('canvas'))",
    );
    serde_json::from_value::<[[f64; 2]; 2]>(lowest).unwrap().into_iter().for_each(|at| browser.drag(&[at]));
    browser.wait_for_text(" cm from left ");
    let said = browser.text(".pane.scene .caption");
    let meshes = [scene.hand.clone().mirrored(), scene.hand.clone()];
    let [left, right] = Side::BOTH.map(|side| {
        let named =
            JOINT_NAMES.iter().position(|joint| said.contains(&format!("{} {}", side.name(), joint.replace('_', " "))));
        meshes[side as usize].posed_joints(&scene.frame(10).hands[side as usize].unwrap().pose)[named.unwrap()]
    });
    assert!(said.starts_with(&format!("{:.1} cm", (left - right).norm() * 100.0)), "{said}");
}

#[test]
fn hidden_fingers_are_counted_named_and_drawn_fainter() {
    let query = format!("frame={}&camera=3d&view=eyes&layers=", FINGERS_HIDDEN.start - 2);
    let visit = Visit::new(&small(FINGERS_HIDDEN.end), small_window(), &query);
    let browser = &visit.browser;
    let opacity_in_3d = || {
        let [x, y, ..] = browser.bounds_px(".stage");
        let [left, top, width, height] = browser.bounds_px(".pane.scene");
        let sum = browser.run(&format!(
            "await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
             const copy = new OffscreenCanvas({width}, {height}).getContext('2d');
             copy.drawImage(document.querySelector('canvas'), {x} - {left}, {y} - {top});
             const {{data}} = copy.getImageData(0, 0, copy.canvas.width, copy.canvas.height);
             return data.reduce((sum, value, at) => at % 4 == 3 ? sum + value : sum, 0)"
        ));
        sum.as_f64().unwrap()
    };
    browser.wait_for_text("21/21 seen");
    let earlier = opacity_in_3d();
    browser.press(&[key::RIGHT]);
    browser.wait_until(&format!("document.querySelector('.stage').dataset.shown == {}", FINGERS_HIDDEN.start - 1));
    let whole = opacity_in_3d();
    browser.press(&[key::RIGHT]);
    browser.wait_for_text("19/21 seen");
    browser.wait_for_text("12/21 seen");
    browser.wait_until("document.querySelector('.labels [title$=\"estimated: thumb ip, thumb tip.\"]')?.title");
    let kept = opacity_in_3d() / whole;
    // The hands' own motion changes it a little too.
    assert!(kept < 0.99 - 2.0 * (whole / earlier - 1.0).abs(), "{kept} of {whole}, after {earlier}");
    assert_eq!(browser.text(".legend .unseen"), "Hidden");
    browser.assert_sound();
    visit.open(&format!("frame={}", RIGHT_BRIDGED.start));
    browser.wait_for_text("0/21 seen");
}

#[test]
fn when_webgl_is_lost_or_absent_the_page_says_so_and_the_video_plays() {
    let plays_plainly = |browser: &Browser, notice: &str| {
        browser.wait_for_text(notice);
        assert!(browser.bounds_px("video")[2] > 400.0);
        browser.click("Play");
        wait_for_frame(browser, "> 30");
        browser.wait_until("document.querySelector('video').currentTime > 0.5");
        browser.assert_sound();
    };
    let visit = Visit::new(&small(60), small_window(), "");
    visit.browser.run("(window.loser = document.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context')).loseContext()");
    plays_plainly(&visit.browser, "The browser took WebGL away");
    visit.browser.run("loser.restoreContext()");
    visit.browser.wait_until("!document.querySelector('.stage.plain, .stage.waiting')");
    assert_eq!(hands_drawn(&visit.browser, ".pane[aria-label=cam0]"), [true; 2]);
    assert_eq!(visit.browser.console_errors(), [""; 0]);

    let visit = Visit { browser: Browser::start(Options { webgl: false, ..small_window() }), ..visit };
    visit.open("");
    plays_plainly(&visit.browser, "This browser has no WebGL2");
}

#[test]
fn a_phone_shows_every_view_and_every_tool_in_both_themes() {
    let visit = Visit::new(&small(240), Options { size_px: PHONE, dark: true, ..Options::default() }, "frame=30");
    let browser = &visit.browser;
    for pane in ["cam0", "cam1", "cam2", "3D"] {
        assert_eq!(hands_drawn(browser, &format!(".pane[aria-label='{pane}']")), [true; 2], "{pane}");
    }
    browser.drag(&[middle_px(browser, ".pane.scene")]);
    browser.click("Eyes");
    for tab in ["Report", "Comments", "Clips"] {
        browser.click(tab);
        browser.assert_sound();
        browser.click("Switch between light and dark");
    }
}
