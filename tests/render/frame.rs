//! `Frame`, as a host with no `Canvas` uses it.

#![allow(unsafe_code)]

use std::sync::Arc;

use drumlin::glam::{DVec2, DVec3, UVec2, Vec3};
use drumlin::glow::{self, HasContext};
use drumlin::platform::Canvas;
use drumlin::{
    Camera, Frame, Gpu, Grid, Land, Light, Line, Mode, PicturePart, Renderer, Scale, Shade, Terrain, Tracks,
    Wait,
};

use crate::stage::{GLES, Picture, Stage, VIEWPORT, differing_pixels, on_stage, settings};

const GREEN: [u8; 4] = [0, 255, 0, 255];

/// A plain that is crossed by a red line.
fn plain_with_a_track(stage: &Stage) -> Renderer {
    let land = Land::from(Terrain::new(Grid::filled(UVec2::splat(257), 0.0), Scale::default()).unwrap());
    let mut renderer = stage.renderer(&land, settings(Mode::Adaptive, Shade::Relief));
    let line = Line { points: vec![DVec2::new(10.0, 128.0), DVec2::new(246.0, 128.0)], colour: [255, 0, 0] };
    renderer.set_tracks(Arc::new(Tracks { lines: vec![line], ..Tracks::default() })).unwrap();
    renderer
}

/// Looks level, so that the sky fills the top half of the picture.
fn camera(renderer: &Renderer) -> Camera {
    let eye = DVec3::new(128.0, 20.0, 200.0);
    Camera::looking_at(eye, eye + DVec3::NEG_Z, VIEWPORT).clipped_to(renderer.land())
}

/// Fills the picture with green, and leaves its depth alone.
fn paint_green(gpu: &Gpu) {
    // SAFETY: the context is current, and no call is given memory.
    unsafe {
        gpu.gl().clear_color(0.0, 1.0, 0.0, 1.0);
        gpu.gl().clear(glow::COLOR_BUFFER_BIT);
    }
}

fn red_pixels(picture: &Picture) -> usize {
    picture.values().iter().filter(|[red, green, ..]| *red > 200 && *green < 60).count()
}

#[test]
fn a_frame_is_the_clear_the_land_the_sky_and_the_tracks() {
    on_stage(GLES, VIEWPORT, |stage| {
        let canvas = &stage.0;
        let mut renderer = plain_with_a_track(stage);
        let camera = camera(&renderer);
        let whole = PicturePart::whole(VIEWPORT);
        let settings = renderer.settings();
        canvas.gpu().start_frame(VIEWPORT, settings.background());
        renderer.draw(&camera, Wait::ForDetail).unwrap();
        canvas.sky().draw(&camera, whole, &Light::of(&settings.look)).unwrap();
        renderer.draw_tracks(&camera, whole, Wait::ForDetail).unwrap();
        let one_by_one = canvas.picture().unwrap();
        assert!(red_pixels(&one_by_one) > 100);

        // A wrong viewport and a wrong picture, for the frame to put right.
        canvas.gpu().start_frame(UVec2::ONE, Vec3::Y);
        Frame::new(&camera, Wait::ForDetail).draw(&mut renderer, canvas.sky()).unwrap();
        assert_eq!(differing_pixels(&canvas.picture().unwrap(), &one_by_one, 0), 0);
    });
}

#[test]
fn a_hosts_things_come_after_the_land_and_before_the_sky_and_the_tracks() {
    on_stage(GLES, VIEWPORT, |stage| {
        let canvas = &stage.0;
        let mut renderer = plain_with_a_track(stage);
        let frame = Frame::new(&camera(&renderer), Wait::ForDetail);
        frame.draw_with(&mut renderer, canvas.sky(), |_| paint_green(canvas.gpu())).unwrap();
        let picture = canvas.picture().unwrap();
        assert_eq!(picture[VIEWPORT - 1], GREEN, "the land");
        assert_ne!(picture[UVec2::ZERO], GREEN, "the sky");
        assert!(red_pixels(&picture) > 100, "the track");
    });
}

#[test]
fn a_host_that_clears_for_itself_keeps_its_viewport() {
    on_stage(GLES, VIEWPORT * 2, |stage| {
        let canvas = &stage.0;
        let gl = canvas.gpu().gl();
        let mut renderer = plain_with_a_track(stage);
        let [width, height] = VIEWPORT.as_ivec2().to_array();
        let clear_top_right = |colour| {
            canvas.gpu().start_frame(VIEWPORT, colour);
            paint_green(canvas.gpu());
            // SAFETY: the context is current.
            unsafe { gl.viewport(width, height, width, height) };
        };
        let frame = Frame::new(&camera(&renderer), Wait::ForDetail).cleared_by(&clear_top_right);
        frame.draw(&mut renderer, canvas.sky()).unwrap();
        let picture = canvas.picture().unwrap();
        assert_ne!(picture[UVec2::new(VIEWPORT.x, VIEWPORT.y - 1)], GREEN);
        assert_eq!(picture[UVec2::new(0, 2 * VIEWPORT.y - 1)], GREEN);
    });
}
