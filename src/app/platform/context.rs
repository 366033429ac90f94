//! Making a GL context, which is the same on every platform, and the advice to give when that fails.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use glutin::config::{ColorBufferType, Config, GlConfig};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, Version};
use glutin::display::{Display, GetGlDisplay, GlDisplay};
use raw_window_handle::RawWindowHandle;

use super::address_space::affordable_budget;
use crate::app::console::notice;
use crate::gl::{Api, Emulation, Gpu};

pub(super) const INSTALL_A_DRIVER: &str = if cfg!(target_os = "linux") {
    "install a GL driver (on Debian or Raspberry Pi OS: sudo apt install libegl1 libgbm1 libgles2 libgl1 libgl1-mesa-dri)"
} else {
    "install the graphics driver from your GPU's maker"
};

/// For a display with no desktop, where a GPU that cannot be opened goes unnoticed.
pub(crate) const SOFTWARE_WARNING: &str = "the CPU is drawing (llvmpipe), which is slow; if there is a GPU, join \
     the group render (sudo usermod -aG render $USER) and install libgl1-mesa-dri";

/// Which context to ask for.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Driver {
    /// Dialect of OpenGL [default: the first that works]
    #[arg(long, value_name = "gles|gl|core", hide_possible_values = true, hide_short_help = true)]
    pub api: Option<Api>,
    /// Hold the driver to the limits of a small device
    #[arg(long, value_name = "pi3|mali400", hide_possible_values = true)]
    pub emulate: Option<Emulation>,
    /// Samples a pixel, to smooth edges, where the device has them
    #[arg(long, value_name = "N", default_value_t = 1, hide_default_value = true, value_parser = clap::value_parser!(u8).range(0..=64))]
    pub msaa: u8,
}

impl Driver {
    /// Says so if what is being drawn into has not the samples that were asked for.
    pub(super) fn note_samples(self, gpu: &Gpu) {
        let got = gpu.samples();
        let asked = self.msaa.max(1);
        if got != asked {
            notice(format_args!("--msaa is {got} here: the device has no {asked}"));
        }
    }

    /// Too many samples are better than too few.
    pub(super) fn best_config(self, configs: impl Iterator<Item = Config>) -> Option<Config> {
        configs.min_by_key(|config| {
            let has = config.num_samples().max(1);
            let wanted = self.msaa.max(1);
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
        })
    }

    /// Makes a context of an EGL configuration current, with nothing yet to draw to.
    #[cfg(not(target_vendor = "apple"))]
    pub(super) fn create_surfaceless_context(
        self,
        config: &Config,
    ) -> Result<glutin::context::PossiblyCurrentContext> {
        // SAFETY: there is no window to outlive.
        let NotCurrentContext::Egl(context) = (unsafe { self.create_context(config, None)? }) else {
            anyhow::bail!("the context is not EGL's");
        };
        let current = context.make_current_surfaceless();
        let current =
            current.map_err(|error| anyhow!("the driver cannot draw without a window ({error})"))?;
        Ok(glutin::context::PossiblyCurrentContext::Egl(current))
    }

    /// # Safety
    ///
    /// `window` must outlive the context.
    pub(super) unsafe fn create_context(
        self,
        config: &Config,
        window: Option<RawWindowHandle>,
    ) -> Result<NotCurrentContext> {
        let wanted = Api::value_variants().iter().filter(|&&api| self.api.is_none_or(|asked| asked == api));
        let mut refusal = None;
        for &api in wanted {
            // Unless told otherwise glutin asks for 3.3, which no Raspberry Pi has.
            let builder = ContextAttributesBuilder::new();
            let version = |major, minor| Some(Version::new(major, minor));
            let attributes = match api {
                // Given a profile too, GLX and WGL would make a desktop context.
                Api::Gles => builder.with_context_api(ContextApi::Gles(version(2, 0))),
                Api::Gl => builder
                    .with_context_api(ContextApi::OpenGl(version(2, 1)))
                    .with_profile(GlProfile::Compatibility),
                Api::Core => {
                    builder.with_context_api(ContextApi::OpenGl(version(3, 2))).with_profile(GlProfile::Core)
                }
            };
            let attributes = attributes.build(window);
            // SAFETY: the caller keeps the window alive.
            match unsafe { config.display().create_context(config, &attributes) } {
                Ok(context) => return Ok(context),
                Err(error) => refusal = Some(error),
            }
        }
        let refusal = refusal.map(|error| error.to_string()).unwrap_or_default();
        Err(match self.api {
            Some(_) => {
                anyhow!("the driver has no context for this --api ({refusal}); leave --api out to try each")
            }
            None => {
                anyhow!("the driver has neither OpenGL ES 2.0 nor OpenGL 2.1 ({refusal}); {INSTALL_A_DRIVER}")
            }
        })
    }

    /// # Safety
    ///
    /// As for [`Gpu::new`], of a context of `display`.
    pub(super) unsafe fn load(self, display: &Display) -> Result<Gpu> {
        let loader = |name: &_| display.get_proc_address(name);
        // SAFETY: the caller promises that the context is current, and the loader is its display's.
        let mut gpu = unsafe {
            let gl = Arc::new(glow::Context::from_loader_function_cstr(loader));
            Gpu::new(gl, Some(&loader), self.emulate)?
        };
        gpu.set_default_budget(affordable_budget(gpu.capabilities().default_budget));
        Ok(gpu)
    }
}

#[cfg(target_os = "linux")]
pub(super) fn join_group(group: &str) -> String {
    format!("join the group {group} (sudo usermod -aG {group} $USER), and log in again")
}

/// Ends a message with the command that was run, changed to need no display, unless it asks for a whole screen.
pub(super) fn or_headless() -> String {
    let mut words: Vec<String> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let has = |starts: &[&str]| words.iter().any(|word| starts.iter().any(|start| word.starts_with(start)));
    if has(&["--fullscreen", "--kiosk", "--output", "--rotate"]) {
        return String::new();
    }
    let has_result = has(&["--frames", "--screenshot", "--json", "bench"]);
    let extra = if has_result { "--headless" } else { "--headless --screenshot view.png" };
    words.extend(extra.split(' ').map(String::from));
    let line = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    format!("; to draw without a display, run: {line}")
}
