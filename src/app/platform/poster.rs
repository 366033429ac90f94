//! A picture larger than the device can draw at once.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec3};

use super::canvas::{Canvas, draw_passes};
use crate::gl::{ColourStore, Gpu, Offscreen};
use crate::lod::{Camera, PicturePart};
use crate::memory::{MEGABYTE, can_allocate};
use crate::mipmaps::Rgba;
use crate::render::{Detail, FrameStats, Renderer, Sky};
use crate::terrain::{Grid, Region, Wait, coordinates, tile_count};

/// A canvas of any size. It draws a part at a time, with another's context, and puts the parts together in memory.
pub struct Poster {
    // Dropped first, while its context is current.
    target: Offscreen,
    host: Box<dyn Canvas>,
    part_size: UVec2,
    picture: RefCell<Grid<Rgba>>,
}

impl Poster {
    /// The host's own picture is no longer drawn in.
    pub fn new(host: Box<dyn Canvas>, size: UVec2) -> Result<Self> {
        // For the meshes, the shaders and the part that is read back, which come after this.
        const RENDERER_BYTES: u64 = 128 * MEGABYTE;
        let gpu = host.gpu();
        // The largest framebuffer would take all of a small GPU's memory.
        let part_size = size.min(UVec2::splat((gpu.capabilities().max_target_side / 2).min(2048)));
        let target = Offscreen::new(gpu, part_size, gpu.offscreen_samples(), ColourStore::Renderbuffer)?;
        let bytes = size.as_u64vec2().element_product() * size_of::<Rgba>() as u64 + RENDERER_BYTES;
        ensure!(
            can_allocate(bytes),
            "a {}x{} picture needs {} MB of memory, which is not available",
            size.x,
            size.y,
            bytes / MEGABYTE
        );
        Ok(Self { target, host, part_size, picture: Grid::filled(size, Rgba::default()).into() })
    }
}

impl Canvas for Poster {
    fn gpu(&self) -> &Gpu {
        self.host.gpu()
    }

    fn size(&self) -> UVec2 {
        self.picture.borrow().size()
    }

    fn sky(&self) -> &Sky {
        self.host.sky()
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

    fn keeps_picture(&self) -> bool {
        true
    }

    fn clear(&self, colour: Vec3) {
        self.gpu().start_frame(self.part_size, colour);
    }

    /// The counts are those of all the parts, and the detail is that of the coarsest.
    fn draw(&self, renderer: &mut Renderer, camera: &Camera, wait: Wait) -> Result<FrameStats> {
        let size = self.size();
        let mut total = None::<FrameStats>;
        let count = UVec2::new(tile_count(size, self.part_size.x).x, tile_count(size, self.part_size.y).y);
        for corner in coordinates(count).map(|at| at * self.part_size) {
            let stats =
                draw_passes(self, renderer, camera, PicturePart { corner, size: self.part_size }, wait)?;
            self.target.finish_frame();
            let part = self.gpu().read_picture(self.part_size)?;
            let shown = self.part_size.min(size - corner);
            self.picture.borrow_mut().paste(&part.thinned(Region::whole(shown - 1), 1), corner);
            total = Some(total.map_or(stats, |so_far| combined(so_far, stats)));
        }
        Ok(total.expect("a framebuffer has some pixels, and so the picture has"))
    }

    fn screenshot(&mut self, renderer: &mut Renderer, camera: &Camera) -> Result<Grid<Rgba>> {
        self.draw(renderer, camera, Wait::ForDetail)?;
        self.picture()
    }

    fn picture(&self) -> Result<Grid<Rgba>> {
        Ok(self.picture.borrow().clone())
    }

    fn lend_picture(&self, read: &mut dyn FnMut(&Grid<Rgba>) -> Result<()>) -> Result<()> {
        read(&self.picture.borrow())
    }
}

/// The figures of the parts drawn so far, with those of one more.
fn combined(so_far: FrameStats, part: FrameStats) -> FrameStats {
    let is_coarser = so_far.detail != Detail::Refining
        && (part.detail == Detail::Refining || part.detail.error() > so_far.detail.error());
    FrameStats {
        triangles: so_far.triangles + part.triangles,
        draw_calls: so_far.draw_calls + part.draw_calls,
        detail: if is_coarser { part.detail } else { so_far.detail },
        scale: so_far.scale.min(part.scale),
        failed_tile: so_far.failed_tile.or(part.failed_tile),
        select_time: so_far.select_time + part.select_time,
        ..part
    }
}
