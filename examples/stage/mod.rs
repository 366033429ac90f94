//! What any program that embeds drumlin has already: a GL context, a loop, and a way to draw its own things.
//!
//! An example opens a window, or with no desktop takes the screen. With `SCREENSHOT=FILE.png` in the environment
//! it runs headless for two seconds of its own time instead, and saves the last frame.

#![allow(unsafe_code, dead_code, reason = "each example uses a part of this")]

mod model;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use drumlin::glam::UVec2;
use drumlin::platform::{
    Canvas, Driver, Event, Headless, Key, Screen, ScreenOptions, WindowSize, open_screen,
};
use drumlin::{Gpu, Wait};

#[allow(unused_imports, reason = "each example uses a part of this")]
pub use self::model::Model;

const SIZE: UVec2 = UVec2::new(960, 540);

pub enum Stage {
    Window(Box<dyn Screen>),
    Headless { canvas: Box<Headless>, screenshot: PathBuf },
}

/// What an example is told for each frame.
pub struct Tick<'a> {
    pub viewport: UVec2,
    /// The time since the first frame.
    pub seconds: f64,
    pub seconds_since_last: f64,
    /// What the user has done since the last frame.
    pub events: &'a [Event],
    /// A window waits for detail only in its first frame. A screenshot always waits, to be the same in every run.
    pub wait: Wait,
}

impl Stage {
    /// Declare the stage before what is made with its [`Gpu`], so that it is dropped last.
    pub fn open() -> Result<Self> {
        if let Some(path) = std::env::var_os("SCREENSHOT") {
            // SAFETY: each example opens one stage, and drops it last.
            let canvas = unsafe { Headless::new(SIZE, Driver::default())? };
            return Ok(Self::Headless { canvas: canvas.into(), screenshot: path.into() });
        }
        let options = ScreenOptions { size: WindowSize::Scaled(SIZE), ..Default::default() };
        // SAFETY: each example opens one stage, and drops it last.
        Ok(Self::Window(unsafe { open_screen(&options, Driver::default())? }))
    }

    pub fn gpu(&self) -> &Gpu {
        match self {
            Self::Window(window) => window.gpu(),
            Self::Headless { canvas, .. } => canvas.gpu(),
        }
    }

    /// Calls `draw` for each frame.
    pub fn run(&mut self, draw: impl FnMut(Tick) -> Result<()>) -> Result<()> {
        match self {
            Self::Window(window) => run_in_window(&mut **window, draw),
            Self::Headless { canvas, screenshot } => run_headless(canvas, screenshot, draw),
        }
    }
}

fn run_in_window(window: &mut dyn Screen, mut draw: impl FnMut(Tick) -> Result<()>) -> Result<()> {
    let quits = |event: &Event| match event {
        Event::KeyDown(key) => key.symbol == Key::Escape,
        event => *event == Event::Close,
    };
    window.set_vsync(true);
    let start = Instant::now();
    let mut last_seconds = 0.0;
    let mut wait = Wait::ForDetail;
    loop {
        let events = window.events(Duration::ZERO)?;
        if events.iter().any(quits) {
            return Ok(());
        }
        let viewport = window.size().max(UVec2::ONE);
        let seconds = start.elapsed().as_secs_f64();
        draw(Tick { viewport, seconds, seconds_since_last: seconds - last_seconds, events: &events, wait })?;
        window.swap()?;
        last_seconds = seconds;
        wait = Wait::Never;
    }
}

fn run_headless(canvas: &Headless, path: &Path, mut draw: impl FnMut(Tick) -> Result<()>) -> Result<()> {
    for tenths in 0..=20 {
        let seconds = f64::from(tenths) / 10.0;
        draw(Tick { viewport: SIZE, seconds, seconds_since_last: 0.1, events: &[], wait: Wait::ForDetail })?;
    }
    let picture = canvas.picture()?;
    let pixels = picture.values();
    ensure!(pixels.iter().any(|pixel| *pixel != pixels[0]), "nothing was drawn");
    Ok(image::save_buffer(path, pixels.as_flattened(), SIZE.x, SIZE.y, image::ColorType::Rgba8)?)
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
