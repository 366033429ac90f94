//! What a frame took.

use std::time::Duration;

use super::detail::Detail;
use crate::terrain::Region;

/// What one frame took.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The land's triangles sent to the GPU, less those that only join a strip or collapse.
    pub triangles: u64,
    /// The calls that drew them.
    pub draw_calls: u32,
    /// Bytes of buffers and textures held now.
    pub gpu_bytes: u64,
    /// The most of those that this renderer has held at once.
    pub peak_gpu_bytes: u64,
    /// Bytes of client arrays: vertices in the program's own memory. The driver copies them for every frame, so they
    /// count towards the [budget](super::Settings::gpu_budget) too.
    pub client_bytes: u64,
    /// How fine the frame was. Its error is in pixels of the camera's viewport, whatever the scale.
    pub detail: Detail,
    /// The share of the viewport's width and height that the land was drawn at. Only a [`Frame`](super::Frame) draws
    /// at less than 1.
    pub scale: f64,
    /// A part of streamed land, or of its imagery, that could not be read. Coarser land or bare ground stands in for it.
    /// `detail` is then
    /// [`Detail::Refining`], and [`Renderer::failure`](super::Renderer::failure) has the cause.
    pub failed_tile: Option<Region>,
    /// Whether ripples are near enough to show, so that a later [time](super::Renderer::set_time) gives another picture.
    pub is_animated: bool,
    /// The time taken to choose what to draw, with any waiting for meshes and uploading of them.
    pub select_time: Duration,
}
