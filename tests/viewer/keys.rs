//! On any layout a key does one thing, and every action can be reached. Numbers are X's codes for positions.

use crate::desktop::{Desktop, FROM_ABOVE, Process, eventually};

const R: u32 = 27;
const S: u32 = 39;
const Z: u32 = 52;
const B: u32 = 56;

fn open_with_layout(layout: &str) -> (Desktop, Process) {
    let desktop = Desktop::new();
    // xdotool's own keyboard comes into being with its first key, and must exist to be given the layout.
    desktop.press("shift");
    assert!(desktop.command("setxkbmap", layout).status().expect("this test needs setxkbmap").success());
    let viewer = desktop.open(&format!("map.raw {FROM_ABOVE}"));
    (desktop, viewer)
}

#[test]
fn on_other_alphabets_letters_go_by_position() {
    for layout in ["ru", "gr"] {
        let (desktop, viewer) = open_with_layout(layout);
        desktop.press(&format!("{R} {B}"));
        desktop.expect_panel("recording");
        for key in [Z, S] {
            desktop.click_at(200, 150);
            desktop.expect_edited(true);
            desktop.press(&format!("ctrl+{key}"));
            desktop.expect_edited(false);
        }
        assert!(desktop.quit(viewer).contains("saved"));
    }
}

#[test]
fn on_colemak_flying_backwards_records_nothing_and_ctrl_reaches_r() {
    let (desktop, viewer) = open_with_layout("us -variant colemak");
    desktop.press(&format!("{S} 4"));
    desktop.expect_mode("tiles");
    assert!(!desktop.path("flight-1.txt").exists());
    desktop.press("ctrl+r");
    desktop.xdotool(&format!("keydown {S}"));
    eventually("a flight backwards", || desktop.recorded().pop().is_some_and(|pose| pose[1] > 91.0));
    desktop.quit(viewer);
}

#[test]
fn symbols_on_the_digit_keys_do_not_switch_modes() {
    for (layout, symbols, effects) in [
        ("fr", ["minus", "bracketleft"], ["adaptive, error 0.5 px", "--sun 255"]),
        ("ch", ["plus", "bracketright"], ["adaptive, error 2 px", "--sun 275"]),
    ] {
        let (desktop, viewer) = open_with_layout(layout);
        for (symbol, effect) in symbols.into_iter().zip(effects) {
            desktop.press(symbol);
            assert!(desktop.expect_panel(effect).starts_with("adaptive"));
        }
        for (digit, mode) in [("6", "quadtree"), ("5", "geomip"), ("1", "arrays, step 1")] {
            desktop.press(digit);
            desktop.expect_mode(mode);
        }
        desktop.quit(viewer);
    }
}

#[test]
fn on_qwertz_undo_and_redo_follow_their_letters() {
    let (desktop, viewer) = open_with_layout("de");
    desktop.press("b");
    desktop.click_at(200, 150);
    desktop.expect_edited(true);
    for (keys, edited) in [("ctrl+z", false), ("ctrl+y", true), ("ctrl+z", false)] {
        desktop.press(keys);
        desktop.expect_edited(edited);
    }
    desktop.quit(viewer);
}
