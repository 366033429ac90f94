//! Drawing with no display server, through EGL.

use anyhow::Result;
use glam::UVec2;
use glutin::context::PossiblyCurrentContext;

use super::address_space::explain_failed_start;
use super::canvas::Canvas;
use super::context::Driver;
use crate::gl::{ColourStore, Gpu, Offscreen};
use crate::lod::Camera;
use crate::render::{Renderer, Sky};
use crate::terrain::{Grid, Wait};

/// A GL context that draws into a framebuffer of its own.
pub struct Headless {
    // Dropped in this order, so the context outlives what was made with it.
    sky: Sky,
    target: Offscreen,
    gpu: Gpu,
    _context: PossiblyCurrentContext,
    size: UVec2,
}

impl Headless {
    /// Makes a context current, on a real GPU if there is one.
    ///
    /// # Safety
    ///
    /// Until this is dropped, no other context may become current on the thread. Whatever is made with its
    /// [`Gpu`] must be dropped first.
    pub unsafe fn new(size: UVec2, driver: Driver) -> Result<Self> {
        let context = make_current(driver).map_err(explain_failed_start)?;
        // SAFETY: the context is current, and the caller keeps it so.
        let gpu = unsafe { driver.load(&glutin::display::GetGlDisplay::display(&context))? };
        let target =
            Offscreen::new(&gpu, size, driver.msaa.min(gpu.most_samples()), ColourStore::Renderbuffer);
        let target = target.map_err(|error| explain_failed_start(error.into()))?;
        driver.note_samples(&gpu);
        Ok(Self { sky: Sky::new(&gpu)?, target, gpu, _context: context, size })
    }
}

impl Canvas for Headless {
    fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn size(&self) -> UVec2 {
        self.size
    }

    fn sky(&self) -> &Sky {
        &self.sky
    }

    fn finish_frame(&self) {
        self.target.finish_frame();
    }

    fn screenshot(&mut self, renderer: &mut Renderer, camera: &Camera) -> Result<Grid<[u8; 4]>> {
        self.draw(renderer, camera, Wait::ForDetail)?;
        self.picture()
    }

    fn keeps_picture(&self) -> bool {
        true
    }

    fn vsync(&self) -> bool {
        false
    }

    fn refresh_rate(&self) -> Option<f64> {
        None
    }

    fn present(&mut self) -> Result<()> {
        Ok(())
    }
}

#[cfg(target_vendor = "apple")]
fn make_current(_: Driver) -> Result<PossiblyCurrentContext> {
    anyhow::bail!("drawing with no window needs EGL, which macOS lacks; leave --headless out")
}

#[cfg(not(target_vendor = "apple"))]
fn make_current(driver: Driver) -> Result<PossiblyCurrentContext> {
    use anyhow::anyhow;
    use glutin::api::egl;
    use glutin::config::{Config, ConfigSurfaceTypes, ConfigTemplateBuilder};

    use glutin::display::GlDisplay;

    let advice = if cfg!(windows) {
        "on Windows that takes a libEGL.dll, such as Mesa's, so leave --headless out"
    } else {
        super::context::INSTALL_A_DRIVER
    };
    let no_driver = || anyhow!("EGL found no device to draw with; {advice}");
    let on_device = |device: &egl::device::Device| {
        // SAFETY: no native display is given, so there is none to outlive.
        let display = unsafe { egl::display::Display::with_device(device, None) }.map_err(|_| no_driver())?;
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty());
        let template = template.with_alpha_size(0).with_depth_size(0).with_stencil_size(0).build();
        // SAFETY: the template names no native window.
        let config = unsafe { display.find_configs(template) }?.next().ok_or_else(no_driver)?;
        driver.create_surfaceless_context(&Config::Egl(config))
    };
    let mut devices: Vec<_> = egl::device::Device::query_devices().map_err(|_| no_driver())?.collect();
    devices.sort_by_key(|device| device.extensions().contains("EGL_MESA_device_software"));
    let mut outcome = Err(no_driver());
    for device in &devices {
        outcome = outcome.or_else(|_| on_device(device));
    }
    outcome
}
