//! A GL context on a card, and the buffers that it draws.

use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::{Context as _, Result};
use glam::UVec2;
use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{PossiblyCurrentContext, PossiblyCurrentGlContext};
use glutin::display::{Display, DisplayApiPreference, GetGlDisplay, GlDisplay};
use glutin::surface::{GlSurface, Surface, SurfaceAttributesBuilder, WindowSurface};

use super::card::Card;
use super::gbm;
use crate::app::platform::context::Driver;

/// A context starts with no surface, since the size to draw at depends on which GPU it proves to have.
pub(super) struct Context {
    // Dropped in this order, so that EGL lets go of GBM's objects before they are destroyed.
    context: PossiblyCurrentContext,
    config: Config,
    device: Rc<gbm::Device>,
}

impl Context {
    /// Makes it current.
    pub fn new(card: &Card, driver: Driver) -> Result<Self> {
        let device = Rc::new(gbm::Device::new(card)?);
        // SAFETY: the device outlives all that is made from the display.
        let display = unsafe { Display::new(device.raw_handle(), DisplayApiPreference::Egl)? };
        let template =
            ConfigTemplateBuilder::new().with_alpha_size(0).with_stencil_size(0).with_depth_size(16);
        // SAFETY: the template names no native window.
        let configs = unsafe { display.find_configs(template.build())? };
        // EGL's first choice has ten bits a channel, which few cards can show.
        let showable = configs
            .filter(|config| matches!(config, Config::Egl(egl) if egl.native_visual() == gbm::FORMAT as u32));
        let config = driver.best_config(showable).context("EGL cannot draw 24-bit colour")?;
        let context = driver.create_surfaceless_context(&config)?;
        Ok(Self { context, config, device })
    }

    pub fn display(&self) -> Display {
        self.config.display()
    }
}

pub(super) struct Swapchain {
    // Dropped in this order, as in `Context`.
    surface: Surface<WindowSurface>,
    buffers: gbm::Surface,
    pub context: Context,
}

impl Swapchain {
    /// Makes the context draw to it.
    pub fn new(context: Context, size: UVec2) -> Result<Self> {
        let buffers = gbm::Surface::new(Rc::clone(&context.device), size)?;
        let [width, height] = size.to_array().map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
        let attributes =
            SurfaceAttributesBuilder::<WindowSurface>::new().build(buffers.raw_handle(), width, height);
        // SAFETY: the buffers outlive the surface.
        let surface = unsafe { context.display().create_window_surface(&context.config, &attributes)? };
        context.context.make_current(&surface)?;
        Ok(Self { surface, buffers, context })
    }

    /// Ends the frame that is being drawn. At most three may be unreleased while the next is drawn.
    pub fn finish(&self) -> Result<gbm::Buffer> {
        self.surface.swap_buffers(&self.context.context)?;
        // SAFETY: the buffers have just been swapped.
        unsafe { self.buffers.lock_front_buffer() }
    }

    /// # Safety
    ///
    /// The buffer must have come from this swapchain.
    pub unsafe fn release(&self, buffer: gbm::Buffer) {
        // SAFETY: the caller promises that it is this surface's, whose EGL side is alive.
        unsafe { self.buffers.release(buffer) };
    }
}

// EGL puts off destroying what is current until it no longer is, and by then GBM's objects would be gone.
impl Drop for Swapchain {
    fn drop(&mut self) {
        let _ = self.context.context.make_not_current_in_place();
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let _ = self.context.make_not_current_in_place();
    }
}
