//! The example page, in Chromium. These need `scripts/install-packages --web` and `scripts/build-web`.
//!
//! The tests leave the page's screenshots in `target/tmp`.

mod browser;

use std::path::{Path, PathBuf};

use drumlin::Mode;
use image::RgbImage;

use self::browser::Browser;

const CAMERA: &str = "4400,750,9300,6000,100,6600";
const SIZE: [u32; 2] = [640, 360];

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn drumlin(arguments: &str, last: &Path) {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_drumlin"));
    command.args(arguments.split(' ')).arg(last).arg("--force").assert().success();
}

fn native(mode: Mode, shade: &str) -> RgbImage {
    let path = scratch(&format!("native-{mode}-{shade}.png"));
    let [width, height] = SIZE;
    drumlin(
        &format!(
            "--mode {mode} --shade {shade} --camera {CAMERA} --window {width}x{height} --headless --screenshot"
        ),
        &path,
    );
    image::open(path).unwrap().into_rgb8()
}

/// The land alone, once a mode's frame is complete. The page would show any GL error as a message.
fn complete(browser: &Browser, mode: Mode) -> RgbImage {
    browser
        .wait_for("#frame", &[&format!("{mode}: "), if mode.has_levels() { "error 1 px" } else { "step 1" }]);
    browser.script("document.querySelectorAll('header, nav').forEach((part) => (part.style.opacity = 0))");
    let picture = browser.screenshot();
    assert_eq!(browser.text("#message"), "");
    picture
}

/// The pixels of either picture whose colour the other does not span within one pixel, which is `--error`.
fn strays(a: &RgbImage, b: &RgbImage, tolerance: u8) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    let strays = |own: &RgbImage, other: &RgbImage| {
        let is_stray = |&(x, y, pixel): &(u32, u32, &image::Rgb<u8>)| {
            let near = (0..9).filter_map(|i| {
                other.get_pixel_checked((x + i % 3).wrapping_sub(1), (y + i / 3).wrapping_sub(1))
            });
            (0..3).any(|channel| {
                let [least, most] = near.clone().fold([u8::MAX, 0], |[least, most], near| {
                    [least.min(near[channel]), most.max(near[channel])]
                });
                !(least.saturating_sub(tolerance)..=most.saturating_add(tolerance)).contains(&pixel[channel])
            })
        };
        own.enumerate_pixels().filter(is_stray).count()
    };
    strays(a, b) + strays(b, a)
}

#[test]
#[ignore = "it needs Chromium and the built page"]
fn every_mode_that_webgl_allows_draws_the_native_picture() {
    let browser = Browser::start();
    // A mask is exact. Colours depend on how each driver chooses mipmaps.
    for (shade, tolerance, most) in [("mask", 0, 0), ("relief", 16, SIZE[0] * SIZE[1] / 2000)] {
        browser.open(&format!("camera={CAMERA}&shade={shade}"), SIZE, false);
        browser.wait_for("[value=arrays]", &["not in WebGL"]);
        for (key, mode) in ('1'..).zip(Mode::ALL).skip(1) {
            browser.press(key);
            let picture = complete(&browser, mode);
            picture.save(scratch(&format!("web-{mode}-{shade}.png"))).unwrap();
            let strays = strays(&picture, &native(mode, shade), tolerance);
            println!("{mode}, {shade}: {strays} pixels stray");
            assert!(strays <= most as usize);
        }
        browser.press('i');
        browser.wait_for("#frame", &["indexed: "]);
        assert!(strays(&browser.screenshot(), &native(Mode::Triangles, shade), tolerance) <= most as usize);
    }
}

#[test]
#[ignore = "it needs Chromium and the built page"]
fn a_mode_shows_its_own_drawing_time_under_the_displays_cap_and_is_timed_at_each_switch() {
    let browser = Browser::start();
    let map = scratch("small.tif");
    drumlin("convert noise:3:33", &map);
    browser.open("shade=mask", [240, 240], false);
    browser.wait_for("#frame", &["adaptive: "]);
    browser.drop_file(&map);
    browser.wait_for("#map", &["small.tif"]);
    browser.press('3');
    browser.wait_for("#frame", &["strip: 2,048 triangles"]);
    let drawing_ms = "parseFloat(document.querySelector('[value=strip] small').textContent)";
    let shown_fps = "parseFloat(document.querySelector('#frame').textContent.split('shown at ')[1])";
    browser.wait_until(&format!("{drawing_ms} < 0.5 * 1000 / {shown_fps}"));

    browser.script(
        "window.said = []; const figure = document.querySelector('[value=strip] small');
         new MutationObserver(() => said.push(figure.textContent)).observe(figure, {childList: true})",
    );
    browser.press('3');
    browser.wait_until("said.includes('timing') && said.at(-1).includes(' ms ±')");
}

