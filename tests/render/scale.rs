//! Drawing a smaller picture, and enlarging it.

#![allow(unsafe_code)]

use std::sync::Arc;

use drumlin::glam::{DVec2, DVec3, UVec2};
use drumlin::glow::{self, HasContext};
use drumlin::platform::{Canvas, Driver, Headless, Poster, Rotation};
use drumlin::{
    Camera, Frame, Gpu, Grid, Land, Line, Mode, RenderError, Renderer, Scale, Settings, Shade, Sky, Terrain,
    Tracks, Wait, Waypoint,
};
use serde_json::json;

use crate::command_line::{drumlin, folder, printed, refusal, report};
use crate::lands::{Kind, RAGGED, cameras};
use crate::maps::{differing, picture};
use crate::stage::{
    CORE, GL, GLES, LOD_MODES, MALI400, PI3, Picture, Stage, VIEWPORT, differing_pixels, on_stage, settings,
};

/// A plain, with a wall across its western half.
fn walled_plain() -> Land {
    let height = |at: UVec2| if (120..136).contains(&at.y) && at.x < 128 { 40.0 } else { 0.0 };
    Land::from(Terrain::new(Grid::from_fn(UVec2::splat(257), height), Scale::default()).unwrap())
}

/// Has the wall in the left half of its picture.
fn facing_the_wall(land: &Land, viewport: UVec2) -> Camera {
    Camera::looking_at(DVec3::new(128.0, 30.0, 250.0), DVec3::new(128.0, 0.0, 0.0), viewport).clipped_to(land)
}

/// A red line behind the wall and beyond its end.
fn line() -> Line {
    Line { points: vec![DVec2::new(40.0, 60.0), DVec2::new(216.0, 60.0)], colour: [255, 0, 0] }
}

fn waypoint(x: f64) -> Waypoint {
    Waypoint { place: DVec2::new(x, 40.0), name: "Summit".into() }
}

fn scaled(scale: f64, mode: Mode, shade: Shade) -> Settings {
    Settings { scale, ..settings(mode, shade) }
}

fn masked_wall(gpu: &Gpu, scale: f64, tracks: Tracks) -> Renderer {
    let mut renderer =
        Renderer::new(gpu, &walled_plain(), scaled(scale, Mode::Adaptive, Shade::Mask)).unwrap();
    renderer.set_tracks(Arc::new(tracks)).unwrap();
    renderer
}

fn picture_of_wall(stage: &Stage, scale: f64, tracks: Tracks) -> Picture {
    let mut renderer = masked_wall(stage.0.gpu(), scale, tracks);
    stage.draw(&mut renderer, &facing_the_wall(&walled_plain(), VIEWPORT)).0
}

/// Doubles a picture each way, with the weights of a linear filter.
fn doubled(small: &Picture) -> Picture {
    Grid::from_fn(small.size() * 2, |at| {
        let near = at / 2;
        let far = (near + at % 2 * 2).saturating_sub(UVec2::ONE).min(small.size() - 1);
        let weighted = [(near, 9), (near.with_x(far.x), 3), (near.with_y(far.y), 3), (far, 1)];
        std::array::from_fn(|channel| {
            let sum: u32 =
                weighted.iter().map(|&(from, weight)| weight * u32::from(small[from][channel])).sum();
            ((sum + 8) / 16) as u8
        })
    })
}

#[test]
fn half_scale_is_the_picture_of_a_window_of_half_the_size_enlarged() {
    let land = Kind::Smooth.of(RAGGED);
    let multisampled = [GLES, CORE].map(|driver| Driver { msaa: 4, ..driver });
    for driver in [GLES, GL, CORE, PI3, MALI400].into_iter().chain(multisampled) {
        let draw = |size, scale, error| {
            on_stage(driver, size, |stage| {
                let settings = Settings { error, ..scaled(scale, Mode::Adaptive, Shade::Relief) };
                let camera = Camera { viewport: size, ..cameras(&land, VIEWPORT)[0].1 };
                stage.draw(&mut stage.renderer(&land, settings), &camera).0
            })
        };
        let enlarged = draw(VIEWPORT, 0.5, 2.0);
        assert_eq!(differing_pixels(&enlarged, &doubled(&draw(VIEWPORT / 2, 1.0, 1.0)), 3), 0, "{driver:?}");
        assert!(differing_pixels(&enlarged, &draw(VIEWPORT, 1.0, 2.0), 3) > 500, "{driver:?}");
    }
}

