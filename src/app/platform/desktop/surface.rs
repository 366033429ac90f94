//! Opening a window with a GL context.

use anyhow::{Context, Result, anyhow};
use glutin::config::ConfigTemplateBuilder;
use glutin::context::{NotCurrentGlContext, PossiblyCurrentContext};
use glutin::display::{GetGlDisplay, GlDisplay};
use glutin::surface::{Surface, SurfaceAttributesBuilder, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::HasWindowHandle;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowAttributes};

use crate::app::platform::context::{Driver, INSTALL_A_DRIVER};
use crate::gl::Gpu;
use crate::render::Sky;

/// Dropped in this order, so that each outlives what was made with it.
pub(super) struct Parts {
    pub sky: Sky,
    pub gpu: Gpu,
    pub context: PossiblyCurrentContext,
    pub surface: Surface<WindowSurface>,
    pub window: Window,
}

impl Parts {
    /// # Safety
    ///
    /// As for [`Headless::new`](crate::app::platform::Headless::new).
    pub unsafe fn open(
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
        driver: Driver,
    ) -> Result<Self> {
        let (window, config) = DisplayBuilder::new()
            .with_window_attributes(Some(attributes))
            .build(event_loop, template(driver.msaa), |configs| {
                driver.best_config(configs).expect("every driver has a configuration with 16 bits of depth")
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
            Ok(Self { sky: Sky::new(&gpu)?, gpu, context, surface, window })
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
