//! What a [`Renderer`](super::Renderer) is asked to do.

use std::num::NonZeroU32;
use std::time::Duration;

use glam::{DVec3, Vec3};

use super::error::RenderError;
use super::mode::Mode;
use super::wire_step::legible_step;
use crate::bake::{Light, Look, Shade};
use crate::gl::Capabilities;
use crate::lod::Camera;
use crate::pool::Pool;
use crate::terrain::{Land, Source};

/// How to draw. Start from [`Settings::default`] and change what you need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The technique.
    pub mode: Mode,
    /// The colouring.
    pub shade: Shade,
    /// The options of relief shading.
    pub look: Look,
    /// In the level-of-detail modes, the most pixels by which the picture may differ from full resolution.
    pub error: f64,
    /// Frames a second to hold while the camera moves, by raising `error` to at most 16 pixels, and by lowering `scale`
    /// as far as `min_scale`. Each call of [`draw`](super::Renderer::draw) counts as a frame, and so does each `Frame`.
    pub target_fps: Option<f64>,
    /// The share of the viewport's width and height that a [`Frame`](super::Frame) draws at, before it enlarges the
    /// picture. `error` stays in pixels of the viewport. [`draw`](super::Renderer::draw) ignores this.
    pub scale: f64,
    /// The least that a `Frame` may lower the scale to, to hold `target_fps`. It uses scales from 0.7 down to 0.25, so
    /// with the default of 1 only the error changes.
    pub min_scale: f64,
    /// How fine the full-grid modes are.
    pub resolution: Resolution,
    /// The finest step that [`Resolution::Fit`] may take.
    pub min_step: u32,
    /// Whether `triangles` draws the strip's vertices through indices, in place of six vertices a cell.
    pub indexed: bool,
    /// The most bytes of GPU memory to hold, if not the device's [default](crate::Capabilities::default_budget).
    pub gpu_budget: Option<u64>,
    /// Whether `adaptive` leaves out what is outside the view or behind hills, and any mode the bed of deep water.
    /// The picture is the same either way.
    pub culling: bool,
    /// Whether `geomip` draws a level's blocks in one call, where the device can.
    pub instancing: bool,
    /// The most times that `quadtree` splits the map. With a limit, `error` is not guaranteed.
    pub max_depth: Option<u32>,
    /// A place for detail to gather round, in place of the camera. With one, `error` is not guaranteed.
    pub focus: Option<DVec3>,
    /// The most threads to build with, if not one for each core. A browser has none.
    pub workers: Option<usize>,
    /// With no threads, a frame that must not wait starts no more building after this long. It always does one piece.
    pub build_time: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Adaptive,
            shade: Shade::Relief,
            look: Look::default(),
            error: 1.0,
            target_fps: None,
            scale: 1.0,
            min_scale: 1.0,
            resolution: Resolution::Fit,
            min_step: 1,
            indexed: false,
            gpu_budget: None,
            culling: true,
            instancing: true,
            max_depth: None,
            focus: None,
            workers: None,
            build_time: Duration::from_millis(4),
        }
    }
}

impl Settings {
    /// The sRGB colour to clear a frame to, for this shading.
    pub fn background(&self) -> Vec3 {
        match self.shade {
            Shade::Relief => Light::of(&self.look).horizon,
            Shade::Texture | Shade::Lod => Vec3::new(0.66, 0.78, 0.91),
            Shade::Wire | Shade::Mask => Vec3::ZERO,
        }
    }

    /// These settings, with a full grid no finer than wire shading can show from this camera. Finer lines would fill
    /// the land. With any other shading they stay as they are.
    pub fn legible_from(self, camera: &Camera, land: &Land) -> Self {
        if self.shade != Shade::Wire {
            return self;
        }
        let legible = legible_step(land, camera);
        let legible_triangles = 2 * (land.cells() / legible).as_u64vec2().element_product();
        let is_too_fine = match self.resolution {
            Resolution::Fit => self.min_step < legible,
            Resolution::Step(step) => step.get() < legible,
            Resolution::Triangles(count) => u64::from(count) > legible_triangles,
        };
        if is_too_fine { Self { resolution: Resolution::Fit, min_step: legible, ..self } } else { self }
    }

    pub(crate) fn check(&self, device: &Capabilities) -> Result<(), RenderError> {
        let is_share = |scale: f64| scale > 0.0 && scale <= 1.0;
        let faults = [
            ((0.0..f64::INFINITY).contains(&self.error), "the error must be finite, and at least 0"),
            (
                self.target_fps.is_none_or(|fps| fps > 0.0 && fps.is_finite()),
                "the target rate must be finite, and above 0",
            ),
            (is_share(self.scale) && is_share(self.min_scale), "a scale must be above 0, and at most 1"),
            (self.focus.is_none_or(DVec3::is_finite), "the focus must be finite"),
            (
                self.look.is_valid(),
                "the look must be finite, with the sun from 0 to 90 degrees up, distances above 0, and a table in order",
            ),
            (self.workers.is_none_or(|count| count <= 256), "there can be at most 256 workers"),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|&(is_sound, _)| !is_sound) {
            return Err(RenderError::Invalid(fault));
        }
        self.mode
            .unsupported_on(device)
            .map_or(Ok(()), |reason| Err(RenderError::Unsupported { mode: self.mode, reason }))
    }

    pub(super) fn pool(&self) -> Pool {
        self.workers.map_or_else(Pool::for_all_cores, Pool::new)
    }

    pub(crate) fn budget(&self, device: &Capabilities) -> u64 {
        self.gpu_budget.unwrap_or(device.default_budget)
    }

    /// Whether what was built for `other` serves these too. The rest is read afresh for each frame.
    pub(crate) fn builds_like(&self, other: &Self) -> bool {
        let built_from = |settings: &Self| {
            let Self { mode, shade, resolution, min_step, indexed, gpu_budget, workers, look, .. } =
                *settings;
            let grid = (!mode.has_levels()).then_some((resolution, min_step, indexed));
            (mode, shade, grid, gpu_budget, workers, look.water.is_some(), look.floods_pictures)
        };
        built_from(self) == built_from(other)
    }
}

/// The grid that `arrays`, `triangles` and `strip` draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// The smallest step, from [`Settings::min_step`] up, at which all three fit the budget.
    Fit,
    /// Every Nth sample, and the last.
    Step(NonZeroU32),
    /// The map resampled to the near-square grid with about this many triangles.
    Triangles(u32),
}
