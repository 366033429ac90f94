//! What every platform gives: a GL context, and a picture to draw in it.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{UVec2, Vec3};

use super::rotation::Rotation;
use crate::gl::{ColourStore, Gpu, Offscreen};
use crate::lod::{Camera, PicturePart};
use crate::render::{Detail, Frame, FrameStats, Panel, Renderer, Sky};
use crate::terrain::{Grid, Wait};

/// A current GL context and the picture that it draws.
pub trait Canvas {
    /// The context.
    fn gpu(&self) -> &Gpu;

    /// The picture's size in pixels.
    fn size(&self) -> UVec2;

    /// How the picture is turned in its framebuffer. The methods here allow for it.
    fn rotation(&self) -> Rotation {
        Rotation::None
    }

    /// The sky, in this context.
    fn sky(&self) -> &Sky;

    /// Resolves any multisampling, and tells the GPU that the frame's depth will not be read again.
    fn finish_frame(&self) {
        self.gpu().discard_window_depth();
    }

    /// Whether showing a frame may wait for the display.
    fn vsync(&self) -> bool;

    /// The display's frames a second, if there is one.
    fn refresh_rate(&self) -> Option<f64>;

    /// Shows the frame, if there is anywhere to show it. Fails once the user has closed the window or pressed Esc.
    fn present(&mut self) -> Result<()>;

    /// Whether the [`picture`](Self::picture) can still be read once the frame has been shown.
    fn keeps_picture(&self) -> bool {
        false
    }

    /// Starts a frame of one colour.
    fn clear(&self, colour: Vec3) {
        self.gpu().start_frame(self.rotation().size(self.size()), colour);
    }

    /// Draws a frame of the land, its sky and its tracks.
    fn draw(&self, renderer: &mut Renderer, camera: &Camera, wait: Wait) -> Result<FrameStats> {
        let stats = draw_passes(self, renderer, camera, PicturePart::whole(camera.viewport), wait)?;
        self.finish_frame();
        Ok(stats)
    }

    /// Draws a complete frame, and reads it.
    fn screenshot(&mut self, renderer: &mut Renderer, camera: &Camera) -> Result<Grid<[u8; 4]>> {
        // Mesa reads only one sample of each pixel of a window, so this draws elsewhere if it can.
        let gpu = self.gpu();
        let size = self.rotation().size(self.size());
        let samples = gpu.offscreen_samples();
        let offscreen = (samples > 1)
            .then(|| Offscreen::new(gpu, size, samples, ColourStore::Renderbuffer))
            .transpose()?;
        draw_passes(self, renderer, camera, PicturePart::whole(camera.viewport), Wait::ForDetail)?;
        if let Some(offscreen) = &offscreen {
            offscreen.finish_frame();
        }
        self.picture()
    }

    /// The frame as drawn so far, top row first.
    fn picture(&self) -> Result<Grid<[u8; 4]>> {
        Ok(self.rotation().upright(self.gpu().read_picture(self.rotation().size(self.size()))?))
    }

    /// Shows the [`picture`](Self::picture) to `read`. A canvas that has it in memory makes no copy.
    fn lend_picture(&self, read: &mut dyn FnMut(&Grid<[u8; 4]>) -> Result<()>) -> Result<()> {
        read(&self.picture()?)
    }
}

/// Draws a frame's passes as they lie on the canvas. A canvas that is turned draws only whole pictures.
pub(super) fn draw_passes(
    canvas: &(impl Canvas + ?Sized),
    renderer: &mut Renderer,
    upright: &Camera,
    part: PicturePart,
    wait: Wait,
) -> Result<FrameStats> {
    let rotation = canvas.rotation();
    let panel = Panel {
        camera: rotation.camera(upright),
        part: PicturePart { size: rotation.size(part.size), ..part },
        x_axis: rotation.x_axis().as_vec2(),
    };
    let clear = |colour| canvas.clear(colour);
    let frame = Frame::new(upright, wait).part(part).on_panel(panel).cleared_by(&clear);
    Ok(frame.draw(renderer, canvas.sky())?)
}

/// Draws until a new mode has some land to show, however coarse. A slow source is waited for only briefly.
pub(crate) fn draw_first_land(
    canvas: &dyn Canvas,
    renderer: &mut Renderer,
    camera: &Camera,
) -> Result<FrameStats> {
    const LONGEST_WAIT: Duration = Duration::from_secs(1);
    let start = Instant::now();
    loop {
        let stats = canvas.draw(renderer, camera, Wait::Never)?;
        let is_empty =
            stats.triangles == 0 && stats.detail == Detail::Refining && stats.failed_tile.is_none();
        if !is_empty || start.elapsed() > LONGEST_WAIT {
            return Ok(stats);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}