#[test]
#[ignore = "it needs Chromium and the built page"]
fn the_wire_view_of_a_full_grid_has_a_step_that_can_be_made_out() {
    let browser = Browser::start();
    browser.open(&format!("camera={CAMERA}&shade=wire&mode=strip"), SIZE, false);
    browser.wait_for("#frame", &["strip: ", "step 8"]);
}

#[test]
#[ignore = "it needs Chromium and the built page"]
fn wire_shading_loses_no_lines() {
    let browser = Browser::start();
    browser.open(&format!("camera={CAMERA}&shade=wire"), SIZE, false);
    // Drivers differ in which pixels a line covers.
    let [web, native] = [complete(&browser, Mode::Adaptive), native(Mode::Adaptive, "wire")]
        .map(|picture| picture.pixels().filter(|pixel| pixel[1] > 70).count());
    assert!(web.abs_diff(native) < native / 10, "{web} for {native}");
}

#[test]
#[ignore = "it needs Chromium and the built page"]
fn a_broken_link_is_named_and_the_rest_of_it_is_kept() {
    let browser = Browser::start();
    browser.open("camera=1,2,3&mode=quadtree&shade=sepia", SIZE, false);
    browser.wait_for("#frame", &["quadtree: "]);
    browser.wait_for("#message", &["camera", "sepia"]);
}

#[test]
#[ignore = "it needs Chromium and the built page"]
fn it_draws_the_same_after_a_lost_context() {
    let browser = Browser::start();
    browser.open(&format!("camera={CAMERA}&mode=quadtree"), SIZE, false);
    let before = complete(&browser, Mode::Quadtree);
    browser.script("window.said = []; new MutationObserver(() => said.push(message.textContent)).observe(message, {childList: true})");
    browser.devtools("Browser.crashGpuProcess", serde_json::json!({}));
    browser.wait_until("said.length > 0");
    assert!(browser.script("return said[0]").as_str().unwrap().contains("took the GPU away"));
    assert_eq!(strays(&complete(&browser, Mode::Quadtree), &before, 2), 0);
}

#[test]
#[ignore = "it needs Chromium and the built page"]
fn it_opens_a_dropped_map_and_outlasts_a_bad_one() {
    let browser = Browser::start();
    let good = scratch("<b>hills.tif");
    let bad = scratch("cut.tif");
    drumlin("convert noise:3:257", &good);
    std::fs::write(&bad, &std::fs::read(&good).unwrap()[..2000]).unwrap();
    browser.open("", [1280, 720], false);
    browser.press('p');
    browser.wait_for("#frame", &["error 1 px"]);
    browser.screenshot().save(scratch("desktop.png")).unwrap();

    browser.drop_file(&bad);
    browser.wait_for("#message", &["Cannot open cut.tif", "cut off"]);
    let header = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
    std::fs::write(scratch("word.asc"), format!("{header}1 2 3 `crop`\n")).unwrap();
    browser.drop_file(&scratch("word.asc"));
    browser.wait_for("#message", &["Cannot open word.asc", "`crop`"]);
    image::RgbImage::from_pixel(8, 8, [200, 30, 90].into()).save(scratch("colour.png")).unwrap();
    browser.drop_file(&scratch("colour.png"));
    browser.wait_for("#message", &["give --encoding", "drumlin convert"]);
    browser.drop_file(&good);
    browser.wait_for("#map", &["<b>hills.tif"]);
    browser.press('3');
    browser.wait_for("#frame", &["strip: 131,072 triangles"]);
}

#[test]
#[ignore = "it needs Chromium and the built page"]
fn a_phone_has_every_button_in_view_and_a_tap_switches_modes() {
    let browser = Browser::start();
    browser.open("", [390, 760], true);
    browser.wait_for("[value=adaptive]", &["fps"]);
    browser.tap("[value=geomip]");
    browser.wait_for("#frame", &["geomip: "]);
    browser.screenshot().save(scratch("phone.png")).unwrap();
    let in_view =
        "return [...document.querySelectorAll('button')].map((button) => button.getBoundingClientRect())
        .every((box) => box.left >= 0 && box.right <= 390 && box.bottom <= 760)";
    assert_eq!(browser.script(in_view), true);

    browser.open("", [568, 320], true);
    browser.wait_for("[value=adaptive]", &["fps"]);
    let covered = "return [...document.querySelectorAll('header, nav')].reduce((sum, part) => sum + part.offsetHeight, 0)";
    assert!(browser.script(covered).as_u64().unwrap() < 160, "on its side, {}", browser.script(covered));
}
