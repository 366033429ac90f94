//! Surface textures: the baked colour and light of a region.
//!
//! The outermost texels are centred on the region's border, so neighbours agree there and no seam shows.

use glam::{DVec2, UVec2};

use super::Baker;
use super::baker::Texels;
use crate::gl::{GlError, Gpu, Mipmaps, Rgba, Texture};
use crate::parallel::Threads;
use crate::terrain::{Grid, Region, SourceError, coordinates, tile_count};

/// A large texture is baked, and baked again after an edit, in squares of this many texels.
pub(super) const PIECE: u32 = 128;

/// Where a texture lies on the map.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    region: Region,
    pub texels: UVec2,
}

/// A surface texture, ready to upload.
pub(crate) struct BakedSurface {
    layout: Layout,
    pub(super) mipmaps: Mipmaps,
}

/// A surface texture on the GPU.
pub(crate) struct SurfaceTexture {
    pub(super) layout: Layout,
    pub(super) texture: Texture,
}

impl Layout {
    pub fn step(self) -> DVec2 {
        self.region.cells().as_dvec2() / (self.texels - 1).as_dvec2()
    }

    pub fn bake_pieces(
        self,
        baker: &Baker,
        pieces: &[UVec2],
        threads: Threads,
    ) -> Result<Vec<Grid<Rgba>>, SourceError> {
        let baked = threads.map(pieces, |&piece| {
            let first = self.region.first.as_dvec2() + (piece * PIECE).as_dvec2() * self.step();
            baker.bake(Texels { first, step: self.step(), count: self.texels.min(UVec2::splat(PIECE)) })
        });
        baked.into_iter().collect()
    }
}

impl BakedSurface {
    /// Each side of `texels` must be a power of two, from 2 up. An error from `go_on` stops the work.
    pub fn new<E: From<SourceError>>(
        baker: &Baker,
        region: Region,
        texels: UVec2,
        threads: Threads,
        mut go_on: impl FnMut() -> Result<(), E>,
    ) -> Result<Self, E> {
        let (layout, count, mut pieces) = (Layout { region, texels }, tile_count(texels, PIECE), Vec::new());
        for batch in coordinates(count).collect::<Vec<_>>().chunks(16 * threads.0.max(1)) {
            go_on()?;
            pieces.extend(layout.bake_pieces(baker, batch, threads)?);
        }
        let image =
            Grid::from_fn(texels, |at| pieces[(at / PIECE).dot(UVec2::new(1, count.x)) as usize][at % PIECE]);
        Ok(Self { layout, mipmaps: Mipmaps::new(image) })
    }

    pub fn bytes(&self) -> u64 {
        Mipmaps::bytes(self.layout.texels)
    }

    pub fn upload(&self, gpu: &Gpu) -> Result<SurfaceTexture, GlError> {
        Ok(SurfaceTexture { layout: self.layout, texture: Texture::mipmapped(gpu, &self.mipmaps)? })
    }
}

impl SurfaceTexture {
    /// The texture coordinates of a sample are the sample times the first, plus the second.
    pub(super) fn window(&self) -> (DVec2, DVec2) {
        let texels = self.layout.texels.as_dvec2();
        let per_sample = (texels * self.layout.step()).recip();
        (per_sample, 0.5 / texels - self.layout.region.first.as_dvec2() * per_sample)
    }
}
