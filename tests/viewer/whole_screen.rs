//! Full screen, screenshots and the kiosk, on a display of 800x600.

use std::process::Stdio;

use crate::desktop::{Desktop, FROM_ABOVE, Process, eventually};

fn window_size(desktop: &Desktop) -> String {
    let geometry = desktop.xdotool("search --name ^drumlin getwindowgeometry");
    geometry.rsplit(' ').next().unwrap().into()
}

#[test]
fn fullscreen_fills_the_display_until_f11() {
    let desktop = Desktop::new();
    let viewer = desktop.open("map.raw --fullscreen");
    assert_eq!(window_size(&desktop), "800x600");
    desktop.press("F11");
    eventually("the size asked for", || window_size(&desktop) == "400x300");
    desktop.quit(viewer);
}

#[test]
fn f12_saves_what_screenshot_would_under_a_new_name() {
    let desktop = Desktop::new();
    desktop.write("screenshot-1.png", "taken");
    let viewer = desktop.open(&format!("map.raw {FROM_ABOVE}"));
    desktop.expect_panel("triangles");
    desktop.press("F12");
    assert!(desktop.quit(viewer).contains("saved screenshot-2.png"));
    assert!(desktop.drumlin(&format!("map.raw {FROM_ABOVE} --screenshot a.png")).status().unwrap().success());
    let [saved, asked] =
        ["screenshot-2.png", "a.png"].map(|name| image::open(desktop.path(name)).unwrap().into_rgb8());
    assert!(saved.len() == asked.len() && saved.iter().zip(&*asked).all(|(a, b)| a.abs_diff(*b) < 8));
    assert_eq!(std::fs::read(desktop.path("screenshot-1.png")).unwrap(), b"taken");
}

#[test]
fn a_kiosk_lets_a_visitor_fly_but_not_quit_or_write_and_then_starts_again() {
    let desktop = Desktop::new();
    let mut kiosk = desktop.drumlin(&format!("map.raw --kiosk --shade mask {FROM_ABOVE}"));
    let mut kiosk = Process(kiosk.stderr(Stdio::null()).spawn().unwrap());
    desktop.expect_mode("adaptive");
    desktop.xdotool("search --name ^drumlin windowfocus --sync");
    assert_eq!(window_size(&desktop), "800x600");
    let white = || desktop.pixels().chunks(4).filter(|pixel| pixel[..3] == [255; 3]).count();
    eventually("the land", || white() > 10_000);
    let at_first = white();

    desktop.xdotool("key Escape h p b mousemove 400 300 click 1 key ctrl+s r F12 F11 Escape ctrl+c 3 Home");
    desktop.expect_mode("strip, step 1");
    eventually("another view", || white().abs_diff(at_first) > 5000);
    assert_eq!((desktop.panel().as_str(), window_size(&desktop).as_str()), ("", "800x600"));
    assert!(!desktop.title().contains("edited"));

    desktop.expect_mode("adaptive");
    eventually("the first view", || white().abs_diff(at_first) < 500);
    assert!(kiosk.0.try_wait().unwrap().is_none());
    assert_eq!(std::fs::read_dir(desktop.path("")).unwrap().count(), 1);
    assert!(!desktop.state_folder().exists());
}
