//! A window with a GL context, whose events are fetched when the caller wants them.

use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use glam::UVec2;
use glutin::config::{ConfigTemplateBuilder, GlConfig};
use glutin::context::{NotCurrentGlContext, PossiblyCurrentContext};
use glutin::display::{GetGlDisplay, GlDisplay};
use glutin::surface::{GlSurface, Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::HasWindowHandle;
use winit::application::ApplicationHandler;
use winit::dpi::Size;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::WindowId;

use super::context::INSTALL_A_DRIVER;
use super::{Canvas, Driver, Sky};
use crate::Gpu;

/// A window on X11, Wayland, Windows or macOS. It starts with vsync off.
pub struct Window {
    parts: Parts,
    event_loop: EventLoop<()>,
    size: UVec2,
    vsync: bool,
}

/// Dropped in this order, so that each outlives what was made with it.
struct Parts {
    sky: Sky,
    gpu: Gpu,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    window: winit::window::Window,
}

impl Window {
    /// Opens the window, and makes its context current.
    ///
    /// # Safety
    ///
    /// As for [`Headless::new`](super::Headless::new).
    pub unsafe fn new(size: impl Into<Size>, driver: Driver) -> Result<Self> {
        let (mut event_loop, size) = (connect()?, size.into());
        let mut opened = None;
        while opened.is_none() {
            let mut handler = Handler {
                // SAFETY: the caller keeps the context current.
                resumed: |event_loop: &_| opened = Some(unsafe { Parts::open(event_loop, size, driver) }),
                event: |_| (),
            };
            if let PumpStatus::Exit(_) = event_loop.pump_app_events(Some(Duration::ZERO), &mut handler) {
                break;
            }
        }
        let parts = opened.context("the display closed the connection")??;
        let mut window = Self { parts, event_loop, size: UVec2::ZERO, vsync: false };
        window.gpu().admit_target(<[u32; 2]>::from(window.winit().inner_size()).into())?;
        window.follow_size();
        window.set_vsync(false);
        Ok(window)
    }

    /// What has happened since the last call, waiting up to `patience` for something to.
    pub fn events(&mut self, patience: Duration) -> Result<Vec<WindowEvent>> {
        let mut events = Vec::new();
        let mut handler = Handler { resumed: |_: &_| (), event: |event| events.push(event) };
        if let PumpStatus::Exit(_) = self.event_loop.pump_app_events(Some(patience), &mut handler) {
            bail!("the display closed the connection");
        }
        if events.iter().any(|event| matches!(event, WindowEvent::Resized(_))) {
            self.follow_size();
        }
        Ok(events)
    }

    /// Shows the frame, and leaves the events for [`events`](Self::events).
    pub fn swap(&self) -> Result<()> {
        self.parts.surface.swap_buffers(&self.parts.context).context("the frame could not be shown")
    }

    /// Asks for vsync on or off. Some drivers allow no choice; [`Canvas::vsync`] tells what came of it.
    pub fn set_vsync(&mut self, on: bool) {
        let interval = if on { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
        self.vsync = self.parts.surface.set_swap_interval(&self.parts.context, interval).is_err() || on;
    }

    /// For the title, the scale factor and the like.
    pub fn winit(&self) -> &winit::window::Window {
        &self.parts.window
    }

    /// A window larger than the device can draw is left partly empty.
    fn follow_size(&mut self) {
        let Parts { gpu, context, surface, window, .. } = &self.parts;
        self.size = UVec2::from(<[u32; 2]>::from(window.inner_size()))
            .min(UVec2::splat(gpu.capabilities().max_target_side));
        window.resize_surface(surface, context);
    }
}

impl Canvas for Window {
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

    fn finish_frame(&self) {
        self.parts.gpu.discard_window_depth();
    }

    fn vsync(&self) -> bool {
        self.vsync
    }

    fn refresh_rate(&self) -> Option<f64> {
        Some(f64::from(self.parts.window.current_monitor()?.refresh_rate_millihertz()?) / 1e3)
    }

    fn present(&mut self) -> Result<()> {
        self.swap()?;
        if self.events(Duration::ZERO)?.contains(&WindowEvent::CloseRequested) {
            bail!("the window was closed before the last frame");
        }
        Ok(())
    }
}

fn connect() -> Result<EventLoop<()>> {
    // winit panics when a keyboard library is missing, and its message would be a second one.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let connected = std::panic::catch_unwind(EventLoop::new);
    std::panic::set_hook(hook);

    let libraries = "sudo apt install libxkbcommon-x11-0 libxcursor1 libxi6";
    let headless = crate::app::cli::headless_command_line();
    match connected {
        Ok(Ok(event_loop)) => Ok(event_loop),
        Ok(Err(_)) if !super::has_display() => {
            bail!("there is no display to open a window on; to draw without one, run: {headless}")
        }
        _ => bail!(
            "the display cannot be reached, or its libraries are missing ({libraries}); \
             to draw without one, run: {headless}"
        ),
    }
}

impl Parts {
    /// # Safety
    ///
    /// As for [`Window::new`].
    unsafe fn open(event_loop: &ActiveEventLoop, size: Size, driver: Driver) -> Result<Self> {
        let attributes =
            winit::window::Window::default_attributes().with_title("drumlin").with_inner_size(size);
        let least = ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(16).with_stencil_size(0);
        let (window, config) = DisplayBuilder::new()
            .with_window_attributes(Some(attributes))
            .build(event_loop, least, |configs| {
                let plainest = configs.min_by_key(|config| {
                    let is_rgb8 = config.color_buffer_type()
                        == Some(glutin::config::ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
                    (
                        config.depth_size() < 24,
                        config.num_samples().max(1).abs_diff(driver.msaa.max(1)),
                        !is_rgb8,
                        config.alpha_size(),
                    )
                });
                plainest.expect("every driver has a configuration with 16 bits of depth")
            })
            .map_err(|error| anyhow!("no GL window could be opened ({error}); {INSTALL_A_DRIVER}"))?;
        let window = window.context("no window could be opened")?;
        let surface = window.build_surface_attributes(<_>::default())?;
        // SAFETY: the window outlives its surface and context, and the caller keeps the context current.
        unsafe {
            let context = driver.create_context(&config, Some(window.window_handle()?.as_raw()))?;
            let surface = config.display().create_window_surface(&config, &surface)?;
            let context = context.make_current(&surface)?;
            let gpu = driver.load(&config.display())?;
            driver.note_samples(config.num_samples());
            Ok(Self { sky: Sky::new(&gpu)?, gpu, context, surface, window })
        }
    }
}

/// Turns winit's callbacks into two closures.
struct Handler<R, E> {
    resumed: R,
    event: E,
}

impl<R: FnMut(&ActiveEventLoop), E: FnMut(WindowEvent)> ApplicationHandler for Handler<R, E> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        (self.resumed)(event_loop);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        (self.event)(event);
    }
}
