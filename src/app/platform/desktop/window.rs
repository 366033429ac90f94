//! A window's life: its size, its events and the showing of its frames.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use glam::UVec2;
use glutin::surface::{GlSurface, SwapInterval};
use glutin_winit::GlWindow;
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::window::{Fullscreen, Window};

use super::connection::{Connection, Incoming, guarded};
use super::surface::Parts;
use super::winit_events::translate;
use crate::app::platform::canvas::Canvas;
use crate::app::platform::context::Driver;
use crate::app::platform::events::{Event, Modifiers};
use crate::app::platform::screen::{Screen, ScreenOptions, WindowSize, present};
use crate::bake::Look;
use crate::gl::Gpu;
use crate::render::Sky;

pub(crate) struct DesktopWindow {
    parts: Parts,
    connection: Connection,
    title: String,
    size: UVec2,
    /// The pixels that were asked for, which a change of the display's scale must not multiply.
    exact_size: Option<PhysicalSize<u32>>,
    /// The size to leave full screen for, if the window opened that way and so has no earlier size.
    windowed_size: Option<Size>,
    vsync: bool,
    /// On Wayland: the compositor has not yet asked for the next frame. It never does while the window is hidden.
    awaits_compositor: bool,
    is_occluded: bool,
    is_damaged: bool,
    /// A gamepad is heard in every program at once, and is meant for the one that has the keyboard.
    has_lost_focus: bool,
    /// The events that have arrived, and that the caller has not yet taken.
    events: Vec<Event>,
    modifiers: Modifiers,
}

impl DesktopWindow {
    /// # Safety
    ///
    /// As for [`Headless::new`](crate::app::platform::Headless::new).
    pub unsafe fn new(options: &ScreenOptions, driver: Driver) -> Result<Self> {
        let size: Size = match options.size {
            WindowSize::Exact(size) | WindowSize::Suggested(size) => PhysicalSize::new(size.x, size.y).into(),
            WindowSize::Scaled(size) => LogicalSize::new(size.x, size.y).into(),
        };
        let mut connection = Connection::open()?;
        let parts = connection.when_ready(|event_loop| {
            // Asking for the display's size too gives it from the first frame, and with no window manager.
            let monitor = if options.fullscreen { event_loop.primary_monitor() } else { None };
            let attributes = Window::default_attributes()
                .with_title("drumlin")
                .with_inner_size(monitor.as_ref().map_or(size, |monitor| monitor.size().into()))
                .with_fullscreen(options.fullscreen.then_some(Fullscreen::Borderless(monitor)));
            // SAFETY: the caller keeps the context current.
            unsafe { Parts::open(event_loop, attributes, driver) }
        })??;
        guarded(|| parts.window.set_cursor_visible(!options.kiosk))?;
        let mut window = Self {
            parts,
            connection,
            title: String::new(),
            size: UVec2::ZERO,
            exact_size: if let Size::Physical(size) = size { Some(size) } else { None },
            windowed_size: options.fullscreen.then_some(size),
            vsync: false,
            awaits_compositor: false,
            is_occluded: false,
            is_damaged: true,
            has_lost_focus: false,
            events: Vec::new(),
            modifiers: Modifiers::default(),
        };
        let opened_size = window.follow_size()?;
        window.gpu().admit_target(opened_size)?;
        window.set_vsync(false);
        if window.is_wayland() {
            window.learn_scale()?;
        }
        Ok(window)
    }

    fn swap_and_wait(&mut self, for_compositor: bool) -> Result<()> {
        const LONGEST_WAIT: Duration = Duration::from_millis(100);
        self.is_damaged = false;
        if for_compositor {
            self.parts.window.pre_present_notify();
            self.parts.window.request_redraw();
            self.awaits_compositor = true;
        }
        self.parts.surface.swap_buffers(&self.parts.context).context("the frame could not be shown")?;
        let start = Instant::now();
        while for_compositor
            && self.awaits_compositor
            && let Some(left) = LONGEST_WAIT.checked_sub(start.elapsed())
        {
            self.receive(left)?;
        }
        Ok(())
    }

    /// Wayland tells a window its scale only once it has been shown.
    fn learn_scale(&mut self) -> Result<()> {
        for _ in 0..3 {
            self.clear(Look::HAZE);
            self.swap_and_wait(true)?;
        }
        Ok(())
    }