#[test]
fn the_error_stays_in_pixels_of_the_window() {
    let land = Kind::Spikes.of(RAGGED);
    let camera = cameras(&land, VIEWPORT)[0].1;
    on_stage(GLES, VIEWPORT, |stage| {
        let draw = |settings| stage.draw(&mut stage.renderer(&land, settings), &camera).1;
        for mode in LOD_MODES {
            let full = draw(Settings { error: 3.0, ..scaled(1.0, mode, Shade::Mask) });
            let small = draw(Settings { error: 3.0, ..scaled(0.35, mode, Shade::Mask) });
            assert_eq!(small.scale, 0.35);
            assert_eq!(small.detail.error(), Some(3.0), "{mode}");
            assert!(
                small.triangles.abs_diff(full.triangles) < full.triangles / 20,
                "{mode}: {small:?}, {full:?}"
            );
        }
        let reached = |scale| {
            let tight = Settings {
                error: 0.1,
                gpu_budget: Some(100_000),
                ..scaled(scale, Mode::Quadtree, Shade::Mask)
            };
            draw(tight).detail.error().unwrap()
        };
        let at_full_size = reached(1.0);
        let enlarged = reached(0.35);
        assert!(
            at_full_size > 1.0 && (enlarged / at_full_size - 1.0).abs() < 0.25,
            "{at_full_size}, {enlarged}"
        );
    });
}

#[test]
fn a_line_keeps_its_width_and_a_wall_still_hides_it() {
    for driver in [MALI400, CORE] {
        on_stage(driver, VIEWPORT, |stage| {
            let picture = picture_of_wall(stage, 0.5, Tracks { lines: vec![line()], ..Tracks::default() });
            let width_in = |column| {
                let pixels = (0..VIEWPORT.y).map(|row| picture[UVec2::new(column, row)]);
                pixels.map(|[red, green, ..]| f64::from(red.saturating_sub(green)) / 255.0).sum::<f64>()
            };
            assert!((100..155).all(|column| width_in(column) == 0.0));
            assert!((165..220).all(|column| (2.7..3.9).contains(&width_in(column))), "{}", width_in(190));
        });
    }
}

#[test]
fn a_label_is_drawn_at_full_size_and_a_wall_still_hides_it() {
    on_stage(GLES, VIEWPORT, |stage| {
        let bare = picture_of_wall(stage, 0.5, Tracks::default());
        let labelled = |scale, x| {
            picture_of_wall(stage, scale, Tracks { waypoints: vec![waypoint(x)], ..Tracks::default() })
        };
        assert_eq!(differing_pixels(&labelled(0.5, 70.0), &bare, 0), 0);

        // In the black sky, a label's pixels owe nothing to the land.
        let skyline = (0..VIEWPORT.y).find(|&row| bare[UVec2::new(VIEWPORT.x * 5 / 8, row)][0] > 0).unwrap();
        let right_sky = |picture: Picture| {
            Grid::from_fn(UVec2::new(VIEWPORT.x / 2 - 4, skyline - 1), |at| {
                picture[at + UVec2::X * (VIEWPORT.x / 2 + 4)]
            })
        };
        let small = right_sky(labelled(0.5, 200.0));
        assert!(differing_pixels(&small, &right_sky(bare), 100) > 50);
        assert_eq!(differing_pixels(&small, &right_sky(labelled(1.0, 200.0)), 0), 0);
    });
}

