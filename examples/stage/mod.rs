//! What any program that embeds drumlin has already: a GL context, a loop, and a way to draw its own things.
//!
//! An example opens a window, or with no desktop takes the screen. With `SCREENSHOT=FILE.png` in the environment
//! it runs headless for two seconds of its own time instead, and saves the last frame.

#![allow(unsafe_code, dead_code, reason = "each example uses a part of this")]

mod model;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use drumlin::Gpu;
use drumlin::glam::{UVec2, Vec3};
use drumlin::platform::{
    Canvas, Driver, Event, Headless, Key, Screen, ScreenOptions, WindowSize, open_screen,
};

#[allow(unused_imports, reason = "each example uses a part of this")]
pub use self::model::Model;

pub enum Stage {
    Window(Box<dyn Screen>),
    Headless(Box<Headless>, std::ffi::OsString),
}

impl Stage {
    /// Declare it before what is made with its [`Gpu`], so that it is dropped last.
    pub fn open() -> Result<Self> {
        // SAFETY: each example opens one stage, and drops it last.
        unsafe {
            Ok(match std::env::var_os("SCREENSHOT") {
                Some(path) => {
                    Self::Headless(Headless::new(UVec2::new(960, 540), Driver::default())?.into(), path)
                }
                None => {
                    let options = ScreenOptions {
                        size: WindowSize::Scaled(UVec2::new(960, 540)),
                        ..Default::default()
                    };
                    Self::Window(open_screen(&options, Driver::default())?)
                }
            })
        }
    }

    pub fn gpu(&self) -> &Gpu {
        match self {
            Self::Window(window) => window.gpu(),
            Self::Headless(headless, _) => headless.gpu(),
        }
    }

    /// Clears each frame to a colour, and calls `draw` with its size and the seconds since the first.
    pub fn run(&mut self, sky: Vec3, mut draw: impl FnMut(UVec2, f64) -> Result<()>) -> Result<()> {
        let mut frame = |canvas: &dyn Canvas, seconds| {
            let size = canvas.size().max(UVec2::ONE);
            canvas.gpu().start_frame(size, sky);
            draw(size, seconds)
        };
        match self {
            Self::Window(window) => {
                let start = Instant::now();
                window.set_vsync(true);
                let quits = |event: &Event| {
                    *event == Event::Close
                        || matches!(event, Event::KeyDown(key) if key.symbol == Key::Escape)
                };
                while !window.events(Duration::ZERO)?.iter().any(quits) {
                    frame(&**window, start.elapsed().as_secs_f64())?;
                    window.swap()?;
                }
            }
            Self::Headless(headless, path) => {
                (0..=20).try_for_each(|tenths| frame(&**headless, f64::from(tenths) / 10.0))?;
                let picture = headless.picture()?;
                let size = headless.size();
                ensure!(
                    picture.values().iter().any(|pixel| *pixel != picture.values()[0]),
                    "nothing was drawn"
                );
                image::save_buffer(
                    path,
                    picture.values().as_flattened(),
                    size.x,
                    size.y,
                    image::ColorType::Rgba8,
                )?;
            }
        }
        Ok(())
    }
}

/// The built-in sample's heights, from 0 to 2600 m, 12 m apart.
pub fn sample() -> Result<drumlin::Terrain> {
    let map = drumlin::formats::read_bytes(
        "sample.png",
        include_bytes!("../../data/sample.png"),
        &Default::default(),
    )?;
    let scale =
        drumlin::Scale { spacing: [12.0; 2].into(), height_unit: 2600.0 / 65535.0, height_offset: 0.0 };
    Ok(map.into_terrain(scale)?.0)
}
