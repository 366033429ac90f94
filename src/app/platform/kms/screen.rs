//! The display and the input devices together, as a [`Screen`].

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use glam::UVec2;

use super::card::{Head, describe};
use super::choice::{VideoMode, choose_mode};
use super::egl::{Context, Swapchain};
use super::orientation::Orientation;
use super::scanout::Scanout;
use crate::app::console::notice;
use crate::app::platform::canvas::Canvas;
use crate::app::platform::context::{Driver, INSTALL_A_DRIVER, SOFTWARE_WARNING};
use crate::app::platform::events::Event;
use crate::app::platform::input::{Listener, Seat};
use crate::app::platform::rotation::Rotation;
use crate::app::platform::screen::{Screen, ScreenOptions, WindowSize, present};
use crate::bake::Look;
use crate::gl::Gpu;
use crate::render::Sky;

const NOT_SHOWN: &str = "the screen refused a frame";

pub(crate) struct KmsScreen {
    // Dropped in this order, so the context outlives what was made with it, and the keys are given back last.
    sky: Sky,
    gpu: Gpu,
    scanout: Scanout,
    _listener: Listener,
    incoming: Receiver<Event>,
    /// The events that have arrived, and that the caller has not yet taken.
    events: Vec<Event>,
    mode: VideoMode,
    rotation: Rotation,
    vsync: bool,
}

impl KmsScreen {
    /// # Safety
    ///
    /// As for [`Headless::new`](crate::app::platform::Headless::new).
    pub unsafe fn new(options: &ScreenOptions, driver: Driver) -> Result<Self> {
        let head = Head::find(options.output.as_deref())?;
        let output = describe(&head.connector);
        let orientation = Orientation::of(&head);
        let context = Context::new(&head.card, driver).map_err(|error| match driver.api {
            Some(_) => error,
            None => anyhow!("nothing can draw on {} ({error}); {INSTALL_A_DRIVER}", output.name),
        })?;
        let asked = if let WindowSize::Exact(size) = options.size { Some(size) } else { None };
        // SAFETY: the context is current, and this `Gpu` goes before any error below can drop it.
        let most = unsafe { driver.load(&context.display())? }.capabilities().largest_screen;
        let index = choose_mode(&output, asked, most)?;
        let mode = output.modes[index];
        let timings = head.connector.modes()[index];
        let mut scanout = Scanout::new(Swapchain::new(context, mode.size)?, head, timings);
        // SAFETY: the context is current, and the caller keeps it so.
        let gpu = unsafe { driver.load(&scanout.swapchain.context.display())? };
        gpu.admit_target(mode.size)?;
        gpu.turn_off_srgb_encoding();
        gpu.start_frame(mode.size, Look::HAZE);
        scanout.present(false).context(NOT_SHOWN)?;

        let rotation = orientation.to_draw(options.rotation);
        let seat = Seat::new(rotation.size(mode.size), orientation.on_glass(options.rotation));
        let (sender, incoming) = mpsc::channel();
        let listener = Listener::take_all(seat, options.kiosk, move |event| _ = sender.send(event))?;
        let VideoMode { size: UVec2 { x, y }, hertz, .. } = mode;
        notice(format_args!(
            "no display server, so this takes {} through KMS, at {x}x{y} and {hertz} Hz",
            output.name
        ));
        driver.note_samples(&gpu);
        if gpu.capabilities().is_software() {
            notice(SOFTWARE_WARNING);
        }
        let sky = Sky::new(&gpu)?;
        let events = Vec::new();
        Ok(Self { sky, gpu, scanout, _listener: listener, incoming, events, mode, rotation, vsync: false })
    }

    fn receive(&mut self, timeout: Duration) -> Result<()> {
        self.scanout.advance(Duration::ZERO).context(NOT_SHOWN)?;
        self.events.extend(self.incoming.recv_timeout(timeout).into_iter().chain(self.incoming.try_iter()));
        Ok(())
    }
}

impl Screen for KmsScreen {
    fn pending_events(&mut self, timeout: Duration) -> Result<&mut Vec<Event>> {
        self.receive(if self.events.is_empty() { timeout } else { Duration::ZERO })?;
        Ok(&mut self.events)
    }

    fn swap(&mut self) -> Result<()> {
        self.scanout.present(self.vsync).context(NOT_SHOWN)
    }

    fn set_vsync(&mut self, on: bool) {
        self.vsync = on;
    }

    /// The usual 1080 rows or fewer count as a plain display.
    fn scale_factor(&self) -> f64 {
        (f64::from(self.mode.size.min_element()) / 1080.0).max(1.0)
    }

    fn has_desktop(&self) -> bool {
        false
    }
}

impl Canvas for KmsScreen {
    fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn size(&self) -> UVec2 {
        self.rotation.size(self.mode.size)
    }

    fn rotation(&self) -> Rotation {
        self.rotation
    }

    fn sky(&self) -> &Sky {
        &self.sky
    }

    fn vsync(&self) -> bool {
        self.vsync
    }

    fn refresh_rate(&self) -> Option<f64> {
        Some(self.mode.hertz.into())
    }

    fn present(&mut self) -> Result<()> {
        present(self)
    }
}