#[test]
fn a_scale_of_one_holds_no_framebuffer_and_a_steady_scale_keeps_its_own() {
    on_stage(GLES, VIEWPORT, |stage| {
        let gl = stage.0.gpu().gl();
        // SAFETY: the context is current.
        let bound = || unsafe { gl.get_parameter_framebuffer(glow::FRAMEBUFFER_BINDING) }.unwrap();
        let window = bound();
        let mut renderer = masked_wall(stage.0.gpu(), 1.0, Tracks::default());
        let mut drawn_into = |scale| {
            renderer.set_settings(Settings { scale, ..renderer.settings() }).unwrap();
            let frame = Frame::new(&facing_the_wall(renderer.land(), VIEWPORT), Wait::ForDetail);
            let mut target = None;
            frame.draw_with(&mut renderer, stage.0.sky(), |_| target = Some(bound())).unwrap();
            assert_eq!(bound(), window);
            target.unwrap()
        };
        assert_eq!(drawn_into(1.0), window);
        let small = drawn_into(0.5);
        assert_ne!(small, window);

        // A name can be given out again, but a new framebuffer would not have this mark.
        // SAFETY: the context is current, and both framebuffers are alive.
        unsafe { gl.object_label(glow::FRAMEBUFFER, small.0.get(), Some("first")) };
        let again = drawn_into(0.5);
        // SAFETY: as above.
        assert_eq!(unsafe { gl.get_object_label(glow::FRAMEBUFFER, again.0.get()) }, "first");

        assert_eq!(drawn_into(1.0), window);
        // SAFETY: the context is current.
        assert!(!unsafe { gl.is_framebuffer(small) });
    });
}

#[test]
fn a_host_keeps_its_viewport_and_its_scissor_test() {
    let alone = on_stage(GLES, VIEWPORT, |stage| picture_of_wall(stage, 0.5, Tracks::default()));
    on_stage(GLES, VIEWPORT * 2, |stage| {
        let gpu = stage.0.gpu();
        let [width, height] = VIEWPORT.as_ivec2().to_array();
        gpu.start_frame(VIEWPORT * 2, [0.0, 1.0, 0.0].into());
        // SAFETY: the context is current.
        unsafe {
            gpu.gl().scissor(width, height, width, height);
            gpu.gl().enable(glow::SCISSOR_TEST);
        }
        let clear_top_right = |colour| {
            gpu.start_frame(VIEWPORT, colour);
            // SAFETY: the context is current.
            unsafe { gpu.gl().viewport(width, height, width, height) };
        };
        let mut renderer = masked_wall(gpu, 0.5, Tracks::default());
        let frame = Frame::new(&facing_the_wall(renderer.land(), VIEWPORT), Wait::ForDetail);
        frame.cleared_by(&clear_top_right).draw(&mut renderer, stage.0.sky()).unwrap();
        let window = stage.0.picture().unwrap();
        let top_right = Grid::from_fn(VIEWPORT, |at| window[at + VIEWPORT.with_y(0)]);
        assert_eq!(differing_pixels(&top_right, &alone, 1), 0);
        assert_eq!(window[UVec2::ZERO], [0, 255, 0, 255]);
    });
}

/// A canvas whose panel is mounted sideways.
struct Sideways<'a>(&'a Headless);

impl Canvas for Sideways<'_> {
    fn gpu(&self) -> &Gpu {
        self.0.gpu()
    }

    fn size(&self) -> UVec2 {
        self.rotation().size(self.0.size())
    }

    fn rotation(&self) -> Rotation {
        Rotation::Quarter
    }

    fn sky(&self) -> &Sky {
        self.0.sky()
    }

    fn vsync(&self) -> bool {
        false
    }

    fn refresh_rate(&self) -> Option<f64> {
        None
    }

    fn present(&mut self) -> anyhow::Result<()> {
        Ok(())
    }
}

fn screenshot_of_wall(canvas: &mut dyn Canvas) -> Picture {
    let tracks = Tracks { lines: vec![line()], waypoints: vec![waypoint(200.0)] };
    let mut renderer = masked_wall(canvas.gpu(), 0.5, tracks);
    canvas.screenshot(&mut renderer, &facing_the_wall(&walled_plain(), canvas.size())).unwrap()
}