    fn receive(&mut self, timeout: Duration) -> Result<()> {
        let mut is_resized = false;
        self.connection.receive(timeout, |incoming| {
            let mut event = match incoming {
                Incoming::Window(event) => event,
                Incoming::Gamepad(event) => {
                    return self.events.extend((!self.has_lost_focus).then_some(event));
                }
            };
            match &mut event {
                WindowEvent::Focused(is_focused) => self.has_lost_focus = !*is_focused,
                WindowEvent::RedrawRequested => {
                    self.is_damaged |= !std::mem::take(&mut self.awaits_compositor)
                }
                WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
                WindowEvent::Resized(_) => is_resized = true,
                WindowEvent::ScaleFactorChanged { inner_size_writer, .. } => {
                    if let Some(size) =
                        self.exact_size.filter(|size| self.size == UVec2::new(size.width, size.height))
                    {
                        let _ = inner_size_writer.request_inner_size(size);
                    }
                }
                _ => {}
            }
            self.events.extend(translate(&event, &mut self.modifiers));
        })?;
        if is_resized {
            self.is_damaged = true;
            self.follow_size()?;
        }
        Ok(())
    }

    /// Returns the window's size. One that is larger than the device can draw is left partly empty.
    fn follow_size(&mut self) -> Result<UVec2> {
        let Parts { gpu, context, surface, window, .. } = &self.parts;
        let size = guarded(|| {
            window.resize_surface(surface, context);
            UVec2::from(<[u32; 2]>::from(window.inner_size()))
        })?;
        self.size = size.min(UVec2::splat(gpu.capabilities().max_target_side));
        Ok(size)
    }

    fn is_wayland(&self) -> bool {
        self.parts
            .window
            .window_handle()
            .is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Wayland(_)))
    }
}

impl Screen for DesktopWindow {
    fn pending_events(&mut self, timeout: Duration) -> Result<&mut Vec<Event>> {
        self.receive(if self.events.is_empty() { timeout } else { Duration::ZERO })?;
        Ok(&mut self.events)
    }

    /// With vsync on Wayland, it waits for the compositor only briefly.
    fn swap(&mut self) -> Result<()> {
        self.swap_and_wait(self.vsync && self.is_wayland())
    }

    fn set_vsync(&mut self, on: bool) {
        // On Wayland the driver would wait in the swap for as long as the window is hidden.
        let interval = if on && !self.is_wayland() {
            SwapInterval::Wait(NonZeroU32::MIN)
        } else {
            SwapInterval::DontWait
        };
        self.vsync = self.parts.surface.set_swap_interval(&self.parts.context, interval).is_err() || on;
    }

    fn scale_factor(&self) -> f64 {
        self.parts.window.scale_factor()
    }

    fn has_desktop(&self) -> bool {
        true
    }

    fn wants_frame(&self) -> bool {
        let is_minimised =
            || guarded(|| self.parts.window.is_minimized()).is_ok_and(|state| state == Some(true));
        !(self.awaits_compositor || self.is_occluded || self.size.min_element() == 0 || is_minimised())
    }

    fn is_damaged(&self) -> bool {
        self.is_damaged
    }

    fn set_title(&mut self, title: String) -> Result<()> {
        if title != self.title {
            guarded(|| self.parts.window.set_title(&title))?;
            self.title = title;
        }
        Ok(())
    }

    fn toggle_fullscreen(&mut self) -> Result<()> {
        let window = &self.parts.window;
        let windowed_size = self.windowed_size.take();
        guarded(|| {
            window.set_fullscreen(window.fullscreen().xor(Some(Fullscreen::Borderless(None))));
            windowed_size.map(|size| window.request_inner_size(size))
        })?;
        self.follow_size().map(drop)
    }
}

impl Canvas for DesktopWindow {
    fn gpu(&self) -> &Gpu {
        &self.parts.gpu
    }

    /// Minimising makes it 0 on some systems.
    fn size(&self) -> UVec2 {
        self.size
    }

    fn sky(&self) -> &Sky {
        &self.parts.sky
    }

    fn vsync(&self) -> bool {
        self.vsync
    }

    /// A display that does not say is taken to make 60.
    fn refresh_rate(&self) -> Option<f64> {
        let millihertz = guarded(|| self.parts.window.current_monitor()?.refresh_rate_millihertz());
        Some(millihertz.ok().flatten().filter(|&rate| rate > 0).map_or(60.0, |rate| f64::from(rate) / 1e3))
    }

    fn present(&mut self) -> Result<()> {
        present(self)
    }
}
