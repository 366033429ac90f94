//! A window with a GL context, whose events are fetched when the caller wants them.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use glam::UVec2;
use glutin::config::{ColorBufferType, Config, ConfigTemplateBuilder, GlConfig};
use glutin::context::{NotCurrentGlContext, PossiblyCurrentContext};
use glutin::display::{GetGlDisplay, GlDisplay};
use glutin::surface::{GlSurface, Surface, SurfaceAttributesBuilder, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

use super::canvas::Canvas;
use super::connection::{Connection, guarded};
use super::context::{Driver, INSTALL_A_DRIVER};
use super::events::{Event, Modifiers};
use super::sky::Sky;
use super::winit_events::translate;
use crate::bake::Look;
use crate::gl::{Gpu, Offscreen};
use crate::lod::Camera;
use crate::render::Renderer;
use crate::terrain::{Grid, Wait};

/// A window on X11, Wayland, Windows or macOS. It starts with vsync off.
pub struct DesktopWindow {
    parts: Parts,
    connection: Connection,
    title: String,
    size: UVec2,
    /// The pixels that were asked for, which a change of the display's scale must not multiply.
    exact_size: Option<PhysicalSize<u32>>,
    vsync: bool,
    /// On Wayland: the compositor has not yet asked for the next frame. It never does while the window is hidden.
    awaits_compositor: bool,
    is_occluded: bool,
    is_damaged: bool,
    /// Those that have arrived, and that the caller has not yet taken.
    events: Vec<Event>,
    modifiers: Modifiers,
}

/// The size of a new window.
#[derive(Clone, Copy)]
pub enum WindowSize {
    /// In pixels.
    Exact(UVec2),
    /// To be multiplied by the display's scale.
    Scaled(UVec2),
}

/// Dropped in this order, so that each outlives what was made with it.
struct Parts {
    /// Bound in place of the window, for a screenshot.
    offscreen: Option<Offscreen>,
    sky: Sky,
    gpu: Gpu,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    window: winit::window::Window,
}

impl DesktopWindow {
    /// Opens the window, and makes its context current.
    ///
    /// # Safety
    ///
    /// As for [`Headless::new`](super::Headless::new).
    pub unsafe fn new(size: WindowSize, driver: Driver) -> Result<Self> {
        let size: Size = match size {
            WindowSize::Exact(size) => PhysicalSize::new(size.x, size.y).into(),
            WindowSize::Scaled(size) => LogicalSize::new(size.x, size.y).into(),
        };
        let mut connection = Connection::open()?;
        // SAFETY: the caller keeps the context current.
        let parts =
            connection.when_ready(|event_loop| unsafe { Parts::open(event_loop, size, driver) })??;
        let mut window = Self {
            parts,
            connection,
            title: String::new(),
            size: UVec2::ZERO,
            exact_size: if let Size::Physical(size) = size { Some(size) } else { None },
            vsync: false,
            awaits_compositor: false,
            is_occluded: false,
            is_damaged: true,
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

    /// Takes what has happened since the last call, waiting up to `timeout` for something to.
    pub fn events(&mut self, timeout: Duration) -> Result<Vec<Event>> {
        self.receive(if self.events.is_empty() { timeout } else { Duration::ZERO })?;
        Ok(std::mem::take(&mut self.events))
    }

    /// What has happened, left for [`events`](Self::events) to take.
    pub fn peek_events(&mut self) -> Result<&[Event]> {
        self.receive(Duration::ZERO)?;
        Ok(&self.events)
    }

    /// False while a frame would not be seen.
    pub fn wants_frame(&self) -> bool {
        let is_minimised =
            || guarded(|| self.parts.window.is_minimized()).is_ok_and(|state| state == Some(true));
        !(self.awaits_compositor || self.is_occluded || self.size.min_element() == 0 || is_minimised())
    }

    /// Whether the system has lost the last frame that was shown, or resized it.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged
    }

    /// Shows the frame. With vsync on Wayland, it waits for the compositor only briefly.
    pub fn swap(&mut self) -> Result<()> {
        self.swap_and_wait(self.vsync && self.is_wayland())
    }

    /// Asks for vsync on or off. Some drivers allow no choice; [`Canvas::vsync`] tells what came of it.
    pub fn set_vsync(&mut self, on: bool) {
        // On Wayland the driver would wait in the swap for as long as the window is hidden.
        let interval = if on && !self.is_wayland() {
            SwapInterval::Wait(NonZeroU32::MIN)
        } else {
            SwapInterval::DontWait
        };
        self.vsync = self.parts.surface.set_swap_interval(&self.parts.context, interval).is_err() || on;
    }

    /// Changes the title.
    pub fn set_title(&mut self, title: String) -> Result<()> {
        if title != self.title {
            guarded(|| self.parts.window.set_title(&title))?;
            self.title = title;
        }
        Ok(())
    }

    /// The display's pixels to one of a plain display's.
    pub fn scale_factor(&self) -> f64 {
        self.parts.window.scale_factor()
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
        while let Some(left) =
            LONGEST_WAIT.checked_sub(start.elapsed()).filter(|_| for_compositor && self.awaits_compositor)
        {
            self.receive(left)?;
        }
        Ok(())
    }

    /// Wayland tells a window its scale only once it has been shown.
    fn learn_scale(&mut self) -> Result<()> {
        (0..3).try_for_each(|_| {
            self.gpu().start_frame(self.size, Look::HAZE);
            self.swap_and_wait(true)
        })
    }

    fn receive(&mut self, timeout: Duration) -> Result<()> {
        let mut is_resized = false;
        self.connection.receive(timeout, |mut event| {
            match &mut event {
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

    fn finish_frame(&self) {
        self.parts
            .offscreen
            .as_ref()
            .map_or_else(|| self.gpu().discard_window_depth(), Offscreen::finish_frame);
    }

    /// Mesa reads only one sample of each pixel of a window, so this draws elsewhere if it can.
    fn screenshot(&mut self, renderer: &mut Renderer, camera: &Camera) -> Result<Grid<[u8; 4]>> {
        let samples = self.gpu().samples().min(self.gpu().most_samples());
        self.parts.offscreen =
            (samples > 1).then(|| Offscreen::new(self.gpu(), self.size, samples)).transpose()?;
        let picture = self.draw(renderer, camera, Wait::ForDetail).and_then(|_| self.picture());
        self.parts.offscreen = None;
        picture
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
        self.swap()?;
        if self.events(Duration::ZERO)?.contains(&Event::Close) {
            bail!("the window was closed before the last frame");
        }
        Ok(())
    }
}

impl Parts {
    /// # Safety
    ///
    /// As for [`Window::new`].
    unsafe fn open(event_loop: &ActiveEventLoop, size: Size, driver: Driver) -> Result<Self> {
        let attributes =
            winit::window::Window::default_attributes().with_title("drumlin").with_inner_size(size);
        let (window, config) = DisplayBuilder::new()
            .with_window_attributes(Some(attributes))
            .build(event_loop, template(driver.msaa), |configs| {
                let best = configs.min_by_key(|config| drawbacks(config, driver.msaa));
                best.expect("every driver has a configuration with 16 bits of depth")
            })
            .map_err(|error| anyhow!("no GL window could be opened ({error}); {INSTALL_A_DRIVER}"))?;
        let window = window.context("no window could be opened")?;
        let surface = window.build_surface_attributes(SurfaceAttributesBuilder::new())?;
        // SAFETY: the window outlives its surface and context, and the caller keeps the context current.
        unsafe {
            let context = driver.create_context(&config, Some(window.window_handle()?.as_raw()))?;
            let surface = config.display().create_window_surface(&config, &surface)?;
            let context = context.make_current(&surface)?;
            let gpu = driver.load(&config.display())?;
            gpu.turn_off_srgb_encoding();
            driver.note_samples(&gpu);
            Ok(Self { offscreen: None, sky: Sky::new(&gpu)?, gpu, context, surface, window })
        }
    }
}

/// Elsewhere this is the least that will do, but macOS makes its one configuration from it.
fn template(samples: u8) -> ConfigTemplateBuilder {
    let template = ConfigTemplateBuilder::new().with_alpha_size(0).with_stencil_size(0);
    match (cfg!(target_vendor = "apple"), samples) {
        (false, _) => template.with_depth_size(16),
        (true, ..=1) => template.with_depth_size(24),
        (true, _) => template.with_depth_size(24).with_multisampling(samples.next_power_of_two()),
    }
}

/// The lowest is best. Too many samples are better than too few.
fn drawbacks(config: &Config, samples: u8) -> impl Ord + use<> {
    let (has, wanted) = (config.num_samples().max(1), samples.max(1));
    let is_rgb8 =
        config.color_buffer_type() == Some(ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
    (
        config.depth_size() < 24,
        has < wanted,
        has.abs_diff(wanted),
        !is_rgb8,
        config.srgb_capable(),
        config.alpha_size(),
    )
}
