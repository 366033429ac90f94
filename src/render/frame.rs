//! The order of a frame's passes.

use glam::{UVec2, Vec2, Vec3};

use super::detail::Detail;
use super::error::RenderError;
use super::renderer::{Renderer, TrackOrder};
use super::sky::Sky;
use super::stats::FrameStats;
use crate::bake::{Light, Shade};
use crate::lod::{Camera, PicturePart};
use crate::pyramid::TileFailure;
use crate::terrain::Wait;
use crate::tracks::TrackLayers;

/// One whole picture, drawn into the framebuffer that is bound. Its passes come in this order:
///
/// 1. The clear, to the settings' [background](crate::Settings::background).
/// 2. The land and its water.
/// 3. Your own opaque things, with [`draw_with`](Self::draw_with).
/// 4. The sky, under relief shading. It comes late so that only the pixels left over are shaded.
/// 5. The tracks and their labels, which blend with all of that.
///
/// At a [scale](crate::Settings::scale) below 1, these passes go into a smaller picture, but for the labels. The
/// framebuffer is then bound again and cleared, the picture is enlarged to fill it, and the labels are drawn at full
/// size. So the framebuffer is left without the land's depth.
///
/// ```no_run
/// # use drumlin::{Camera, Frame, RenderError, Renderer, Sky, Wait};
/// # fn show(mut renderer: Renderer, sky: Sky, camera: Camera) -> Result<(), RenderError> {
/// let stats = Frame::new(&camera, Wait::Never).draw(&mut renderer, &sky)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Copy)]
#[must_use = "a frame does nothing until it is drawn"]
pub struct Frame<'a> {
    camera: Camera,
    part: PicturePart,
    wait: Wait,
    own_clear: Option<&'a dyn Fn(Vec3)>,
    turned_panel: Option<Panel>,
}

/// How a picture lies on a display's panel, which may be mounted sideways or upside down.
#[derive(Clone, Copy)]
pub(crate) struct Panel {
    /// The camera and the part, rolled with the picture.
    pub camera: Camera,
    pub part: PicturePart,
    /// Where the picture's x axis points on the panel, with y down.
    pub x_axis: Vec2,
}

impl<'a> Frame<'a> {
    /// All of a camera's picture. `wait` says whether to wait for the land and the tracks that it lacks.
    pub fn new(camera: &Camera, wait: Wait) -> Self {
        let part = PicturePart::whole(camera.viewport);
        Self { camera: *camera, part, wait, own_clear: None, turned_panel: None }
    }

    /// Fills the viewport with only a part of the picture.
    pub fn part(self, part: PicturePart) -> Self {
        Self { part, ..self }
    }

    /// Leaves the viewport and the clear to your function, for a picture that shares its window. The function must clear
    /// depth, and colour to the sRGB that it is given. The default is [`Gpu::start_frame`](crate::Gpu::start_frame).
    pub fn cleared_by(self, clear: &'a dyn Fn(Vec3)) -> Self {
        Self { own_clear: Some(clear), ..self }
    }

    #[cfg(feature = "app")]
    pub(crate) fn on_panel(self, panel: Panel) -> Self {
        Self { turned_panel: Some(panel), ..self }
    }

    /// Draws the passes. The detail is [`Detail::Refining`] while either the land or the tracks have more to come.
    ///
    /// # Errors
    /// Those of [`Renderer::draw`] and [`Renderer::draw_tracks`]. The passes after the one that failed are not drawn.
    pub fn draw(self, renderer: &mut Renderer, sky: &Sky) -> Result<FrameStats, RenderError> {
        self.draw_with(renderer, sky, |_| {})
    }

    /// As [`draw`](Self::draw), and calls `draw_opaque` between the land and the sky. Draw there with
    /// [`Camera::clip_from_offset`], and hills hide your things.
    pub fn draw_with(
        self,
        renderer: &mut Renderer,
        sky: &Sky,
        draw_opaque: impl FnOnce(&Renderer),
    ) -> Result<FrameStats, RenderError> {
        let scale = renderer.start_frame(&self.camera, self.part)?;
        if scale < 1.0 {
            return self.draw_enlarged(renderer, sky, scale, draw_opaque);
        }
        renderer.enlarger().free_picture();
        self.clear(renderer, sky);
        let mut stats = self.draw_scene(renderer, sky, scale, draw_opaque)?;
        self.draw_tracks(renderer, TrackLayers::All, scale, &mut stats)?;
        Ok(stats)
    }

    fn draw_enlarged(
        &self,
        renderer: &mut Renderer,
        sky: &Sky,
        scale: f64,
        draw_opaque: impl FnOnce(&Renderer),
    ) -> Result<FrameStats, RenderError> {
        let size = (self.panel().part.size.as_dvec2() * scale).round().as_uvec2().max(UVec2::ONE);
        let samples = sky.gpu().offscreen_samples();
        let background = renderer.settings().background();

        // The small picture comes before the clear, so that a tiling GPU visits each framebuffer once.
        let full_size_target = sky.gpu().suspend_target();
        renderer.enlarger().start_picture(size, samples, background)?;
        let mut stats = self.draw_scene(renderer, sky, scale, draw_opaque)?;
        self.draw_tracks(renderer, TrackLayers::Lines, scale, &mut stats)?;
        renderer.enlarger().finish_picture();
        drop(full_size_target);

        self.clear(renderer, sky);
        renderer.enlarger().enlarge()?;
        self.draw_tracks(renderer, TrackLayers::Waypoints, 1.0, &mut stats)?;
        Ok(stats)
    }

    fn panel(&self) -> Panel {
        self.turned_panel.unwrap_or(Panel { camera: self.camera, part: self.part, x_axis: Vec2::X })
    }

    fn clear(&self, renderer: &Renderer, sky: &Sky) {
        let background = renderer.settings().background();
        match self.own_clear {
            Some(clear) => clear(background),
            None => sky.gpu().start_frame(self.panel().part.size, background),
        }
    }

    /// The land, the host's things and the sky.
    fn draw_scene(
        &self,
        renderer: &mut Renderer,
        sky: &Sky,
        scale: f64,
        draw_opaque: impl FnOnce(&Renderer),
    ) -> Result<FrameStats, RenderError> {
        let settings = renderer.settings();
        let panel = self.panel();
        let stats = renderer.draw_land(&panel.camera, panel.part, scale, self.wait)?;
        draw_opaque(renderer);
        if settings.shade == Shade::Relief {
            sky.draw(&panel.camera, panel.part, &Light::of(&settings.look))?;
        }
        Ok(stats)
    }

    /// Marks the frame as refining if some tracks were not ready.
    fn draw_tracks(
        &self,
        renderer: &mut Renderer,
        layers: TrackLayers,
        scale: f64,
        stats: &mut FrameStats,
    ) -> Result<(), RenderError> {
        // Labels are laid out in the upright picture, and turned as they are drawn.
        let order = TrackOrder { layers, scale, x_axis: self.panel().x_axis };
        let has_all_tracks = renderer.draw_track_layers(&self.camera, self.part, order, self.wait)?;
        if !has_all_tracks {
            stats.detail = Detail::Refining;
            stats.failed_tile = renderer.failure().map(TileFailure::region);
        }
        Ok(())
    }
}