#[test]
fn a_turned_panel_shows_the_same_picture() {
    // SAFETY: this thread has no other context, and the renderer is dropped first.
    let upright = screenshot_of_wall(&mut unsafe { Headless::new(VIEWPORT, GLES) }.unwrap());
    let panel = Rotation::Quarter.size(VIEWPORT);
    let turned = on_stage(GLES, panel, |stage| screenshot_of_wall(&mut Sideways(&stage.0)));
    assert!(differing_pixels(&turned, &upright, 8) < 20);
}

#[test]
fn a_poster_shows_the_same_picture() {
    let size = UVec2::new(1280, 240);
    // SAFETY: each context is dropped before the next is made, and its renderer before that.
    let open = || unsafe { Headless::new(size, PI3) }.unwrap();
    let at_once = screenshot_of_wall(&mut open());
    let in_parts = screenshot_of_wall(&mut Poster::new(Box::new(open()), size).unwrap());
    assert!(differing_pixels(&in_parts, &at_once, 8) < 20);
}

#[test]
fn a_rate_lowers_the_scale_of_a_frame_and_never_that_of_a_plain_draw() {
    let land = walled_plain();
    let camera = facing_the_wall(&land, VIEWPORT);
    let moving = |frame: u32| Camera { eye: camera.eye + DVec3::Y * f64::from(frame % 2), ..camera };
    let hurried = |mode| Settings { target_fps: Some(1e6), min_scale: 0.5, ..settings(mode, Shade::Mask) };
    on_stage(GLES, VIEWPORT, |stage| {
        let mut renderer = stage.renderer(&land, hurried(Mode::Strip));
        assert!((0..100_000).any(|frame| stage.draw(&mut renderer, &moving(frame)).1.scale == 0.63));
        assert!((0..100_000).any(|_| stage.draw(&mut renderer, &camera).1.scale == 1.0));

        let mut renderer = stage.renderer(&land, Settings { scale: 0.8, ..hurried(Mode::Quadtree) });
        let reaches_the_limit = (0..1_000_000).any(|frame| {
            let stats = renderer.draw(&moving(frame), Wait::ForDetail).unwrap();
            assert_eq!(stats.scale, 1.0);
            stats.detail.error() == Some(16.0)
        });
        assert!(reaches_the_limit);
    });
}

#[test]
fn reports_and_screenshots_have_the_scale() {
    let folder = folder();
    let folder = folder.path();
    let frames = report(folder, "map.raw --frames 2 --scale 0.3");
    assert_eq!(
        [&frames["scale"], &frames["error"], &frames["window"]],
        [&json!(0.3), &json!(1.0), &json!([160, 90])]
    );
    assert_eq!(frames["conditions"]["scale"], 0.3);
    let bench = report(folder, "bench map.raw --mode strip --frames 1 --rounds 1 --scale 0.3");
    assert_eq!(bench["conditions"]["scale"], 0.3);
    assert_eq!(bench["results"][0]["scale"], 0.3);
    assert!(
        printed(folder, "map.raw --frames 1 --headless --window 160x90 --scale 0.3")
            .contains("1 px, scale 0.3")
    );

    let full = picture(folder, "map.raw --window 160x90");
    let enlarged = picture(folder, "map.raw --window 160x90 --scale 0.3");
    assert_eq!(enlarged.dimensions(), full.dimensions());
    assert!(differing(&enlarged, &full, 8) > 100);
}

#[test]
fn a_scale_must_be_a_share() {
    let folder = folder();
    for scale in [0.0, -0.5, 1.5, f64::NAN] {
        for option in ["--scale", "--min-scale"] {
            let said = refusal(&mut drumlin(folder.path(), &format!("map.raw {option} {scale}")), 2);
            assert!(said.contains(option) && said.contains("from 0.1 to 1"), "{said}");
        }
        on_stage(GLES, VIEWPORT, |stage| {
            let usual = Settings::default();
            for settings in [Settings { scale, ..usual }, Settings { min_scale: scale, ..usual }] {
                assert!(matches!(
                    stage.try_renderer(&walled_plain(), settings),
                    Err(RenderError::Invalid(_))
                ));
            }
        });
    }
    assert!(refusal(&mut drumlin(folder.path(), "bench --standard --scale 0.5"), 2).contains("--scale"));
}
